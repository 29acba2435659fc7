"""`/scenario`: a guild's stories, whether bundled, uploaded or written to order."""

import asyncio

import discord
from discord import ButtonStyle, app_commands, ui
from discord.ext import commands

from bot.game import ratings
from bot.game.errors import Refused
from bot.game.scenario import Rating, Scenario
from bot.game.settings import Settings
from bot.library.check import dump
from bot.library.importers import ONLY_LORE, import_file
from bot.library.shelf import MAX_UPLOADS
from cogs import markup
from cogs.adventure import Premise
from cogs.files import Parcel, answer_with, download
from cogs.markup import plain
from cogs.router import clicked
from cogs.spoilers import revealing
from cogs.starting import Wishes, from_the_shelf, open_lobby
from cogs.suggesting import meant, pitches, scenario_meant, suggest_scenarios, suggestions
from cogs.visit import Interaction, Visit
from cogs.widgets import Item, Route, button, panel, row, small, text
from cogs.workshop import deliver

_LONGEST_NOTES = 1500
_MOST_WITH_PITCHES = 30


async def _suggest_uploads(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(pitches(await interaction.client.shelf.uploads(interaction.guild_id)), typed)


def _managed_guild(visit: Visit) -> int:
    """Discord cannot restrict one subcommand and leave the others open, so this is the only check."""
    if (guild := visit.interaction.guild_id) is None:
        raise Refused("Uploads belong to a server, so do this in one.")
    if not visit.interaction.permissions.manage_guild:
        raise Refused("Changing this server's scenarios takes the Manage Server permission.")
    return guild


class Library(commands.GroupCog, group_name="scenario", group_description="Find, write and upload stories"):
    @app_commands.command(name="list", description="The stories that can be played here")
    async def list_(self, interaction: Interaction) -> None:
        shelf = interaction.client.shelf
        listings, uploads = await shelf.listings(interaction.guild_id), await shelf.uploads(interaction.guild_id)
        roomy = len(listings) <= _MOST_WITH_PITCHES
        lines = {
            name: f"**{plain(each.title)}**" + (f"\n-# {plain(each.description)}" if each.description and roomy else "")
            for name, each in listings.items()
        }
        groups = {
            f"This server's own ({len(uploads)} of {MAX_UPLOADS})": [lines[name] for name in uploads if name in lines],
            "With the bot": [line for name, line in lines.items() if name not in uploads],
        }
        body = [line for heading, group in groups.items() if group for line in (f"### {heading}", *group)]
        hint = small("`/adventure start` plays one. `/scenario create` writes one. `/scenario add` takes a file.")
        await Visit(interaction).whisper("\n".join(body), ui.Separator(), text(hint))

    @app_commands.command(description="Have the narrator write a new story from your idea")
    @app_commands.describe(premise="One line about the story", rating="Default: that of the game here, or teen")
    async def create(self, interaction: Interaction, premise: Premise, rating: Rating | None = None) -> None:
        visit, table = Visit(interaction), interaction.client.tavern.at(interaction.channel_id)
        settings = table.game.settings if table else Settings()
        settings = settings.but(rating=rating or settings.rating, told_mature=False)
        ratings.require_fit(settings, None, age_restricted=visit.age_restricted)

        async def offer(scenario: Scenario) -> None:
            visit.bot.workshop.drafts[draft := str(interaction.id)] = scenario
            parcel = Parcel(scenario.title, ".json", dump(scenario).encode())
            buttons = [button("Play it", Route("play_draft", detail=draft), ButtonStyle.success)]
            buttons += [button("Add to this server", Route("keep_draft", detail=draft))] if interaction.guild_id else []
            await deliver(visit, panel(*_preview(scenario), parcel.item, row(*buttons)), parcel)

        await visit.bot.workshop.write(visit, premise, settings, offer)

    @app_commands.command(description="Manage Server: add a scenario, character card, lorebook or KoboldAI story")
    @app_commands.describe(
        file="JSON, PNG or CHARX",
        lore_for="Add only the file's lore, to this scenario",
        replace="Take the place of the scenario with the same title",
    )
    @app_commands.autocomplete(lore_for=suggest_scenarios)
    async def add(
        self, interaction: Interaction, file: discord.Attachment, lore_for: str | None = None, replace: bool = False
    ) -> None:
        visit = Visit(interaction)
        guild = _managed_guild(visit)
        imported = await asyncio.to_thread(import_file, await download(visit, file), file.filename)
        notes, play = list(imported.left_out), []
        if lore_for:
            scenario, gained = await visit.bot.shelf.add_lore(
                guild, await scenario_meant(interaction, lore_for), imported
            )
            news = f"has {gained:,} new lore {'entry' if gained == 1 else 'entries'}."
            notes += [] if imported.lore_only else [ONLY_LORE]
        else:
            name = await visit.bot.shelf.add(guild, scenario := imported.scenario, replace=replace)
            news = "is ready for `/adventure start`."
            play = [row(button("Play it", Route("play_upload", detail=name[:80]), ButtonStyle.success))]
            if imported.lore_only:
                news += (
                    " The file held only lore, so its opening is a plain one. `lore_for` adds lore to another story."
                )
        running = small("Games already running keep the scenario that they began with.")
        items: list[Item] = [text(f"**{plain(scenario.title)}** {news}", running if lore_for or replace else None)]
        listed, parcels = "\n".join(f"- {plain(note)}" for note in notes), []
        if markup.length(listed) > _LONGEST_NOTES:
            parcels = [await Parcel("left out", ".txt", "\n".join(notes).encode()).fit(visit)]
            items += [text("Some of it was left out or changed. The list is in this file."), parcels[0].item]
        elif listed:
            items += [ui.Separator(), text("**Left out or changed**", listed)]
        await answer_with(visit, panel(*items, *play), *parcels)

    @app_commands.command(description="Download a scenario's file, spoilers and all")
    @app_commands.describe(scenario="The story. While it is being played, only its host can have it")
    @app_commands.autocomplete(scenario=suggest_scenarios)
    async def export(self, interaction: Interaction, scenario: str) -> None:
        visit = Visit(interaction)
        await visit.think()
        chosen = await visit.bot.shelf.open(interaction.guild_id, await scenario_meant(interaction, scenario))
        async with revealing(visit, chosen):
            parcel = await Parcel(chosen.title, ".json", (await asyncio.to_thread(dump, chosen)).encode()).fit(visit)
        heading = text(f"### {plain(chosen.title)}", small("The file gives the whole plot away."))
        await answer_with(visit, panel(heading, parcel.item), parcel)

    @app_commands.command(description="Manage Server: remove one of this server's scenarios")
    @app_commands.describe(scenario="Its whole name or title")
    @app_commands.autocomplete(scenario=_suggest_uploads)
    async def remove(self, interaction: Interaction, scenario: str) -> None:
        visit = Visit(interaction)
        guild, shelf = _managed_guild(visit), visit.bot.shelf
        removed = await shelf.remove(guild, meant(pitches(await shelf.uploads(guild)), scenario))
        await visit.whisper(f"**{plain(removed.title)}** is removed. Games of it that have begun can go on.")


def _preview(scenario: Scenario) -> list[Item]:
    """Only what the lobby and the first card will show."""
    heroes = " · ".join(f"**{plain(hero.name)}**, {plain(hero.role)}" for hero in scenario.heroes)
    parts = {"Acts": scenario.beats, "Twists": [twist for beat in scenario.beats for twist in beat.twists]}
    hidden = " · ".join(f"{name}: {len(them)}" for name, them in parts.items())
    return [
        text(f"## {plain(scenario.title)}", markup.prose(scenario.description or "")),
        ui.Separator(),
        text(markup.prose(scenario.opening or "")),
        text(*(f"- {plain(choice.text)}" for choice in scenario.choices)),
        ui.Separator(),
        text(heroes, small(f"Rated {scenario.rating} · {hidden} · The file has spoilers.")),
    ]


async def _draft(visit: Visit) -> Scenario:
    # A new answer, so that the preview keeps its file and its other button.
    await visit.think()
    if (scenario := visit.bot.workshop.drafts.get(visit.route.detail)) is None:
        raise Refused("I no longer have that draft. Download its file and use /scenario add.")
    return scenario


@clicked
async def play_upload(visit: Visit) -> None:
    await visit.think()
    await from_the_shelf(visit, visit.route.detail, Wishes())


@clicked
async def play_draft(visit: Visit) -> None:
    scenario = await _draft(visit)
    await open_lobby(visit, scenario, Settings(length=scenario.length, rating=scenario.rating))


@clicked
async def keep_draft(visit: Visit) -> None:
    guild = _managed_guild(visit)
    await visit.bot.shelf.add(guild, scenario := await _draft(visit))
    await visit.whisper(f"**{plain(scenario.title)}** is ready for `/adventure start`.")
