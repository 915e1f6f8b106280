"""What has been taught, as integers, so that taking a lesson away restores the counts exactly."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import UNIT_WEIGHT
from engine.bayes.rows import Columns, Floats, Rows, add_at
from engine.bayes.vocabulary import grown
from engine.features.keys import Flags

Cells = NDArray[np.int64]

_HOLDER_BITS = 24


class Tally(ABC):
    """The counts of one class. A column's cell has the weight of the items that hold it, above their number."""

    def __init__(self) -> None:
        self.cells = np.zeros(0, np.int64)
        self.sums = np.zeros(4, np.int64)
        """The number of items, their weight, their mass (the sum of weight × features), and how many are messages."""

    @property
    def items(self) -> int:
        return int(self.sums[0])

    @property
    def totals(self) -> Floats:
        totals: Floats = self.sums / np.array([1, UNIT_WEIGHT, UNIT_WEIGHT, 1])
        return totals

    def count(self, rows: Rows, chosen: Flags, weights: NDArray[np.int32], sign: int) -> None:
        """Add the chosen rows, or with a sign of -1 take them away."""
        wide = weights.astype(np.int64) * chosen
        self._add(rows, sign * (wide << _HOLDER_BITS | chosen))
        counts = wide > 0
        self.sums += sign * np.array([counts.sum(), wide.sum(), wide @ rows.sizes, (counts & ~rows.is_line).sum()])

    @abstractmethod
    def _add(self, rows: Rows, steps: Cells) -> None:
        """Add each row's step to the cells of its columns."""


class DenseTally(Tally):
    """With a cell for every column."""

    def reserve(self, size: int) -> None:
        self.cells = grown(self.cells, size)

    def weights(self, columns: Columns | slice) -> Floats:
        return weights_in(self.cells[columns])

    def holders(self, columns: Columns | slice) -> NDArray[np.int64]:
        return holders_in(self.cells[columns])

    def _add(self, rows: Rows, steps: Cells) -> None:
        _add_steps(self.cells, rows, steps)


class SparseTally(Tally):
    """With cells only for the columns that it holds: each of many categories has few of all the features."""

    def __init__(self) -> None:
        super().__init__()
        self.columns = np.zeros(0, np.int32)
        """In rising order."""

    def cells_at(self, columns: Columns) -> Cells:
        if not len(self.columns):
            return np.zeros(len(columns), np.int64)
        at = np.searchsorted(self.columns, columns)
        cells: Cells = self.cells.take(at, mode="clip") * (self.columns.take(at, mode="clip") == columns)
        return cells

    def _add(self, rows: Rows, steps: Cells) -> None:
        distinct, rows = rows.take(steps != 0).renumbered()
        added = np.zeros(len(distinct), np.int64)
        _add_steps(added, rows, steps[steps != 0])
        columns = np.concatenate([self.columns, distinct])
        order = np.argsort(columns, kind="stable")
        firsts = np.flatnonzero(np.diff(columns[order], prepend=-1))
        cells = np.add.reduceat(np.concatenate([self.cells, added])[order], firsts)
        self.columns, self.cells = columns[order[firsts[cells != 0]]], cells[cells != 0]


def weights_in(cells: Cells) -> Floats:
    return (cells >> _HOLDER_BITS) * (1 / UNIT_WEIGHT)


def holders_in(cells: Cells) -> NDArray[np.int64]:
    return cells & ((1 << _HOLDER_BITS) - 1)


def _add_steps(cells: Cells, rows: Rows, steps: Cells) -> None:
    for at, chunk in rows.chunks():
        if steps[at].any():
            add_at(cells, chunk.columns, np.repeat(steps[at], chunk.sizes))
