"""Doing the work on a large file in a process of its own.

A thread is not enough: json, re and pydantic hold the interpreter's lock for a whole call, which stops every table.
Pickling a model runs Python code, so other threads do get their turn while the result is carried back.
"""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import TypeVar

from bot.game.errors import Refused
from bot.game.scenario import Scenario

LARGE_BYTES = 500_000

Result = TypeVar("Result")


def offload(size: int, work: Callable[[], Result]) -> Result:
    """Does the work and waits, so it belongs in a thread. `work` is pickled if `size`, in bytes, is large."""
    if size < LARGE_BYTES or multiprocessing.parent_process():
        return work()
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent) as pool:
            return pool.submit(work).result()
    except (BrokenProcessPool, MemoryError) as error:
        raise Refused("The work on this file was stopped, probably because the machine ran out of memory.") from error


def _end_with_parent() -> None:
    """Ends this worker when the bot ends, since it would wait for ever if the bot were killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def rough_size(scenario: Scenario) -> int:
    """A scenario's size in bytes, without writing it out. Only the lore, the map and the scenes can be large."""
    lore = sum(100 + len(e.text) + sum(10 + len(key) for key in e.keys + e.also + e.unless) for e in scenario.lore)
    return lore + 2000 * len(scenario.map) + sum(300 for _ in scenario.parts())
