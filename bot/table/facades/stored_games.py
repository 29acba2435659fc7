"""The games in the database that one person may reach from where they are."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import compress
from typing import NamedTuple

from bot.game.access import ratings, spoilers
from bot.game.errors import Refused
from bot.game.game import Actor, Game, has_rights
from bot.game.play.campaign import carrying
from bot.game.scenario import Scenario
from bot.store import saves
from bot.store.loads import Load
from bot.table.registry import Tables

_GONE = "That game is no longer stored."


def _label(game: Game, title: str) -> str:
    place = f" ({game.campaign.title} {game.campaign.number})" if game.campaign else ""
    return f"{title}{place}, with {', '.join(seat.player.name for seat in game.seats) or game.host.name}"


class Asker(NamedTuple):
    actor: Actor
    guild: int | None
    channel: int | None
    age_restricted: bool
    manages_guild: bool
    standing: Callable[[Game], Awaitable[Actor]]
    """Who they are to a game that may be in another channel."""
    reads: Callable[[int], Awaitable[bool | None]]
    """Whether they can read a channel, or None if that cannot be found out."""

    @property
    def community(self) -> int | None:
        return self.guild or self.channel


class StoredGames:
    def __init__(self, tables: Tables, asker: Asker) -> None:
        self._tables = tables
        self._store = tables.services.store
        self._asker = asker

    async def shelved(self, *, moderates_anywhere: bool) -> dict[str, str]:
        """The shelved games that they could pick up here, newest first, by id."""
        asker, games = self._asker, self._store.games
        found = await games.shelved(asker.guild, asker.channel, asker.actor.person.id)
        if moderates_anywhere:
            found += await games.shelved(asker.guild, asker.channel, None)
        away = self._tables.without_their_host(asker.actor.person, asker.channel)
        found += [(table.game, table.scenario.title) for table in away if table.game.community == asker.community]
        found.sort(key=lambda each: -each[0].id)
        allowed = await asyncio.gather(*(self._has_rights(game) for game, _ in found))
        return {str(game.id): _label(game, title) for game, title in compress(found, allowed)}

    async def campaigns(self, *, moderates_anywhere: bool) -> dict[str, str]:
        """Finished games that they could give a sequel here, by id. Their own come first, and then the newest."""
        asker, campaigns = self._asker, self._store.campaigns
        found = await campaigns.to_carry_on(asker.guild, asker.channel, asker.actor.person.id)
        if moderates_anywhere:
            found += await campaigns.to_carry_on(asker.guild, asker.channel, None)
        allowed = await asyncio.gather(*(self._is_member(game) for game, _ in found))
        return {str(game.id): _label(game, title) for game, title in compress(found, allowed)}

    async def _is_member(self, game: Game) -> bool:
        alone = Actor(self._asker.actor.person)
        return carrying.is_member(game, alone) or carrying.is_member(game, await self._asker.standing(game))

    async def to_carry_on(self, game_id: int) -> tuple[Game, Scenario]:
        """Opening its sequel checks who they are."""
        found = await self._store.games.load(game_id)
        if found is None or found[0].community != self._asker.community:
            raise Refused(_GONE)
        return found

    async def _has_rights(self, game: Game) -> bool:
        """A seat is tried first, since their standing may take a request to find out."""
        return has_rights(game, Actor(self._asker.actor.person)) or has_rights(game, await self._asker.standing(game))

    async def to_play(self, game_id: int) -> tuple[Game, Scenario]:
        found = await self._store.games.load(game_id)
        if found is None or found[0].guild != self._asker.guild:
            raise Refused(_GONE)
        if found[0].channel != self._asker.channel and not await self._has_rights(found[0]):
            raise Refused(
                "That game is in another channel now. Only its players and that channel's moderators can use it."
            )
        return found

    async def to_export(self, game_id: int) -> tuple[Game, Scenario]:
        if (found := await self._store.games.load(game_id)) is None:
            raise Refused(_GONE)
        # The game may since have been picked up in a channel that this person cannot read.
        if found[0].channel != self._asker.channel:
            raise Refused("That game has moved to another channel. Export it from there.")
        return found

    async def latest_told(self) -> tuple[Game, Scenario]:
        """The channel's running game, or else the last one that got under way there."""
        if (table := self._tables.at(self._asker.channel)) and table.head:
            return table.game, table.scenario
        if found := await saves.last_told(self._store, self._asker.channel):
            return found
        raise Refused("No story has been told in this channel yet.")

    async def cleared_for_export(self, game: Game, scenario: Scenario) -> Game:
        """The game, without those of its campaign's earlier adventures that are closed to them."""
        game, asker = await self._tables.with_history(game), self._asker
        if ratings.is_mature(game.settings, scenario) and not (asker.age_restricted or has_rights(game, asker.actor)):
            raise Refused(
                "This story is mature and the channel is no longer age-restricted, so only its players can export it."
            )
        if not await self._may_read(game):
            raise Refused("Part of this story was told in a channel that you cannot read, so ask its host for it.")
        if game.campaign is None:
            return game
        # An adventure quotes those before it, so the file begins after the last one that is closed.
        earlier = game.campaign.earlier
        for at in reversed(range(len(earlier))):
            if (each := await self._store.erasure.game(earlier[at])) and not await self._may_read(each):
                return game.but(campaign=game.campaign.but(earlier=earlier[at + 1 :]))
        return game

    async def _may_read(self, game: Game) -> bool:
        asker = self._asker
        channels = {game.channel, *await self._store.posts.channels(game.id)}
        reads = [await asker.reads(channel) for channel in channels if channel and channel != asker.channel]
        if all(reads) or game.hosted_by(Actor(asker.actor.person)):
            return True
        # Anyone can take a seat in a game that has moved here, which does not show that they were there before.
        return await self._is_member(game) and (game.channel != asker.channel or False not in reads)

    async def cleared_for_plot(self, scenario: Scenario, saved: Game | None = None) -> list[Game]:
        """Refuses, or gives the games that must hear of the download. `saved` is the game whose save holds the plot."""
        asker, person = self._asker, self._asker.actor.person
        playing = await self._store.games.being_played(asker.guild, asker.channel, person.id)
        # Added lore or heroes leave a plot as it was, so it goes by title. A sequel's lobby has no plot of its own yet.
        same = [game for game, title in playing if title.casefold() == scenario.title.casefold() and not game.interlude]
        games, played_it = same, False
        if saved and same and (head := await self._store.games.turn(saved.id, saved.head)):
            if saved.status == "ended":
                games, played_it = [*same, saved], bool(head.plan.ending) and await self._is_member(saved)
            else:
                played_it = head.number >= spoilers.UNDER_WAY
        standings = [(game, await asker.standing(game)) for game in games]
        spoilers.require_may_see(standings, self._tables.now(), played_it=played_it)
        # Nobody waits at a shelved game's table, so it hears only of those who could come back to it.
        return [game for game, actor in standings if not game.over or (game in same and has_rights(game, actor))]

    async def cleared_for_save(self, game: Game, scenario: Scenario) -> list[Game]:
        """`cleared_for_plot`, for each adventure that a save of this game holds."""
        if game.status != "ended" and not game.hosted_by(self._asker.actor):
            raise Refused(
                f"A save gives the whole plot away, so until this game ends only its host, {game.host.name}, "
                "can have one. Anyone can have the book."
            )
        to_tell = await self.cleared_for_plot(scenario, game)
        for earlier in game.campaign.earlier if game.campaign else ():
            if found := await self._store.games.load(earlier):
                to_tell += await self.cleared_for_plot(found[1], found[0])
        return list({each.id: each for each in to_tell}.values())

    async def loaded_saves(self) -> list[Load]:
        return await self._store.loads.of(self._asker.community)

    def may_delete(self, load: Load) -> bool:
        return self._asker.manages_guild or load.host == self._asker.actor.person.id
