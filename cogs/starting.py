"""Getting a game into a channel: a new lobby, or one from the shelf."""

import asyncio
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import discord

from bot.game import ratings
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.rights import has_rights
from bot.game.scenario import Rating, Scenario
from bot.game.settings import Difficulty, Settings
from bot.library.check import dump
from cogs import spoilers
from cogs.channels import moderates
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


async def require_room(visit: Visit, wishes: Wishes) -> None:
    """Whatever would stop the game is found out before anyone browses or waits."""
    await require_a_place(visit, _for_a_new_story(wishes), None, thread=wishes.thread)
    if not wishes.thread:
        visit.bot.tavern.require_free(visit.interaction.channel_id)


async def from_the_shelf(visit: Visit, name: str, wishes: Wishes) -> None:
    chosen = await visit.bot.shelf.open(visit.interaction.guild_id, name)
    settings = Settings(difficulty=wishes.difficulty, length=chosen.length, rating=wishes.rating or chosen.rating)
    await open_lobby(visit, chosen, settings, thread=wishes.thread)


async def from_a_premise(visit: Visit, premise: str, wishes: Wishes) -> None:
    settings, thread = _for_a_new_story(wishes), wishes.thread
    await require_room(visit, wishes)

    async def play(scenario: Scenario) -> None:
        parcel = Parcel(scenario.title, ".json", dump(scenario).encode())
        try:
            game = await _open(visit, scenario, settings, thread=thread)
            where = f"is waiting in <#{game.channel}>."
            await spoilers.tell(visit, game)
        except Refused as refusal:
            where = f"is written. {plain(str(refusal))}"
        news = text(f"**{plain(scenario.title)}** {where}", small("`/scenario add` keeps the file. It has spoilers."))
        # Once the token is gone, the lobby is answer enough.
        with suppress(discord.HTTPException):
            await answer_with(visit, panel(news, parcel.item), parcel)

    await visit.bot.workshop.write(visit, premise, settings, play)


async def require_a_place(visit: Visit, settings: Settings, scenario: Scenario | None, *, thread: bool = False) -> None:
    interaction = visit.interaction
    visit.bot.door.require(visit, "start")
    ratings.require_fit(settings, scenario, age_restricted=visit.age_restricted)
    if thread and not isinstance(interaction.channel, discord.TextChannel):
        raise Refused("A thread can be opened only from a server's text channel.")
    if interaction.guild_id is None:
        return
    in_thread = thread or isinstance(interaction.channel, discord.Thread)
    needed = ["view_channel", "read_message_history", "send_messages_in_threads" if in_thread else "send_messages"]
    needed += ["create_public_threads"] if thread else []
    needed += ["connect"] if isinstance(interaction.channel, discord.VoiceChannel | discord.StageChannel) else []
    if missing := [name for name in needed if not getattr(interaction.app_permissions, name)]:
        names = ", ".join(name.replace("_", " ").title() for name in missing)
        raise Refused(f"I lack these permissions here: {names}. A server admin can grant them.")
    if isinstance(interaction.channel, discord.Thread) and not interaction.app_permissions.manage_threads:
        assert visit.bot.user
        await _require_entry(interaction.channel, visit.bot.user)


async def _require_entry(thread: discord.Thread, me: discord.ClientUser) -> None:
    """Commands reach the bot even from threads that it cannot post in."""
    if thread.locked:
        raise Refused("This thread is locked, so I cannot post in it.")
    if thread.is_private():
        try:
            await thread.fetch_member(me.id)
        except (discord.NotFound, discord.Forbidden):
            raise Refused("I am not in this private thread. Mention me here to add me, and try again.") from None


async def _open(visit: Visit, scenario: Scenario, settings: Settings, *, thread: bool) -> Game:
    interaction, channel = visit.interaction, visit.interaction.channel_id
    await require_a_place(visit, settings, scenario, thread=thread)
    if thread:
        assert isinstance(interaction.channel, discord.TextChannel)
        if not interaction.response.is_done():
            await visit.think()
        channel = (
            await interaction.channel.create_thread(name=scenario.title, type=discord.ChannelType.public_thread)
        ).id
    table = await visit.bot.tavern.open(
        scenario, visit.actor.person, settings, guild=interaction.guild_id, channel=channel
    )
    return table.game


async def open_lobby(visit: Visit, scenario: Scenario, settings: Settings, *, thread: bool = False) -> None:
    game = await _open(visit, scenario, settings, thread=thread)
    if thread:
        await visit.whisper(f"{plain(scenario.title)} is waiting in <#{game.channel}>.")
    else:
        await visit.done("The lobby is open. Press Begin when your friends have joined.")


async def shelved(visit: Visit) -> dict[str, str]:
    """The games that this person could pick up here, newest first, by id."""
    interaction, person, games = visit.interaction, visit.actor.person, visit.bot.tavern.house.store.games
    place = interaction.guild_id, interaction.channel_id
    found = await games.shelved(*place, person.id)
    if visit.actor.moderator or _moderates_anywhere(interaction.user):
        found += await games.shelved(*place, None)
    found.sort(key=lambda each: -each[0].id)
    allowed = await asyncio.gather(*(_has_rights(visit, game) for game, _ in found))
    return {
        str(game.id): f"{title}, with {', '.join(seat.player.name for seat in game.seats) or game.host.name}"
        for game, title in compress(found, allowed)
    }


def _moderates_anywhere(user: discord.User | discord.Member) -> bool:
    return isinstance(user, discord.Member) and any(
        moderates(each.permissions_for(user)) for each in user.guild.channels
    )


async def _has_rights(visit: Visit, game: Game) -> bool:
    """A seat is tried first, since it takes no request to Discord."""
    return has_rights(game, Actor(visit.actor.person)) or has_rights(game, await visit.standing(game))


async def _stored(visit: Visit, game_id: int) -> tuple[Game, Scenario]:
    found = await visit.bot.tavern.house.store.games.load(game_id)
    if found is None or found[0].guild != visit.interaction.guild_id:
        raise Refused("That game is no longer stored.")
    if found[0].channel != visit.interaction.channel_id and not await _has_rights(visit, found[0]):
        raise Refused("That game is in another channel now. Only its players and that channel's moderators can use it.")
    return found


@clicked
async def again(visit: Visit) -> None:
    game, scenario = await _stored(visit, visit.route.game)
    await open_lobby(visit, scenario, game.settings.but(locked=False, told_mature=False))


@clicked
async def pick_up(visit: Visit) -> None:
    await resume(visit, visit.route.game or int(visit.choice))


async def resume(visit: Visit, game_id: int) -> None:
    tavern, (game, scenario) = visit.bot.tavern, await _stored(visit, game_id)
    await require_a_place(visit, (await tavern.with_history(game)).settings, scenario)
    await tavern.pick_up(game_id, await visit.standing(game), visit.interaction.channel_id)
    await visit.done("Welcome back.")
