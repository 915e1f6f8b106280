"""The window's hold on the engine: verbs go out in order, and snapshots come back on the UI thread."""

import time
from collections.abc import Callable
from threading import get_ident

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engine.catalog.catalog import Catalog, RowNumbers
from engine.change import Change
from engine.errors import Cancelled
from engine.progress import Progress
from engine.triage import Triage
from gui.work.lane import Failed, Job, Lane

Verb = Callable[[Progress], Change]
Remedy = Callable[[Exception, Callable[[], object]], bool]
"""Given an error and a way to try again, says whether it has taken the error on, as by asking for a password."""

PAUSE_MS = 400
# What is on screen comes first: the other rows are rescored once its bars are drawn, or after this long.
_HEAD_START_MS, _HEAD_START_STEP_MS = 100, 2
_IDLE_MS = 20_000
_QUIT_SECONDS = 0.3


class Session(QObject):
    snapshot_changed = Signal()
    model_changed = Signal()
    """Labels, rules or settings have changed, here or in another process."""
    tables_changed = Signal()
    acted = Signal(object)
    """A verb's Change, once it is on disk."""
    rescored = Signal()
    """Every score is up to date with every verb."""
    labelled = Signal(object, object, object, object)
    """The catalog, the rows, the label and the Change, once they are on disk."""
    failed = Signal(object)
    titled_job_queued = Signal()
    closing = Signal()
    _published = Signal()

    def __init__(self, triage: Triage) -> None:
        super().__init__()
        self.triage = triage
        self.snapshot, self.table_list, self.table_states = triage.snapshot, triage.table_list, triage.table_states
        """The latest that the UI thread has heard of."""
        self.in_sight: Callable[[], tuple[Catalog, RowNumbers]] = lambda: (Catalog(), np.empty(0, np.intp))
        """The rows to rescore ahead of the others."""
        self.urgent: list[Lane] = []
        """The lanes that fill in what is on screen after a verb."""
        self.remedies: list[Remedy] = []
        self.is_closed = False
        self._lanes: list[Lane] = []
        self.errands = self.lane("errands")
        """For short jobs that only read."""
        self.questions = self.lane("questions")
        """For the dialog that is open, which drops them when it closes."""
        self._verbs, self._slow_verbs = self.lane("verbs", waits=True), self.lane("slow verbs")
        self._scoring, self._chores = self.lane("scoring"), self.lane("chores")
        self._pause = self._timer(PAUSE_MS, self._use_pause)
        self._head_start = self._timer(_HEAD_START_STEP_MS, self._end_head_start)
        self._head_start_ends = 0.0
        self._idle = self._timer(_IDLE_MS, lambda: self._chores.run(lambda _: triage.tidy()))
        self._published.connect(self._take_state, Qt.ConnectionType.QueuedConnection)
        self._last_action: Job | None = None
        self._acting_threads: set[int] = set()
        triage.on_change = self._announce

    @property
    def is_acting(self) -> bool:
        return bool(self._verbs.jobs)

    @property
    def is_scored(self) -> bool:
        """Whether the scores are up to date with every verb. If not, `rescored` will say when they are."""
        return self.snapshot.complete and not (self._verbs.jobs or self._head_start.isActive() or self._scoring.jobs)

    def lane(self, name: str, owner: QObject | None = None, waits: bool = False) -> Lane:
        """For jobs that only read; they end with the `owner`. Whatever changes something goes through `submit`."""
        self._lanes.append(lane := Lane(self, name, self.failed.emit, waits))
        if owner:
            owner.destroyed.connect(lambda: lane.drop())
        lane.titled_job_queued.connect(self.titled_job_queued)
        return lane

    def submit(
        self,
        verb: Verb,
        title: str = "Saving",
        done: Callable[[Change], object] | None = None,
        failed: Failed | None = None,
        is_slow: bool = False,
        is_quiet: bool = False,
    ) -> Job:
        """Do a verb after those that came before it, and then rescore. Quit waits for it.

        A slow verb waits on a server or writes much mail: labels do not queue behind it, and Quit cancels it. A quiet
        one says nothing if it had nothing to do.
        """
        in_sight = self.in_sight()

        def work(progress: Progress) -> Change:
            if is_slow:
                return verb(progress)
            # The label and the scores in sight arrive together, which spares a repaint between them.
            self._acting_threads.add(get_ident())
            try:
                change = verb(progress)
                if not self._verbs.has_backlog():
                    self.triage.rescore_rows(*in_sight)
                return change
            finally:
                self._acting_threads.discard(get_ident())

        def end() -> None:
            self._head_start_ends = time.monotonic() + _HEAD_START_MS / 1000
            self._head_start.start()
            self._take_state()

        def finish(change: Change) -> None:
            end()
            if change.title or not is_quiet:
                self.acted.emit(change)
            if done:
                done(change)

        def fail(error: Exception) -> None:
            end()
            if not self.remedy(error, lambda: self.submit(verb, title, done, failed, is_slow, is_quiet)):
                (failed or self.failed.emit)(error)

        def stop() -> None:
            end()
            if failed and is_slow:
                failed(Cancelled())

        if not is_slow:
            self._pause.stop()
            self._scoring.drop()
            self._chores.drop()
        lane = self._slow_verbs if is_slow else self._verbs
        job = lane.run(work, finish, title=title, failed=fail, cancelled=stop)
        self._last_action = self._last_action if is_quiet else job
        return job

    def label(self, catalog: Catalog, rows: RowNumbers, label: int | str, as_group: bool = False) -> None:
        def tell(change: Change) -> None:
            self.labelled.emit(catalog, rows, label, change)

        if len(rows):
            self.submit(lambda progress: self.triage.label(catalog, rows, label, progress, as_group), "Labelling", tell)

    def undo(self) -> None:
        """If the last action is a clean-up that is still under way, that is stopped."""

        def go_on(change: Change) -> None:
            if change.rest:
                self.submit(change.rest, "Moving back", is_slow=True, is_quiet=True)

        if self._last_action in self._slow_verbs.jobs:
            self._last_action.cancel()
        else:
            self.submit(self.triage.begin_undo, "Undoing", go_on, is_quiet=True)

    def redo(self) -> None:
        self.submit(self.triage.redo, "Redoing", is_quiet=True)

    def remedy(self, error: Exception, retry: Callable[[], object]) -> bool:
        return any(remedy(error, retry) for remedy in self.remedies)

    def catch_up(self) -> None:
        """Rescore every row, also with what another process has taught. It waits for a break in the verbs."""

        def rescore(progress: Progress) -> None:
            self.triage.rescore(progress)
            self.triage.rescore_tables()

        def finish(_: None) -> None:
            self._take_state()
            self._pause.start()
            if self.is_scored:
                self.rescored.emit()

        if not self._verbs.jobs and not self.is_closed:
            self._scoring.replace(rescore, finish)

    def jobs(self) -> list[Job]:
        return [job for lane in self._lanes for job in lane.jobs]

    def is_settled(self) -> bool:
        is_timing = self._pause.isActive() or self._head_start.isActive()
        return not self.jobs() and not is_timing and self.snapshot is self.triage.snapshot

    def close(self) -> None:
        """Finish the verbs that are queued, and give up on everything else."""
        if self.is_closed:
            return
        self.is_closed = True
        self.closing.emit()
        self._pause.stop()
        self._idle.stop()
        self.triage.on_change = lambda: None
        for lane in self._lanes:
            if not lane.waits:
                lane.drop()
            lane.stop()
        deadline = time.monotonic() + _QUIT_SECONDS
        for lane in self._lanes:
            lane.join(deadline)
        self.triage.close()

    def _announce(self) -> None:
        if get_ident() not in self._acting_threads:
            self._published.emit()

    def _take_state(self) -> None:
        if self.is_closed:
            return
        triage, before, self.snapshot = self.triage, self.snapshot, self.triage.snapshot
        if (self.table_list, self.table_states) != (triage.table_list, triage.table_states):
            self.table_list, self.table_states = triage.table_list, triage.table_states
            self.tables_changed.emit()
        if self.snapshot is before:
            return
        self.snapshot_changed.emit()
        if self.snapshot.overview.version != before.overview.version:
            self.model_changed.emit()
        if not (self.snapshot.complete or self._scoring.jobs or self._head_start.isActive()):
            self.catch_up()
        if self.snapshot.catalog is not before.catalog:
            self._pause.start()
        self._idle.start()

    def _end_head_start(self) -> None:
        if any(lane.jobs for lane in self.urgent) and time.monotonic() < self._head_start_ends:
            self._head_start.start()
        else:
            self.catch_up()

    def _use_pause(self) -> None:
        if any(job.title for job in self.jobs()):
            self._pause.start()
        else:
            self._chores.replace(self.triage.prepare)

    def _timer(self, milliseconds: int, run: Callable[[], object]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(run)
        return timer
