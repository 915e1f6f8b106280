"""What a newcomer is told."""

import sys

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QFileDialog, QToolButton

from gui.look.style import Theme, apply_theme
from gui.mail.rows import Column
from tests.engine.sources.reading import maildir
from tests.gui.driving import choose, click, dialog_of, press, settle, text_of, wait_until
from tests.mail import made_up, write_mbox


def next_step(window, words):
    step = window.feedback.status.next_step
    wait_until(lambda: step.isVisible() and words in step.text())
    return step


def test_the_next_step_leads_from_review_through_clean_up_to_rest(start, tmp_path):
    window = start(maildir(tmp_path / "Maildir", **{f"m{n}": text for n, text in enumerate(made_up(5, True))}))
    window.feedback.withdraw(next(iter(window.feedback.notices.posted), ""))
    window.session.label(window.mail.catalog, window.mail.table.numbers[:1], "spam")
    next_step(window, "Review").click()
    assert window.pages.sidebar.current == "review"
    next_step(window, "press S")
    press(window, "Ctrl+1")
    settle(window)
    press(window, "Ctrl+A", "S")
    next_step(window, "clean up 5 spam").click()
    settle(window)
    dialog_of(window).accept()
    next_step(window, "Nothing is waiting")


def test_the_next_step_takes_over_when_the_offer_to_learn_is_dismissed(start, tmp_path):
    write_mbox(tmp_path / "Mail" / "Inbox", made_up(20, False))
    write_mbox(tmp_path / "Mail" / "Junk", made_up(20, True))
    window = start(tmp_path / "Mail")
    assert not window.feedback.status.next_step.isVisible()
    window.feedback.notices.findChild(QToolButton).click()
    next_step(window, "learn").click()
    click(dialog_of(window), "Learn")
    settle(window)
    assert sum(window.session.snapshot.overview.taught.values()) == 40


def test_help_has_the_guide_whose_links_open_only_the_manual(window):
    press(window, "F1")
    pages = dialog_of(window).pages
    assert "Read a verdict" in pages.toPlainText()
    for link in ("https://example.org/", "../pyproject.toml", "sources.md"):
        pages.anchorClicked.emit(QUrl(link))
    assert (pages.source().fileName(), pages.backwardHistoryCount()) == ("sources.md", 1)


def test_help_leads_to_the_licences_and_on_to_the_credits(window):
    choose(window, "Licences")
    pages = dialog_of(window).pages
    assert "GNU Lesser General Public License" in pages.toPlainText()
    pages.anchorClicked.emit(QUrl("model.md#the-starter-model"))
    assert "SpamAssassin public corpus" in pages.toPlainText()


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_help_adds_spamlens_to_the_applications_menu_or_says_why_not(window, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (tmp_path / "applications").touch()
    choose(window, "Add to the Applications Menu")
    assert "Cannot write" in text_of(dialog_of(window))
    click(dialog_of(window), "Close")
    (tmp_path / "applications").unlink()
    choose(window, "Add to the Applications Menu")
    assert "Name=SpamLens" in (tmp_path / "applications" / "spamlens.desktop").read_text()


def test_help_lists_the_keys_of_the_menus(window):
    press(window, "?")
    table = dialog_of(window).table
    keys = {table.text(row, 1): table.text(row, 0) for row in range(table.count)}
    assert (keys["Label: Spam"], keys["Tools: Clean Up…"]) == ("S or J", "Ctrl+K")


def test_the_file_dialogs_arrows_are_light_in_the_dark(window):
    apply_theme(Theme.DARK)
    try:
        press(window, "Ctrl+O")
        dialog = dialog_of(window)
        assert isinstance(dialog, QFileDialog)
        arrow = dialog.findChild(QToolButton, "toParentButton").icon().pixmap(18).toImage()
        drawn = [colour for x in range(18) for y in range(18) if (colour := arrow.pixelColor(x, y)).alpha() > 128]
        assert min(colour.lightness() for colour in drawn) > 128
    finally:
        apply_theme(Theme.SYSTEM)


def test_a_small_screen_shows_twelve_rows_and_fifty_characters_of_subject(sample):
    table, subject = sample.mail.table, "Protect your home and avoid the hassles of home re…"
    assert table.viewport().height() >= 12 * table.rowHeight(0)
    assert table.columnWidth(Column.SUBJECT) - 14 >= table.fontMetrics().horizontalAdvance(subject)
