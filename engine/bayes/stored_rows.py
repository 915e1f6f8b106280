"""Rows that are kept on a shelf between uses."""

from engine.bayes.rows import Columns, Rows
from engine.features.keys import Indices
from engine.shelf import Shelf


class StoredRows:
    def __init__(self, rows: Rows, shelf: Shelf) -> None:
        self._shelf = shelf
        self._columns, self._starts = shelf.put(rows.columns), shelf.put(rows.starts)
        self._part_sizes, self._scales = shelf.put(rows.part_sizes), shelf.put(rows.scales)
        self._is_line = rows.is_line

    def whole(self) -> Rows:
        by_row = self._part_sizes[:], self._scales[:], self._is_line
        return Rows(self._columns[:], self._starts[:], *by_row, is_stored=True)

    def take(self, rows: Indices) -> Rows:
        """It reads no more than from the first of them to the last."""
        first, last = (int(rows.min()), int(rows.max()) + 1) if len(rows) else (0, 0)
        starts, run = self._starts[first : last + 1], slice(first, last)
        by_row = self._part_sizes[run], self._scales[run], self._is_line[run]
        return Rows(self._columns[starts[0] : starts[-1]], starts - starts[0], *by_row).take(rows - first)

    def columns(self) -> Columns:
        return self._columns[:]

    def renumber(self, columns: Columns) -> None:
        del self._columns  # Its room is free for the new ones.
        self._columns = self._shelf.put(columns)
