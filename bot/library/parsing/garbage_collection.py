"""Putting off the garbage collector's full passes while a great many objects are briefly alive.

A full pass walks every object and stops every thread: most of a second for the longest save. Passes over young objects
go on, and whatever is not part of a cycle is freed as usual.
"""

import gc
import weakref
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_USUAL = gc.get_threshold()
_NEVER = 2**30
_holds: set[object] = set()


def without_full_collections(build: Callable[[], Result]) -> Result:
    """From now until the result has been freed."""
    _holds.add(hold := object())
    gc.set_threshold(*_USUAL[:2], _NEVER)
    try:
        result = build()
    except BaseException:
        _release(hold)
        raise
    weakref.finalize(result, _release, hold)
    return result


def _release(hold: object) -> None:
    _holds.remove(hold)
    if not _holds:
        gc.set_threshold(*_USUAL)
