"""Sums the pulls of features into bars that a person can read."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice, pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from engine.bayes.evidence import Bar
from engine.bayes.rows import Floats, Rows
from engine.bayes.settings import WordEdit
from engine.features.batch import starts_of
from engine.features.keys import Indices, Keys, Kind, kinds_of
from engine.features.sender_proof import owner_of
from engine.features.words import Words, batches
from engine.item import Item

Holders = Sequence[NDArray[np.int64]]
"""How many items of the class that is pulled towards, and of the other, hold each feature."""

_NAMED_KINDS = (Kind.WORD, Kind.PLACE, Kind.LAYOUT, Kind.TRAIT)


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


def strongest(
    items: Sequence[Item], rows: Rows, keys: Keys, pulls: Floats, holders: Holders, count: int
) -> tuple[list[Bar], list[Bar]]:
    """The words that pull hardest each way. The arrays are indexed by the columns of `rows`."""
    # A word that one item holds says more of the item than of its class.
    is_listed = np.isin(kinds_of(keys), _NAMED_KINDS) & (holders[0] + holders[1] > (len(items) > 50))
    ranked = np.flatnonzero(is_listed)[np.argsort(pulls[is_listed], kind="stable")]
    sides = ranked[pulls[ranked] > 0][::-1][:count], ranked[pulls[ranked] < 0][:count]
    # Keys cannot be turned back into words, so each is looked up in an item that holds it.
    holder = np.zeros(len(keys), np.intp)
    holder[rows.columns] = np.repeat(np.arange(len(rows)), rows.sizes)
    shown = np.concatenate(sides)
    names: dict[int, str] = {}
    for batch in batches(items[row] for row in np.unique(holder[shown]).tolist()):
        words = Words(batch)
        wanted = np.flatnonzero(np.isin(words.keys, keys[shown]))
        names.update(zip(words.keys[wanted].tolist(), words.names(wanted), strict=True))
    spam, ok = (
        [Bar(names[int(keys[c])], float(pulls[c]), int(holders[0][c]), int(holders[1][c])) for c in side.tolist()]
        for side in sides
    )
    return spam, ok
