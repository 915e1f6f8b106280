import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest

from engine.errors import SpamLensError
from engine.sources.folders import QUARANTINE_FOLDER
from engine.triage import Triage
from gui.cleanup.history import _COLUMNS
from gui.cleanup.proposals import Proposals, _ProposalColumn
from gui.widgets.badges import badge_width
from gui.widgets.plain_table import PlainTable
from tests.gui.driving import choose, click, column, dialog_of, press, settle, text_of, wait_until
from tests.imap.cleaning import GOOD, JUNK, apply, call_spam, moved, plan_for
from tests.mail import message, write_mbox

SUBJECT = 3


@pytest.fixture
def before(user, profile):
    user.add("INBOX", GOOD + JUNK)
    with Triage(profile, starter=False) as triage:
        call_spam(triage)
    return user.contents()


def preview(window):
    press(window, "Ctrl+K")
    dialog = dialog_of(window)
    settle(window)
    return dialog


def clean_up(window):
    press(preview(window), "Return")
    settle(window)


def test_only_ticked_rows_move_and_the_status_line_undoes_it(start, user, before):
    user.add("INBOX", [message("Starred", "", "desk@deals.example")], ["\\Flagged"])
    before, window = user.contents(), start(user.url())
    dialog = preview(window)
    subjects = [dialog.table.model().index(row, _ProposalColumn.SUBJECT).data() for row in range(4)]
    assert "3 of 4 ticked" in text_of(dialog)
    assert dialog.table.model().index(subjects.index("Starred"), _ProposalColumn.NOTE).data() == "Starred"
    dialog.table.select(subjects.index("Prize 0"))
    press(dialog, "Space")
    box = dialog.table.visualRect(dialog.table.model().index(subjects.index("Prize 1"), _ProposalColumn.TICK))
    QTest.mouseClick(dialog.table.viewport(), Qt.MouseButton.LeftButton, pos=box.center())
    dialog.folder.setEditText("Später")
    settle(window)
    assert user.contents() == before
    click(dialog, "Move 1 Message")
    settle(window)
    assert user.contents() == moved(before, "Später", b"Prize 2")
    assert window.feedback.status.message.text() == "Moved 1 message to Später"
    click(window.feedback.status, "Undo")
    settle(window)
    assert user.contents() == before


def test_history_undoes_a_batch_after_a_restart(start, user, before):
    clean_up(start(user.url()))
    assert user.contents() == moved(before)
    window = start()
    choose(window, "Clean-up History")
    dialog = dialog_of(window)
    settle(window)
    click(dialog, "Undo Batch")
    settle(window)
    assert [dialog.table.model().index(0, n).data() for n in (2, 3, 4)] == ["3", QUARANTINE_FOLDER, "Moved back"]
    assert user.contents() == before


def test_calling_a_quarantined_message_ok_offers_to_move_it_back(start, user, before):
    window = start(user.url())
    clean_up(window)
    window.mail.table.select(column(window, SUBJECT).index("Prize 1"))
    for key, is_offered in (("O", True), ("Ctrl+Z", False)):
        press(window, key)
        settle(window)
        assert ("move back" in window.feedback.notices.posted) == is_offered
    window.mail.table.select(column(window, SUBJECT).index("Prize 1"))
    press(window, "O")
    settle(window)
    click(window.feedback.notices, "Move Back")
    settle(window)
    assert user.contents() == moved(moved(before), "INBOX", b"Prize 1")


def test_the_next_start_finishes_a_batch_that_was_cut_short(start, profile, new_user, new_proxy):
    user = new_user("no MOVE")
    user.add("INBOX", GOOD + JUNK)
    before, proxy = user.contents(), new_proxy(user)
    proxy.after = lambda command: command.startswith("UID COPY")
    with Triage(profile, starter=False) as triage:
        plan = plan_for(triage, user.url(port=proxy.port))
        with pytest.raises(SpamLensError):
            apply(triage, plan)
        triage.sources.forget(plan.source.record.id)
    window = start()
    wait_until(lambda: "Finished an interrupted clean-up" in window.feedback.status.message.text())
    assert user.contents() == moved(before)


def test_a_refusal_is_shown_and_changes_nothing(start, user, before, new_proxy):
    proxy = new_proxy(user)
    window = start(user.url(port=proxy.port))
    proxy.instead = lambda command: command.startswith("UID MOVE") and "NO <b>Not today</b>"
    clean_up(window)
    assert "<b>Not today</b>; nothing was moved." in text_of(dialog_of(window))
    assert user.contents() == before


def test_a_mailbox_file_is_split_into_new_files(start, profile, tmp_path, qtmodeltester):
    with Triage(profile, starter=False) as triage:
        call_spam(triage)
    window = start(write_mbox(tmp_path / "mail.mbox", GOOD + JUNK))
    dialog = preview(window)
    qtmodeltester.check(dialog.table.model())
    click(dialog, "Write Files")
    settle(window)
    assert [(tmp_path / f"mail - {name}.mbox").read_text().count("Subject:") for name in ("OK", "Spam")] == [2, 3]
    assert "mail - Spam.mbox" in window.feedback.notices.text.text()


def test_the_preview_says_what_it_leaves_alone(start, user, before):
    user.add("Unwanted", [message("Prize 9", "", "desk@deals.example")])
    text = text_of(preview(start(user.url())))
    assert ("3 of 3 ticked" in text, "Left alone: 1 message already in Junk." in text) == (True, True)


def test_columns_have_room_for_their_text_in_a_wide_font(dressed, qapp):
    usual, wide = qapp.font(), qapp.font()
    wide.setLetterSpacing(wide.SpacingType.PercentageSpacing, 150)
    qapp.setFont(wide)
    try:
        preview, history = Proposals(), PlainTable("Clean-ups", _COLUMNS)
        assert preview.columnWidth(_ProposalColumn.VERDICT) - 14 >= badge_width("Spam · 99%")
        assert history.columnWidth(0) - 14 >= QFontMetrics(wide).horizontalAdvance("2028-08-28 20:48")
    finally:
        qapp.setFont(usual)
