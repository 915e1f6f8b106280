"""Set arithmetic on arrays of lessons."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import LESSON, Lessons
from engine.verdict import NO_LABEL

# NumPy copies records field by field; as plain bytes they copy many times faster.
_BYTES = np.dtype((np.void, LESSON.itemsize))
_FEW = 4
_SPARE = 1000


def pick(lessons: Lessons, which: NDArray[np.bool_] | NDArray[np.intp]) -> Lessons:
    return lessons.view(_BYTES)[which].view(LESSON)


def join(*lessons: Lessons) -> Lessons:
    return np.concatenate([some.view(_BYTES) for some in lessons]).view(LESSON)


class Lengthening:
    """Adds to the end of a long array without copying it each time. What was handed out never changes."""

    def __init__(self) -> None:
        self._room = self._latest = np.empty(0)

    def __call__(self, array: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
        size, as_bytes = len(array) + len(more), np.dtype((np.void, array.itemsize))
        if array is not self._latest or size > len(self._room):
            self._room = np.empty(size + _SPARE, as_bytes)
            self._room[: len(array)] = array.view(as_bytes)
        self._room[len(array) : size] = more.view(as_bytes)
        self._latest = self._room[:size].view(array.dtype)
        return self._latest


def distinct(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """As np.unique, which is several times slower and loads numpy.ma."""
    ordered = np.sort(ids)
    return ordered[_run_starts(ordered)]


def _run_starts(ordered: NDArray[np.int64]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(ordered, prepend=ordered[:1] ^ 1))


def in_force(written: Lessons) -> Lessons:
    """Of lessons in the order written, each item's last, unless that takes its label away."""
    ids = written["id"].copy()
    order = np.argsort(ids)
    last = np.zeros(len(written), bool)
    last[np.maximum.reduceat(order, _run_starts(ids[order]))] = True
    last &= written["label"] != NO_LABEL
    return written if last.all() else pick(written, last)


class IdIndex:
    """Finds where ids stand in an array of distinct ids."""

    def __init__(self, ids: NDArray[np.int64]) -> None:
        self._order = np.argsort(ids)
        self._sorted = ids[self._order]
        # Ids are hashes, so their low bits rule out most of those that are absent.
        self._sieve = np.zeros(16 << len(ids).bit_length(), bool)
        self._sieve[ids & (len(self._sieve) - 1)] = True

    def find(self, ids: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Which of these ids are there, and where."""
        if len(self._sorted) <= _FEW:
            asked = np.concatenate([np.empty(0, np.intp), *(np.flatnonzero(ids == one) for one in self._sorted)])
            asked.sort()
        else:
            asked = np.flatnonzero(self._sieve[ids & (len(self._sieve) - 1)])
            # A binary search for ids in order stays in the processor's cache.
            asked = asked[np.argsort(ids[asked])]
        at = np.searchsorted(self._sorted, ids[asked])
        there = self._sorted.take(at, mode="clip") == ids[asked]
        return asked[there], self._order[at[there]]


def among(ids: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.bool_]:
    found = np.zeros(len(ids), bool)
    found[IdIndex(wanted).find(ids)[0]] = True
    return found
