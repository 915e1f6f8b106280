"""Small things that painted lists are made of."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from gui.look.icons import draw_icon
from gui.look.theme import faded, font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_LONGEST_LINE = 300
_BADGE_FONT = (0.9, 600)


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


def badge_width(text: str, has_icon: bool = False) -> int:
    return _inset(has_icon) + QFontMetrics(font(*_BADGE_FONT)).horizontalAdvance(text) + 10


def draw_badge(painter: QPainter, rect: QRect, text: str, colour: QColor, icon: str = "") -> int:
    """A tinted pill at the left of a rectangle. Returns its width."""
    usual = painter.font()
    painter.setFont(font(*_BADGE_FONT))
    height, inset = painter.fontMetrics().height() + 6, _inset(bool(icon))
    width = min(rect.width(), badge_width(text, bool(icon)))
    pill = QRect(rect.left(), rect.top() + (rect.height() - height) // 2, width, height)
    draw_rounded(painter, pill, faded(colour, 0.13), height / 2)
    if icon:
        draw_icon(painter, icon_place(pill, 14, 5), icon, colour)
    draw_text(painter, pill.adjusted(inset, 0, -6, 0), text, colour)
    painter.setFont(usual)
    return width


def _inset(has_icon: bool) -> int:
    return 23 if has_icon else 9
