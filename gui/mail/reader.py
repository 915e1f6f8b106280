"""The reader: a message's text, its links or its headers, and what is known of its sender."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from engine.catalog.catalog import Catalog
from engine.errors import SpamLensError
from engine.item import GAP, Item, Link
from engine.progress import Progress
from engine.wording import inert
from gui.listing.panel import Question
from gui.look.theme import colours, font
from gui.mail.message_text import MessageText
from gui.widgets.badges import RIGHT
from gui.widgets.paragraphs import Paragraph, Paragraphs, inert_lines
from gui.widgets.segments import Segments
from gui.widgets.text import label, shrinkable
from gui.work.session import Session

_PIECE = 10_000
# Qt's time to lay out a paragraph grows faster than its length.
_LONGEST_LINE = 4000
_STRETCH = re.compile(rf"(.{{1,{_LONGEST_LINE}}}[^ ]{{0,200}}) ?")


class ReaderTab(Enum):
    TEXT = "Text"
    LINKS = "Links"
    HEADERS = "Headers"


class Shown(NamedTuple):
    catalog: Catalog
    row: int
    item: Item
    """Until the message has been loaded, only what its row holds."""
    warnings: Sequence[str] = ()
    question: Question | None = None
    """The evidence that tints its words."""
    note: str = ""


class MessageReader(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lane = session, session.lane("reader", self)
        self.shown: Shown | None = None
        self._awaited: tuple[Catalog, int] | None = None
        """The row that is being loaded, while the one before it still shows."""
        self._tab = ReaderTab.TEXT
        self.tabs = Segments("Part of the message", {tab: tab.value for tab in ReaderTab}, self._turn_to)
        self.history = shrinkable(label(style="caption", wrap=True))
        self.history.setAlignment(RIGHT)
        self.text, self.listing = MessageText(), Paragraphs("Links or headers")
        self._stack, self._bar = QStackedWidget(), QWidget()
        self._stack.addWidget(self.text)
        self._stack.addWidget(self.listing)
        self.setFocusProxy(self._stack)
        self._stack.setFocusProxy(self.text)
        bar = QHBoxLayout(self._bar)
        bar.setContentsMargins(10, 5, 12, 0)
        bar.addWidget(self.tabs)
        bar.addWidget(self.history, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._bar)
        layout.addWidget(self._stack, 1)
        self.show_message(None)

    def load(self, catalog: Catalog, row: int) -> None:
        """For a caller that has no evidence for the row."""

        def read(_: Progress) -> Shown:
            explanation = self._session.triage.explain(next(catalog.items(np.array([row]))))
            return Shown(catalog, row, explanation.item, explanation.warnings)

        def fail(error: Exception) -> None:
            problem = str(error) if isinstance(error, SpamLensError) else ""
            facts = catalog.row(row)
            self.show_message(
                Shown(catalog, row, Item(facts.subject, facts.sender, facts.sender_name, facts.date), note=problem)
            )
            self._fail(error)

        self._awaited = catalog, row
        self._lane.replace(read, self.show_message, failed=fail)

    def show_message(self, shown: Shown | None) -> None:
        is_new = not (shown and self.shown and shown.item == self.shown.item)
        self.shown, self._awaited = shown, None
        self._lane.drop()
        if shown is None:
            self.text.show_item(None)
        else:
            self.text.show_item(shown.item, shown.warnings, shown.question, shown.note)
        if is_new:
            self.history.clear()
        is_message = shown is not None and not shown.item.is_line
        self._bar.setVisible(is_message or bool(shown and shown.item.sender))
        self.tabs.setEnabled(is_message)
        self._stack.setCurrentWidget(self.listing if is_message and self._tab != ReaderTab.TEXT else self.text)
        if shown:
            self._ask_for_more(shown, is_new)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_bar"):
            self._show_again()

    def _turn_to(self, tab: ReaderTab) -> None:
        self._tab = tab
        self.listing.clear()
        self._show_again()

    def _show_again(self) -> None:
        if self._awaited:
            self.load(*self._awaited)
        else:
            self.show_message(self.shown)

    def _ask_for_more(self, shown: Shown, is_new: bool) -> None:
        """What takes longer than the text: each may have to read the source, or all of Sent."""
        details, run, (catalog, row, item, *_) = self._session.triage.details, self._lane.run, shown
        if self._stack.currentWidget() is self.listing:
            if is_new:
                self.listing.clear()
            if self._tab == ReaderTab.LINKS:
                run(lambda progress: details.links(catalog, row, progress), self._show_links, failed=self._fail)
            else:
                run(lambda progress: details.headers(catalog, row, progress), self._show_headers, failed=self._fail)
        elif GAP in item.body:
            run(
                lambda _: _in_pieces(*details.gap(catalog, row, item.body)),
                lambda gap: self.text.fill_gap(*gap),
                failed=self._fail,
            )
        if item.sender:
            run(lambda progress: details.history(catalog, row, progress), self.history.setText, failed=self._fail)

    def _show_links(self, links: Sequence[Link]) -> None:
        theme = colours()
        paragraphs = [Paragraph("It has no links.", font(), theme.muted)] * (not links)
        for link in links:
            says = f"“{link.text}”" if link.text else "A picture"
            title = f"{'⚠ ' * link.is_disguised}{says}  →  {link.site}" if link.text != link.target else link.site
            paragraphs += (
                Paragraph(inert(title), font(1.0, 500), theme.spam if link.is_disguised else theme.text, above=8),
                Paragraph(inert(link.target), font(0.88), theme.muted),
            )
        self.listing.show_document(self.listing.compose(paragraphs))

    def _show_headers(self, headers: str) -> None:
        paragraph = Paragraph(inert_lines(headers), font(0.92), colours().text)
        self.listing.show_document(self.listing.compose([paragraph]))

    def _fail(self, error: Exception) -> None:
        if isinstance(error, SpamLensError):
            self.history.setText(inert(str(error)))
        else:
            self._session.failed.emit(error)


def _in_pieces(place: int, text: str) -> tuple[int, list[str]]:
    text = "\n".join(map(_broken_up, inert_lines(text).split("\n")))
    return place, [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]


def _broken_up(line: str) -> str:
    return "\n".join(_STRETCH.findall(line)) if len(line) > _LONGEST_LINE else line
