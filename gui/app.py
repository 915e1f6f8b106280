"""Starts the window. Qt is imported only once it is known to load."""

import gc
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import SpamLensError
from engine.wording import inert
from gui.system_check import check_qt

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gui.window import Window

# Each call from Qt into Python waits this long for a busy worker thread; Python's default is ten times as much.
_SWITCH_SECONDS = 0.0005


def run(paths: list[str], profile: Path | None, starter: bool, version: str, in_tray: bool = False) -> int:
    app, window = open_window(paths, profile, starter, version, in_tray)
    status = app.exec()
    window.close()
    return status


def open_window(
    paths: list[str], profile: Path | None, starter: bool, version: str = "", in_tray: bool = False
) -> "tuple[QApplication, Window]":
    """Exits if the profile has a window already, after showing that."""
    check_qt()

    from PySide6.QtWidgets import QApplication

    from engine.sources.source import is_account
    from gui.features import install_features
    from gui.keeping.instance import Instance
    from gui.keeping.tray import Tray, bring_forward
    from gui.look.style import dress
    from gui.profile.unlocking import open_profile
    from gui.window import Window

    sys.setswitchinterval(_SWITCH_SECONDS)
    app = QApplication(["spamlens"])
    app.setApplicationName("SpamLens")
    app.setApplicationVersion(version)
    app.setDesktopFileName("spamlens")
    dress(app)
    try:
        triage = open_profile(profile, starter)
    except SpamLensError as error:
        # It has had its dialog.
        sys.exit(f"spamlens: {inert(str(error))}")
    instance = Instance(Path(triage.sources.location_of(triage.folder)))
    if instance.hand_over(
        None if in_tray else [path if is_account(path) else str(Path(path).absolute()) for path in paths]
    ):
        triage.close()
        sys.exit(0)
    window = Window(triage)
    install_features(window)

    def show_again(locations: list[str]) -> None:
        bring_forward(window)
        for location in locations:
            window.sources.open(location)

    instance.setParent(window)
    instance.launched_again.connect(show_again)
    # With the window in the tray, a dialog that closes would be the last window.
    app.setQuitOnLastWindowClosed(False)
    window.session.closing.connect(instance.release)
    window.session.closing.connect(lambda: app.exit(0))
    sys.excepthook = lambda _kind, error, _trace: window.feedback.show_error(error)
    # Qt's loop would sit on Ctrl+C until the next event. Every label shown is on disk, so ending at once is safe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.start(paths)
    if in_tray and (tray := window.findChild(Tray)):
        tray.start_hidden()
    else:
        window.show()
    # The collector stops every thread while it walks the heap, so what lives for good is kept out of its way.
    gc.freeze()
    return app, window
