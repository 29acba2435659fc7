"""A table's background work: one task of each kind, for as long as the reason for it stays the same."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Literal

from bot.table.services import Services

Kind = Literal["telling", "typing", "ruling", "deadline", "reminder", "drafts", "chapters", "opening", "sequel"]
RETRY_SECONDS = (5, 10, 20, 30)


class KeyedTasks:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._tasks: dict[Kind, tuple[object, asyncio.Task[None]]] = {}

    def keep(self, kind: Kind, reason: object, work: Callable[[], Coroutine[Any, Any, None]]) -> bool:
        """Keeps a task running for as long as its reason holds. True if the reason has changed."""
        old_reason, task = self._tasks.get(kind, (None, None))
        if reason == old_reason:
            return False
        if task and task is not asyncio.current_task():
            task.cancel()
        self._tasks.pop(kind, None)
        if reason is not None:
            self._tasks[kind] = reason, self._services.spawn(work())
        return True

    def is_busy(self, kind: Kind) -> bool:
        return kind in self._tasks and not self._tasks[kind][1].done()
