"""Which job goes next."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from cachetools import LRUCache

from bot.llm.queue.job import Job, Priority

_CROWD = 3


class FairOrder:
    """Live work goes round the guilds, and within a guild round its tables, starting with the longest unserved."""

    def __init__(self) -> None:
        self._clock = itertools.count(1)
        self._guilds: LRUCache[int, int] = LRUCache(4096)
        self._tables: LRUCache[int, int] = LRUCache(4096)

    def served(self, job: Job) -> None:
        self._guilds[job.guild] = self._tables[job.table] = next(self._clock)

    def arrange(self, jobs: Iterable[Job]) -> list[Job]:
        """Takes jobs in order of arrival. A table's turns must not overtake its late summary, or they always would."""
        by_table = _in_rounds(list(jobs), lambda job: job.table, self._tables)
        return _in_rounds(by_table, lambda job: job.guild, self._guilds)


def _in_rounds(jobs: list[Job], owner: Callable[[Job], int], served: LRUCache[int, int]) -> list[Job]:
    rounds: Counter[int] = Counter()

    def turn(job: Job) -> tuple[int, int]:
        rounds[owner(job)] += 1
        return rounds[owner(job)], served.get(owner(job), 0)

    return [job for _, job in sorted(zip(map(turn, jobs), jobs, strict=True), key=lambda pair: pair[0])]


def next_idle(jobs: Collection[Job], cached: Callable[[int], bool], current: int | None) -> Job | None:
    """The idle job that costs least. Starting on a table with no cache reads its whole prompt and evicts another's."""
    # A draft may be wasted, so it never keeps a table from its buttons.
    if owed := [job for job in jobs if job.is_owed]:
        return min(owed, key=lambda job: job.table != current)
    if awaited := [job for job in jobs if job.is_awaited]:
        return awaited[0]
    cold = {table for table in {job.table for job in jobs} if not cached(table)}
    # In a crowd, long shots would take turns evicting the caches that live turns need.
    crowded = len(cold) >= _CROWD
    return min(
        (job for job in jobs if not (crowded and job.long_shot and job.table in cold)),
        key=lambda job: (job.long_shot, job.table in cold, job.priority, job.table != current),
        default=None,
    )


def interrupts(queued: Job, running: Job) -> bool:
    """Whether one idle job interrupts another."""
    if running.long_shot:
        return queued.priority <= Priority.SOON
    return queued.is_owed if running.is_awaited else queued.is_awaited and running.optional
