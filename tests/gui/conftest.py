import os
import sys
from pathlib import Path

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
# On Windows, the offscreen platform does not find the system's fonts by itself.
if sys.platform == "win32" and any((fonts := Path(os.environ["SYSTEMROOT"], "Fonts")).glob("*.ttf")):
    os.environ.setdefault("QT_QPA_FONTDIR", str(fonts))

from gui.look.style import dress
from gui.work import session
from resources import SAMPLE_MAILBOX
from tests.gui import mail_files
from tests.gui.driving import launch, press, settle, shut


def pytest_itemcollected(item):
    # Any other warning from Qt fails the test; these are the offscreen platform's, the second on macOS.
    usual = ("^This plugin does not support", "^Populating font family aliases took")
    item.add_marker(pytest.mark.qt_log_ignore(*usual, extend=True))


@pytest.fixture(scope="session")
def dressed(qapp):
    dress(qapp)


@pytest.fixture
def start(dressed, qtbot, tmp_path, monkeypatch):
    """Starts a window on the test's profile, closing the one before."""
    monkeypatch.setattr(session, "PAUSE_MS", 0)
    windows = []

    def start(*paths, starter=False):
        if windows:
            shut(windows.pop())
        windows.append(launch(tmp_path / "profile", *paths, starter=starter))
        return windows[0]

    yield start
    for window in windows:
        shut(window)
    log = tmp_path / "profile" / "errors.log"
    assert not log.exists(), log.read_text()


@pytest.fixture
def window(start):
    return start()


@pytest.fixture
def sample(start):
    return start(SAMPLE_MAILBOX)


@pytest.fixture
def mixed(start, tmp_path):
    return start(mail_files.mixed(tmp_path))


@pytest.fixture
def taught(mixed):
    """The mixed mailbox with its first eight rows labelled, and the unseen spam selected."""
    press(mixed, *"SSSSOOOO")
    settle(mixed)
    return mixed
