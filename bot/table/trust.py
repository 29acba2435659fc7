"""Whether a model is capable, and so is told everything and believed. A short probe decides, once."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import NO_TABLE, GpuQueue
from bot.narrator import probe
from bot.store.database import StoreError
from bot.store.store import Store

_Spawn = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]


class Trust:
    def __init__(self, store: Store, queue: GpuQueue, spawn: _Spawn, decided: bool | None) -> None:
        """`decided` is the owner's word, in place of the probe."""
        self._store = store
        self._queue = queue
        self._spawn = spawn
        self._decided = decided
        self._known: dict[str, bool | None] = {}
        self._tried: set[str] = set()
        self._probing = asyncio.Lock()

    async def _verdict(self, model: str) -> bool | None:
        """None until the model has been probed."""
        if self._decided is not None:
            return self._decided
        if model not in self._known:
            stored = await self._store.get_setting(f"believe {model}")
            self._known.setdefault(model, stored == "true" if stored else None)
        return self._known[model]

    async def trusts(self, model: str) -> bool:
        """Every prompt depends on it, so a new model is probed before its first."""
        if model not in self._tried and await self._verdict(model) is None:
            # That prompt is usually a draft, whose cancelling must not stop the probe.
            await asyncio.shield(self._spawn(self._try_out(model)))
        return await self._verdict(model) is not False

    async def _try_out(self, model: str) -> None:
        """If the probe cannot be made, it is left until there is a claim to judge."""
        await self.believes(NO_TABLE)
        self._tried.add(model)

    async def believes(self, guild: int) -> bool:
        with suppress(ModelError, StoreError):
            async with self._probing:
                model = (await self._queue.server.connect()).model
                if (verdict := await self._verdict(model)) is None:
                    verdict = self._known[model] = probe.passes(
                        await self._queue.submit(probe.request(), guild=guild).result()
                    )
                    await self._store.set_setting(f"believe {model}", str(verdict).lower())
                return verdict
        return False
