"""A row of buttons of which one is chosen."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy

from gui.widgets.text import button


class Segments(QFrame):
    def __init__(self, name: str, texts: Mapping[Any, str], chosen: Callable[[Any], object]) -> None:
        super().__init__()
        self.setObjectName("segments")
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.buttons: dict[Any, QPushButton] = {}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(0)
        for value, text in texts.items():
            self.buttons[value] = made = button(text, lambda: None)
            made.setCheckable(True)
            made.setAutoExclusive(True)
            made.setChecked(len(self.buttons) == 1)
            made.toggled.connect(lambda is_on, value=value: is_on and chosen(value))
            layout.addWidget(made)

    def choose(self, value: object) -> None:
        self.buttons[value].setChecked(True)
