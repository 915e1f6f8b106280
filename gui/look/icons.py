"""Line icons, drawn in any colour at the screen's own resolution."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from gui.look.theme import colours
from resources import ICON

ICON_SIZE = 18
_NAME = "icon_name"


def draw_icon(painter: QPainter, rect: QRect, name: str, colour: QColor) -> None:
    pixels = round(rect.width() * painter.device().devicePixelRatioF())
    painter.drawPixmap(rect, _pixmap(name, colour.name(), pixels))


def set_icon(target: QAbstractButton | QAction, name: str) -> None:
    """Give an icon that follows the theme. Those named for a verdict take its colour."""
    theme = colours()
    colour = {"spam": theme.spam, "ok": theme.ok, "unsure": theme.unsure}.get(name, theme.muted)
    icon = QIcon()
    for scale in (1, 2):
        icon.addPixmap(_pixmap(name, colour.name(), ICON_SIZE * scale))
        icon.addPixmap(_pixmap(name, theme.faint.name(), ICON_SIZE * scale), QIcon.Mode.Disabled)
    target.setProperty(_NAME, name)
    target.setIcon(icon)


def recolour_icons() -> None:
    for window in QApplication.topLevelWidgets():
        targets: list[QAction | QAbstractButton] = [*window.findChildren(QAction)]
        for target in [*targets, *window.findChildren(QAbstractButton)]:
            if name := target.property(_NAME):
                set_icon(target, name)


@cache
def _drawing(name: str) -> str:
    return ICON.with_stem(name).read_text(encoding="utf-8")


@lru_cache(maxsize=512)
def _pixmap(name: str, colour: str, pixels: int) -> QPixmap:
    pixmap = QPixmap(pixels, pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(_drawing(name).replace("currentColor", colour).encode()).render(painter)
    return pixmap
