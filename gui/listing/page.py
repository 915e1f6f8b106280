"""The list page: rows, and beside them the evidence for the current one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu

from engine.catalog.catalog import RowNumbers
from engine.change import Change
from engine.errors import SpamLensError
from engine.wording import counted
from gui.frame.heading import Heading
from gui.frame.page import Page, Pages
from gui.listing.listing import Listing
from gui.listing.panel import EvidencePanel, Headline
from gui.listing.rows import ListedRows, RowsTable, Scope
from gui.widgets.table import Table
from gui.widgets.text import button, literal
from gui.work.session import Session

# The last row's evidence stays this long, which spares a blank flash between two rows.
_PATIENCE_MS = 120


class ListPage(Page):
    """A subclass says what its rows are and how to label them, and arranges `heading`, `table` and `panel`."""

    explained = Signal()
    home_key: str
    """The sidebar's entry that lists all its rows."""

    def __init__(self, session: Session, pages: Pages, scope: Scope, panel: EvidencePanel) -> None:
        super().__init__(session)
        self.pages, self.heading, self.panel = pages, Heading(), panel
        self.table = RowsTable(self.latest(), "Rows")
        self.listing = Listing(session, self.lane("listing"), self.table, self.latest, scope)
        self._explaining = self.lane("explaining")
        session.urgent.append(self._explaining)
        self._wanted: object = None
        self._explanation: Any = None
        self._is_put_off = False
        self._returning: Change | None = None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(lambda: self.show_explanation(None))
        self._patience.timeout.connect(self._explain_if_put_off)
        self._relist_button = button("", self.relist, "link")
        self._relist_button.hide()
        self.heading.row.addWidget(self._relist_button)
        header = self.table.horizontalHeader()
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        add_row_menu(self.table, self.fill_row_menu)
        self.table.moved.connect(self._follow_row)
        self.listing.listed.connect(self._return_to_row)
        self.listing.listed.connect(self._offer_relisting)
        session.acted.connect(self._follow_change)
        session.rescored.connect(self._offer_relisting)

    def latest(self) -> ListedRows:
        raise NotImplementedError

    def identity(self, row: int) -> object:
        """It stays the same for a row when the rows are numbered anew."""
        raise NotImplementedError

    def rows_of(self, change: Change) -> RowNumbers | None:
        """The rows whose labels an Undo or Redo has changed; None if it concerns another page."""
        raise NotImplementedError

    def count_strays(self) -> int:
        """How many listed rows have left the view since it was applied."""
        raise NotImplementedError

    def fill_row_menu(self, menu: QMenu) -> None:
        raise NotImplementedError

    def show_scope(self, scope: Scope) -> None:
        self.pages.turn_to(self)
        self.listing.show(scope)
        self.describe()

    def show_unlisted(self, scope: Scope) -> None:
        """Show rows that have no entry in the sidebar."""
        self.pages.search.clear()
        self.pages.sidebar.mark("")
        self.show_scope(scope)
        self.take_focus()

    def follow(self) -> None:
        """Show the latest state."""
        self.listing.follow()
        self._show_headline()

    def label_selection(self, submit: Callable[[RowNumbers], object]) -> None:
        """The verb goes out before the selection moves on, so that it does not wait for the next row's evidence."""
        if len(rows := self.table.selected_rows()):
            submit(rows)
        self.table.advance()
        self.listing.hold_still()

    def can_label(self) -> bool:
        return self.table.selectionModel().hasSelection()

    def search(self, text: str) -> None:
        if text.strip() != self.listing.order.search:
            self.listing.order = self.listing.order._replace(search=text.strip())
            self.listing.relist(keep_place=not text.strip())

    def relist(self) -> None:
        self.listing.relist()

    def take_focus(self) -> None:
        self.table.setFocus()

    def fill_sort_menu(self, menu: QMenu) -> None:
        menu.clear()
        header = self.table.horizontalHeader()
        section, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        for column, title in enumerate(("Source Order", *self.table.titles), -1):
            action = menu.addAction(literal(title), partial(header.setSortIndicator, column, order))
            action.setCheckable(True)
            action.setChecked(column == section)
        menu.addSeparator()
        is_reversed = order == Qt.SortOrder.DescendingOrder
        other = Qt.SortOrder.AscendingOrder if is_reversed else Qt.SortOrder.DescendingOrder
        action = menu.addAction("Reversed", partial(header.setSortIndicator, section, other))
        action.setCheckable(True)
        action.setChecked(is_reversed)

    def describe(self) -> None:
        scope, table = self.listing.scope, self.table
        search, selected = self.listing.order.search * self.searchable, len(table.selected())
        size = f"{selected:,} of {table.count:,} selected" if selected > 1 else counted(table.count, table.rows.noun)
        self.heading.say(scope.title, size * (not scope.is_review), "matching your search" if search else scope.hint)
        table.placeholder = "Nothing matches your search. Esc clears it." if search else scope.when_empty
        if search and (fault := self.session.triage.fault_in_search(search)):
            table.placeholder = fault
        if self.listing.is_waiting:
            table.placeholder = "Waiting for the scores…"
        table.horizontalHeader().setSectionsClickable(not scope.is_review)
        table.horizontalHeader().setSortIndicatorShown(not scope.is_review)
        self.changed.emit()

    def explain(self) -> None:
        self._is_put_off = False
        self._explaining.drop()
        rows, row, triage = self.table.rows, self.table.current_row(), self.session.triage
        if row is None:
            self.show_explanation(None)
        else:
            self._explaining.run(lambda _: rows.explain(triage, row), self.show_explanation, failed=self._fail)

    def show_explanation(self, explanation: Any, problem: str = "") -> None:
        """For the current row; None while there is none."""
        self._patience.stop()
        self._explanation, row = explanation, self.table.current_row()
        is_there = explanation is not None and row is not None
        self.panel.show_questions(self.table.rows.questions(row, explanation) if is_there else [])
        self.explained.emit()

    def changeEvent(self, event: QEvent) -> None:
        # The panel was given the colours of the theme before.
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_relist_button"):
            self._show_headline()
            self.show_explanation(self._explanation)

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        is_descending = order == Qt.SortOrder.DescendingOrder
        self.listing.order = self.listing.order._replace(column=column, descending=is_descending)
        self.listing.relist(keep_place=False)

    def _follow_row(self) -> None:
        self.describe()
        self._show_headline()
        row = self.table.current_row()
        if (wanted := None if row is None else self.identity(row)) != self._wanted:
            self._wanted, self._is_put_off = wanted, True
            self._patience.start()
            self._explaining.drop()
            # Evidence from before a verb that is under way would only hold the verb up, and be replaced at once.
            if not self.session.is_acting:
                self.explain()

    def _explain_if_put_off(self) -> None:
        if self._is_put_off:
            self.explain()

    def _fail(self, error: Exception) -> None:
        self.show_explanation(None, str(error) if isinstance(error, SpamLensError) else "")
        if not isinstance(error, SpamLensError):
            self.session.failed.emit(error)

    def _show_headline(self) -> None:
        row = self.table.current_row()
        nothing = Headline(reason="Select a row to see why it got its verdict.")
        self.panel.show_headline(nothing if row is None else self.table.rows.headline(row))

    def _follow_change(self, change: Change) -> None:
        self._explain_if_put_off()
        if isinstance(self.pages.current, ListPage) and (rows := self.rows_of(change)) is not None and len(rows):
            self._returning = change
            if self.pages.current is not self or not np.isin(rows, self.table.numbers).any():
                self.pages.search.clear()
                self.pages.sidebar.go(self.home_key)
            else:
                self._return_to_row()

    def _return_to_row(self) -> None:
        """After Undo, select the rows whose label it took back."""
        change, self._returning = self._returning, None
        rows = self.rows_of(change) if change else None
        if rows is not None and len(positions := np.flatnonzero(np.isin(self.table.numbers, rows))):
            self.table.select_many(positions, int(positions[0]))

    def _offer_relisting(self) -> None:
        if self.session.is_scored:
            strays = 0 if self.listing.is_busy else self.count_strays()
            self._relist_button.setText(f"Hide {strays:,} that no longer belong" if strays else "Sort in the new mail")
            self._relist_button.setVisible(bool(strays) or self.listing.is_out_of_order)


def add_row_menu(table: Table, fill: Callable[[QMenu], object]) -> None:
    def show(place: QPoint) -> None:
        menu = QMenu(table)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill(menu)
        menu.popup(table.viewport().mapToGlobal(place))

    table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    table.customContextMenuRequested.connect(show)
