"""Having the C library give freed memory back to the system. Only glibc needs asking.

The language detector, the embedding model and a long game's vectors each free tens of megabytes as they load.
"""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_MMAP_THRESHOLD = -3
_LARGE_BYTES = 1 << 20


def release_large_blocks() -> None:
    """From now on. Left alone, glibc keeps any block that is no larger than the largest it has freed."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)


def trim() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
