"""Finds the text and the model's rows for lessons that were taught earlier."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import Lessons
from engine.bayes.model import Model
from engine.bayes.rows import Rows
from engine.bayes.stored_rows import StoredRows
from engine.catalog.block import Block, load_features
from engine.features import extract
from engine.item import Item
from engine.progress import Progress
from engine.shelf import Shelf
from engine.store.history import History
from engine.teaching.lessons import pick

Positions = NDArray[np.intp]

# Fewer lessons than this are quicker to get from their text than from a block on disk.
_WORTH_LOADING_A_BLOCK = 100
_ITEMS_AT_A_TIME = 1000


class TaughtItems:
    """Rows come from an open block, else from the cache, else from the text that the profile keeps."""

    def __init__(self, history: History, cache: Path, model: Model) -> None:
        self._history = history
        self._cache = cache
        self._model = model
        self.shelf = Shelf(cache.parent)
        self._open: dict[Path, StoredRows] = {}
        self._others: dict[Path, StoredRows] = {}

    @property
    def open_blocks(self) -> int:
        return len(self._open)

    def rows_of(self, block: Block, at: Positions | None = None) -> Rows:
        """All of a block's rows, or these."""
        self.open(block)
        return self._open[block.path].whole() if at is None else self._open[block.path].take(at)

    def other_rows_of(self, block: Block, at: Positions) -> Rows:
        """Those of the other faces at these places in `Block.two_faced`."""
        self.open(block)
        return self._others[block.path].take(at)

    def open(self, block: Block) -> bool:
        """Have a block's rows at hand from now on. False if they were already."""
        if block.path in self._open:
            return False
        if len(block.two_faced):
            self._others[block.path] = StoredRows(self._model.bind(block.other_features()), self.shelf)
        self._open[block.path] = StoredRows(self._model.bind(block.features()), self.shelf)
        return True

    def close_all(self) -> None:
        """The shelf's file goes too: it never shrinks, and what was dropped stays in it until it is written over."""
        self.shelf, self._open, self._others = Shelf(self._cache.parent), {}, {}

    def keep_only(self, blocks: list[Block]) -> None:
        self._others = {block.path: self._others[block.path] for block in blocks if block.path in self._others}
        self._open = {block.path: self._open[block.path] for block in blocks if block.path in self._open}

    def name_of(self, block: Block) -> str:
        return block.path.relative_to(self._cache).as_posix()

    def items(self, lessons: Lessons) -> list[Item]:
        found: dict[int, Item] = {}
        for bundle, at in _by_bundle(lessons):
            items = self._history.items(bundle)
            found.update(zip(at.tolist(), (items[slot] for slot in lessons["slot"][at].tolist()), strict=True))
        return [found[position] for position in range(len(lessons))]

    def rows(self, lessons: Lessons, progress: Progress) -> Rows:
        """A row for each lesson, in their order."""
        pieces = list(self.pieces(lessons, progress))
        if not pieces:
            return self._model.bind(extract([]))
        order = np.concatenate([at for at, _ in pieces])
        rows = Rows.concatenate([rows for _, rows in pieces])
        return rows if (np.diff(order) > 0).all() else rows.take(np.argsort(order))

    def pieces(self, lessons: Lessons, progress: Progress) -> Iterator[tuple[Positions, Rows]]:
        """The rows for the lessons, a few at a time in any order, with the lessons' positions."""
        by_block: dict[str, list[tuple[Positions, NDArray[np.int32]]]] = defaultdict(list)
        for bundle, at in _by_bundle(lessons):
            name, places = self._history.cached_at(bundle)
            by_block[name].append((at, places[lessons["slot"][at]] if name else places))
        uncached = [np.empty(0, np.intp)]
        done = 0
        for name, found in by_block.items():
            at, wanted = np.concatenate([at for at, _ in found]), np.concatenate([places for _, places in found])
            if (rows := self._cached(name, wanted.astype(np.intp))) is None:
                uncached.append(at)
            else:
                progress.reach("Learning", (done := done + len(at)) / len(lessons))
                yield at, rows
        rest = np.concatenate(uncached)
        for start in range(0, len(rest), _ITEMS_AT_A_TIME):
            at = rest[start : start + _ITEMS_AT_A_TIME]
            progress.reach("Learning", (done := done + len(at)) / len(lessons))
            yield at, self._model.bind(extract(self.items(pick(lessons, at))))

    def _cached(self, name: str, places: Positions) -> Rows | None:
        path = self._cache / name
        if path in self._open:
            return self._open[path].take(places)
        if name and len(places) >= _WORTH_LOADING_A_BLOCK and (features := load_features(path)) is not None:
            return self._model.bind(features.take(places))
        return None


def _by_bundle(lessons: Lessons) -> Iterator[tuple[int, Positions]]:
    order = np.argsort(lessons["bundle"], kind="stable")
    numbers = lessons["bundle"][order]
    for start, end in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(order)]):
        yield int(numbers[start]), order[start:end]
