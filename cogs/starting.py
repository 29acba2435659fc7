"""Getting a game into a channel: a new lobby, or one from the shelf."""

from contextlib import suppress
from typing import NamedTuple

import discord

from bot.game.errors import Refused
from bot.game.scenario import Rating, Scenario
from bot.game.settings import Difficulty, Settings
from bot.library.check import dump
from cogs import hosting
from cogs.files import Parcel, answer_with
from cogs.markup import plain
from cogs.router import clicked
from cogs.visit import Visit
from cogs.widgets import panel, small, text

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)


class Wishes(NamedTuple):
    """What was asked for with the command. It rides in the ids of the menu and form that follow."""

    difficulty: Difficulty = "normal"
    rating: Rating | None = None
    thread: bool = False


def _for_a_new_story(wishes: Wishes) -> Settings:
    return Settings(difficulty=wishes.difficulty, rating=wishes.rating or "teen")


def require_room(visit: Visit, wishes: Wishes) -> None:
    """Whatever would stop the game is found out before anyone browses or waits."""
    require_a_place(visit, _for_a_new_story(wishes), None, thread=wishes.thread)
    if not wishes.thread:
        visit.bot.tavern.require_free(visit.interaction.channel_id)


async def from_the_shelf(visit: Visit, name: str, wishes: Wishes) -> None:
    chosen = await visit.bot.shelf.open(visit.interaction.guild_id, name)
    settings = Settings(difficulty=wishes.difficulty, length=chosen.length, rating=wishes.rating or chosen.rating)
    await open_lobby(visit, chosen, settings, thread=wishes.thread)


async def from_a_premise(visit: Visit, premise: str, wishes: Wishes) -> None:
    settings, thread = _for_a_new_story(wishes), wishes.thread
    require_room(visit, wishes)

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
    needed = ["view_channel", "read_message_history", "send_messages_in_threads" if in_thread else "send_messages"]
    needed += ["create_public_threads"] if thread else []
    if missing := [name for name in needed if not getattr(interaction.app_permissions, name)]:
        names = ", ".join(name.replace("_", " ").title() for name in missing)
        raise Refused(f"I lack these permissions here: {names}. A server admin can grant them.")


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


async def shelved(visit: Visit) -> dict[str, str]:
    """The games that this person could pick up here, newest first, by id."""
    interaction, actor = visit.interaction, visit.actor
    games = await visit.bot.tavern.house.store.games.shelved(
        interaction.guild_id, interaction.channel_id, None if actor.moderator else actor.person.id
    )
    return {
        str(game.id): f"{title}, with {', '.join(seat.player.name for seat in game.seats) or game.host.name}"
        for game, title in games
        if game.hosted_by(actor) or game.seat_of(actor.person.id)
    }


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
    await resume(visit, visit.route.game or int(visit.choice))


async def resume(visit: Visit, game_id: int) -> None:
    require_a_place(visit, *await _stored(visit, game_id))
    await visit.bot.tavern.pick_up(game_id, visit.actor, visit.interaction.channel_id)
    await visit.done("Welcome back.")
