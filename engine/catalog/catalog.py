"""The catalog: which rows there are, as the blocks of the open sources laid end to end."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine.catalog.block import Block
from engine.catalog.remembered import Remembered
from engine.item import Item, Likeness
from engine.memory import return_freed_memory
from engine.sources.source import Folder, Role, is_account

RowNumbers = NDArray[np.intp]
Mask = NDArray[np.bool_]

PRACTICE_ID = 0
"""The sample mailbox's number. It is never remembered, so no other source has it."""
_SORTED_BYTES = 40


@dataclass(frozen=True)
class OpenSource:
    record: Remembered
    blocks: tuple[Block, ...] = ()
    error: str = ""
    """Why the source could not be read just now. Its rows are those of the last reading."""

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    @property
    def is_account(self) -> bool:
        return is_account(self.record.location)

    @cached_property
    def folders(self) -> dict[Folder, int]:
        """Its folders and how many rows each holds."""
        counts: Counter[Folder] = Counter()
        for block in self.blocks:
            for folders, count in zip(block.folder_sets, np.bincount(block.folder_set).tolist(), strict=True):
                counts.update(dict.fromkeys(folders, count))
        return dict(counts)

    @cached_property
    def held_labels(self) -> dict[str, int]:
        """The labels that the file itself holds, and how many rows have each."""
        counts: Counter[str] = Counter()
        for block in self.blocks:
            counts.update(dict(zip(block.held_labels, np.bincount(block.held_label).tolist(), strict=True)))
        return {label: count for label, count in counts.items() if label}

    @cached_property
    def problems(self) -> int:
        return sum(int(block.has_problem.sum()) for block in self.blocks)


class Row(NamedTuple):
    id: int
    subject: str
    sender: str
    sender_name: str
    date: int
    folders: tuple[Folder, ...]
    place: str
    marks: int
    problem: str
    former_id: int


class Catalog:
    """Never changes, so any thread may read it, and a row's number in it always means the same message."""

    def __init__(self, sources: Sequence[OpenSource] = ()) -> None:
        self.sources = tuple(sources)
        self.blocks = [block for source in sources for block in source.blocks]
        self._starts = [0, *accumulate(map(len, self.blocks))]
        self._source_starts = [0, *accumulate(map(len, sources))]
        self._orders: dict[str, NDArray[np.int32]] = {}
        self._groupings: dict[Likeness, tuple[NDArray[np.int32], NDArray[np.int32]]] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def is_practice(self) -> bool:
        """Whether this is the sample mailbox, whose labels teach a model of their own."""
        return any(source.record.id == PRACTICE_ID for source in self.sources)

    def row(self, row: int) -> Row:
        block, at = self.locate(row)
        return Row(
            int(block.ids[at]),
            block.subjects[at],
            block.senders[at],
            block.sender_names[at],
            int(block.dates[at]),
            block.folder_sets[block.folder_set[at]],
            block.places[at],
            int(block.marks[at]),
            block.problems[at],
            int(block.former_ids[at]),
        )

    def likeness(self, kind: Likeness, row: int) -> str:
        block, at = self.locate(row)
        return block.likeness(kind, at)

    def items(self, rows: RowNumbers) -> Iterator[Item]:
        """The items at these rows, which rise. This reads the cache, so it is not for the UI thread."""
        for block, at in self.split(rows):
            yield from block.items(at)

    def source(self, source_id: int) -> OpenSource | None:
        return next((source for source in self.sources if source.record.id == source_id), None)

    def source_of(self, row: int) -> OpenSource:
        return self.sources[bisect_right(self._source_starts, row) - 1]

    def span(self, source_id: int) -> slice:
        """A source's rows; none if it is not open."""
        for number, source in enumerate(self.sources):
            if source.record.id == source_id:
                return slice(*self._source_starts[number : number + 2])
        return slice(0, 0)

    def spans(self) -> Iterator[tuple[Block, slice]]:
        return zip(self.blocks, map(slice, self._starts, self._starts[1:]), strict=True)

    def locate(self, row: int) -> tuple[Block, int]:
        number = bisect_right(self._starts, row) - 1
        return self.blocks[number], row - self._starts[number]

    def split(self, rows: RowNumbers) -> Iterator[tuple[Block, RowNumbers]]:
        """Rows, which rise, as places in their blocks."""
        edges = np.searchsorted(rows, self._starts)
        for number in np.flatnonzero(np.diff(edges)).tolist():
            yield self.blocks[number], rows[edges[number] : edges[number + 1]] - self._starts[number]

    def column(self, of: Callable[[Block], NDArray[Any]], dtype: DTypeLike = bool) -> NDArray[Any]:
        return np.concatenate([np.empty(0, dtype), *map(of, self.blocks)])

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return self.column(lambda block: block.ids, np.int64)

    @cached_property
    def former_ids(self) -> NDArray[np.int64]:
        return self.column(lambda block: block.former_ids, np.int64)

    def holding(self, ids: NDArray[np.int64]) -> RowNumbers:
        """The rows that have one of a few ids, quickly enough for the UI thread."""
        # Ids are hashes, so their low bits rule out nearly all the others.
        sieve = np.zeros(1 << 16, bool)
        sieve[ids.astype(np.uint16)] = True
        rows = np.flatnonzero(sieve.take(self.ids.astype(np.uint16)))
        return rows[np.isin(self.ids[rows], ids)]

    def named(self, ids: NDArray[np.int64]) -> Mask:
        """The rows that ids from the command line mean. One that no row has may be a former id."""
        return np.isin(self.ids, ids) | np.isin(self.former_ids, ids[~np.isin(ids, self.ids)])

    def lacks(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """Those of these ids that mean no row."""
        rest = ids[~np.isin(ids, self.ids)]
        return rest[~np.isin(rest, self.former_ids)] if len(rest) else rest

    @cached_property
    def has_problem(self) -> Mask:
        return self.column(lambda block: block.has_problem)

    @cached_property
    def in_quarantine(self) -> Mask:
        return self.in_role(Role.QUARANTINE)

    def in_folders(self, folders: Collection[Folder]) -> Mask:
        return self.column(lambda block: block.in_folders(folders.__contains__))

    def in_role(self, *roles: Role) -> Mask:
        return self.column(lambda block: block.in_folders(lambda folder: folder.role in roles))

    def rows_from(self, earlier: "Catalog", rows: RowNumbers) -> RowNumbers:
        """Where rows of an earlier catalog are in this one; -1 for those that are gone."""
        if earlier is self:
            return rows
        moved = np.full(len(earlier), -1)
        starts = {block: span.start for block, span in self.spans()}
        for block, span in earlier.spans():
            if block in starts:
                moved[span] = np.arange(len(block)) + starts[block]
        # In a block that was read again, a row follows its item within the same source.
        for source in earlier.sources:
            old, new = earlier.span(source.record.id), self.span(source.record.id)
            lost = np.flatnonzero(moved[old] < 0) + old.start
            if len(lost) and new.stop > new.start:
                order = np.argsort(self.ids[new], kind="stable")
                found = order.take(np.searchsorted(self.ids[new], earlier.ids[lost], sorter=order), mode="clip")
                moved[lost] = np.where(self.ids[new][found] == earlier.ids[lost], found + new.start, -1)
        return moved[rows]

    def adopting(self, earlier: "Catalog", rows: RowNumbers) -> tuple["Catalog", RowNumbers]:
        """Rows of an earlier catalog, by their place in this one if they are still here. The cache drops old blocks."""
        moved = self.rows_from(earlier, rows)
        if (moved >= 0).all():
            return self, moved
        return Catalog(self.sources + earlier.sources), np.where(moved >= 0, moved, rows + len(self))

    def order(self, column: str) -> NDArray[np.int32]:
        """All rows by `date`, `sender` or `subject`. Slow the first time."""
        if column not in self._orders:
            if column == "date":
                keys = self.column(lambda block: block.dates, np.int64)
            else:
                return_freed_memory()
                # Where no row has a sender, the keys take no room.
                width = max((_key_width(block, column) for block in self.blocks), default=1)
                keys = np.zeros(len(self), f"S{width}")
                for block, span in self.spans():
                    keys[span] = _sort_keys(block, column)
            self._orders[column] = np.argsort(keys, kind="stable").astype(np.int32)
            del keys
            return_freed_memory()
        return self._orders[column]

    def grouping(self, kind: Likeness) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Each row's group, or -1 if it has nothing to go by; and a row of each group. Slow the first time."""
        if kind not in self._groupings:
            keys = self.column(lambda block: block.likeness_keys(kind), np.uint64)
            # As np.unique, in a third of its memory. Rows with nothing to go by come first.
            order = np.argsort(keys, kind="stable").astype(np.int32)
            keys.sort()
            is_first = keys != 0
            is_first[1:] &= keys[1:] != keys[:-1]
            group = np.empty(len(self), np.int32)
            group[order] = np.cumsum(is_first, dtype=np.int32) - 1
            self._groupings[kind] = group, order[is_first]
        return self._groupings[kind]


def _key_width(block: Block, column: str) -> int:
    return _SORTED_BYTES if column == "subject" or block.senders.data.any() or block.sender_names.data.any() else 1


def _sort_keys(block: Block, column: str) -> list[bytes]:
    if column == "subject":
        return block.subjects.folded().encoded()
    names, addresses = block.sender_names.folded().encoded(), block.senders.folded().encoded()
    return [name or address for name, address in zip(names, addresses, strict=True)]
