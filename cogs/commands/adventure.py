"""`/adventure`: starting, finding and ending games."""

import asyncio

import discord
from discord import app_commands
from discord.ext import commands

from bot.export import save_load
from bot.export.render import Kind
from bot.export.save_format import read_save
from bot.game.errors import Refused
from bot.game.scenario import Rating
from bot.game.settings import Difficulty
from bot.library.generator.generate import MAX_PREMISE
from cogs.checks.gate import Cost
from cogs.commands import export, scenario_menu, starting
from cogs.commands.attachments import download
from cogs.commands.in_game import host_tools, settings
from cogs.commands.suggestions import meant, scenario_meant, suggest_scenarios, suggestions
from cogs.context import Context, Interaction
from cogs.router import cost_of_a_post, costs

Premise = app_commands.Range[str, 1, MAX_PREMISE]


async def _suggest_shelved(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(await starting.shelved(Context(interaction)), typed)


def _start_cost(context: Context) -> Cost:
    """A bare start only shows a menu."""
    given = context.interaction.namespace
    return "world" if given.premise else "game" if given.scenario else "click"


class Adventure(commands.GroupCog, group_name="adventure", group_description="Start, find or end a game"):
    @app_commands.command(description="Open a lobby for a new game", extras=costs(_start_cost))
    @app_commands.describe(
        scenario="The story to play. Leave it out to browse",
        premise="Or a one-line idea, for the narrator to write a new story from",
        difficulty="Default: normal",
        rating="Default: the scenario's own, or teen for a premise",
        thread="Play in a new thread",
    )
    @app_commands.autocomplete(scenario=suggest_scenarios)
    async def start(
        self,
        interaction: Interaction,
        scenario: str | None = None,
        premise: Premise | None = None,
        difficulty: Difficulty = "normal",
        rating: Rating | None = None,
        thread: bool = False,
    ) -> None:
        context = Context(interaction)
        start_options = starting.StartOptions(difficulty, rating, thread)
        if scenario and premise:
            raise Refused("Give either a scenario to play or a premise to write one from.")
        if scenario:
            await starting.from_the_library(context, await scenario_meant(interaction, scenario), start_options)
        elif premise:
            await starting.from_a_premise(context, premise, start_options)
        else:
            await scenario_menu.offer(context, start_options)

    @app_commands.command(
        description="Bring the game's card back to the bottom of the channel", extras=costs(cost_of_a_post)
    )
    async def show(self, interaction: Interaction) -> None:
        await scenario_menu.show(Context(interaction))

    @app_commands.command(description="Host: mode, pace, length, rating and more", extras=costs("click"))
    async def settings(self, interaction: Interaction) -> None:
        await settings.show_settings(Context(interaction))

    @app_commands.command(description="Host: end this game, or shelve it for later", extras=costs("click"))
    async def end(self, interaction: Interaction) -> None:
        await host_tools.end(Context(interaction))

    @app_commands.command(description="Take this channel's story home, as a book or a save file", extras=costs("reply"))
    @app_commands.describe(format="Default: a book for the browser")
    async def export(self, interaction: Interaction, format: Kind = "book") -> None:
        await export.export_latest(Context(interaction), format)

    @app_commands.command(description="Pick up a shelved game, or one from a save file", extras=costs("game"))
    @app_commands.describe(game="Default: your latest", file="Or a save from /adventure export")
    @app_commands.autocomplete(game=_suggest_shelved)
    async def resume(
        self, interaction: Interaction, game: str | None = None, file: discord.Attachment | None = None
    ) -> None:
        context = Context(interaction)
        if game and file:
            raise Refused("Give either a shelved game or a save file.")
        if file:
            await _load(context, file)
            return
        if not (shelved := await starting.shelved(context)):
            raise Refused("You have no game on the shelf here. /adventure start opens a new one.")
        if (game := meant(shelved, game) if game else next(iter(shelved))) not in shelved:
            raise Refused("You have no such game on the shelf.")
        await starting.resume(context, int(game))


async def _load(context: Context, file: discord.Attachment) -> None:
    interaction, tables = context.interaction, context.bot.tables
    tables.require_free(interaction.channel_id)
    save = await asyncio.to_thread(read_save, await download(context, file))
    await starting.require_fit_channel(context, save.settings, save.scenario)
    await save_load.load(tables, save, context.actor, guild=interaction.guild_id, channel=interaction.channel_id)
    await context.acknowledge("Welcome back. Friends can take a seat from the card.")
