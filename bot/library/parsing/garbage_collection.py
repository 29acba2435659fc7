"""Putting off the garbage collector's full passes while a great many objects are briefly alive.

A full pass walks every object and stops every thread: most of a second for the longest save. Passes over young objects
go on, and whatever is not part of a cycle is freed as usual.
"""

import gc
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Result = TypeVar("Result")

_USUAL = gc.get_threshold()
_NEVER = 2**30
_holds: set[object] = set()


@contextmanager
def full_collections_put_off() -> Iterator[None]:
    hold = _hold()
    try:
        yield
    finally:
        _release(hold)


def without_full_collections(build: Callable[[], Result]) -> Result:
    """From now until the result has been freed."""
    with full_collections_put_off():
        result = build()
        weakref.finalize(result, _release, _hold())
        return result


def _hold() -> object:
    _holds.add(hold := object())
    gc.set_threshold(*_USUAL[:2], _NEVER)
    return hold


def _release(hold: object) -> None:
    _holds.remove(hold)
    if not _holds:
        gc.set_threshold(*_USUAL)
