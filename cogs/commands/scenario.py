"""`/scenario`: a guild's stories, whether bundled, uploaded or written to order."""

import asyncio

import discord
from discord import ButtonStyle, app_commands, ui
from discord.ext import commands

from bot.game.access import ratings
from bot.game.errors import Refused
from bot.game.scenario import Rating, Scenario
from bot.game.settings import Settings, for_another_game, for_new_game
from bot.library.guild_library import MAX_UPLOADS
from bot.library.importers import ONLY_LORE, import_file
from cogs.commands.adventure import Premise
from cogs.commands.attachments import OutgoingFile, answer_with, download, scenario_file
from cogs.commands.generation import deliver, write_scenario
from cogs.commands.spoilers import revealing
from cogs.commands.starting import StartOptions, from_the_library, open_lobby
from cogs.commands.suggestions import meant, pitches, scenario_meant, suggest_scenarios, suggestions
from cogs.context import Context, Interaction
from cogs.router import costs, on_click
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, panel, row, small, text

_LONGEST_NOTES = 1500
_MOST_WITH_PITCHES = 30


async def _suggest_uploads(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(pitches(await interaction.client.library.uploads(interaction.guild_id)), typed)


def _managed_guild(context: Context) -> int:
    """Discord cannot restrict one subcommand and leave the others open, so this is the only check."""
    if (guild := context.interaction.guild_id) is None:
        raise Refused("Uploads belong to a server, so do this in one.")
    if not context.interaction.permissions.manage_guild:
        raise Refused("Changing this server's scenarios takes the Manage Server permission.")
    return guild


class Scenarios(commands.GroupCog, group_name="scenario", group_description="Find, write and upload stories"):
    @app_commands.command(name="list", description="The stories that can be played here", extras=costs("click"))
    async def list_(self, interaction: Interaction) -> None:
        library = interaction.client.library
        listings, uploads = await library.listings(interaction.guild_id), await library.uploads(interaction.guild_id)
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
        await Context(interaction).reply_privately("\n".join(body), ui.Separator(), text(hint))

    @app_commands.command(description="Have the narrator write a new story from your idea", extras=costs("world"))
    @app_commands.describe(premise="One line about the story", rating="Default: that of the game here, or teen")
    async def create(self, interaction: Interaction, premise: Premise, rating: Rating | None = None) -> None:
        context, table = Context(interaction), interaction.client.tables.at(interaction.channel_id)
        settings = for_another_game(table.game.settings if table else Settings(), rating)
        ratings.require_fit(settings, None, age_restricted=context.age_restricted)

        async def offer(scenario: Scenario) -> None:
            context.bot.generation.unapproved[key := str(interaction.id)] = scenario
            attachment = await scenario_file(scenario)
            buttons = [button("Play it", Route("play_draft", detail=key), ButtonStyle.success)]
            buttons += [button("Add to this server", Route("keep_draft", detail=key))] if interaction.guild_id else []
            await deliver(context, panel(*_preview(scenario), attachment.item, row(*buttons)), attachment)

        await write_scenario(context, premise, settings, offer)

    @app_commands.command(
        description="Manage Server: add a scenario, character card, lorebook or another program's story",
        extras=costs("game"),
    )
    @app_commands.describe(
        file="JSON, YAML, PNG, CHARX or a NovelAI file",
        lore_for="Add only the file's lore, to this scenario",
        replace="Take the place of the scenario with the same title",
    )
    @app_commands.autocomplete(lore_for=suggest_scenarios)
    async def add(
        self, interaction: Interaction, file: discord.Attachment, lore_for: str | None = None, replace: bool = False
    ) -> None:
        context = Context(interaction)
        guild = _managed_guild(context)
        imported = await asyncio.to_thread(import_file, await download(context, file), file.filename)
        notes, play = list(imported.left_out), []
        if lore_for:
            scenario, gained = await context.bot.library.add_lore(
                guild, await scenario_meant(interaction, lore_for), imported
            )
            news = f"has {gained:,} new lore {'entry' if gained == 1 else 'entries'}."
            notes += [] if imported.lore_only else [ONLY_LORE]
        else:
            name = await context.bot.library.add(guild, scenario := imported.scenario, replace=replace)
            news = "is ready for `/adventure start`."
            play = [row(button("Play it", Route("play_upload", detail=name[:80]), ButtonStyle.success))]
            if imported.lore_only:
                news += (
                    " The file held only lore, so its opening is a plain one. `lore_for` adds lore to another story."
                )
        running = small("Games already running keep the scenario that they began with.")
        items: list[Item] = [text(f"**{plain(scenario.title)}** {news}", running if lore_for or replace else None)]
        listed, attachments = "\n".join(f"- {plain(note)}" for note in notes), []
        if markup.length(listed) > _LONGEST_NOTES:
            attachments = [await OutgoingFile("left out", ".txt", "\n".join(notes).encode()).fit(context)]
            items += [text("Some of it was left out or changed. The list is in this file."), attachments[0].item]
        elif listed:
            items += [ui.Separator(), text("**Left out or changed**", listed)]
        await answer_with(context, panel(*items, *play), *attachments)

    @app_commands.command(description="Download a scenario's file, spoilers and all", extras=costs("reply"))
    @app_commands.describe(scenario="The story. While it is being played, only its host can have it")
    @app_commands.autocomplete(scenario=suggest_scenarios)
    async def export(self, interaction: Interaction, scenario: str) -> None:
        context = Context(interaction)
        await context.defer()
        chosen = await context.bot.library.open(interaction.guild_id, await scenario_meant(interaction, scenario))
        async with revealing(context, chosen):
            attachment = await (await scenario_file(chosen)).fit(context)
        heading = text(f"### {plain(chosen.title)}", small("The file gives the whole plot away."))
        await answer_with(context, panel(heading, attachment.item), attachment)

    @app_commands.command(description="Manage Server: remove one of this server's scenarios", extras=costs("click"))
    @app_commands.describe(scenario="Its whole name or title")
    @app_commands.autocomplete(scenario=_suggest_uploads)
    async def remove(self, interaction: Interaction, scenario: str) -> None:
        context = Context(interaction)
        guild, library = _managed_guild(context), context.bot.library
        removed = await library.remove(guild, meant(pitches(await library.uploads(guild)), scenario))
        await context.reply_privately(f"**{plain(removed.title)}** is removed. Games of it that have begun can go on.")


def _preview(scenario: Scenario) -> list[Item]:
    """Only what the lobby and the first card will show."""
    heroes = " · ".join(f"**{plain(hero.name)}**, {plain(hero.role)}" for hero in scenario.heroes)
    parts = {"Scenes": scenario.scenes, "Twists": [twist for scene in scenario.scenes for twist in scene.twists]}
    hidden = " · ".join(f"{name}: {len(them)}" for name, them in parts.items())
    return [
        text(f"## {plain(scenario.title)}", markup.prose(scenario.description or "")),
        ui.Separator(),
        text(markup.prose(scenario.opening or "")),
        text(*(f"- {plain(choice.text)}" for choice in scenario.choices)),
        ui.Separator(),
        text(heroes, small(f"Rated {scenario.rating} · {hidden} · The file has spoilers.")),
    ]


async def _unapproved(context: Context) -> Scenario:
    # A new answer, so that the preview keeps its file and its other button.
    await context.defer()
    if (scenario := context.bot.generation.unapproved.get(context.route.detail)) is None:
        raise Refused("I no longer have that draft. Download its file and use /scenario add.")
    return scenario


@on_click("play_upload", cost="game")
async def play_upload(context: Context) -> None:
    await context.defer()
    await from_the_library(context, context.route.detail, StartOptions())


@on_click("play_draft", cost="game")
async def play_draft(context: Context) -> None:
    scenario = await _unapproved(context)
    await open_lobby(context, scenario, for_new_game(scenario))


@on_click("keep_draft", cost="click")
async def keep_draft(context: Context) -> None:
    guild = _managed_guild(context)
    await context.bot.library.add(guild, scenario := await _unapproved(context))
    await context.reply_privately(f"**{plain(scenario.title)}** is ready for `/adventure start`.")
