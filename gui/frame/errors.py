"""Tells the user what went wrong."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.crash import write_log
from engine.errors import SpamLensError
from gui.widgets.dialogs import tell


class Errors:
    def __init__(self, window: QWidget, profile_folder: Path) -> None:
        self._window = window
        self._folder = profile_folder
        self._showing: set[str] = set()

    def show(self, error: BaseException, title: str = "That did not work") -> None:
        # A held key on a full disk fails many times, and deserves one dialog.
        key = str(error) if isinstance(error, SpamLensError) else type(error).__name__
        if key in self._showing:
            return
        text = str(error)
        if not isinstance(error, SpamLensError):
            log = write_log(self._folder, error)
            title = "Something unexpected went wrong"
            text = f"SpamLens met an error ({type(error).__name__}). Every label that it has shown is saved."
            text += f"\n\nThe details are in {log}, which holds no mail text." if log else ""
        self._showing.add(key)
        tell(self._window, title, text).finished.connect(lambda: self._showing.discard(key))
