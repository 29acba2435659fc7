"""One running game: a turn from vote to commit.

`game` and `head` change only under the lock and only after the database has the change, so whatever a front end
sees is safe to show. After each change `_schedule_work` starts or stops whatever work the new state calls for.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from bot.game import lifecycle, revision, seating, voting
from bot.game.access import ratings
from bot.game.errors import Refused
from bot.game.game import Actor, Game, PendingTurn
from bot.game.scenario import Scenario
from bot.game.state import State
from bot.game.turn import Turn
from bot.llm.errors import ModelError, PromptTooLongError
from bot.memory.summariser import Summariser
from bot.narrator import prose
from bot.store.database import StoreError
from bot.table.services import Services
from bot.table.tasks import KeyedTasks
from bot.table.turn_writer import TurnWriter
from bot.view import journal

log = logging.getLogger(__name__)

RETRY_SECONDS = (5, 10, 20, 30)
# Searching a long game for each option's prompt would hold up the redrawing of the card.
_CARD_FIRST_SECONDS = 0.05
_LONG_BREAK_SECONDS = 2 * 86400

AgeCheck = Callable[[int], Awaitable[bool | None]]
"""Whether a channel is age-restricted, or None if that cannot be found out."""


class ShownTurn(NamedTuple):
    turn: Turn
    before: State | None
    """The state that the turn began from."""


class Table:
    def __init__(self, services: Services, game: Game, scenario: Scenario, age_check: AgeCheck | None = None) -> None:
        self.services = services
        self._age_check = age_check
        self.game = game
        self.scenario = scenario
        self.head: ShownTurn | None = None
        self.lock = asyncio.Lock()
        self.asking = asyncio.Lock()
        self.watchers: list[Callable[[Table], None]] = []
        self.turn_writer = TurnWriter(services, scenario)
        self._summariser = Summariser(services, self.turn_writer.context_builder)
        self.unsaved: str | None = None
        """Why a vote that is due has not closed."""
        self._tasks = KeyedTasks(services)
        self._told: Turn | None = None
        """Kept until the disk takes it, so that it is neither paid for twice nor told differently."""
        self._made_up = services.downtime.lost()

    @property
    def streamed(self) -> str:
        """The story so far of the turn being told."""
        return prose.visible(job.text) if (job := self.turn_writer.job) else ""

    @property
    def turn(self) -> Turn:
        if self.head is None:
            raise Refused("The story has not begun yet.")
        return self.head.turn

    async def scene(self, turn_id: int | None) -> ShownTurn | None:
        if (turn := await self.services.store.games.turn(self.game.id, turn_id)) is None:
            return None
        parent = await self.services.store.games.turn(self.game.id, turn.parent)
        return ShownTurn(turn, parent.state if parent else None)

    async def load(self, down_for: float = 0) -> None:
        """Pick up where the database left off. A failed turn is tried again: the owner may have mended its cause."""
        self.head, self._told = await self.scene(self.game.head), None
        self._made_up -= down_for
        if (telling := self.game.telling) and telling.error:
            self.game = self.game.but(telling=telling.but(error=None))
        self._schedule_work(idle=False)

    async def extend_deadline(self) -> None:
        """Give an open vote back any time in which nobody could click. Failing that, its next change will."""
        if self.deadline and self.services.downtime.lost() > self._made_up:
            with suppress(StoreError):
                await self.change(lambda game: game)

    def release_caches(self) -> None:
        """Let go of the prompts and drafts of a table that nobody is playing."""
        if self.game.telling is None:
            self.turn_writer.let_go()

    @property
    def deadline(self) -> float | None:
        game = self.game
        counting = game.status == "playing" and not game.paused and game.telling is None
        return game.ballot.deadline if game.ballot and counting else None

    async def change(self, rule: Callable[[Game], Game]) -> None:
        """Apply a rule, and close the vote in the same transaction if that makes it due."""
        async with self.lock:
            lost = self.services.downtime.lost()
            game, now = rule(lifecycle.postpone(self.game, lost - self._made_up)), self.services.now()
            if voting.is_due(game, now):
                game = voting.close(game, self.scenario, self.turn).but(recap=None, notes=())
            if self.head and not game.over and now - game.played_at > _LONG_BREAK_SECONDS:
                game = game.but(recap=await journal.recap(self.services.store, game, self.turn))
            game = ratings.keep_track(self.game, game).but(played_at=now)
            await self.services.store.games.save(game)
            self._made_up = lost
            self._set_game(game)

    async def begin(self, actor: Actor) -> None:
        async with self.lock:
            await self._commit(*lifecycle.begin(self.game, self.scenario, actor))

    async def undo(self, actor: Actor, seen: int | None = None) -> None:
        async with self.lock:
            self.game.require_host(actor)
            self.game.require_current(seen)
            game = revision.reopened(self.game, self.turn)
            if game.telling and game.telling.reason != "strike":
                game = revision.stop_the_telling(game, actor, self.turn)
                await self.services.store.games.save(game)
            elif scene := await self.scene(self.turn.parent):
                game = revision.undo(game, self.scenario, actor, scene.turn, self.services.now())
                await self.services.store.games.undo(game, self.turn)
                self.head = scene
            else:
                raise Refused("There is nothing to undo yet.")
            self._set_game(game)

    async def correct(self, actor: Actor, seen: int | None, narration: str) -> None:
        async with self.lock:
            voting.open_to_votes(self.game.but(paused=False), seen)
            game, turn = revision.correct(self.game, actor, self.turn, narration)
            await self.services.store.games.commit(game, turn)
            assert self.head
            self.head = self.head._replace(turn=turn)
            self._set_game(game)

    async def _commit(self, game: Game, turn: Turn) -> None:
        now = self.services.now()
        parent = await self.services.store.games.turn(game.id, turn.parent)
        game = game.but(
            head=turn.id,
            telling=None,
            ballot=voting.open_ballot(game, self.scenario, turn, now),
            status="ended" if turn.plan.ending else game.status,
            played_at=now,
        )
        await self.services.store.games.commit(game, turn)
        self.head = ShownTurn(turn, parent.state if parent else None)
        self._set_game(game)

    def _set_game(self, game: Game) -> None:
        self.game, self.unsaved = game, None
        self._told = self._told if game.telling else None
        self._schedule_work(idle=True)

    def _schedule_work(self, *, idle: bool) -> None:
        game, ballot, telling = self.game, self.game.ballot, self.game.telling
        playing = game.status == "playing" and not game.paused
        voting_open = playing and ballot is not None and telling is None
        wanted = playing and telling and (telling.error is None or telling.retries_itself)
        if self._tasks.keep("telling", (telling.id, telling.error) if telling and wanted else None, self._tell):
            self.turn_writer.job = None
        self._tasks.keep("deadline", self.deadline, self._close_in_time)
        self._tasks.keep("drafts", object() if voting_open and idle else None, self._draft)
        writing = self._tasks.is_busy("chapters") and self._summariser.is_writing
        if not playing or (voting_open and idle and not writing):
            self._tasks.keep("chapters", game.head if playing else None, self._summarise)
        if not playing:
            self.turn_writer.drop_drafts()
        self.announce()

    def announce(self) -> None:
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

    async def _close_in_time(self) -> None:
        deadline = self.deadline
        while deadline and deadline == self.deadline:
            await asyncio.sleep(deadline - self.services.now())
            try:
                if self.services.downtime.connected:
                    await self.change(lambda game: game)
                    continue
            except StoreError as error:
                self.unsaved = str(error)
                self.announce()
            await asyncio.sleep(RETRY_SECONDS[0])

    async def _may_be_mature(self) -> bool | None:
        """Asked before every prompt, since a timer or a restart can send one without anybody's click."""
        if self.game.settings.rating != "mature" or self._age_check is None or self.game.channel is None:
            return True
        return await self._age_check(self.game.channel)

    async def _for_a_prompt(self) -> Game:
        return self.game if await self._may_be_mature() else ratings.lower(self.game)

    async def _tell(self) -> None:
        failures = 0
        while (telling := self.game.telling) is not None:
            if telling.error:
                await asyncio.sleep(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
            try:
                if await self._may_be_mature() is False:
                    await self.change(ratings.lower)
                game = await self._for_a_prompt()
                turn = self._told = self._told or await self.turn_writer.tell(game, telling, self.announce)
                async with self.lock:
                    await self._commit(self._after_the_vote(telling), turn)
                return
            except (ModelError, StoreError) as error:
                # Each try fits the prompt afresh, to whatever context the server has by then.
                message, transient = str(error), isinstance(error, StoreError | PromptTooLongError) or error.transient
            except Exception:
                log.exception("Turn %d of game %d failed", telling.id, self.game.id)
                message, transient = "Something went wrong inside the bot.", False
            self.turn_writer.job, failures = None, failures + 1
            if transient and message == telling.error:
                self.announce()
                continue
            async with self.lock:
                game = self.game.but(telling=telling.but(error=message, retries_itself=transient))
                # The players are told even when the disk cannot be.
                with suppress(StoreError):
                    await self.services.store.games.save(game)
                self._set_game(game)
            return

    def _after_the_vote(self, telling: PendingTurn) -> Game:
        if telling.reason != "vote":
            return self.game.but(recap=None)
        return seating.mark_attendance(self.game, telling.absent).but(strikes=max(0, self.game.strikes - 1))

    async def _draft(self) -> None:
        await asyncio.sleep(_CARD_FIRST_SECONDS)
        await self.turn_writer.draft(await self._for_a_prompt(), self.turn)

    async def _summarise(self) -> None:
        store = self.services.store
        # A chapter that fails is simply due again after the next turn.
        with suppress(ModelError, StoreError):
            while True:
                previous = await store.memories.latest_chapter(self.game.id)
                game = await self._for_a_prompt()
                if (written := await self._summariser.next_chapter(game, self.turn, previous)) is None:
                    return
                chapter, last = written
                async with self.lock:
                    # The story may have been rewound, or the summary edited, while it was being written.
                    still_told = await store.games.turn(self.game.id, last.id)
                    if still_told and previous == await store.memories.latest_chapter(self.game.id):
                        await store.memories.keep_chapter(self.game.id, chapter)
