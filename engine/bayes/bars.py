"""Sums the pulls of features into bars that a person can read."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice, pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.bayes.evidence import Bar
from engine.bayes.rows import Floats
from engine.bayes.settings import WordEdit
from engine.features.batch import starts_of
from engine.features.keys import Indices, Keys, Kind
from engine.features.sender_proof import owner_of
from engine.features.words import Words

Holders = Sequence[NDArray[np.int64]]
"""How many items of the class that is pulled towards, and of the other, hold each feature."""

NAMED_KINDS = (Kind.WORD, Kind.PLACE, Kind.LAYOUT, Kind.TRAIT)


def bars_of(
    words: Words,
    pulls: Floats,
    holders: Callable[[Keys, Indices], Holders],
    edits: Mapping[int, WordEdit],
    most: int | None = None,
    with_spans: bool = False,
) -> list[tuple[Bar, ...]]:
    """Each item's bars, strongest first: all, or the `most` strongest.

    `pulls` are parallel to the entries of the words' features. `holders` takes keys, and the rows that they are in.
    """
    pulls = words.share(pulls)
    sizes = np.bincount(words.rows, minlength=len(words.items))
    edges, weakness = starts_of(sizes), -np.abs(pulls)
    runs = [np.argsort(weakness[first:last], kind="stable")[:most] + first for first, last in pairwise(edges.tolist())]
    shown = np.concatenate([np.empty(0, np.intp), *runs])
    keys, rows = words.keys[shown], words.rows[shown]
    domains = [owner_of(item.sender.rpartition("@")[2][-100:]) if "@" in item.sender else "" for item in words.items]
    bars = map(
        Bar,
        words.names(shown),
        pulls[shown].tolist(),
        *(counts.tolist() for counts in holders(keys, rows)),
        map(tuple, map(words.spans().__getitem__, shown.tolist())) if with_spans else repeat(()),
        map(edits.get, keys.tolist()) if edits else repeat(None),
        (keys == 0).tolist(),
        np.array(domains, object)[rows].tolist(),
    )
    return [tuple(islice(bars, len(run))) for run in runs]


class Strongest(NamedTuple):
    """Words that pull towards one class, hardest first."""

    at: Indices
    pulls: Floats
    holders: NDArray[np.int64]
    """For each, how many items hold it inside the class and outside."""


def strongest(at: Indices, pulls: Floats, holders: Holders, count: int, items: int) -> tuple[Strongest, Strongest]:
    """Towards spam and towards OK, of some words of so many items. The arrays are parallel."""
    # A word that one item holds says more of the item than of its class.
    listed = np.flatnonzero(holders[0] + holders[1] > (items > 50))
    ranked, counts = listed[np.argsort(pulls[listed], kind="stable")], np.column_stack(holders)
    spam, ok = ranked[pulls[ranked] > 0][::-1][:count], ranked[pulls[ranked] < 0][:count]
    return Strongest(at[spam], pulls[spam], counts[spam]), Strongest(at[ok], pulls[ok], counts[ok, ::-1])
