"""Settings for the C allocator, which NumPy's large working arrays use."""

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """Have glibc share one heap among threads, and reuse freed arrays in place of mapping fresh pages.

    Left alone, it keeps a heap for each thread, which at a million rows wastes 250 MB.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting, value in ((_ARENA_MAX, 1), (_MMAP_THRESHOLD, 32 << 20), (_TRIM_THRESHOLD, 64 << 20)):
            mallopt(setting, value)


def return_freed_memory() -> None:
    """After large work, or before a long wait, give the system back what `reuse_freed_memory` has glibc hold on to."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
