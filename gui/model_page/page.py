"""What the Model pages of mail and of tables share."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QVBoxLayout, QWidget

from engine.evaluation import sentences
from engine.evaluation.report import Evaluation, Figures, Report
from engine.wording import counted, inert
from gui.frame.heading import Heading
from gui.frame.page import Page
from gui.model_page.advanced import AdvancedCard, Tuning
from gui.model_page.card import PictureCard
from gui.model_page.clues import CluesCard
from gui.model_page.matrix import ConfusionMatrix
from gui.model_page.plots import CurvePlot, HistogramPlot, ReliabilityPlot
from gui.widgets.text import button, label, named, shrinkable
from gui.work.session import Session

if TYPE_CHECKING:
    from engine.tables.views import TableState

# Nested layouts take several turns of the event loop to settle.
_LAYOUT_MS = 50


class Wording(NamedTuple):
    title: str
    clues: str
    about_clues: str


class ModelPage(Page):
    """It tests the model when it is shown after a change, and keeps the last result in sight meanwhile."""

    _glimpsed = Signal(object, object)

    def __init__(self, session: Session, words: Wording, default: Tuning, more_cards: Sequence[QWidget] = ()) -> None:
        super().__init__(session)
        self.evaluation: Evaluation | None = None
        self._title = words.title
        self._tested: object = None
        self._lane = self.lane("model page")
        self._sweeps = self.lane("smoothing sweep")
        self.heading = Heading()
        self._again = button("Test again", self.refresh, "link")
        self.headline = shrinkable(label(style="title", wrap=True))
        self.findings = shrinkable(label(wrap=True))
        self.notes = shrinkable(label(style="caption", wrap=True))
        self.matrix, self._histogram = ConfusionMatrix(), HistogramPlot(self.colour_of)
        self._curve, self._reliability = CurvePlot(), ReliabilityPlot()
        self.cards = [
            PictureCard("Right and wrong", self.matrix),
            PictureCard("Scores", self._histogram),
            PictureCard("Would more labels help?", self._curve),
            PictureCard("Do its percentages hold?", self._reliability),
        ]
        self.clues = CluesCard(words.clues, words.about_clues, self.colour_of, self.open_clue)
        self.advanced = AdvancedCard(default, self.tune, self._sweep)
        self.scroller = named(QScrollArea(widgetResizable=True), "How good the model is")
        self._column = QVBoxLayout(content := QWidget())
        self.scroller.setWidget(content)
        self._arrange(more_cards)
        self.matrix.activated.connect(self._open_cell)
        self._reveal = QTimer(self, singleShot=True, interval=_LAYOUT_MS)
        self._reveal.timeout.connect(lambda: self.scroller.ensureWidgetVisible(self.advanced))
        self._glimpsed.connect(self._show_glimpse, Qt.ConnectionType.QueuedConnection)
        self.advanced.grew.connect(self._reveal.start)

    def table(self) -> "TableState | None":
        """None for mail."""
        return None

    def tuning(self) -> tuple[Tuning, list[str]]:
        """The settings, and the classes that a prior is for."""
        raise NotImplementedError

    def tune(self, tuning: Tuning) -> None:
        raise NotImplementedError

    def colour_of(self, label: int) -> QColor:
        raise NotImplementedError

    def open_items(self, title: str, keys: NDArray[np.int64]) -> None:
        raise NotImplementedError

    def open_clue(self, word: str) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """Follow a change, now if the page is showing and otherwise when it next is."""
        table = self.table()
        if (stamp := self.session.snapshot.overview.version if table is None else table) == self._tested:
            return
        self._lane.drop()
        self._sweeps.drop()
        self._tested = None
        if self.isVisible():
            self._tested = stamp
            self.advanced.show_tuning(*self.tuning())
            self.advanced.show_sweep(None)
            self._again.hide()
            self._say_of_last_results("Testing again")
            if not self.evaluation:
                self.headline.setText("Testing the model on your labels…")
            # Earlier figures that are final say more than new ones that are not.
            has_final = self.evaluation and self.evaluation.report.figures and not self.evaluation.is_provisional
            glimpsed = None if has_final else partial(self._glimpsed.emit, stamp)
            self._lane.run(
                partial(self.session.triage.evaluator.evaluate, table=table, glimpsed=glimpsed),
                self.show_evaluation,
                title="Testing the model",
                failed=self._fail,
                cancelled=self._stop,
            )

    def take_focus(self) -> None:
        self.scroller.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _sweep(self) -> None:
        sweep = partial(self.session.triage.evaluator.sweep, table=self.table())
        self._sweeps.replace(sweep, self.advanced.show_sweep, title="Trying other smoothing")

    def _show_glimpse(self, stamp: object, evaluation: Evaluation) -> None:
        if stamp == self._tested:
            self.show_evaluation(evaluation)

    def _stop(self) -> None:
        self._tested = None
        self._again.show()
        self._say_of_last_results("Stopped")
        if not self.evaluation:
            self.headline.setText("The test was stopped.")

    def _say_of_last_results(self, state: str) -> None:
        which = "only provisional" if self.evaluation and self.evaluation.is_provisional else "the last"
        self.heading.say(self._title, f"{state}; these are {which} results" if self.evaluation else "")

    def _fail(self, error: Exception) -> None:
        self._stop()
        self.session.failed.emit(error)

    def show_evaluation(self, evaluation: Evaluation) -> None:
        self.evaluation, report = evaluation, evaluation.report
        first, *rest = map(inert, report.findings)
        still = "These figures are provisional; the full test is running" if evaluation.is_provisional else ""
        self.heading.say(self._title, counted(report.labelled, "label"), still)
        self.headline.setText(first)
        for text, said in ((self.findings, "\n".join(rest)), (self.notes, inert(" ".join(report.notes)))):
            text.setText(said)
            text.setVisible(bool(said))
        for card in self.cards:
            card.setVisible(report.figures is not None)
        if report.figures:
            self._show_figures(report, report.figures, evaluation.is_provisional)
        self.clues.show_clues(report.classes, evaluation.clues)

    def _show_figures(self, report: Report, figures: Figures, is_provisional: bool) -> None:
        self.matrix.show_figures(report, figures)
        self._histogram.show_figures(report, figures)
        self._reliability.show_figures(report, figures)
        matrix, histogram, curve, reliability = self.cards
        about = f"What {counted(figures.tested, report.noun)} would have been called, had they been new."
        matrix.describe(about, sentences.confusion_lines(report, figures))
        histogram.describe(sentences.histogram_finding(report, figures), sentences.histogram_lines(report, figures))
        if is_provisional:
            self._curve.clear()
            curve.describe("This comes with the full test.", [])
        else:
            self._curve.show_figures(figures)
            curve.describe(sentences.curve_finding(figures), sentences.curve_lines(figures))
        reliability.describe(sentences.reliability_finding(report, figures), sentences.reliability_lines(figures))

    def _open_cell(self, row: int, column: int) -> None:
        assert self.evaluation is not None
        test = "provisional test" if self.evaluation.is_provisional else "test"
        self.open_items(f"{self.matrix.title(row, column)} in the {test}", self.evaluation.cells[row, column])

    def _arrange(self, more_cards: Sequence[QWidget]) -> None:
        grid = QGridLayout()
        grid.setSpacing(12)
        for place, card in enumerate(self.cards):
            grid.addWidget(card, *divmod(place, 2))
            grid.setColumnStretch(place % 2, 1)
        self._column.setContentsMargins(12, 6, 12, 16)
        self._column.setSpacing(12)
        summary = QVBoxLayout()
        summary.setSpacing(4)
        for text in (self.headline, self.findings, self.notes):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            summary.addWidget(text)
        self._column.addLayout(summary)
        self._column.addLayout(grid)
        for wide in (*more_cards, self.clues, self.advanced):
            self._column.addWidget(wide)
        self._column.addStretch()
        self.heading.row.addWidget(self._again)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.setSpacing(0)
        outer.addWidget(self.heading)
        outer.addWidget(self.scroller)
        for widget in (*self.cards, *more_cards, self.clues, self.findings, self.notes):
            widget.hide()
