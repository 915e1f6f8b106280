"""The list page for a table, with what can be done to the table as a whole."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QVBoxLayout

from engine.catalog.catalog import RowNumbers
from engine.change import Change
from engine.tables.explanation import RowEvidence
from engine.tables.setup import Setup
from engine.tables.views import TableQuery, TableState, in_scope
from engine.verdict import FIRST_CATEGORY, NO_LABEL, OK, SPAM
from gui.frame.file_dialogs import FileDialogs
from gui.frame.page import Pages
from gui.listing.page import ListPage
from gui.listing.panel import EvidencePanel
from gui.listing.rows import Scope
from gui.tables.counts import Counts
from gui.tables.labelling import Labelling
from gui.tables.opening import TableOpener
from gui.tables.rows import TableRows
from gui.tables.setup_dialog import SetupDialog
from gui.widgets.panes import split, stacked
from gui.widgets.text import button, named
from gui.work.session import Session


class TablePage(ListPage):
    searchable = True

    def __init__(
        self,
        session: Session,
        pages: Pages,
        files: FileDialogs,
        opener: TableOpener,
        state: TableState,
        forget: Callable[[], object],
    ) -> None:
        self.state, self.counts, self.labelling = state, Counts(), Labelling(self.give)
        self.home_key, self.model_key = state.id, f"{state.id}/model"
        self.everything = Scope(state.name, TableQuery(), f"Predicts {state.scores.contents.setup.target}")
        panel = EvidencePanel("Point at a bar to see what the taught rows say.", self.counts, self.labelling)
        super().__init__(session, pages, self.everything, panel)
        self._files, self._opener, self._forget = files, opener, forget
        self._titles: object = None
        self.labelling.take_digits(self)
        self.table.setStyleSheet("QAbstractScrollArea::corner { border: none; }")
        self.listing.listed.connect(self._fit_columns)
        more = named(QPushButton("Table    "), "Table commands")
        more.setProperty("look", "link")
        more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        more.setMenu(menu := QMenu(more))
        self.fill_commands(menu)
        self.heading.row.addWidget(button("Columns…", self._choose_columns, "link"))
        self.heading.row.addWidget(more)
        left = stacked(self.heading, self.table)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(split(Qt.Orientation.Horizontal, {left: 740, panel: 340}, stretching=left))
        self.take_state(state)

    def take_state(self, state: TableState) -> None:
        self.state = state
        self.labelling.set_classes(state.scores.contents.labels.classes)
        self.follow()
        self.explain()
        self.changed.emit()

    def latest(self) -> TableRows:
        return TableRows(self.state)

    def identity(self, row: int) -> object:
        return self.table.rows.state, row

    def rows_of(self, change: Change) -> RowNumbers | None:
        return np.array(change.items, np.intp) if change.table == self.state.id else None

    def count_strays(self) -> int:
        return int(np.count_nonzero(~in_scope(self.table.rows.state, self.listing.scope.query)[self.table.numbers]))

    def show_rows(self, title: str, state: TableState, rows: RowNumbers) -> None:
        self.show_unlisted(Scope(title, TableQuery(rows=(state, rows))))

    def show_explanation(self, explanation: tuple[TableState, RowEvidence] | None, problem: str = "") -> None:
        self.labelling.setEnabled(self.can_label())
        if explanation and explanation[1].combination:
            labels = explanation[0].scores.contents.labels
            self.counts.show_combination(explanation[1].combination, labels.classes, labels.sought)
        super().show_explanation(explanation)

    def give(self, name: str) -> None:
        seen, session = self.table.rows.state, self.session
        self.label_selection(
            lambda rows: session.submit(lambda _: session.triage.tables.label(seen, rows, name), "Labelling")
        )

    def configure(self, setup: Setup) -> None:
        self.session.submit(lambda _: self.session.triage.tables.configure(self.state.id, setup))

    def has_spam_and_ok(self) -> bool:
        return {OK, SPAM} <= self.labelling.names().keys()

    def categories(self) -> Mapping[int, str]:
        return {label: name for label, name in self.labelling.names().items() if label >= FIRST_CATEGORY}

    def label(self, label: int) -> None:
        self.give("" if label == NO_LABEL else self.labelling.names()[label])

    def export_to(self, path: Path) -> None:
        verb = partial(self.session.triage.tables.export, self.table.rows.state, self.table.numbers, path)
        self.session.submit(verb, "Exporting", is_slow=True)

    def fill_row_menu(self, menu: QMenu) -> None:
        if self.can_label():
            self.labelling.fill(menu)
            menu.addSeparator()
        self.fill_commands(menu.addMenu("&Table"))

    def fill_commands(self, menu: QMenu) -> None:
        name = f"{Path(self.state.name).stem} classified.csv"
        export = partial(self._files.save, "Export the Listed Rows", name, self.export_to, "CSV (*.csv)")
        menu.addAction("&Columns…", self._choose_columns)
        menu.addAction("&Score Another File…", partial(self._opener.choose_more, self.state.id, teaches=False))
        menu.addAction("&Learn from Another File…", partial(self._opener.choose_more, self.state.id, teaches=True))
        menu.addAction("&Export the Listed Rows…", export)
        menu.addSeparator()
        menu.addAction("&Forget This Table…", self._forget)

    def _choose_columns(self) -> None:
        contents = self.state.scores.contents
        SetupDialog(self.window(), contents.batches[0], contents.setup, self.configure, is_new=False).open()

    def _fit_columns(self) -> None:
        if self._titles != self.table.titles:
            self._titles = self.table.titles
            for column, width in enumerate(self.table.rows.widths(self.fontMetrics())):
                self.table.setColumnWidth(column, width)
