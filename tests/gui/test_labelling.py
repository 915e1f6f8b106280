import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.change import Change
from engine.progress import Progress
from engine.triage import Triage
from engine.verdict import NO_LABEL, OK, SPAM
from gui.mail.rows import Column
from resources import SAMPLE_MAILBOX
from tests.gui import mail_files
from tests.gui.driving import choose, click, column, press, settle


def test_an_opened_source_has_the_keys_and_its_first_row_selected(mixed):
    assert mixed.mail.table.hasFocus()
    assert mixed.mail.table.selected().tolist() == [0]
    assert mail_files.SPAM[0] in mixed.mail.reader.text.toPlainText()


def test_with_no_model_the_window_says_what_to_label(mixed):
    assert "Label a few spam" in mixed.mail.panel.reason.text()


def test_each_key_labels_its_row_and_moves_on(mixed):
    press(mixed, "S", "J", "Down", "Down", "O", "Shift+J", "Up", "U")
    settle(mixed)
    assert mixed.session.snapshot.label[:6].tolist() == [SPAM, SPAM, NO_LABEL, NO_LABEL, OK, NO_LABEL]
    assert column(mixed, Column.DECIDER)[:3] == ["You", "You", "Model"]
    assert mixed.mail.table.current() == 6


def test_a_label_does_not_wait_for_evidence_that_it_would_outdate(mixed, monkeypatch):
    settle(mixed)
    mixed.mail._patience.setInterval(60_000)
    run, asked_at = mixed.mail._explaining.run, []

    def note(*given, **named):
        asked_at.append(mixed.session.snapshot.label[0])
        return run(*given, **named)

    monkeypatch.setattr(mixed.mail._explaining, "run", note)
    press(mixed, "S")
    settle(mixed)
    assert set(asked_at) == {SPAM}


def test_labels_retrain_the_model_for_the_other_rows(taught):
    spam, good = taught.session.snapshot.log_odds[8:]
    assert spam > 0 > good


def test_the_button_and_the_context_menu_label_all_that_is_selected(mixed):
    press(mixed, "Shift+Down", "Shift+Down")
    click(mixed.toolbar, "Spam")
    mixed.mail.table.customContextMenuRequested.emit(QPoint(20, 20))
    menu = QApplication.activePopupWidget()
    choose(menu, "OK")
    menu.close()
    settle(mixed)
    assert mixed.session.snapshot.label[:5].tolist() == [SPAM, SPAM, SPAM, OK, NO_LABEL]


def test_undo_and_redo_restore_the_scores_exactly_even_when_pressed_at_once(taught):
    before = taught.session.snapshot.log_odds
    press(taught, "O")
    settle(taught)
    after = taught.session.snapshot.log_odds
    assert not np.array_equal(before, after)
    press(taught, "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z")
    settle(taught)
    assert np.array_equal(taught.session.snapshot.log_odds, before)
    press(taught, "Ctrl+Shift+Z")
    settle(taught)
    assert np.array_equal(taught.session.snapshot.log_odds, after)


def test_the_status_line_counts_the_rows_that_changed_and_shows_them(sample):
    press(sample, "O", "O")
    settle(sample)
    for _ in range(20):
        press(sample, "S")
        settle(sample)
        if (changed := np.flatnonzero(sample.session.snapshot.changed)).size:
            break
    assert f"· {len(changed)} other" in sample.feedback.status.message.text()
    click(sample.feedback.status, "Show")
    settle(sample)
    assert sample.mail.table.numbers.tolist() == changed.tolist()


def test_a_held_key_loses_nothing_while_the_engine_is_busy_and_shows_nothing_unsaved(sample):
    go = threading.Event()
    sample.session.submit(lambda _: go.wait() and Change())
    for _ in range(25):
        QTest.simulateEvent(sample.mail.table, True, Qt.Key.Key_S, Qt.KeyboardModifier.NoModifier, "s", True)
    QApplication.processEvents()
    shown_early = "You" in column(sample, Column.DECIDER)
    go.set()
    settle(sample)
    assert not shown_early
    assert np.flatnonzero(sample.session.snapshot.label == SPAM).tolist() == list(range(25))


def test_quitting_finishes_the_labels_that_are_on_their_way(mixed, start):
    press(mixed, *"SSSSOOOO")
    assert column(start(), Column.DECIDER) == ["You"] * 8 + ["Model"] * 2


def test_rows_stay_in_a_view_until_it_is_asked_for_again(taught):
    press(taught, "Ctrl+4")
    settle(taught)
    listed = column(taught, Column.SUBJECT)
    press(taught, "O")
    settle(taught)
    assert column(taught, Column.SUBJECT) == listed
    assert column(taught, Column.VERDICT)[0] == "OK"
    click(taught.mail, f"Hide {len(listed) - column(taught, Column.VERDICT).count('Spam')} that no longer belong")
    settle(taught)
    assert set(column(taught, Column.VERDICT)) == {"Spam"}


def test_what_another_process_taught_shows_when_the_window_is_used_again(mixed, tmp_path):
    with Triage(tmp_path / "profile", starter=False) as other:
        other.sources.restore(Progress())
        other.label(other.snapshot.catalog, np.array([3]), SPAM, Progress())
    press(mixed, "F5")
    settle(mixed)
    assert column(mixed, Column.DECIDER)[3] == "You"


KEY_HOLDER = """
import sys
from pathlib import Path
from gui.app import open_window
app, window = open_window([sys.argv[2]], Path(sys.argv[1]), False)
from tests.gui.driving import press, settle
settle(window)
window.session.snapshot_changed.connect(lambda: print((window.mail.table.rows.snapshot.label >= 0).sum(), flush=True))
press(window, *"SO" * 95)
app.exec()
"""


def test_every_label_that_was_shown_survives_a_kill_and_the_mailbox_is_untouched(tmp_path):
    mailbox = tmp_path / "mail.mbox"
    mailbox.write_bytes(SAMPLE_MAILBOX.read_bytes())
    command = [sys.executable, "-c", KEY_HOLDER, tmp_path / "profile", mailbox]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2], env=environment) as child:
        shown = next(int(line) for line in child.stdout if int(line) >= 10)
        child.kill()
        shown = max([shown, *map(int, child.stdout)])
    with Triage(tmp_path / "profile", starter=False) as triage:
        triage.sources.restore(Progress())
        assert triage.snapshot.label[:shown].tolist() == ([SPAM, OK] * 95)[:shown]
    assert mailbox.read_bytes() == SAMPLE_MAILBOX.read_bytes()
