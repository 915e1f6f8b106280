"""Gives each feature key a column, for good."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.features.keys import Keys

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_KEYS_AT_ONCE = 1 << 17
_Scalar = TypeVar("_Scalar", bound=np.generic)


class Vocabulary:
    """An open-addressing hash table that takes arrays of keys. Column 0 stands for every key that is not in it."""

    def __init__(self) -> None:
        self._keys: Keys = np.zeros(1 << 10, np.uint64)
        self._size = 1
        self._slots = np.zeros(1 << 12, np.int32)

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> Keys:
        return self._keys[: self._size]

    def find(self, keys: Keys) -> NDArray[np.int32]:
        if len(keys) > _KEYS_AT_ONCE:
            return np.concatenate(
                [self.find(keys[at : at + _KEYS_AT_ONCE]) for at in range(0, len(keys), _KEYS_AT_ONCE)]
            )
        slots = self._home(keys)
        columns = self._slots.take(slots)
        waiting = np.flatnonzero((self._keys.take(columns) != keys) & (columns != 0))
        step = 0
        while len(waiting):
            step += 1
            columns[waiting] = found = self._slots.take(slots[waiting] + _offset(step), mode="wrap")
            waiting = waiting[(self._keys.take(found) != keys[waiting]) & (found != 0)]
        return columns

    def add(self, keys: Keys, distinct: bool = False) -> NDArray[np.int32]:
        """The columns of keys, new ones included. It is quicker if the keys are known to be distinct."""
        columns = self.find(keys)
        if distinct:
            is_new = columns == 0
            columns[is_new] = np.arange(self._size, self._size + np.count_nonzero(is_new), dtype=np.int32)
            self.extend(keys[is_new])
        elif len(missing := np.flatnonzero(columns == 0)):
            # Keys come in ascending runs, which a stable sort merges quickly.
            missing = missing[np.argsort(keys[missing], kind="stable")]
            new = keys[missing]
            is_first = np.concatenate([[True], new[1:] != new[:-1]])
            columns[missing] = np.cumsum(is_first, dtype=np.int32) + (self._size - 1)
            self.extend(new[is_first])
        return columns

    def extend(self, keys: Keys) -> None:
        """Give the next columns to distinct keys that have none."""
        first, self._size = self._size, self._size + len(keys)
        self._keys = grown(self._keys, self._size)
        self._keys[first : self._size] = keys
        if 2 * self._size > len(self._slots):
            self._slots = np.zeros(1 << (3 * self._size).bit_length(), np.int32)
            first = 1
        for start in range(first, self._size, _KEYS_AT_ONCE):
            self._place(start, min(start + _KEYS_AT_ONCE, self._size))

    def _home(self, keys: Keys) -> NDArray[np.int64]:
        slots = keys * _SPREAD
        slots >>= 65 - len(self._slots).bit_length()
        return slots.view(np.int64)

    def _place(self, first: int, last: int) -> None:
        columns = np.arange(first, last, dtype=np.int32)
        homes = self._home(self._keys[first:last])
        step = 0
        while len(columns):
            slots = (homes + _offset(step)) & (len(self._slots) - 1)
            taken = self._slots.take(slots)
            # Of several columns written to one free slot, one stays; the others move on.
            self._slots[slots] = np.where(taken == 0, columns, taken)
            lost = np.flatnonzero(self._slots.take(slots) != columns)
            columns, homes = columns[lost], homes[lost]
            step += 1


def _offset(step: int) -> int:
    """Triangular numbers visit every slot of a table whose size is a power of two."""
    return step * (step + 1) // 2


def grown(array: NDArray[_Scalar], size: int) -> NDArray[_Scalar]:
    """The array, or a longer one that goes on with zeros."""
    if size <= len(array):
        return array
    longer: NDArray[Any] = np.zeros(size + size // 8, array.dtype)
    longer[: len(array)] = array
    return longer
