"""Turns items into features: numbered words, word pairs and facts, each counted once an item."""

from collections.abc import Sequence

import numpy as np

from engine.features.batch import Features, starts_of
from engine.features.keys import KEY_BITS
from engine.features.reading import Reading
from engine.item import Item

__all__ = ["VERSION", "Features", "extract"]

VERSION = 1
"""Raised whenever an item's features change, which voids the caches."""

_ROW_BITS = 64 - KEY_BITS
_ROWS_AT_ONCE = 1 << _ROW_BITS


def extract(items: Sequence[Item]) -> Features:
    chunks = range(0, len(items), _ROWS_AT_ONCE)
    return Features.concatenate([_extract(items[first : first + _ROWS_AT_ONCE]) for first in chunks])


def _extract(items: Sequence[Item]) -> Features:
    reading = Reading(items)
    # With the row below the key, one sort drops repeats within an item and lists the distinct keys.
    packed = np.concatenate([m.keys << _ROW_BITS | m.tokens.texts[m.first] for m in reading.mentions()])
    packed.sort()
    packed = packed[_differs_from_previous(packed)]
    keys = packed >> _ROW_BITS
    is_new = _differs_from_previous(keys)
    by_row = packed << KEY_BITS
    by_row |= np.cumsum(is_new, dtype=np.uint64) - np.uint64(1)
    by_row.sort()
    sizes = np.diff(np.searchsorted(by_row, np.arange(len(items), dtype=np.uint64) << KEY_BITS), append=len(by_row))
    return Features(keys[is_new], by_row.astype(np.int32), starts_of(sizes), reading.is_line)


def _differs_from_previous(values: np.ndarray) -> np.ndarray:
    differs = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
