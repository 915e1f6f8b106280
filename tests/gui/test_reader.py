"""The reader, under the list, in its own window and in Clean up."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.errors import SpamLensError
from engine.item import Likeness
from engine.verdict import OK
from tests.gui.driving import click, dialog_of, open_dialogs, press, settle, wait_until
from tests.mail import write_mbox
from tests.phishing import FAILED, all_tricks, letter


def tinted(text):
    block, words = text.document().begin(), []
    while block.isValid():
        looks = (span for span in block.textFormats() if span.format.background().style() != Qt.BrushStyle.NoBrush)
        words += [block.text()[span.start : span.start + span.length] for span in looks]
        block = block.next()
    return words


def test_warnings_stand_above_the_message_with_its_recipients_and_attachments(start, tmp_path):
    reader = start(write_mbox(tmp_path / "mail.mbox", [all_tricks()])).mail.reader
    above, _, below = reader.text.toPlainText().partition("Statement\n")
    assert above.count("⚠") == 4
    assert all(words in above for words in ("harbourbank.example", "desk77@gmail.com"))
    assert all(words in below for words in ("To: Dana", "Cc: sam@example.org", "Report.pdf.exe (120 kB)"))


def test_links_and_headers_show_on_request_and_nothing_opens(start, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    window = start(write_mbox(tmp_path / "mail.mbox", [all_tricks(), letter(Subject="Second")]))
    reader = window.mail.reader
    click(reader, "Links")
    settle(window)
    assert "“https://harbourbank.example”  →  evil.test" in reader.listing.toPlainText()
    QTest.mouseClick(reader.listing.viewport(), Qt.MouseButton.LeftButton, pos=reader.listing.cursorRect().center())
    click(reader, "Headers")
    window.mail.table.select(1)
    settle(window)
    assert ("Subject: Second" in reader.listing.toPlainText(), reader.listing.isVisible(), opened) == (True, True, [])


def test_a_long_message_is_whole_and_its_bars_still_find_their_words(start, tmp_path):
    lines = [f"Line {number} 🎁 of the minutes" for number in range(4000)]
    window = start(write_mbox(tmp_path / "mail.mbox", [letter("<br>".join([*lines, "Farewell"]))]))
    text, bars = window.mail.reader.text, window.mail.panel.bars
    wait_until(lambda: text.toPlainText().endswith("\n".join([*lines, "Farewell"])))
    bars.pointed.emit(next(bar for bar in bars.evidence.bars if bar.term == "farewell"))
    assert [mark.cursor.selectedText() for mark in text.extraSelections()] == ["Farewell"]


def test_enter_opens_a_window_that_keeps_its_message(taught):
    subject = taught.mail.reader.text.item.subject
    press(taught, "Return")
    own = dialog_of(taught)
    taught.mail.table.select(0)
    settle(taught)
    assert subject == own.reader.text.item.subject != taught.mail.reader.text.item.subject
    QTest.keyClick(own, Qt.Key.Key_Escape)
    assert not open_dialogs(taught)


def test_the_tints_can_be_switched_off_and_stay_so(taught, start):
    assert tinted(taught.mail.reader.text)
    press(taught, "T")
    assert not tinted(taught.mail.reader.text)
    window = start()
    window.mail.table.select(8)
    settle(window)
    assert not tinted(window.mail.reader.text)
    press(window, "T")
    assert tinted(window.mail.reader.text)


def test_clean_up_shows_the_selected_message(start, tmp_path):
    window = start(write_mbox(tmp_path / "mail.mbox", [letter("One"), letter("Two")]))
    press(window, "Ctrl+A", "S")
    settle(window)
    press(window, "Ctrl+K")
    dialog, bodies = dialog_of(window), set()
    for position in (0, 1):
        settle(window)
        dialog.table.select(position)
        settle(window)
        bodies.add(dialog.reader.text.item.body)
    assert bodies == {"One", "Two"}


def test_the_panel_says_when_a_rule_is_withheld_from_a_forger(start, tmp_path):
    window = start(write_mbox(tmp_path / "mail.mbox", [letter(results=FAILED)]))
    window.session.submit(
        lambda _: window.session.triage.steering.set_rules(Likeness.DOMAIN, ["harbourbank.example"], OK)
    )
    settle(window)
    assert "rule for harbourbank.example does not apply" in window.mail.panel.reason.text()


def test_turning_to_a_tab_does_not_keep_the_message_before(start, tmp_path):
    window = start(write_mbox(tmp_path / "mail.mbox", [letter(Subject="First"), letter(Subject="Second")]))
    reader = window.mail.reader
    reader.load(window.mail.catalog, 1)
    click(reader, "Headers")
    settle(window)
    assert "Subject: Second" in reader.listing.toPlainText()


def test_a_message_that_cannot_be_loaded_does_not_leave_the_one_before(start, tmp_path, monkeypatch):
    def refuse(item):
        raise SpamLensError("The cache is gone.")

    window = start(write_mbox(tmp_path / "mail.mbox", [letter(Subject="First"), letter(Subject="Second")]))
    monkeypatch.setattr(window.session.triage, "explain", refuse)
    window.mail.reader.load(window.mail.catalog, 1)
    settle(window)
    text = window.mail.reader.text.toPlainText()
    assert ("Second" in text, "The cache is gone." in text, "First" in text) == (True, True, False)


def test_an_endless_line_is_broken_up_and_loses_no_word(start, tmp_path):
    words = [f"w{number}" for number in range(12_000)]
    text = start(write_mbox(tmp_path / "mail.mbox", [letter(" ".join(words))])).mail.reader.text
    wait_until(lambda: text.toPlainText().split()[-len(words) :] == words)
    assert max(map(len, text.toPlainText().split("\n"))) < 25_000


def test_the_senders_history_is_whole_in_a_narrow_window(start, tmp_path):
    window = start(write_mbox(tmp_path / "mail.mbox", [letter()]))
    window.resize(900, 600)
    history = window.mail.reader.history
    history.setText("1,204 earlier messages from this sender  ·  You have written to them")
    settle(window)
    QApplication.processEvents()
    flags = Qt.TextFlag.TextWordWrap if history.wordWrap() else 0
    needed = history.fontMetrics().boundingRect(history.rect(), flags, history.text())
    assert history.rect().contains(needed)
