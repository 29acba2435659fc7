"""What memory needs of the things that all tables share."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Protocol

from bot.game.game import Game
from bot.llm.queue.scheduler import GpuQueue, Job, Priority
from bot.memory.vectors import VectorIndex
from bot.narrator.request import Request
from bot.store.store import Store


class Resources(Protocol):
    store: Store
    queue: GpuQueue
    vector_index: VectorIndex | None

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]: ...

    def submit(self, game: Game, request: Request, priority: Priority) -> Job: ...

    def tables_beside(self, game: int) -> int: ...

    async def trusts(self, model: str) -> bool: ...
