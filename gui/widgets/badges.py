"""Small things that painted lists are made of."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter

from gui.look.icons import draw_icon
from gui.look.theme import faded, font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_LONGEST_LINE = 300


def draw_text(painter: QPainter, rect: QRect, text: str, colour: QColor, align: Qt.AlignmentFlag = LEFT) -> None:
    """One line in the painter's font, cut short with an ellipsis."""
    if text:
        painter.setPen(colour)
        fitting = painter.fontMetrics().elidedText(text[:_LONGEST_LINE], Qt.TextElideMode.ElideRight, rect.width())
        painter.drawText(rect, align, fitting)


def draw_rounded(painter: QPainter, rect: QRect, colour: QColor, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(rect, radius, radius)


def icon_place(rect: QRect, size: int, inset: int = 0) -> QRect:
    """A square at the left of a rectangle."""
    return QRect(rect.left() + inset, rect.top() + (rect.height() - size) // 2, size, size)


def draw_badge(painter: QPainter, rect: QRect, text: str, colour: QColor, icon: str = "") -> int:
    """A tinted pill at the left of a rectangle. Returns its width."""
    usual = painter.font()
    painter.setFont(font(0.9, 600))
    metrics = painter.fontMetrics()
    height, inset = metrics.height() + 6, 23 if icon else 9
    width = min(rect.width(), inset + metrics.horizontalAdvance(text) + 10)
    pill = QRect(rect.left(), rect.top() + (rect.height() - height) // 2, width, height)
    draw_rounded(painter, pill, faded(colour, 0.13), height / 2)
    if icon:
        draw_icon(painter, icon_place(pill, 14, 5), icon, colour)
    draw_text(painter, pill.adjusted(inset, 0, -6, 0), text, colour)
    painter.setFont(usual)
    return width
