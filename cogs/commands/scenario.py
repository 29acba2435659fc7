"""`/scenario`: a guild's stories, whether bundled, uploaded or written to order."""

import asyncio

import discord
from discord import ButtonStyle, app_commands, ui
from discord.ext import commands

from bot.game.errors import Refused
from bot.game.scenario import Rating, Scenario
from bot.library.generator import module
from bot.library.generator.notes import check_file, from_file
from bot.library.guild_library import MAX_UPLOADS
from bot.library.importers import ONLY_LORE, import_file, module_in
from cogs.checks.gate import Cost
from cogs.commands import drafts
from cogs.commands.adventure import Premise
from cogs.commands.attachments import OutgoingFile, answer_with, download, scenario_file, tell_of_spoilers
from cogs.commands.starting import StartOptions, from_the_library
from cogs.commands.suggestions import listed, meant, pitches, scenario_meant, suggest_scenarios, suggestions
from cogs.context import Context, Interaction
from cogs.router import costs, on_click
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, panel, row, small, text

_LONGEST_NOTES = 1500
_MOST_WITH_PITCHES = 30


async def _suggest_uploads(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    shown = await listed(interaction)
    return suggestions(pitches({name: each for name, each in shown.items() if not isinstance(each, Scenario)}), typed)


def _create_cost(context: Context) -> Cost:
    """A bare one only lists the drafts."""
    given = context.interaction.namespace
    return "world" if given.premise or given.notes else "click"


class Scenarios(commands.GroupCog, group_name="scenario", group_description="Find, write and upload stories"):
    @app_commands.command(name="list", description="The stories that can be played here", extras=costs("click"))
    async def list_(self, interaction: Interaction) -> None:
        listings, uploads = await listed(interaction), await interaction.client.library.uploads(interaction.guild_id)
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

    @app_commands.command(
        description="Have the narrator write a story from your idea or notes, or open one of your drafts",
        extras=costs(_create_cost),
    )
    @app_commands.describe(
        premise="One line about the story. Leave everything out to paste notes or open a draft",
        rating="Default: that of the game here, or teen",
        notes="A .txt or .md file about your world",
    )
    async def create(
        self,
        interaction: Interaction,
        premise: Premise | None = None,
        rating: Rating | None = None,
        notes: discord.Attachment | None = None,
    ) -> None:
        context = Context(interaction)
        if not (premise or notes):
            await drafts.offer(context, rating)
            return
        settings, written = drafts.settings_for(context, rating), ""
        if notes:
            check_file(notes.filename, notes.size)
            written = from_file(notes.filename, await download(context, notes))
        await drafts.create(context, premise or "", written, settings)

    @app_commands.command(
        description="Manage Server: add a scenario, a module, a character card, a lorebook or a story",
        extras=costs("game"),
    )
    @app_commands.describe(
        file="Markdown, text, PDF, a zip of notes, JSON, YAML, PNG, CHARX or a NovelAI file",
        lore_for="Add only the file's lore, to this scenario",
        replace="Take the place of the scenario with the same title",
    )
    @app_commands.autocomplete(lore_for=suggest_scenarios)
    async def add(
        self, interaction: Interaction, file: discord.Attachment, lore_for: str | None = None, replace: bool = False
    ) -> None:
        context = Context(interaction)
        guild = drafts.managed_guild(context)
        data = await download(context, file)
        if found := await asyncio.to_thread(module_in, data, file.filename):
            if lore_for:
                raise Refused("A module is a scenario of its own. Leave out lore_for.")
            answers = await asyncio.to_thread(module.starting_from, found, file.filename)
            await drafts.add_module(context, guild, answers, replace=replace)
            return
        imported = await asyncio.to_thread(import_file, data, file.filename)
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
        changes, attachments = "\n".join(f"- {plain(note)}" for note in notes), []
        if markup.length(changes) > _LONGEST_NOTES:
            attachments = [await OutgoingFile("left out", ".txt", "\n".join(notes).encode()).fit(context)]
            items += [text("Some of it was left out or changed. The list is in this file."), attachments[0].item]
        elif changes:
            items += [ui.Separator(), text("**Left out or changed**", changes)]
        await answer_with(context, panel(*items, *play), *attachments)

    @app_commands.command(description="Download a scenario's file, spoilers and all", extras=costs("reply"))
    @app_commands.describe(scenario="The story. While it is being played, only its host can have it")
    @app_commands.autocomplete(scenario=suggest_scenarios)
    async def export(self, interaction: Interaction, scenario: str) -> None:
        context = Context(interaction)
        await context.defer()
        name = await scenario_meant(interaction, scenario)
        chosen = await context.bot.library.open(interaction.guild_id, name, age_restricted=context.age_restricted)
        to_tell = await context.stored_games.cleared_for_plot(chosen)
        attachment = await (await scenario_file(chosen)).fit(context)
        await tell_of_spoilers(context, to_tell)
        heading = text(f"### {plain(chosen.title)}", small("The file gives the whole plot away."))
        await answer_with(context, panel(heading, attachment.item), attachment)

    @app_commands.command(description="Manage Server: remove one of this server's scenarios", extras=costs("click"))
    @app_commands.describe(scenario="Its whole name or title")
    @app_commands.autocomplete(scenario=_suggest_uploads)
    async def remove(self, interaction: Interaction, scenario: str) -> None:
        context = Context(interaction)
        guild, library = drafts.managed_guild(context), context.bot.library
        removed = await library.remove(guild, meant(pitches(await library.uploads(guild)), scenario))
        await context.reply_privately(f"**{plain(removed.title)}** is removed. Games of it that have begun can go on.")


@on_click("play_upload", cost="game")
async def play_upload(context: Context) -> None:
    await context.defer()
    await from_the_library(context, context.route.detail, StartOptions())
