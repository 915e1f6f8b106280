"""Finds copies and near-copies, which must not be split between teaching and testing."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.trial import Positions
from engine.features import Features
from engine.features.keys import Kind, kinds_of, scramble

# MinHash: texts that share 70% of their words and pairs meet in one of these bands 99 times in 100.
_BANDS, _BAND_SIZE = 16, 4
_ALIKE = 0.7
_BINS, _EMPTY = _BANDS * _BAND_SIZE, 1 << 26
_ROWS_AT_ONCE = 500

Links = tuple[Positions, Positions]


def grouped(count: int, links: Iterable[Links]) -> Positions:
    """A number for each item, shared by all that a chain of links joins.

    SciPy's `connected_components` gives the same groups, but its import would hold up the first figures by 0.25 s.
    """
    one, other = np.concatenate([np.empty((2, 0), np.intp), *map(np.array, links)], axis=1)
    groups = np.arange(count)
    while (apart := groups[one] != groups[other]).any():
        # Of two linked groups the higher joins the lower; then each item follows the joins to their end.
        one, other = groups[one[apart]], groups[other[apart]]
        np.minimum.at(groups, np.maximum(one, other), np.minimum(one, other))
        while (groups != (above := groups[groups])).any():
            groups = above
    return groups


def equal(keys: NDArray[np.generic], among: Positions) -> Links:
    """Links each item to the first with the same key. `keys` is parallel to `among`."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return among, among[first[inverse]]


def near_copies(features: Features) -> Iterator[Links]:
    filled, signatures = _signatures(features)
    for band in np.split(signatures, _BANDS, axis=1):
        keys = np.zeros(len(filled), np.uint64)
        for column in band.T:
            keys = scramble(keys + column)
        one, other = equal(keys, np.arange(len(filled)))
        one, other = one[one != other], other[one != other]
        alike = (signatures[one] == signatures[other]).mean(axis=1) >= _ALIKE
        yield filled[one[alike]], filled[other[alike]]


def _signatures(features: Features) -> tuple[Positions, NDArray[np.uint32]]:
    """The rows that have text, and their least hash in each bin: one pass, where a hash for each bin would take 64."""
    hashes = scramble(features.keys)
    is_text = np.isin(kinds_of(features.keys), (Kind.WORD, Kind.PAIR, Kind.LINE_PAIR))
    bins, values = (
        (hashes >> 32).astype(np.int32) & (_BINS - 1),
        np.where(is_text, hashes >> 38, _EMPTY).astype(np.uint32),
    )
    least = np.full((len(features), _BINS), _EMPTY, np.uint32)
    for first in range(0, len(features), _ROWS_AT_ONCE):
        starts = features.starts[first : first + _ROWS_AT_ONCE + 1]
        entries = features.entries[starts[0] : starts[-1]]
        cells = np.repeat(np.arange(first, first + len(starts) - 1) * _BINS, np.diff(starts)) + bins[entries]
        np.minimum.at(least.ravel(), cells, values[entries])
    filled = np.flatnonzero(least.min(axis=1) != _EMPTY)
    signatures = (least := least[filled]).copy()
    # A short text leaves bins empty. Each borrows from the others, in an order of its own that all texts share.
    rows, empty = np.nonzero(least == _EMPTY)
    for lenders in np.random.default_rng(0).permuted(np.tile(np.arange(_BINS), (_BINS, 1)), axis=1).T:
        signatures[rows, empty] = lent = least[rows, lenders[empty]]
        rows, empty = rows[lent == _EMPTY], empty[lent == _EMPTY]
    return filled, signatures
