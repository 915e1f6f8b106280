"""A short table of text, for dialogs."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.verdict import OK, SPAM
from engine.wording import inert
from gui.look.theme import colours
from gui.widgets.badges import draw_badge
from gui.widgets.table import Table

# Callers give widths for a font whose digits are this many pixels wide.
_USUAL_DIGIT = 7.5


class PlainTable(Table):
    def __init__(self, name: str, widths: Sequence[tuple[str, int]]) -> None:
        """Columns as title and width, of which the last stretches."""
        super().__init__(name, [title for title, _ in widths])
        self._rows: Sequence[Sequence[str]] = ()
        self._labels: Sequence[int] = ()
        self.horizontalHeader().setStretchLastSection(True)
        scale = max(QFontMetricsF(self.font()).horizontalAdvance("0") / _USUAL_DIGIT, 1)
        for column, (_, width) in enumerate(widths):
            # The last takes what is left, and a wider one would only bring a scroll bar.
            self.setColumnWidth(column, round(width * scale if column < len(widths) - 1 else width / scale))

    def show_rows(self, rows: Sequence[Sequence[str]], labels: Sequence[int] = ()) -> None:
        """With a label for each row, its first cell is a pill in that label's colour."""
        self._rows, self._labels = rows, labels
        self.refill(len(rows))
        self.moved.emit()

    def text(self, position: int, column: int) -> str:
        return inert(self._rows[position][column]) if column < len(self._rows[position]) else ""

    def paint_row(self, painter: QPainter, position: int, cells: dict[int, QRect]) -> None:
        if self._labels and (cell := cells.pop(0, None)):
            tint = {SPAM: colours().spam, OK: colours().ok}.get(self._labels[position], colours().muted)
            draw_badge(painter, cell, self.text(position, 0), tint)
        super().paint_row(painter, position, cells)
