"""Finds copies and near-copies, which must not be split between teaching and testing."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.evaluation.trial import Positions
from engine.features import Features
from engine.features.keys import Kind, kinds_of, scramble

# MinHash: texts that share 70% of their words and pairs meet in one of these bands 99 times in 100.
_BANDS, _BAND_SIZE = 16, 4
_ALIKE = 0.7

Links = tuple[Positions, Positions]


def grouped(count: int, links: Iterable[Links]) -> Positions:
    """A number for each item, shared by all that a chain of links joins."""
    ends = np.concatenate([np.empty((2, 0), np.intp), *map(np.array, links)], axis=1)
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)


def equal(keys: NDArray[np.generic], among: Positions) -> Links:
    """Links each item to the first with the same key. `keys` is parallel to `among`."""
    _, first, inverse = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return among, among[first[inverse.ravel()]]


def near_copies(features: Features) -> Iterator[Links]:
    is_text = np.isin(kinds_of(features.keys), (Kind.WORD, Kind.PAIR, Kind.LINE_PAIR))[features.entries]
    owners = np.repeat(np.arange(len(features)), np.diff(features.starts))[is_text]
    if not len(owners):
        return
    entries = features.entries[is_text]
    filled, starts = np.unique(owners, return_index=True)
    signatures = np.empty((len(filled), _BANDS * _BAND_SIZE), np.uint32)
    hashes = features.keys
    for column in signatures.T:
        hashes = scramble(hashes + np.uint64(1))
        column[:] = np.minimum.reduceat((hashes >> 32).astype(np.uint32)[entries], starts)
    for band in np.split(signatures, _BANDS, axis=1):
        one, other = equal(band, np.arange(len(filled)))
        alike = (signatures[one] == signatures[other]).mean(axis=1) >= _ALIKE
        yield filled[one[alike]], filled[other[alike]]
