"""Notices changes to files by looking at their dates, and holds none of them open."""

import threading

from PySide6.QtCore import QObject, Signal

from engine.sources.source import FileState, state_of

_LOOK_SECONDS = 1.0


class Poller(QObject):
    changed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._states: dict[str, FileState] = {}
        self._stopped = threading.Event()
        threading.Thread(target=self._look, name="polling", daemon=True).start()

    def follow(self, paths: set[str], states: dict[str, FileState]) -> None:
        """`states` has those of the paths that are new."""
        known = states | self._states
        self._states = {path: known[path] for path in paths}

    def stop(self) -> None:
        self._stopped.set()

    def _look(self) -> None:
        while not self._stopped.wait(_LOOK_SECONDS):
            states = self._states
            for path, last in states.items():
                if (now := state_of(path)) != last and not self._stopped.is_set():
                    states[path] = now
                    self.changed.emit(path)
