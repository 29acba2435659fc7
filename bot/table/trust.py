"""Whether a model's claims about items are believed. A short probe decides, once for each model."""

import asyncio
from contextlib import suppress

from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import NO_TABLE, GpuQueue, Priority
from bot.narrator import probe
from bot.store.database import StoreError
from bot.store.store import Store


class Trust:
    def __init__(self, store: Store, queue: GpuQueue, decided: bool | None) -> None:
        """`decided` is the owner's word, in place of the probe."""
        self._store = store
        self._queue = queue
        self._decided = decided
        self._known: dict[str, bool | None] = {}
        self._probing = asyncio.Lock()

    async def known(self, model: str) -> bool | None:
        """None until the model has been probed."""
        if self._decided is not None:
            return self._decided
        if model not in self._known:
            stored = await self._store.get_setting(f"believe {model}")
            self._known.setdefault(model, stored == "true" if stored else None)
        return self._known[model]

    async def believes(self, guild: int) -> bool:
        """Asked only when there is a claim to judge, so a model that makes none is never probed."""
        with suppress(ModelError, StoreError):
            async with self._probing:
                model = (await self._queue.server.connect()).model
                if (verdict := await self.known(model)) is None:
                    job = self._queue.submit(probe.request(), table=NO_TABLE, guild=guild, priority=Priority.LIVE)
                    verdict = self._known[model] = probe.passes(await job.result())
                    await self._store.set_setting(f"believe {model}", str(verdict).lower())
                return verdict
        return False
