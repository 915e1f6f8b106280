"""The preview's list: a tick for each row that a plan proposes."""

from enum import IntEnum

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from engine.catalog.catalog import Mask
from engine.cleanup.plan import Doubt, Plan
from engine.verdict import SPAM, Decider
from engine.wording import inert, percent
from gui.look.theme import colours
from gui.widgets.badges import badge_width, draw_badge, draw_text, icon_place
from gui.widgets.table import Positions, Table


class _ProposalColumn(IntEnum):
    TICK = 0
    VERDICT = 1
    SENDER = 2
    SUBJECT = 3
    FOLDER = 4
    NOTE = 5


_WIDTHS = {
    _ProposalColumn.TICK: 2.2,
    _ProposalColumn.VERDICT: 7.6,
    _ProposalColumn.SENDER: 10,
    _ProposalColumn.FOLDER: 6,
    _ProposalColumn.NOTE: 10.5,
}
_DECIDERS = {Decider.USER.value: "you", Decider.RULE.value: "rule"}


class Proposals(Table):
    ticks_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Messages to clean up", ("", "Verdict", "From", "Subject", "In", "Note"))
        self.plan: Plan | None = None
        self.ticked: Mask = np.zeros(0, bool)
        self.setAccessibleDescription("Space ticks or unticks the selected messages.")
        self.horizontalHeader().setMinimumSectionSize(30)
        self.size_columns(_WIDTHS, stretching=_ProposalColumn.SUBJECT)
        self.widen(_ProposalColumn.VERDICT, max(map(badge_width, map(_spam_by, ("99%", *_DECIDERS.values())))))

    def text(self, position: int, column: int) -> str:
        assert self.plan is not None
        plan, snapshot, number = self.plan, self.plan.snapshot, int(self.plan.rows[position])
        row, verdict = snapshot.catalog.row(number), plan.target(position)
        if plan.labels[position] == SPAM:
            verdict = _spam_by(_DECIDERS.get(snapshot.decided_by[number]) or percent(snapshot.log_odds[number]))
        folders = ", ".join(folder.name.rpartition("/")[2] for folder in row.folders)
        cells = ("", verdict, row.sender_name or row.sender, row.subject, folders, str(Doubt(plan.doubts[position])))
        return inert(cells[column])

    def tick_of(self, position: int) -> Qt.CheckState:
        return Qt.CheckState.Checked if self.ticked[position] else Qt.CheckState.Unchecked

    def show_plan(self, plan: Plan | None, ticked: Mask) -> None:
        self.plan, self.ticked = plan, ticked
        self.refill(len(ticked))
        self.setColumnHidden(_ProposalColumn.FOLDER, plan is None or not plan.source.folders)
        has_senders = plan is None or any(block.senders.data.any() for block in plan.source.blocks)
        self.setColumnHidden(_ProposalColumn.SENDER, not has_senders)
        self.setColumnHidden(_ProposalColumn.NOTE, plan is None or not plan.doubts.any())
        self.select(0)
        self.ticks_changed.emit()

    def tick(self, positions: Positions | slice, is_ticked: bool) -> None:
        self.ticked[positions] = is_ticked
        # For screen readers. A wider range would have Qt walk its rows.
        self.model().dataChanged.emit(self.currentIndex(), self.currentIndex())
        self.viewport().update()
        self.ticks_changed.emit()

    def paint_row(self, painter: QPainter, position: int, cells: dict[int, QRect]) -> None:
        assert self.plan is not None
        theme, is_ticked = colours(), bool(self.ticked[position])
        for column, cell in cells.items():
            if column == _ProposalColumn.TICK:
                self._draw_tick(painter, cell, is_ticked)
            elif column == _ProposalColumn.VERDICT:
                tint = theme.spam if self.plan.labels[position] == SPAM else theme.ok
                draw_badge(painter, cell, self.text(position, column), tint if is_ticked else theme.muted)
            else:
                is_main = is_ticked and column in (_ProposalColumn.SENDER, _ProposalColumn.SUBJECT)
                draw_text(painter, cell, self.text(position, column), theme.text if is_main else theme.muted)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.tick(selected := self.selected(), not self.ticked[selected].all())
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._click(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._click(event, anywhere=True)

    def _click(self, event: QMouseEvent, anywhere: bool = False) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton and (anywhere or index.column() == 0):
            self.tick(np.array([index.row()]), not self.ticked[index.row()])

    def _draw_tick(self, painter: QPainter, cell: QRect, is_ticked: bool) -> None:
        option, flags = QStyleOptionViewItem(), QStyle.StateFlag
        option.rect = icon_place(cell, 16)
        option.state = flags.State_Enabled | (flags.State_On if is_ticked else flags.State_Off)
        self.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorItemViewItemCheck, option, painter, self)


def _spam_by(decider: str) -> str:
    return f"Spam · {decider}"
