"""The list page for mail, with the message and its evidence."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QVBoxLayout

from engine.bayes.evidence import Explanation
from engine.catalog.catalog import Catalog, RowNumbers
from engine.change import Change
from engine.item import Item
from engine.queries.views import Query, View
from engine.verdict import Verdict
from gui.frame.layout import Layout
from gui.frame.page import Page, Pages
from gui.listing.page import ListPage
from gui.listing.panel import EvidencePanel
from gui.listing.rows import Scope
from gui.mail.arrangement import ListAndMessage
from gui.mail.columns import Columns
from gui.mail.message_window import MessageWindow
from gui.mail.reader import MessageReader, Shown
from gui.mail.rows import MailRows, size_columns
from gui.widgets.panes import split, stacked
from gui.work.reading import Sources
from gui.work.session import Session

ALL_MAIL = Scope("All", Query(), when_empty="", follows_scores=False)
_MOST_RETURNED_TO = 1000


class MailPage(ListPage):
    home_key = "all"

    def __init__(self, session: Session, sources: Sources, pages: Pages, welcome: Page, layout: Layout) -> None:
        """`welcome` shows in its place while there is no mail."""
        panel = EvidencePanel("Point at a bar to find its word. Click it to ignore or pin the word.")
        super().__init__(session, pages, ALL_MAIL, panel)
        self.reader = MessageReader(session)
        self._welcome, self._expects_mail = welcome, False
        self._shown: Shown | None = None
        self._remembered = layout.values
        self.table.setAccessibleName("Messages")
        size_columns(self.table)
        self.columns = Columns(self.table, self.listing, layout)

        row_height = self.table.verticalHeader().defaultSectionSize()
        middle = ListAndMessage(stacked(self.heading, self.table), self.reader, row_height, layout)
        whole = split(Qt.Orientation.Horizontal, {middle: 782, panel: 308}, stretching=middle)
        layout.keep("evidence", whole.saveState, whole.restoreState)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(whole)

        session.in_sight = lambda: (self.catalog, self.table.rows_in_sight())
        session.snapshot_changed.connect(self.follow)
        session.model_changed.connect(self.explain)
        sources.opening.connect(lambda: self.expect_mail(True))
        sources.reading_ended.connect(lambda: self.expect_mail(self._expects_mail and sources.is_reading()))
        panel.switched.connect(self._show_text)
        panel.bars.pointed.connect(self.reader.text.light_up)
        self.table.entered_row.connect(self.open_message)

    @property
    def searchable(self) -> bool:  # type: ignore[override]
        return not self.listing.scope.is_review

    @property
    def catalog(self) -> Catalog:
        """That of the rows on screen."""
        rows: MailRows = self.table.rows
        return rows.catalog

    def latest(self) -> MailRows:
        return MailRows(self.session.snapshot)

    def identity(self, row: int) -> object:
        facts = self.catalog.row(row)
        return facts.id, facts.folders, facts.problem

    def rows_of(self, change: Change) -> RowNumbers | None:
        if change.table or not change.items:
            return None
        return self.catalog.holding(np.array(change.items[:_MOST_RETURNED_TO], np.int64))

    def count_strays(self) -> int:
        if (view := self.listing.scope.query.view) not in (View.SPAM, View.UNSURE, View.OK):
            return 0
        return int(np.count_nonzero(self.table.rows.snapshot.verdict[self.table.numbers] != Verdict[view.name].value))

    def fill_row_menu(self, menu: QMenu) -> None:
        if self.pages.current.can_label():
            self.pages.row_menu_opening.emit(menu)

    def label(self, label: int) -> None:
        self.label_selection(lambda rows: self.session.label(self.catalog, rows, label))

    def example(self) -> tuple[Catalog, int] | None:
        row = self.table.current_row()
        return None if row is None else (self.catalog, row)

    def show_scope(self, scope: Scope) -> None:
        super().show_scope(scope)
        self._welcome_or_list()

    def show_items(self, title: str, ids: RowNumbers) -> None:
        nothing = "None of these is in a source that is open."
        self.show_unlisted(Scope(title, Query(ids=tuple(ids.tolist())), when_empty=nothing, follows_scores=False))

    def show_search(self, text: str) -> None:
        self.pages.sidebar.go(self.home_key)
        self.pages.search.setText(text)

    def expect_mail(self, is_coming: bool) -> None:
        self._expects_mail = is_coming
        self._welcome_or_list()

    def follow(self) -> None:
        super().follow()
        self._welcome_or_list()

    def show_explanation(self, explanation: Explanation | None, problem: str = "") -> None:
        self._shown = None
        if (number := self.table.current_row()) is not None:
            row = self.catalog.row(number)
            item = explanation.item if explanation else Item(row.subject, row.sender, row.sender_name, row.date)
            folders = ", ".join(folder.name for folder in row.folders)
            note = "  ·  ".join(filter(None, (folders, problem or row.problem)))
            self._shown = Shown(self.catalog, number, item, explanation.warnings if explanation else (), note=note)
        super().show_explanation(explanation)
        self._show_text()

    def open_message(self) -> None:
        if (row := self.table.current_row()) is None:
            return
        shown = self.reader.shown
        is_loaded = shown and (shown.catalog, shown.row) == (self.catalog, row) and self.panel.question
        window = MessageWindow(self.window(), self.session, self.catalog.row(row).subject)
        if is_loaded:
            window.reader.show_message(shown)
        else:
            window.reader.load(self.catalog, row)
        window.show()

    @property
    def has_tints(self) -> bool:
        return not self._remembered.get("no tints")

    def switch_tints(self) -> None:
        self._remembered["no tints"] = "yes" * self.has_tints
        self._show_text()

    def _show_text(self) -> None:
        question = self.panel.question if self.has_tints else None
        self.reader.show_message(self._shown and self._shown._replace(question=question))

    def _welcome_or_list(self) -> None:
        fitting = self if self.session.snapshot.catalog.sources or self._expects_mail else self._welcome
        if self.pages.current in (self, self._welcome) and self.pages.current is not fitting:
            self.pages.turn_to(fitting)
            fitting.take_focus()
