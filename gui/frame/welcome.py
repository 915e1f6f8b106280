"""The empty window."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QFont, QFontMetrics, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QPushButton, QVBoxLayout

from gui.frame.page import Page
from gui.look.icons import draw_icon
from gui.look.theme import colours, font
from gui.widgets.badges import draw_text
from gui.widgets.text import label
from gui.work.session import Session
from resources import ICON


def _title_font() -> QFont:
    return font(1.05, 600)


class _StartButton(QPushButton):
    def __init__(self, action: QAction, title: str, text: str) -> None:
        super().__init__()
        self.setObjectName("offer")
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.setAutoDefault(True)
        line = self.fontMetrics().height()
        self.setFixedSize(max(14 * line, QFontMetrics(_title_font()).horizontalAdvance(title) + 36), 5 * line + 66)
        self._icon = action.property("icon_name")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme, inner = colours(), self.rect().adjusted(18, 56, -16, -10)
        with QPainter(self) as painter:
            if self._icon:
                draw_icon(painter, QRect(17, 18, 26, 26), self._icon, theme.accent)
            painter.setFont(_title_font())
            height = painter.fontMetrics().height()
            draw_text(painter, QRect(inner.x(), inner.y(), inner.width(), height), self.accessibleName(), theme.text)
            painter.setFont(font(0.95))
            painter.setPen(theme.muted)
            painter.drawText(
                inner.adjusted(0, height + 6, 0, 0), Qt.TextFlag.TextWordWrap, self.accessibleDescription()
            )


class Welcome(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._offers: list[_StartButton] = []
        self._row = QHBoxLayout()
        self._row.setSpacing(14)
        self._row.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        logo = QLabel()
        logo.setPixmap(QIcon(str(ICON)).pixmap(76))
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addStretch(3)
        centred = Qt.AlignmentFlag.AlignHCenter
        layout.addWidget(logo, alignment=centred)
        layout.addWidget(label("Sort your mail, and see why", "title"), alignment=centred)
        promise = "SpamLens learns from your labels, on this computer. Opening mail never changes it."
        layout.addWidget(label(promise, "muted"), alignment=centred)
        layout.addSpacing(22)
        layout.addLayout(self._row)
        layout.addSpacing(18)
        layout.addWidget(label("You can also drop a file here, or paste subject lines.", "caption"), alignment=centred)
        layout.addStretch(4)

    def offer(self, action: QAction, text: str, title: str = "", choices: Sequence[QAction] = ()) -> None:
        """A card with the action's icon. It triggers the action or, given `choices`, opens a menu of them."""
        self._offers.append(made := _StartButton(action, title or action.iconText().rstrip("…"), text))
        self._row.addWidget(made)
        widest = max(one.width() for one in self._offers)
        for one in self._offers:
            one.setFixedWidth(widest)
        if choices:
            menu = QMenu(made)
            menu.addActions(choices)
            made.clicked.connect(lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())))
        else:
            made.clicked.connect(action.trigger)

    def take_focus(self) -> None:
        self._offers[0].setFocus()
