"""Clean up's verbs. Each can wait for a server or the disk, so the window calls them from worker threads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.bayes.lesson import SPAM, Strength
from engine.cleanup.journal import UNDER_WAY, Batch, Journal, Move, State
from engine.cleanup.mail_store import Declined, MailStore
from engine.cleanup.mover import Mover
from engine.cleanup.plan import Plan, make_plan
from engine.errors import Cancelled, SpamLensError
from engine.progress import Progress
from engine.rows.catalog import Mask
from engine.rows.reader import is_account
from engine.sources.folders import QUARANTINE_FOLDER
from engine.sources.imap.address import parse_address
from engine.teaching.labelling import counted
from engine.triage import Triage
from engine.verdict import Verdict


@dataclass(frozen=True)
class Outcome:
    """What one verb did to the mail."""

    batch: int = 0
    moved: int = 0
    returned: int = 0
    skipped: int = 0
    """Those that had gone, changed or been relabelled since the preview."""
    missing: int = 0
    targets: tuple[str, ...] = ()
    leaves_originals: bool = False

    def __str__(self) -> str:
        notes = []
        if self.moved:
            notes.append(f"Moved {counted(self.moved, 'message')} to {', '.join(self.targets)}")
        if self.returned:
            notes.append(f"Moved {counted(self.returned, 'message')} back")
        if notes and self.leaves_originals:
            notes.append("this server keeps each where it was too, marked as deleted")
        notes = notes or ["Nothing was moved"]
        if self.skipped:
            notes.append(f"{self.skipped:,} skipped as changed or gone since the preview")
        if self.missing:
            notes.append(f"{self.missing:,} no longer in {', '.join(self.targets)}")
        return " · ".join(notes)


class Cleaner:
    def __init__(self, triage: Triage) -> None:
        self._triage = triage
        self._journal = Journal(triage.profile)

    def plan(
        self, source_id: int, progress: Progress, folder: str = QUARANTINE_FOLDER, categories: bool = False
    ) -> Plan:
        while True:
            self._triage.rescore(progress)
            if (sheet := self._triage.sheet).complete:
                return make_plan(sheet, source_id, folder, categories)

    def apply(self, plan: Plan, ticked: Mask, progress: Progress) -> Outcome:
        """Make the ticked moves. After Cancel or a refusal, those made so far stand, and can be undone."""
        if plan.store is None:
            raise SpamLensError(f"{plan.source.record.name} belongs to another program, so its mail is never moved.")
        if not ticked.any():
            return Outcome()
        with self._turn(plan.store, progress) as (store, mover):
            for batch in self.unfinished(plan.store):
                self._finish(batch.id, mover)
            moves = self._moves(plan, self._still_wanted(plan, ticked, progress), store, progress)
            skipped = int(ticked.sum()) - len(moves)
            if not moves:
                return Outcome(skipped=skipped)
            name = parse_address(plan.store).name if is_account(plan.store) else plan.source.record.name
            number = self._journal.begin(plan.store, name, moves)
            self._finish(number, mover)
            return self._outcome(number, Counter(), store, skipped)

    def undo(self, number: int, progress: Progress, items: Sequence[int] | None = None) -> Outcome:
        """Bring a batch's messages home: all, or only those of some items."""
        batch = self._batch(number)
        with self._turn(batch.location, progress) as (store, mover):
            for other in self.unfinished(batch.location):
                if other.id != number or items is not None:
                    self._finish(other.id, mover)
            mover.settle(number)
            self._call_off(number, State.LEAVING)
            before = self._batch(number).counts
            chosen = None if items is None else set(items)
            mover.turn_back([m for m in self._journal.moves(number, State.AWAY) if chosen is None or m.item in chosen])
            self._finish(number, mover)
            return self._outcome(number, before, store)

    def recover(self, number: int, progress: Progress) -> Outcome | None:
        """Finish a batch that was cut short. None if another process has done so meanwhile."""
        with self._turn(self._batch(number).location, progress) as (store, mover):
            if not (batch := self._batch(number)).is_unfinished:
                return None
            self._finish(number, mover)
            return self._outcome(number, batch.counts, store)

    def history(self) -> list[Batch]:
        """Latest first."""
        return [batch for batch in self._journal.batches() if batch.size]

    def unfinished(self, location: str | None = None) -> list[Batch]:
        """Oldest first."""
        return [b for b in reversed(self._journal.batches()) if b.is_unfinished and location in (None, b.location)]

    def quarantined(self, items: Sequence[int]) -> dict[int, list[int]]:
        """Those of these items that were moved away as spam, once for each message, by batch."""
        found = defaultdict(list)
        for move in self._journal.quarantined(items):
            found[move.batch].append(move.item)
        return dict(found)

    def called_ok(self, items: Sequence[int]) -> list[int]:
        """Those that the user has labelled OK, or given a category."""
        with self._triage.learner() as learner:
            lessons = learner.lessons
            good = lessons["id"][(lessons["strength"] == Strength.PERSON.value) & (lessons["label"] != SPAM)]
        return list(np.intersect1d(np.array(items, np.int64), good).tolist())

    def _still_wanted(self, plan: Plan, ticked: Mask, progress: Progress) -> Mask:
        """The ticked rows whose verdict is still what the preview showed."""
        self._triage.rescore(progress)
        sheet = self._triage.sheet
        rows = sheet.catalog.rows_from(plan.sheet.catalog, plan.rows)
        wanted = ticked & (rows >= 0)
        verdicts, categories, labels = sheet.verdict[rows[wanted]], sheet.category[rows[wanted]], plan.labels[wanted]
        is_filed = (verdicts == Verdict.OK.value) & (categories == labels)
        wanted[wanted.copy()] = np.where(labels == SPAM, verdicts == Verdict.SPAM.value, is_filed)
        return wanted

    def _moves(self, plan: Plan, wanted: Mask, store: MailStore, progress: Progress) -> list[Move]:
        moves, keys, folders = [], defaultdict(list), {}
        # In the order of the source turned round, an account's mail keeps its order in the new folder.
        for index in np.flatnonzero(wanted)[np.argsort(-plan.rows[wanted])].tolist():
            progress.check()
            row, name = plan.sheet.catalog.row(int(plan.rows[index])), plan.target(index)
            home, key, identity = store.spot(row.place, row.id)
            if (name, home) not in folders:
                folders[name, home] = store.folder_for(name, home)
            if (away := folders[name, home]) != home:
                is_spam = bool(plan.labels[index] == SPAM)
                moves.append(Move(0, 0, row.id, is_spam, row.marks, home, away, name, State.LEAVING, key, identity))
                keys[home].append(key)
        for home, known in keys.items():
            if store.is_renumbered(home, known):
                raise SpamLensError(
                    f"The server has renumbered or removed {home} since it was read, so nothing was moved;"
                    " refresh, and clean up again."
                )
        return moves

    def _finish(self, number: int, mover: Mover) -> None:
        """A lost connection leaves the batch for the next run. Cancel and a refusal end it where it stands."""
        try:
            mover.settle(number)
            self._spare_relabelled(number)
            mover.carry_out(number)
        except (Cancelled, KeyboardInterrupt):
            self._call_off(number, *UNDER_WAY)
            raise
        except Declined as error:
            self._call_off(number, *UNDER_WAY)
            raise Declined(f"{str(error).rstrip('.')}; {self._where(number)}.") from error

    def _spare_relabelled(self, number: int) -> None:
        """A batch that is finished late must not take what the user has called OK since."""
        leaving = [move for move in self._journal.moves(number, State.LEAVING) if move.is_spam]
        good = set(self.called_ok([move.item for move in leaving]))
        self._journal.write([move.called_off() for move in leaving if move.item in good])

    def _call_off(self, number: int, *states: State) -> None:
        self._journal.write([move.called_off() for move in self._journal.moves(number, *states) if not move.landing])

    def _where(self, number: int) -> str:
        batch = self._batch(number)
        if away := batch.counts[State.AWAY]:
            return f"{away:,} of the batch {'is' if away == 1 else 'are'} in {', '.join(batch.targets)}"
        return "nothing was moved"

    def _outcome(self, number: int, before: Counter[State], store: MailStore, skipped: int = 0) -> Outcome:
        batch = self._batch(number)
        new = batch.counts - before
        return Outcome(
            number,
            new[State.AWAY],
            new[State.BACK],
            new[State.STAYED] + skipped,
            new[State.MISSING],
            batch.targets,
            store.leaves_originals,
        )

    def _batch(self, number: int) -> Batch:
        for batch in self._journal.batches():
            if batch.id == number:
                return batch
        raise SpamLensError(f"There is no clean-up number {number}.")

    @contextmanager
    def _turn(self, location: str, progress: Progress) -> Iterator[tuple[MailStore, Mover]]:
        """Two processes, or two threads, take turns. The system frees the lock of one that is killed."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._triage.profile.folder / "cleanup.lock", mode=0o600)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.1)
            except Timeout:
                progress.reach("Waiting for another clean-up", 0)
        try:
            with closing(self._store(location, progress)) as store:
                yield store, Mover(self._journal, store, progress)
        finally:
            lock.release()

    def _store(self, location: str, progress: Progress) -> MailStore:
        from engine.cleanup.imap_store import ImapStore
        from engine.cleanup.maildir_store import MaildirStore

        if is_account(location):
            return ImapStore(location, self._triage.sources.passwords, progress)
        return MaildirStore(Path(location), progress)
