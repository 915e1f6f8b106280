"""Panes parted by a hairline."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget


def split(orientation: Qt.Orientation, sizes: Mapping[QWidget, int], stretching: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    for number, pane in enumerate(sizes):
        splitter.addWidget(pane)
        splitter.setStretchFactor(number, pane is stretching)
    splitter.setSizes(list(sizes.values()))
    return splitter
