"""A lane does jobs in turn, on a thread that lasts while it has any, and brings each result to the UI thread."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine.errors import Cancelled
from engine.progress import Progress

T = TypeVar("T")
Failed = Callable[[Exception], object]


@dataclass
class _State:
    """Apart from its job, so that no cycle keeps a finished job, and the snapshots in its closures, in memory."""

    doing: str
    share: float = 0

    def note(self, doing: str, share: float) -> None:
        self.doing, self.share = doing, share


class Job:
    def __init__(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None,
        failed: Failed,
        cancelled: Callable[[], object] | None,
        title: str,
    ) -> None:
        self.title = title
        self._state = state = _State(title)
        self.queued_at = time.monotonic()
        self.is_wanted = True
        self._work, self._done, self._failed, self._cancelled = work, done, failed, cancelled
        self._progress = Progress(state.note)

    @property
    def doing(self) -> str:
        return self._state.doing

    @property
    def share(self) -> float:
        return self._state.share

    def cancel(self) -> None:
        self._progress.cancel()

    def perform(self) -> Callable[[], object] | None:
        """Returns what the UI thread should do about the outcome."""
        try:
            self._progress.check()
            result = self._work(self._progress)
        except Cancelled:
            return self._cancelled
        except Exception as error:
            return partial(self._failed, error)
        return partial(self._done, result) if self._done else None


class Lane(QObject):
    """Its methods are for the UI thread."""

    titled_job_queued = Signal()
    _performed = Signal(object, object)

    def __init__(self, parent: QObject, name: str, failed: Failed, waits: bool) -> None:
        super().__init__(parent)
        self.name = name
        self.waits = waits
        """Whether Quit waits for its thread, however long that takes."""
        self.jobs: list[Job] = []
        """Those whose outcome has not been delivered yet, oldest first."""
        self._failed = failed
        self._queue: deque[Job] = deque()
        self._queueing = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_stopped = False
        self._performed.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        *,
        title: str = "",
        failed: Failed | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> Job:
        """A job with a title shows its progress, and can be cancelled, in the status line."""
        job = Job(work, done, failed or self._failed, cancelled, title)
        self.jobs.append(job)
        with self._queueing:
            self._queue.append(job)
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name=self.name, daemon=True)
                self._thread.start()
        if title:
            self.titled_job_queued.emit()
        return job

    def replace(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        *,
        title: str = "",
        failed: Failed | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> Job:
        """Run this in place of all earlier jobs."""
        self.drop()
        return self.run(work, done, title=title, failed=failed, cancelled=cancelled)

    def drop(self) -> None:
        """Cancel every job and ignore its outcome."""
        for job in self.jobs:
            job.is_wanted = False
            job.cancel()

    def has_backlog(self) -> bool:
        """Whether a job is waiting to start. Any thread may ask."""
        return bool(self._queue)

    def stop(self) -> None:
        """Deliver no more outcomes."""
        self._is_stopped = True

    def join(self, deadline: float) -> None:
        if thread := self._thread:
            thread.join(None if self.waits else max(deadline - time.monotonic(), 0))

    def _serve(self) -> None:
        while job := self._next():
            outcome = job.perform()
            if not self._is_stopped:
                self._performed.emit(job, outcome)

    def _next(self) -> Job | None:
        with self._queueing:
            if self._queue:
                return self._queue.popleft()
            self._thread = None
            return None

    def _deliver(self, job: Job, outcome: Callable[[], object] | None) -> None:
        self.jobs.remove(job)
        if outcome and job.is_wanted and not self._is_stopped:
            outcome()
