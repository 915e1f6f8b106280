"""A table that stays quick at a million rows.

Qt calls into Python for every cell that it paints and, in several places, for every row that is selected. Here one
call paints all that is visible, and selections are only ever read as ranges.
"""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from engine.wording import as_text, inert
from gui.look.theme import colours, faded
from gui.widgets.badges import draw_text
from gui.widgets.dialogs import tell
from gui.widgets.text import tooltip

Positions = NDArray[np.intp]
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()

_PADDING = 10
_MARGINS = _PADDING + 4
# Qt merges ranges pair by pair.
_MOST_RANGES = 200
ROWS_AHEAD = 2
# The window waits while they are copied, about 0.1 ms for each.
_MOST_COPIED = 20_000


class _Cells(QAbstractTableModel):
    """The one Qt model. It serves tooltips and screen readers, and asks its table for every text."""

    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self._table = table

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._table.count

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._table.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return inert(self._table.titles[section]) if is_title else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        table, position, column = self._table, index.row(), index.column()
        match role if index.isValid() else None:
            case Qt.ItemDataRole.DisplayRole:
                return table.text(position, column)
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(table.tip(position, column))
            case Qt.ItemDataRole.AccessibleTextRole if not column:
                return ", ".join(filter(None, (table.text(position, each) for each in range(len(table.titles)))))
            case Qt.ItemDataRole.CheckStateRole if not column:
                return table.tick_of(position)
        return None


class Table(QTableView):
    """A subclass gives `text`, and calls `refill` when its rows have changed."""

    moved = Signal()
    """The selection or the current row has changed."""
    entered_row = Signal()
    """Enter or a double click."""

    def __init__(self, name: str, titles: Sequence[str] = ()) -> None:
        super().__init__()
        self.count, self.titles = 0, titles
        self.placeholder = ""
        """Shown while there are no rows."""
        self.setAccessibleName(name)
        self.setModel(model := _Cells(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 10)
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        columns.setHighlightSections(False)
        columns.setSectionsClickable(False)
        # To paint itself, a header asks whether whole columns are selected, row by row.
        for header in (rows, columns):
            header.setSelectionModel(QItemSelectionModel(model, header))
        self.doubleClicked.connect(self.entered_row)
        self.selectionModel().currentRowChanged.connect(self.moved)

    def text(self, position: int, column: int) -> str:
        """It must be inert."""
        raise NotImplementedError

    def tip(self, position: int, column: int) -> str:
        return self.text(position, column)

    def tick_of(self, position: int) -> Qt.CheckState | None:
        return None

    def refill(self, count: int, titles: Sequence[str] | None = None) -> None:
        self.model().beginResetModel()
        self.count, self.titles = count, titles or self.titles
        self.model().endResetModel()

    def size_columns(self, lines: Mapping[Any, float], stretching: int) -> None:
        """Widths are in line heights, so that they follow the font."""
        self.horizontalHeader().setSectionResizeMode(stretching, QHeaderView.ResizeMode.Stretch)
        for column, width in lines.items():
            self.setColumnWidth(column, round(width * self.fontMetrics().height()))

    def widen(self, column: int, room: int) -> None:
        """Give a column's cells at least this many pixels to paint in."""
        self.setColumnWidth(column, max(self.columnWidth(column), room + _MARGINS))

    def current(self) -> int:
        return self.currentIndex().row()

    def selected(self) -> Positions:
        """In rising order."""
        chosen = np.zeros(self.count, bool)
        for top, bottom in self._ranges():
            chosen[top : bottom + 1] = True
        return np.flatnonzero(chosen)

    def visible(self) -> range:
        top = max(self.rowAt(0), 0)
        fitting = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 1
        return range(top, min(top + fitting, self.count))

    def select(self, position: int) -> None:
        if count := self.count:
            flags = QItemSelectionModel.SelectionFlag
            index = self.model().index(min(max(position, 0), count - 1), max(self.columnAt(0), 0))
            self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def select_many(self, positions: Positions, current: int) -> None:
        """Positions rise. If they are widely scattered, only the current row is selected."""
        self.select(current)
        breaks = np.flatnonzero(np.diff(positions) > 1)
        if len(positions) > 1 and len(breaks) < _MOST_RANGES:
            model, selection = self.model(), QItemSelection()
            for top, bottom in zip(positions[np.r_[0, breaks + 1]], positions[np.r_[breaks, -1]], strict=True):
                selection.select(model.index(int(top), 0), model.index(int(bottom), model.columnCount() - 1))
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def advance(self) -> None:
        """Move on to the row after the selection, keeping the next ones in sight."""
        after, model = max((bottom for _, bottom in self._ranges()), default=-1) + 1, self.model()
        if after < model.rowCount():
            self.scrollTo(model.index(min(after + ROWS_AHEAD, model.rowCount() - 1), max(self.columnAt(0), 0)))
            self.select(after)

    def shown_columns(self) -> list[int]:
        """Those with a title, as they are arranged."""
        header = self.horizontalHeader()
        arranged = map(header.logicalIndex, range(header.count()))
        return [column for column in arranged if self.titles[column] and not header.isSectionHidden(column)]

    def texts(self, positions: Iterable[int]) -> Iterator[list[str]]:
        columns = self.shown_columns()
        return ([self.text(position, column) for column in columns] for position in positions)

    def copy(self) -> None:
        """Put the selected rows on the clipboard, a line each, with tabs between the cells."""
        positions = self.selected().tolist()
        if len(positions) > _MOST_COPIED:
            advice = f"At most {_MOST_COPIED:,} rows can be copied at once. File ▸ Export List writes any number."
            tell(self.window(), "Nothing was copied", advice)
        elif positions:
            # A spreadsheet takes the quotes off a pasted cell, so those in mail must be quoted in their turn.
            lines = io.StringIO()
            writer = csv.writer(lines, delimiter="\t", lineterminator="\n")
            writer.writerows(map(as_text, row) for row in self.texts(positions))
            QGuiApplication.clipboard().setText(lines.getvalue().removesuffix("\n"))

    def paint_row(self, painter: QPainter, position: int, cells: dict[int, QRect]) -> None:
        """`cells` has the room for each column that is shown."""
        for column, cell in cells.items():
            draw_text(painter, cell, self.text(position, column), colours().text)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, header, whole = colours(), self.horizontalHeader(), self.viewport().rect()
        columns = [
            (column, left + _PADDING, width - _MARGINS)
            for column in range(header.count())
            if (width := header.sectionSize(column)) and -width < (left := header.sectionViewportPosition(column))
            if left < whole.width()
        ]
        height, ranges, visible = self.verticalHeader().defaultSectionSize(), self._ranges(), self.visible()
        highlight = theme.selected if self.hasFocus() else theme.hover
        rule, dirty = faded(theme.line, 0.5), event.rect()
        with QPainter(self.viewport()) as painter:
            if not visible:
                painter.setPen(theme.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(whole.adjusted(40, 0, -40, 0), flags, self.placeholder)
            for position in visible:
                top = self.rowViewportPosition(position)
                if top > dirty.bottom() or top + height <= dirty.top():
                    continue
                if any(first <= position <= last for first, last in ranges):
                    painter.fillRect(0, top, whole.width(), height, highlight)
                painter.fillRect(0, top + height - 1, whole.width(), 1, rule)
                cells = {column: QRect(left, top, width, height - 1) for column, left, width in columns}
                # Stacked accents would paint over the neighbouring rows.
                painter.setClipRect(0, top, whole.width(), height)
                self.paint_row(painter, position, cells)
                painter.setClipping(False)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # Qt's own version lists every selected cell when a screen reader is running.
        for changed in (selected, deselected):
            region = self.visualRegionForSelection(changed).boundingRect()
            self.viewport().update(0, region.top() - 1, self.width(), region.height() + 2)
        self.moved.emit()

    def keyboardSearch(self, search: str) -> None:
        """Letters are labelling keys here, and Qt's search would read every row."""

    def sizeHintForColumn(self, column: int) -> int:
        return self.columnWidth(column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ends = {Qt.Key.Key_Home.value: 0, Qt.Key.Key_End.value: self.count - 1}
        if event.key() in ends and event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.current() >= 0:
            first, last = sorted((self.current(), ends[event.key()]))
            self.select_many(np.arange(first, last + 1), ends[event.key()])
        elif event.key() in ends:
            self.select(ends[event.key()])
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered_row.emit()
            event.ignore()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    def _ranges(self) -> list[tuple[int, int]]:
        selection = self.selectionModel().selection()
        return [(part.top(), part.bottom()) for part in map(selection.at, range(selection.count()))]
