"""Suggestions for a command's options, and what a chosen one stands for."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice

from discord import app_commands

from bot.library.catalog import Listing
from cogs.checks.channel_rights import is_age_restricted
from cogs.context import Interaction
from cogs.ui import markup
from cogs.ui.widgets import LONGEST_LABEL, MOST_CHOICES, options


def _shown(labels: Mapping[str, str]) -> dict[str, str]:
    """No two are alike, since Discord sometimes sends a label in place of its value."""
    shown = {value: markup.clip(" ".join(label.split()), LONGEST_LABEL) for value, label in labels.items()}
    uses = Counter(shown.values())
    return {
        value: markup.clip(f"{value} · {label}", LONGEST_LABEL) if uses[label] > 1 else label
        for value, label in shown.items()
    }


def suggestions(labels: Mapping[str, str], typed: str) -> list[app_commands.Choice[str]]:
    matching = {
        value: label
        for value, label in _shown(labels).items()
        if typed == label or typed.casefold() in f"{value} {labels[value]}".casefold()
    }
    first = dict(islice(matching.items(), MOST_CHOICES))
    return [app_commands.Choice(name=option.label, value=option.value) for option in options(first)]


def meant(labels: Mapping[str, str], given: str) -> str:
    """The value that a label stands for. Anything else is left as it came."""
    if given in labels:
        return given
    return next((value for value, label in _shown(labels).items() if label == given), given)


def pitches(listings: Mapping[str, Listing]) -> dict[str, str]:
    return {name: ": ".join(filter(None, [each.title, each.description])) for name, each in listings.items()}


async def listed(interaction: Interaction) -> dict[str, Listing]:
    """The scenarios that may be shown in this channel."""
    age_restricted = is_age_restricted(interaction.channel)
    return await interaction.client.library.listings(interaction.guild_id, age_restricted=age_restricted)


async def suggest_scenarios(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(pitches(await listed(interaction)), typed)


async def scenario_meant(interaction: Interaction, given: str) -> str:
    return meant(pitches(await listed(interaction)), given)
