"""What all tables share."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bot.game.game import Game
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import GpuQueue, Job, Priority
from bot.media.makers import Makers
from bot.media.options import MediaOptions
from bot.memory.vectors import VectorIndex
from bot.narrator import checks
from bot.narrator.request import Request
from bot.store.store import Store
from bot.table.downtime import Downtime

log = logging.getLogger(__name__)
_RECENT_SECONDS = 900
_READY_TABLES = 16
_READY_FOR_A_REQUEST = 8


@dataclass
class Services:
    store: Store
    queue: GpuQueue
    now: Callable[[], float] = time.time
    downtime: Downtime = field(default_factory=Downtime)
    vector_index: VectorIndex | None = None
    """Without it, recall goes by words alone."""
    trust_model: bool = False
    """Whether the model's reports of items gained and lost go straight onto the sheets."""
    media_options: MediaOptions = field(default_factory=MediaOptions)
    closing: bool = False
    _tasks: set[asyncio.Task[None]] = field(default_factory=set)
    _last_told: dict[int, float] = field(default_factory=dict)
    _ready: dict[int, Callable[[], None]] = field(default_factory=dict)

    @cached_property
    def makers(self) -> Makers:
        return Makers(self.queue, self.media_options, lambda: self.now())

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        if self.closing:
            task.cancel()
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A background task failed", exc_info=error)

    def submit(self, game: Game, request: Request, priority: Priority, table: int | None = None) -> Job:
        return self.queue.submit(request, table=table or game.id, guild=game.community, priority=priority)

    async def story_in(self, told: str, before: str, guild: int) -> str:
        """A reply without what the model takes for a chatbot's words. `before` is the story that it follows."""
        answers = {}
        with suppress(ModelError):
            for paragraph in checks.in_doubt(told, before):
                job = self.queue.submit(checks.request(paragraph), guild=guild)
                answers[paragraph] = await job.result(has_fallback=True)
        return checks.story_in(told, answers)

    def tables_beside(self, game: int) -> int:
        """How many others have been using the server lately."""
        now = self.now()
        self._last_told = {other: at for other, at in self._last_told.items() if now - at < _RECENT_SECONDS}
        self._last_told[game] = now
        return len(self._last_told) - 1

    def keep_ready(self, game: int, release: Callable[[], None]) -> None:
        """Only the tables that were played last hold prompts and drafts. The server could not get to more."""
        self._ready.pop(game, None)
        self._ready[game] = release
        info = self.queue.server.info
        if len(self._ready) > _READY_TABLES + _READY_FOR_A_REQUEST * (info.parallel if info else 1):
            self._ready.pop(next(iter(self._ready)))()

    async def close(self) -> None:
        """Clicks can still arrive meanwhile. What they save is kept, and the work it calls for waits for a restart."""
        self.closing = True
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)
        await self.makers.close()
        await self.queue.close()
        await self.queue.server.close()
        await self.store.close()
