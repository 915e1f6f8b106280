"""Items as rows of one model's columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.features.batch import join_starts, take_runs
from engine.features.keys import Indices

Floats = NDArray[np.float64]
Columns = NDArray[np.int32]

_ENTRIES_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Rows:
    """A sparse matrix of ones: row `i` holds `columns[starts[i]:starts[i + 1]]`. The rest is as in Features."""

    columns: Columns
    starts: NDArray[np.int64]
    part_sizes: NDArray[np.int32]
    scales: NDArray[np.float32]
    is_line: NDArray[np.bool_]
    is_stored: bool = False
    """Whether they come from a shelf. Only those are scored often enough to pay for importing SciPy."""

    def __len__(self) -> int:
        return len(self.is_line)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def take(self, rows: ArrayLike | slice) -> Self:
        chosen = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen.astype(np.intp, copy=False)
        by_row = self.part_sizes[chosen], self.scales[chosen], self.is_line[chosen]
        columns, starts = take_runs(self.columns, self.starts, chosen)
        return type(self)(columns, starts, *by_row)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([np.empty(0, np.int32), *(part.columns for part in parts)]),
            join_starts([part.starts for part in parts]),
            np.concatenate([np.empty((0, 2), np.int32), *(part.part_sizes for part in parts)]),
            np.concatenate([np.empty((0, 3), np.float32), *(part.scales for part in parts)]),
            np.concatenate([np.empty(0, np.bool_), *(part.is_line for part in parts)]),
        )

    def chunks(self) -> Iterator[tuple[slice, Self]]:
        """The rows in runs whose working arrays fit in the processor's cache."""
        if len(self.columns) <= _ENTRIES_AT_ONCE:
            yield slice(0, len(self)), self
            return
        firsts = np.searchsorted(self.starts, np.arange(0, len(self.columns), _ENTRIES_AT_ONCE)).tolist()
        for first, last in zip(firsts, [*firsts[1:], len(self)], strict=True):
            starts, at = self.starts[first : last + 1], slice(first, last)
            by_row = self.part_sizes[at], self.scales[at], self.is_line[at]
            yield at, type(self)(self.columns[starts[0] : starts[-1]], starts - starts[0], *by_row)

    @cached_property
    def is_all_text(self) -> bool:
        """As plain lines are."""
        return bool(self.part_sizes[:, 0].sum() == len(self.columns))

    def part_sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each row's sums of values over its text, its signs and its envelope. Values are parallel to `columns`."""
        edges = self._part_edges()
        sums = np.zeros(3 * len(self), values.dtype)
        inside = np.searchsorted(edges, len(values))
        np.add.reduceat(values, edges[:inside], out=sums[:inside])
        # For an empty part, reduceat gives the value that follows it.
        sums *= edges[1:] > edges[:-1]
        return sums.reshape(-1, 3)

    def product(self, table: NDArray[np.int64]) -> NDArray[np.int64]:
        """As `part_sums(table[columns])`, and twice as fast, but importing SciPy takes a sixth of a second.

        Rows that are all text get only that part.
        """
        from scipy.sparse import csr_array

        edges = self.starts.astype(np.int32) if self.is_all_text else self._part_edges()
        ones = _ones(len(self.columns).bit_length())[: len(self.columns)]
        sums: NDArray[np.int64] = csr_array((ones, self.columns, edges), shape=(len(edges) - 1, len(table))) @ table
        return sums.reshape(-1, 1 if self.is_all_text else 3)

    def _part_edges(self) -> NDArray[np.int32]:
        edges = np.empty(3 * len(self) + 1, np.int32)
        edges[::3], edges[1::3] = self.starts, self.starts[:-1] + self.part_sizes[:, 0]
        edges[2::3] = edges[1::3] + self.part_sizes[:, 1]
        return edges

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        return total(self.part_sums(values))

    def scaled(self, part_sums: NDArray[Any]) -> Floats:
        return total(np.multiply(part_sums, self.scales, dtype=np.float64))

    def entry_scales(self) -> NDArray[np.float32]:
        """The scale of each entry of `columns`."""
        return np.repeat(self.scales.ravel(), np.diff(self._part_edges()))

    def renumbered(self) -> tuple[Columns, Self]:
        """The distinct columns, and the rows with each column replaced by its place among those."""
        distinct, place = numbering(self)
        return distinct, replace(self, columns=np.concatenate([place(chunk.columns) for _, chunk in self.chunks()]))


Pieces = Iterable[tuple[Indices, Rows]]
"""Rows that are too many to hold at once: a few at a time in any order, with their positions."""


def as_pieces(rows: Rows | Pieces) -> Pieces:
    return [(np.arange(len(rows)), rows)] if isinstance(rows, Rows) else rows


def add_at(table: NDArray[Any], columns: Columns, values: NDArray[Any]) -> None:
    """It is a third quicker to widen the columns first than to leave that to NumPy."""
    np.add.at(table, columns.astype(np.intp), values)


def total(parts: NDArray[Any]) -> NDArray[Any]:
    """Each row's three parts added up, several times as fast as `sum(axis=1)` does it."""
    sums: NDArray[Any] = parts[:, 0] + parts[:, 1] + parts[:, 2]
    return sums


def numbering(rows: Rows) -> tuple[Columns, Callable[[Columns], Columns]]:
    """The distinct columns of some rows, and a function that gives the places of columns among those."""
    size = int(rows.columns.max(initial=0)) + 1
    if 200 * len(rows.columns) < size:
        ordered = np.sort(rows.columns)
        distinct = ordered[np.diff(ordered, prepend=-1) > 0]
        return distinct, lambda columns: np.searchsorted(distinct, columns).astype(np.int32)
    used = np.zeros(size, np.bool_)
    for _, chunk in rows.chunks():
        used[chunk.columns] = True
    distinct = np.flatnonzero(used).astype(np.int32)
    places = np.empty(size, np.int32)
    places[distinct] = np.arange(len(distinct))
    return distinct, places.take


@cache
def _ones(bits: int) -> NDArray[np.int64]:
    """SciPy copies a view of less than half its array, so there is one array for each power of two."""
    return np.ones((1 << bits) - 1, np.int64)
