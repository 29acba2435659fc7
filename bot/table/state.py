"""A table's state, and the only ways to change it.

`game` and `head` change only under the lock and only after the database has the change, so whatever a front end
sees is safe to show.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self

from bot.game.access import ratings
from bot.game.errors import Refused
from bot.game.game import Actor, Game, PendingTurn
from bot.game.play import dice_and_heroes, lifecycle, replay, revision, voting
from bot.game.play.campaign import hooks
from bot.game.scenario import Scenario
from bot.game.turn import Turn
from bot.memory.summariser import recap
from bot.store.database import StoreError
from bot.table.services import Services
from bot.view.build import ShownTurn

_LONG_BREAK_SECONDS = 2 * 86400

AgeCheck = Callable[[int], Awaitable[bool | None]]
"""Whether a channel is age-restricted, or None if that cannot be found out."""


class TableState(ABC):
    def __init__(self, services: Services, game: Game, scenario: Scenario, age_check: AgeCheck | None = None) -> None:
        self.services = services
        self.game = game
        self.scenario = dice_and_heroes.as_played(scenario, game.settings)
        self.head: ShownTurn | None = None
        self.lock = asyncio.Lock()
        self.watchers: list[Callable[[Self], None]] = []
        self.unsaved: str | None = None
        """Why a vote that is due has not closed."""
        self._age_check = age_check
        self._amended: tuple[Turn, Game, Turn] | None = None
        self._made_up = services.downtime.lost()
        """The downtime that the deadline has been given back."""

    @abstractmethod
    def _schedule_work(self, *, idle: bool) -> None:
        """Starts or stops whatever work the new state calls for."""

    @property
    def stored_turn(self) -> Turn:
        if self.head is None:
            raise Refused("The story has not begun yet.")
        return self.head.turn

    @property
    def turn(self) -> Turn:
        """The last turn, with the state that the asides since then have left."""
        stored, kept = self.stored_turn, self._amended
        if kept is None or kept[0] is not stored or kept[1] is not self.game:
            kept = self._amended = stored, self.game, replay.amended(self.game, self.scenario, stored)
        return kept[2]

    async def shown_turn(self, turn_id: int | None) -> ShownTurn | None:
        if (turn := await self.services.store.games.turn(self.game.id, turn_id)) is None:
            return None
        parent = await self.services.store.games.turn(self.game.id, turn.parent)
        return ShownTurn(turn.sharing_with(parent), parent.state) if parent else ShownTurn(turn, None)

    @property
    def is_owed_time(self) -> bool:
        return self.services.downtime.lost() > self._made_up

    async def change(self, rule: Callable[[Game], Game]) -> None:
        """Apply a rule, and close the vote in the same transaction if that makes it due."""
        async with self.lock:
            lost = self.services.downtime.lost()
            game, now = rule(lifecycle.postpone(self.game, lost - self._made_up)), self.services.now()
            game = voting.with_early_close(game, now)
            if game.interlude and voting.is_due(game, now):
                game = hooks.close(game)
            elif voting.is_due(game, now):
                head = replay.amended(game, self.scenario, self.stored_turn)
                game = voting.close(game, self.scenario, head).but(recap=None, notes=())
            if self.head and not game.over and now - game.played_at > _LONG_BREAK_SECONDS:
                game = game.but(recap=await recap(self.services.store, game, self.turn))
            game = ratings.keep_track(self.game, game).but(played_at=now)
            if self.head and game.is_struck and not self.game.is_struck:
                game, blank = game.but(recap=None), revision.blank(self.stored_turn)
                await self.services.store.games.strike(game, blank)
                self.head = self.head._replace(turn=blank)
            else:
                await self.services.store.games.save(game)
            self._made_up = lost
            self._set_game(game)

    async def tick(self) -> None:
        """Close the vote if it is due."""
        await self.change(lambda game: game)

    async def undo(self, actor: Actor, seen: int | None = None) -> None:
        async with self.lock:
            self.game.require_current(seen)
            undone, game = revision.to_undo(self.game, actor, self.turn), revision.reopened(self.game, self.turn)
            if undone == "turn":
                parent = await self.shown_turn(self.turn.parent)
                assert parent
                game = revision.undo(game, self.scenario, actor, self.turn, parent.turn, self.services.now())
                await self.services.store.games.undo(game, self.turn)
                self.head = parent
            else:
                uncorrected = replay.undo_correction(game, self.scenario, self.stored_turn, actor)
                game = uncorrected or revision.stop_the_telling(game, actor, self.turn)
                await self.services.store.games.save(game)
            self._set_game(game)

    async def correct(self, actor: Actor, seen: int | None, narration: str) -> None:
        async with self.lock:
            voting.open_to_the_host(self.game, seen)
            game, turn = revision.correct(self.game, actor, self.stored_turn, narration)
            await self.services.store.games.commit(game, turn)
            assert self.head
            self.head = self.head._replace(turn=turn)
            self._set_game(game)

    async def commit(self, game: Game, turn: Turn) -> None:
        """The caller holds the lock."""
        now = self.services.now()
        parent = await self.services.store.games.turn(game.id, turn.parent)
        if game.telling and game.telling.reason != "vote":
            game, turn = revision.retold(game, self.scenario, self.stored_turn, turn, now)
        else:
            # A new turn has taken in the asides.
            game = game.but(asides=(), ballot=voting.open_ballot(game, self.scenario, turn, now))
        game = game.but(head=turn.id, telling=None, status="ended" if turn.plan.ending else game.status, played_at=now)
        await self.services.store.games.commit(game, turn)
        self.head = ShownTurn(turn, parent.state if parent else None)
        self._set_game(game)

    async def record_failure(self, pending: PendingTurn) -> None:
        async with self.lock:
            game = self.game.but(telling=pending)
            # The players are told even when the disk cannot be.
            with suppress(StoreError):
                await self.services.store.games.save(game)
            self._set_game(game)

    def report_unsaved(self, why: str) -> None:
        self.unsaved = why
        self.announce()

    def _set_game(self, game: Game) -> None:
        self.game, self.unsaved = game, None
        self._schedule_work(idle=True)

    def announce(self: Self) -> None:
        for watcher in self.watchers:
            watcher(self)

    async def until(self, reached: Callable[[Game], object]) -> None:
        changed = asyncio.Event()
        self.watchers.append(watcher := lambda _: changed.set())
        try:
            while not reached(self.game):
                changed.clear()
                await changed.wait()
        finally:
            self.watchers.remove(watcher)

    async def may_be_mature(self) -> bool | None:
        """Asked before every prompt, since a timer or a restart can send one without anybody's click."""
        if self.game.settings.rating != "mature" or self._age_check is None or self.game.channel is None:
            return True
        return await self._age_check(self.game.channel)

    async def for_a_prompt(self) -> Game:
        return self.game if await self.may_be_mature() else ratings.lower(self.game)

    async def lower_rating(self) -> None:
        """Rates the game teen, once its channel is found not to be age-restricted."""
        if self.game.settings.rating == "mature":
            await self.change(ratings.lower)
