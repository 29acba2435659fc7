"""One table's pictures and clips: which are due, and keeping those whose scene still stands when they arrive."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Protocol

from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Scenario
from bot.game.turn import Turn
from bot.llm.errors import ModelError
from bot.media import prompts
from bot.media.makers import Makers
from bot.media.servers import Clip
from bot.store.database import StoreError
from bot.store.pictures import Picture
from bot.store.posts import clip_of
from bot.store.store import Store

log = logging.getLogger(__name__)
_REST_SECONDS = 300
_Work = Callable[[], Awaitable[None]]


class Table(Protocol):
    game: Game
    scenario: Scenario
    lock: asyncio.Lock

    @property
    def stored_turn(self) -> Turn: ...
    def announce(self) -> None: ...
    async def for_a_prompt(self) -> Game: ...


class TableMedia:
    def __init__(
        self, table: Table, makers: Makers, store: Store, spawn: Callable[[Coroutine[Any, Any, None]], object]
    ) -> None:
        self.painted: set[int] = set()
        """Turns whose picture is new. A front end takes each out once it has shown it."""
        self._table = table
        self._makers = makers
        self._store = store
        self._spawn = spawn
        self._due: set[_Work] = set()
        self._running: set[_Work] = set()
        self._asked: asyncio.Future[Picture | str] | None = None
        self._clip: tuple[int, Clip] | None = None
        self._has_pictures: bool | None = None
        self._considered = self._spoken = 0
        """The last turns for which a picture and a clip were settled."""
        self._resting_until = 0.0

    @property
    def can_paint(self) -> bool:
        return self._makers.painter is not None

    @property
    def can_speak(self) -> bool:
        return self._makers.speaker is not None

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    async def picture(self, turn: int) -> Picture | None:
        if self._has_pictures is None:
            found = await self._store.pictures.sizes(self._table.game.id)
            self._has_pictures = bool(found or self._has_pictures)
        return await self._store.pictures.of(self._table.game.id, turn) if self._has_pictures else None

    def take_clip(self) -> tuple[int, Clip] | None:
        """The latest sound clip, with its turn. A clip is never stored, so it can be had only once."""
        clip, self._clip = self._clip, None
        return clip if clip and self._is_showing(clip[0]) else None

    def ask(self) -> Awaitable[Picture | str]:
        """Asks for a picture of the scene as it stands. Gives the picture, or why there is none."""
        game = self._table.game
        if not self.can_paint:
            raise Refused("This bot has nothing to paint with. Its owner can run: hearthtale doctor")
        if game.settings.pictures == "off":
            raise Refused("Pictures are turned off in this table's settings.")
        if not self._is_showing(game.head):
            raise Refused("There is no finished scene to paint just now.")
        if self._asked:
            raise Refused("A picture is already on its way.")
        self._makers.requests.spend(game.id, self._makers.now())
        self._asked = asyncio.get_running_loop().create_future()
        self._start(self._paint)
        return asyncio.shield(self._asked)

    def follow(self) -> None:
        """After every change to the game."""
        game = self._table.game
        if self._asked:
            self._start(self._paint)
        if not (game.head and (self.can_paint or self.can_speak)):
            return
        self._makers.gaps.note(game, self._table.stored_turn.narration, self._makers.now())
        if self._is_showing(game.head):
            if self.can_speak and game.settings.voice == "on" and self._spoken != game.head:
                self._start(self._speak)
            if self.can_paint and game.settings.pictures == "on" and self._considered != game.head:
                self._start(self._paint)

    def _is_showing(self, turn: int) -> bool:
        game = self._table.game
        if not turn or game.head != turn or game.telling:
            return False
        return game.status == "playing" or (game.status == "ended" and self._table.stored_turn.plan.ending is not None)

    def _start(self, work: _Work) -> None:
        """Work under way is never cancelled: the server would carry on with it anyway."""
        self._due.add(work)
        if work not in self._running:
            self._running.add(work)
            self._spawn(self._run(work))

    async def _run(self, work: _Work) -> None:
        try:
            while work in self._due:
                self._due.remove(work)
                await work()
        finally:
            self._running.remove(work)
        # A finished game's last card stays open for this.
        if self._table.game.over:
            self._table.announce()

    def _answer(self, outcome: Picture | str) -> None:
        if asked := self._asked:
            self._asked = None
            asked.set_result(outcome)

    async def _paint(self) -> None:
        game, turn = self._table.game, self._table.stored_turn
        try:
            if not self.can_paint or game.settings.pictures == "off" or (game.over and not turn.plan.ending):
                self._answer("The picture was called off.")
            elif self._is_showing(turn.id):
                is_due = self._asked or await self._is_due(turn)
                if not is_due or await self._make_picture(turn):
                    self._considered = turn.id
        except (ModelError, StoreError) as error:
            log.warning("Game %d gets no picture: %s", game.id, error)
            self._considered, self._resting_until = turn.id, self._makers.now() + _REST_SECONDS
            self._answer(f"No picture could be made. {error}")

    async def _is_due(self, turn: Turn) -> bool:
        makers, painter = self._makers, self._makers.painter
        if self._considered == turn.id or not (painter and makers.may_paint_unasked(painter)):
            return False
        if makers.now() < self._resting_until and not turn.plan.ending:
            return False
        return not await self._store.pictures.scene_has_one(self._table.game.id, turn)

    async def _make_picture(self, turn: Turn) -> bool:
        """False if a change at the table came first. That change has asked for another try."""
        table, painter, game, asked = self._table, self._makers.painter, self._table.game, self._asked
        assert painter
        settings = (await table.for_a_prompt()).settings
        prompt = await asyncio.to_thread(prompts.for_picture, table.scenario, settings, turn)

        def fits() -> bool:
            now, then = table.game.settings, game.settings
            return (now.rating, now.avoid, now.pictures) == (then.rating, then.avoid, "on")

        def wanted() -> bool:
            return self._is_showing(turn.id) and fits() and self._asked is asked

        # Someone who plays alone and asks for a picture has chosen to wait for it.
        but_for = game.id if asked and len(game.active) <= 1 else None
        async with self._makers.turn_at(painter, 1, wanted, but_for=but_for) as granted:
            if not granted:
                return False
            data = await painter.source.paint(prompt)
        async with table.lock:
            if not fits() or (table.game.is_struck and table.game.head == turn.id):
                return False
            picture = await self._store.pictures.keep(
                game.id, turn.id, prompt.alt, data, self._makers.options.most_bytes
            )
        if picture is None:
            return False
        self._has_pictures = True
        self.painted.add(turn.id)
        self._answer(picture)
        table.announce()
        return True

    async def _speak(self) -> None:
        table, speaker, turn = self._table, self._makers.speaker, self._table.stored_turn

        def wanted() -> bool:
            return self._is_showing(turn.id) and table.game.settings.voice == "on"

        if not (speaker and wanted() and self._spoken != turn.id and (text := prompts.for_clip(turn))):
            return
        try:
            if not await self._store.posts.of(table.game.id, clip_of(turn.id)):
                async with self._makers.turn_at(speaker, len(text), wanted) as granted:
                    if not granted:
                        return
                    self._clip = turn.id, await speaker.source.speak(text)
                table.announce()
        except (ModelError, StoreError) as error:
            log.warning("Game %d gets no clip: %s", table.game.id, error)
        self._spoken = turn.id
