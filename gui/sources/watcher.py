"""Brings in new mail when a source's files change."""

import sys
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from engine.catalog.catalog import OpenSource
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.source import FileState, state_of
from gui.sources.polling import Poller
from gui.work.reading import Sources
from gui.work.session import Session

# A delivery is several writes in quick succession.
SETTLING_MS = 1000
# On macOS each watch holds a file open, and a process may hold few.
_MOST_PATHS = 100 if sys.platform == "darwin" else 2000


class FileWatcher(QObject):
    def __init__(self, session: Session, sources: Sources) -> None:
        super().__init__(session)
        self._session, self._sources = session, sources
        self._paths: dict[int, list[str]] = {}
        self._stale: set[int] = set()
        self._files: Poller | QFileSystemWatcher
        if sys.platform == "win32":
            # There a watch holds its folder open, so that no other program can rename or delete the folders above it.
            self._files = Poller(self)
            self._files.changed.connect(self._note)
            session.closing.connect(self._files.stop)
        else:
            self._files = QFileSystemWatcher(self)
            self._files.fileChanged.connect(self._note)
            self._files.directoryChanged.connect(self._note)
        self._timer = QTimer(self, singleShot=True, interval=SETTLING_MS)
        self._timer.timeout.connect(self._refresh)
        sources.finished.connect(self._find_paths)
        session.snapshot_changed.connect(self._let_go)

    def _find_paths(self, source: OpenSource) -> None:
        def find(progress: Progress) -> dict[str, FileState]:
            with suppress(SpamLensError, OSError):
                paths = self._session.triage.sources.source(source.record, progress).watched()
                return {str(path): state for path in paths[:_MOST_PATHS] if (state := state_of(path))}
            return {}

        if not source.is_account:
            self._session.errands.run(find, partial(self._watch, source.record.id))

    def _watch(self, source_id: int, states: dict[str, FileState]) -> None:
        """A file that was replaced, as by compacting, has lost its watch, so this follows every reading."""
        self._paths[source_id] = list(states)
        self._follow(states)

    def _let_go(self) -> None:
        if any(self._sources.find(source_id) is None for source_id in self._paths):
            self._follow({})

    def _follow(self, states: dict[str, FileState]) -> None:
        self._paths = {key: kept for key, kept in self._paths.items() if self._sources.find(key) is not None}
        wanted = {path for kept in self._paths.values() for path in kept}
        if isinstance(self._files, Poller):
            self._files.follow(wanted, states)
            return
        watched = {*self._files.files(), *self._files.directories()}
        if watched - wanted:
            self._files.removePaths(list(watched - wanted))
        if wanted - watched:
            self._files.addPaths(list(wanted - watched))

    def _note(self, path: str) -> None:
        self._stale |= {source_id for source_id, paths in self._paths.items() if path in paths}
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        while self._stale:
            self._sources.refresh(self._stale.pop(), quietly=True)
