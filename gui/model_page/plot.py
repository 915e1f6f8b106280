"""A plot's axes, grid and key. What is drawn inside them is up to each kind of plot."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.wording import inert
from gui.look.theme import colours, font
from gui.widgets.badges import CENTRE, RIGHT, draw_text
from gui.widgets.text import shortened

ColourOf = Callable[[int], QColor]
"""Gives a class's colour in the current theme."""


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: dict[float, str]
    scale: Callable[[float], float] = float

    def share(self, value: float) -> float:
        low, high = self.scale(self.low), self.scale(self.high)
        return (self.scale(value) - low) / (high - low) if high > low else 0.5


class Series(NamedTuple):
    name: str
    colour: QColor
    dashed: bool = False

    def pen(self) -> QPen:
        return QPen(self.colour, 2, Qt.PenStyle.DashLine if self.dashed else Qt.PenStyle.SolidLine)


def round_axis(title: str, low: float, high: float, text: Callable[[float], str]) -> Axis:
    """Widened to a few round ticks."""
    rough = max(high - low, 1e-4) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    ticks = [step * number for number in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]
    return Axis(title, ticks[0], ticks[-1], {tick: text(round(tick, 9)) for tick in ticks})


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(240, 12 * self.fontMetrics().height())
        self._axes: tuple[Axis, Axis] | None = None
        self.area = QRectF()

    def set_axes(self, across: Axis, up: Axis) -> None:
        self._axes = across, up
        self.update()

    def clear(self) -> None:
        self._axes = None
        self.update()

    def series(self) -> Sequence[Series]:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def at(self, x: float, y: float) -> QPointF:
        assert self._axes is not None
        (across, up), area = self._axes, self.area
        return QPointF(area.left() + across.share(x) * area.width(), area.bottom() - up.share(y) * area.height())

    def draw_line(self, painter: QPainter, series: Series, points: list[QPointF]) -> None:
        painter.setPen(series.pen())
        painter.drawPolyline(points)
        self.draw_dots(painter, series, points, [2.5] * len(points))

    def draw_dots(self, painter: QPainter, series: Series, points: list[QPointF], radii: list[float]) -> None:
        painter.setPen(QPen(series.colour, 1.5))
        painter.setBrush(colours().panel if series.dashed else series.colour)
        for point, radius in zip(points, radii, strict=True):
            painter.drawEllipse(point, radius, radius)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._axes is None:
            return
        (across, up), theme = self._axes, colours()
        with QPainter(self) as painter:
            painter.setFont(font(0.86))
            metrics = painter.fontMetrics()
            line, left = metrics.height(), max(map(metrics.horizontalAdvance, up.ticks.values())) + 8
            self.area = area = QRectF(self.rect().adjusted(left, 2 * line, -18, -2 * line - 6))
            for value, text in up.ticks.items():
                y = round(self.at(across.low, value).y())
                painter.fillRect(left, y, round(area.width()), 1, theme.line)
                draw_text(painter, QRect(0, y - line // 2, left - 6, line), text, theme.muted, RIGHT)
            for value, text in across.ticks.items():
                x = round(self.at(value, up.low).x())
                draw_text(painter, QRect(x - 40, round(area.bottom()) + 4, 80, line), text, theme.muted, CENTRE)
            below = QRect(left, self.height() - line, round(area.width()), line)
            draw_text(painter, below, inert(across.title), theme.muted, CENTRE)
            draw_text(painter, QRect(0, 2, self.width(), line), inert(up.title), theme.muted)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_key(painter, metrics.horizontalAdvance(up.title) + 16)
            self.draw(painter)

    def _draw_key(self, painter: QPainter, least: int) -> None:
        metrics, room = painter.fontMetrics(), self.width() - 4 - least
        fitting = []
        for series in self.series():
            text = inert(shortened(series.name, 24))
            if (width := metrics.horizontalAdvance(text) + 34) > room:
                break
            room -= width
            fitting.append((series, text, width))
        left, middle = least + room, 2 + metrics.height() // 2
        for series, text, width in fitting:
            painter.setPen(series.pen())
            painter.drawLine(left + 8, middle, left + 24, middle)
            draw_text(painter, QRect(left + 30, 2, width, metrics.height()), text, colours().text)
            left += width
