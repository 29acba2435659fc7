"""A table's questions, talk and new heroes, which go to the model one at a time so that other tables get their turn."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from bot.game.errors import Refused
from bot.game.game import Game
from bot.llm.queue.scheduler import Job
from bot.narrator.request import Request
from bot.table.services import Services


class SideCalls:
    def __init__(self, services: Services) -> None:
        self._queue = services.queue
        self._lock = asyncio.Lock()
        self._waiting: set[int] = set()

    @asynccontextmanager
    async def turn_of(self, player: int) -> AsyncIterator[None]:
        if player in self._waiting:
            raise Refused("The narrator is still answering you. Ask again in a moment.")
        self._waiting.add(player)
        try:
            async with self._lock:
                yield
        finally:
            self._waiting.discard(player)

    async def run(self, game: Game, request: Request, on_text: Callable[[str], None] | None = None) -> Job:
        """Asks the model, and gives the finished job."""
        job = self._queue.submit(request, guild=game.community)
        if on_text:
            job.watch(lambda: on_text(job.text))
        await job.result()
        return job
