"""Puts panes together, edge to edge."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget


def split(orientation: Qt.Orientation, sizes: Mapping[QWidget, int], stretching: QWidget | None = None) -> QSplitter:
    """Unless one pane is to take all the slack, they keep their proportions."""
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    for number, pane in enumerate(sizes):
        splitter.addWidget(pane)
        if stretching:
            splitter.setStretchFactor(number, pane is stretching)
    splitter.setSizes(list(sizes.values()))
    return splitter


def stacked(*widgets: QWidget, stretching: int = 1) -> QWidget:
    """One above the other."""
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for number, widget in enumerate(widgets):
        layout.addWidget(widget, number == stretching)
    return column
