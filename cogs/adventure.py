"""`/adventure`: starting, finding and ending games."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

import discord
from discord import app_commands
from discord.ext import commands

from bot.game.errors import Refused
from bot.game.scenario import Rating, Scenario
from bot.game.settings import Difficulty, Settings
from bot.library.catalog import Listing
from bot.library.check import dump
from bot.library.generate import MAX_PREMISE
from bot.table import saving
from bot.table.exporting import Kind
from bot.table.save import read_save
from cogs import exporting, hosting, markup
from cogs.files import Parcel, answer_with, download
from cogs.markup import plain
from cogs.router import clicked
from cogs.visit import Interaction, Visit
from cogs.widgets import MOST_CHOICES, panel, small, text

Premise = app_commands.Range[str, 1, MAX_PREMISE]
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)


def suggestions(labels: dict[str, str], typed: str) -> list[app_commands.Choice[str]]:
    matching = [(value, label) for value, label in labels.items() if typed.casefold() in f"{value} {label}".casefold()]
    return [
        app_commands.Choice(name=markup.clip(label, 100), value=value[:100]) for value, label in matching[:MOST_CHOICES]
    ]


def pitches(listings: Mapping[str, Listing]) -> dict[str, str]:
    return {name: ": ".join(filter(None, [each.title, each.description])) for name, each in listings.items()}


async def suggest_scenarios(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(pitches(await interaction.client.shelf.listings(interaction.guild_id)), typed)


async def _suggest_shelved(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(await _shelved(Visit(interaction)), typed)


async def _shelved(visit: Visit) -> dict[str, str]:
    games = await visit.bot.tavern.house.store.games.latest(
        ["shelved"], visit.interaction.guild_id, visit.interaction.channel_id
    )
    return {
        str(game.id): f"{scenario.title}, with {', '.join(seat.player.name for seat in game.seats) or game.host.name}"
        for game, scenario in games
        if game.hosted_by(visit.actor) or game.seat_of(visit.actor.person.id)
    }


class Adventure(commands.GroupCog, group_name="adventure", group_description="Start, find or end a game"):
    @app_commands.command(description="Open a lobby for a new game")
    @app_commands.describe(
        scenario="The story to play",
        premise="Or a one-line idea, for the narrator to write a new story from",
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
        if scenario and not premise:
            chosen = await visit.bot.shelf.open(interaction.guild_id, scenario)
            settings = Settings(difficulty=difficulty, length=chosen.length, rating=rating or chosen.rating)
            await open_lobby(visit, chosen, settings, thread=thread)
        elif premise and not scenario:
            await _start_from(visit, premise, Settings(difficulty=difficulty, rating=rating or "teen"), thread=thread)
        else:
            raise Refused("Give either a scenario to play or a premise to write one from.")

    @app_commands.command(description="Bring the game's card back to the bottom of the channel")
    async def show(self, interaction: Interaction) -> None:
        visit = Visit(interaction)
        await visit.table.change(lambda game: game)
        visit.bot.writer(visit.table).refresh(repost=True)
        await visit.done("Here it comes.")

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
        shelved = await _shelved(visit)
        if (game := game or next(iter(shelved), "")) not in shelved:
            raise Refused("You have no such game on the shelf.")
        await _pick_up(visit, int(game))


async def _start_from(visit: Visit, premise: str, settings: Settings, *, thread: bool) -> None:
    # Whatever would stop the game is found out before the wait, not after it.
    require_a_place(visit, settings, None, thread=thread)
    if not thread:
        visit.bot.tavern.require_free(visit.interaction.channel_id)

    async def play(scenario: Scenario) -> None:
        parcel = Parcel(scenario.title, ".json", dump(scenario).encode())
        try:
            where = f"is waiting in <#{await _open(visit, scenario, settings, thread=thread)}>."
        except Refused as refusal:
            where = f"is written. {plain(str(refusal))}"
        news = text(f"**{plain(scenario.title)}** {where}", small("`/scenario add` keeps the file. It has spoilers."))
        # Once the token is gone, the lobby is answer enough.
        with suppress(discord.HTTPException):
            await answer_with(visit, panel(news, parcel.item), parcel)

    await visit.bot.workshop.write(visit, premise, settings, play)


async def _load(visit: Visit, file: discord.Attachment) -> None:
    interaction, tavern = visit.interaction, visit.bot.tavern
    tavern.require_free(interaction.channel_id)
    save = await asyncio.to_thread(read_save, await download(visit, file))
    require_a_place(visit, save.settings, save.scenario)
    await saving.load(tavern, save, visit.actor, guild=interaction.guild_id, channel=interaction.channel_id)
    await visit.done("Welcome back. Friends can take a seat from the card.")


def require_a_place(visit: Visit, settings: Settings, scenario: Scenario | None, *, thread: bool = False) -> None:
    interaction = visit.interaction
    visit.bot.door.require(visit, "start")
    if "mature" in (settings.rating, scenario and scenario.rating) and not visit.age_restricted:
        raise Refused(hosting.MATURE_ELSEWHERE)
    if thread and not isinstance(interaction.channel, discord.TextChannel):
        raise Refused("A thread can be opened only from a server's text channel.")
    if interaction.guild_id is None:
        return
    in_thread = thread or isinstance(interaction.channel, discord.Thread)
    needed = {
        "view_channel": "View Channel",
        "read_message_history": "Read Message History",
        **(
            {"send_messages_in_threads": "Send Messages in Threads"}
            if in_thread
            else {"send_messages": "Send Messages"}
        ),
        **({"create_public_threads": "Create Public Threads"} if thread else {}),
    }
    if missing := [label for name, label in needed.items() if not getattr(interaction.app_permissions, name)]:
        raise Refused(f"I need permission to do this here: {', '.join(missing)}. A server admin can grant it.")


async def _open(visit: Visit, scenario: Scenario, settings: Settings, *, thread: bool) -> int | None:
    """Returns the channel that the lobby is in."""
    interaction, channel = visit.interaction, visit.interaction.channel_id
    require_a_place(visit, settings, scenario, thread=thread)
    if thread:
        assert isinstance(interaction.channel, discord.TextChannel)
        if not interaction.response.is_done():
            await visit.think()
        channel = (
            await interaction.channel.create_thread(name=scenario.title, type=discord.ChannelType.public_thread)
        ).id
    await visit.bot.tavern.open(scenario, visit.actor.person, settings, guild=interaction.guild_id, channel=channel)
    return channel


async def open_lobby(visit: Visit, scenario: Scenario, settings: Settings, *, thread: bool = False) -> None:
    channel = await _open(visit, scenario, settings, thread=thread)
    if thread:
        await visit.whisper(f"{plain(scenario.title)} is waiting in <#{channel}>.")
    else:
        await visit.done("The lobby is open. Press Begin when your friends have joined.")


async def _stored(visit: Visit, game_id: int) -> tuple[Settings, Scenario]:
    found = await visit.bot.tavern.house.store.games.load(game_id)
    if found is None or found[0].guild != visit.interaction.guild_id:
        raise Refused("That game is no longer stored.")
    return found[0].settings, found[1]


@clicked
async def again(visit: Visit) -> None:
    settings, scenario = await _stored(visit, visit.route.game)
    await open_lobby(visit, scenario, settings.but(locked=False))


@clicked
async def pick_up(visit: Visit) -> None:
    await _pick_up(visit, visit.route.game)


async def _pick_up(visit: Visit, game_id: int) -> None:
    require_a_place(visit, *await _stored(visit, game_id))
    await visit.bot.tavern.pick_up(game_id, visit.actor, visit.interaction.channel_id)
    await visit.done("Welcome back.")
