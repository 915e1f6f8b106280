import ctypes
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QFileDialog, QLabel, QLineEdit, QWidget

import main
from engine.errors import SpamLensError
from engine.item import Likeness
from engine.triage import Triage
from gui.look.theme import DARK, LIGHT, colours
from gui.mail.rows import Column
from gui.profile.unlocking import open_profile
from gui.system_check import missing_library, show_failure
from tests.gui.driving import choose, click, column, dialog_of, open_dialogs, press, settle, text_of
from tests.gui.mail_files import mbox, message
from tests.systems import windows_only


def pick_file(window, path):
    dialog = dialog_of(window)
    assert isinstance(dialog, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    settle(window)


def test_markup_and_direction_overrides_in_mail_stay_text(start, tmp_path):
    subject = "<b>Hi</b> <img src=x> \u202egpj.exe"
    window = start(mbox(tmp_path / "a.mbox", [message(subject, body=f"{subject}\x1b[2J")]))
    tip = QTextDocument()
    tip.setHtml(window.mail.table.model().index(0, Column.SUBJECT).data(Qt.ItemDataRole.ToolTipRole))
    press(window, "Ctrl+3")
    window.pages.current.kinds.choose("subject")
    settle(window)
    for text in (
        column(window, Column.SUBJECT)[0],
        tip.toPlainText(),
        window.mail.reader.text.toPlainText(),
        text_of(window),
    ):
        assert "<b>Hi</b> <img src=x>" in text
        assert not {"\u202e", "\x1b"} & set(text)
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in window.findChildren(QLabel) if label.text())


def test_every_control_has_an_accessible_name(taught):
    for keys in ("Ctrl+3", "Ctrl+E", "Ctrl+N", "Ctrl+T"):
        press(taught, keys)
        settle(taught)
        for widget in taught.findChildren(QWidget):
            is_part = isinstance(widget.parent(), QComboBox) or isinstance(widget, QLabel)
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not is_part:
                assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget
        for dialog in open_dialogs(taught):
            dialog.reject()


def test_no_key_is_bound_twice(window):
    actions = [action for menu in window.menus.by_title.values() for action in menu.actions()]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 20


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_has_enough_contrast(theme):
    def luminance(colour):
        channels = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.getRgbF()[:3]]
        return sum(weight * channel for weight, channel in zip((0.2126, 0.7152, 0.0722), channels, strict=True)) + 0.05

    for ink in (theme.text, theme.muted, theme.accent, theme.spam, theme.ok, theme.unsure):
        for ground in (theme.base, theme.panel):
            assert max(luminance(ink) / luminance(ground), luminance(ground) / luminance(ink)) >= 4.5


def test_theme_columns_and_order_are_remembered_privately(mixed, start, tmp_path):
    choose(mixed, "Dark")
    mixed.mail.table.setColumnWidth(Column.SENDER, 222)
    mixed.mail.table.horizontalHeader().setSortIndicator(Column.SUBJECT, Qt.SortOrder.DescendingOrder)
    window = start()
    assert colours() is DARK
    assert window.mail.table.columnWidth(Column.SENDER) == 222
    assert column(window, Column.SUBJECT)[0] == "Win a free prize now"
    assert os.name == "nt" or stat.S_IMODE((tmp_path / "profile" / "window.json").stat().st_mode) == 0o600
    choose(window, "Light")
    assert colours() is LIGHT


def test_labels_come_back_from_an_export_after_a_reset(taught, tmp_path):
    labels = taught.session.snapshot.label.tolist()
    choose(taught, "Export Labels")
    pick_file(taught, tmp_path / "labels.jsonl")
    choose(taught, "Reset")
    click(dialog_of(taught), "Erase Everything")
    settle(taught)
    assert taught.pages.current is taught.welcome
    assert not taught.session.snapshot.overview.taught
    choose(taught, "Import Labels")
    pick_file(taught, tmp_path / "labels.jsonl")
    choose(taught, "Open File")
    pick_file(taught, tmp_path / "mixed.mbox")
    assert taught.session.snapshot.label.tolist() == labels


def test_an_unexpected_error_shows_one_dialog_and_logs_no_mail(mixed, tmp_path):
    def fail(_):
        raise KeyError(mixed.session.snapshot.catalog.row(0).subject)

    for _ in range(3):
        mixed.session.submit(fail)
    settle(mixed)
    [dialog] = open_dialogs(mixed)
    log = tmp_path / "profile" / "errors.log"
    assert "errors.log" in text_of(dialog)
    assert "KeyError" in log.read_text()
    assert "prize" not in log.read_text()
    log.unlink()


@pytest.mark.parametrize("answer", ["Restore the Backup", "Quit"])
def test_a_damaged_profile_is_replaced_only_if_the_user_agrees(dressed, tmp_path, answer):
    with Triage(tmp_path, starter=False) as triage:
        triage.steering.set_rules(Likeness.SENDER, ["ana@club.example"], 0)
    database = triage._profile.database
    database.write_bytes(damage := b"not a database" * 400)
    QTimer.singleShot(0, lambda: click(QApplication.activeModalWidget(), answer))
    if answer == "Quit":
        with pytest.raises(SpamLensError):
            open_profile(tmp_path, False)
        assert database.read_bytes() == damage
    else:
        with open_profile(tmp_path, False) as triage, triage._scorer.caught_up() as learner:
            assert len(learner.choices.rules) == 1


@pytest.mark.parametrize(
    ("library", "package"),
    [("libEGL.so.1", "libegl1"), ("libxcb-cursor.so.0", "libxcb-cursor0"), ("libdbus-1.so.3", "libdbus-1-3")],
)
def test_a_missing_library_is_named_with_its_package(library, package):
    error = missing_library(ImportError(f"{library}: cannot open shared object file: No such file or directory"))
    assert f"in the package {package} " in str(error)


@pytest.mark.skipif(sys.platform != "linux", reason="Other platforms always have a display.")
def test_without_a_display_there_is_one_line_and_no_abort(tmp_path):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, Path(__file__).parents[2] / "main.py", "--profile", tmp_path]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "no display" in result.stderr


@pytest.mark.parametrize(("words", "cause"), [(["--frobnicate"], "--frobnicate"), ([], "Unexpected KeyError")])
def test_a_failed_start_is_shown_to_those_without_a_terminal(tmp_path, monkeypatch, words, cause):
    shown = []
    monkeypatch.setattr("gui.system_check.show_failure", shown.append)
    monkeypatch.setattr("gui.app.open_window", lambda *_: {}[0])
    monkeypatch.setattr(sys, "argv", ["spamlens", "--profile", str(tmp_path), *words])
    with pytest.raises(SystemExit, match=r"[12]"):
        sys.exit(main.main())
    assert [cause in text for text in shown] == [True]


@windows_only
def test_without_a_console_the_cause_is_in_a_box_of_windows(monkeypatch):
    boxes = []
    monkeypatch.setattr(sys, "__stderr__", None)
    monkeypatch.setattr(ctypes.windll.user32, "MessageBoxW", lambda _, text, *__: boxes.append(text))
    show_failure("Qt did not load.")
    assert boxes == ["Qt did not load."]
