"""The games in the database that one person may reach from where they are."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import compress
from typing import NamedTuple

from bot.game.access import ratings
from bot.game.access.rights import has_rights
from bot.game.errors import Refused
from bot.game.game import Actor, Game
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

    @property
    def community(self) -> int | None:
        return self.guild or self.channel


class StoredGames:
    def __init__(self, tables: Tables, asker: Asker) -> None:
        self._tables = tables
        self._store = tables.services.store
        self._asker = asker

    async def shelved(self, *, moderates_anywhere: bool) -> dict[str, str]:
        """Those that they could pick up here, newest first, by id."""
        asker, games = self._asker, self._store.games
        found = await games.shelved(asker.guild, asker.channel, asker.actor.person.id)
        if moderates_anywhere:
            found += await games.shelved(asker.guild, asker.channel, None)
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
        game, asker = await self._tables.with_history(game), self._asker
        if ratings.is_mature(game.settings, scenario) and not (asker.age_restricted or has_rights(game, asker.actor)):
            raise Refused(
                "This story is mature and the channel is no longer age-restricted, so only its players can export it."
            )
        return game

    async def loaded_saves(self) -> list[Load]:
        return await self._store.loads.of(self._asker.community)

    def may_delete(self, load: Load) -> bool:
        return self._asker.manages_guild or load.host == self._asker.actor.person.id
