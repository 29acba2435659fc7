"""`/adventure`: starting, finding and ending games."""

import asyncio

import discord
from discord import app_commands
from discord.ext import commands

from bot.game.errors import Refused
from bot.game.scenario import Rating
from bot.game.settings import Difficulty
from bot.library.generate import MAX_PREMISE
from bot.table import saving
from bot.table.exporting import Kind
from bot.table.save import read_save
from cogs import exporting, hosting, picker, starting
from cogs.files import download
from cogs.suggesting import meant, scenario_meant, suggest_scenarios, suggestions
from cogs.visit import Interaction, Visit

Premise = app_commands.Range[str, 1, MAX_PREMISE]


async def _suggest_shelved(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(await starting.shelved(Visit(interaction)), typed)


class Adventure(commands.GroupCog, group_name="adventure", group_description="Start, find or end a game"):
    @app_commands.command(description="Open a lobby for a new game")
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
        visit = Visit(interaction)
        wishes = starting.Wishes(difficulty, rating, thread)
        if scenario and premise:
            raise Refused("Give either a scenario to play or a premise to write one from.")
        if scenario:
            await starting.from_the_shelf(visit, await scenario_meant(interaction, scenario), wishes)
        elif premise:
            await starting.from_a_premise(visit, premise, wishes)
        else:
            await picker.offer(visit, wishes)

    @app_commands.command(description="Bring the game's card back to the bottom of the channel")
    async def show(self, interaction: Interaction) -> None:
        await picker.show(Visit(interaction))

    @app_commands.command(description="Host: mode, pace, length, rating and more")
    async def settings(self, interaction: Interaction) -> None:
        await hosting.settings(Visit(interaction))

    @app_commands.command(description="Host: end this game, or shelve it for later")
    async def end(self, interaction: Interaction) -> None:
        await hosting.end(Visit(interaction))

    @app_commands.command(description="Take this channel's story home, as a book or a save file")
    @app_commands.describe(format="Default: a book for the browser")
    async def export(self, interaction: Interaction, format: Kind = "book") -> None:
        await exporting.export_latest(Visit(interaction), format)

    @app_commands.command(description="Pick up a shelved game, or one from a save file")
    @app_commands.describe(game="Default: your latest", file="Or a save from /adventure export")
    @app_commands.autocomplete(game=_suggest_shelved)
    async def resume(
        self, interaction: Interaction, game: str | None = None, file: discord.Attachment | None = None
    ) -> None:
        visit = Visit(interaction)
        if game and file:
            raise Refused("Give either a shelved game or a save file.")
        if file:
            await _load(visit, file)
            return
        if not (shelved := await starting.shelved(visit)):
            raise Refused("You have no game on the shelf here. /adventure start opens a new one.")
        if (game := meant(shelved, game) if game else next(iter(shelved))) not in shelved:
            raise Refused("You have no such game on the shelf.")
        await starting.resume(visit, int(game))


async def _load(visit: Visit, file: discord.Attachment) -> None:
    interaction, tavern = visit.interaction, visit.bot.tavern
    tavern.require_free(interaction.channel_id)
    save = await asyncio.to_thread(read_save, await download(visit, file))
    await starting.require_a_place(visit, save.settings, save.scenario)
    await saving.load(tavern, save, visit.actor, guild=interaction.guild_id, channel=interaction.channel_id)
    await visit.done("Welcome back. Friends can take a seat from the card.")
