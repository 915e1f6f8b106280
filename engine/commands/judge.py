"""Judges messages for `spamlens filter`, in a process apart from the one that carries the mail."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import SpamLensError
from engine.store.location import DATABASE
from resources import launch

if TYPE_CHECKING:
    from engine.triage import Triage

# Long enough to learn every label again after an upgrade; mail must not wait for ever on a locked profile.
PATIENCE_SECONDS = 120


class Judge:
    def __init__(self, folder: Path, starter: bool) -> None:
        self._folder, self._starter = folder, starter
        self._triage: Triage | None = None
        self._state: object = None

    def is_stale(self) -> bool:
        """Whether the profile, or SpamLens itself, has changed."""
        return self._state != self._look()

    @property
    def is_open(self) -> bool:
        return self._triage is not None

    def answer(self, raw: bytes) -> bytes:
        """As JSON: the verdict and the log odds, or a sentence on why there are none."""
        return json.dumps(self._explained(lambda: self._open().keeping.judge_message(raw))).encode()

    def _open(self) -> "Triage":
        from engine.triage import Triage

        if self._triage is None:
            self._triage = Triage(self._folder, self._starter)
            self._state = self._look()
        return self._triage

    def _explained(self, work: Callable[[], object]) -> object:
        try:
            return work()
        except SpamLensError as error:
            return str(error)
        except Exception as error:
            from engine.crash import write_log

            log = write_log(self._folder, error)
            return f"Unexpected {type(error).__name__}" + (f"; the details are in {log}." if log else ".")

    def close(self) -> None:
        if self._triage and not self.is_stale():
            self._triage.close()

    def _look(self) -> object:
        with suppress(OSError):
            files = (path.stat() for path in (self._folder / DATABASE, launch.program()))
            return [(status.st_ino, status.st_mtime_ns, status.st_size) for status in files]
        return None
