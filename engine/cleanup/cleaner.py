"""`Triage.cleanup`: Clean up's verbs. Each can wait for a server or the disk."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from engine.bayes.lesson import Strength
from engine.catalog.catalog import Catalog, Mask, RowNumbers
from engine.change import Change
from engine.cleanup import new_files
from engine.cleanup.journal import UNDER_WAY, Batch, Journal, Move, MoveState
from engine.cleanup.mail_store import Declined, MailStore
from engine.cleanup.mover import Mover
from engine.cleanup.outcome import Outcome
from engine.cleanup.plan import Plan, is_in_store, make_plan, store_of
from engine.cleanup.rescues import find_rescues
from engine.errors import Cancelled, SpamLensError
from engine.progress import Progress
from engine.scoring.open_sources import OpenSources
from engine.scoring.scorer import Scorer
from engine.sources.folders import QUARANTINE_FOLDER
from engine.sources.imap.address import parse_address
from engine.sources.source import CARED_FOR, Role, is_account
from engine.store.history import CLEANUP, History, Step
from engine.store.profile import Profile
from engine.store.windows import extended
from engine.verdict import OK, SPAM, Verdict
from engine.wording import counted


class Cleaner:
    def __init__(self, profile: Profile, scorer: Scorer, sources: OpenSources) -> None:
        self._profile, self._scorer, self._sources = profile, scorer, sources
        self._journal = Journal(profile)

    def plan(
        self,
        source_id: int,
        progress: Progress,
        folder: str | None = None,
        categories: bool = False,
        as_files: bool = False,
    ) -> Plan:
        """Spam goes to the quarantine folder unless another is given. `as_files` plans for `write_files` alone."""
        snapshot, folder = self._scorer.rescore(progress), QUARANTINE_FOLDER if folder is None else folder
        return make_plan(snapshot, source_id, folder, categories, as_files, self.rescues)

    def rescues(self, catalog: Catalog, rows: RowNumbers) -> NDArray[np.uint8]:
        """For each row a `Rescue`: whether its message was moved away as spam and has come back, and how."""
        with self._scorer.caught_up() as learner:
            lessons = learner.lessons
            spam = lessons[(lessons["strength"] == Strength.PERSON.value) & (lessons["label"] == SPAM)]
        bundles = dict(zip(spam["id"].tolist(), spam["bundle"].tolist(), strict=True))
        return find_rescues(self._journal, catalog, rows, lambda item: bundles.get(item, 0))

    def usual_output(self, plan: Plan) -> tuple[Path, str]:
        """Where `write_files` would best write, and in which format."""
        return new_files.usual_folder(self._profile.folder, plan.source), new_files.usual_format(plan.source)

    def write_files(self, plan: Plan, ticked: Mask, folder: Path, kind: str, progress: Progress) -> Change:
        written = new_files.write_files(self._scorer, self._sources, plan, ticked, folder, kind, progress)
        return Change(str(written), way_back=None)

    def apply(self, plan: Plan, ticked: Mask, progress: Progress, is_automatic: bool = False) -> Outcome:
        """Make the ticked moves. After Cancel or a refusal, those made so far stand, and can be undone.

        Automatic moves leave mail that the user seems to have put where it is, and are no step for Undo.
        """
        if plan.store is None:
            raise SpamLensError(f"{plan.source.record.name} belongs to another program, so its mail is never moved.")
        if not ticked.any():
            return Outcome().titled()
        with self._turn(plan.store, progress) as (store, mover):
            for batch in self.unfinished(plan.store):
                self._finish(batch.id, mover)
            moves = self._moves(plan, self._still_wanted(plan, ticked, progress), store, progress)
            for home in {move.home for move in moves} if is_automatic else ():
                put = store.put_by_user(home, [move.key for move in moves if move.home == home])
                moves = [move for move in moves if move.home != home or move.key not in put]
            skipped = int(ticked.sum()) - len(moves)
            moves = store.one_each(moves)
            if not moves:
                return Outcome(skipped=skipped).titled()
            name = parse_address(plan.store).name if is_account(plan.store) else plan.source.record.name
            number = self._journal.begin(plan.store, name, moves, is_step=not is_automatic)
            self._finish(number, mover)
            return self._outcome(number, Counter(), store, skipped=skipped)

    def undo(self, number: int, progress: Progress, items: Sequence[int] | None = None) -> Outcome:
        """Bring a batch's messages home: all, or only those of some items."""
        batch = self._batch(number)
        with self._turn(batch.location, progress) as (store, mover):
            for other in self.unfinished(batch.location):
                if other.id != number or items is not None:
                    self._finish(other.id, mover)
            mover.settle(number)
            self._call_off(number, MoveState.LEAVING)
            before = self._batch(number).counts
            moves = self._journal.moves(number, MoveState.AWAY)
            if items is not None:
                chosen = set(items)
                moves = [replace(move, is_rescued=True) for move in moves if move.item in chosen]
            mover.turn_back(moves)
            self._finish(number, mover)
            return self._outcome(number, before, store, late=mover.late)

    def undo_step(self, step: Step, progress: Progress) -> Outcome:
        """A clean-up whose mailbox has gone for good must not stand in the way of every earlier step."""
        batch = self._batch(self._journal.batch_of(step))
        try:
            return self.undo(batch.id, progress)
        except SpamLensError as error:
            is_known = any(is_in_store(record.location, batch.location) for record in self._sources.remembered())
            if is_known and (is_account(batch.location) or extended(Path(batch.location)).is_dir()):
                raise
            with self._profile.transaction():
                History(self._profile, CLEANUP).drop(step)
            raise SpamLensError(
                f"{error} Undo now goes on to your earlier steps; the clean-up stays in the history of clean-ups."
            ) from error

    def move_back(self, items: Sequence[int], progress: Progress) -> Outcome:
        """Take these items out of quarantine, whichever batches put them there."""
        batches = sorted({move.batch for move in self._journal.quarantined(items)})
        return sum((self.undo(number, progress, items) for number in batches), Outcome()).titled()

    def wrongly_in_junk(self, items: Sequence[int]) -> RowNumbers:
        """The snapshot's rows of these items that the user has called good, and that could leave Junk."""
        return self._wrongly_in_junk(self._scorer.snapshot.catalog, items)

    def move_out_of_junk(self, items: Sequence[int], progress: Progress) -> Outcome:
        """Put those of `wrongly_in_junk` in the Inbox."""
        catalog, total = self._scorer.snapshot.catalog, Outcome()
        rows = self._wrongly_in_junk(catalog, items).tolist()
        for source in catalog.sources:
            own = [catalog.row(row) for row in rows if catalog.source_of(row) is source]
            if own and (location := store_of(source)):
                with self._turn(location, progress) as (store, mover):
                    moves = []
                    for row in own:
                        home, key, identity = store.spot(row.place, row.former_id)
                        away = store.folder_for("INBOX", home)
                        moves.append(
                            Move(0, 0, row.id, False, row.marks, home, away, "INBOX", MoveState.LEAVING, key, identity)
                        )
                    number = self._journal.begin(location, source.record.name, moves)
                    self._finish(number, mover)
                    total += self._outcome(number, Counter(), store)
        return total.titled()

    def _wrongly_in_junk(self, catalog: Catalog, items: Sequence[int]) -> RowNumbers:
        rows = np.flatnonzero(np.isin(catalog.ids, self._called_ok(items)) & catalog.in_role(Role.JUNK))
        sources = {(source := catalog.source_of(row)).record.id: source for row in rows.tolist()}
        movable = {number for number, source in sources.items() if store_of(source)}
        return rows[
            [catalog.source_of(row).record.id in movable and bool(catalog.row(row).place) for row in rows.tolist()]
        ]

    def recover(self, progress: Progress, location: str | None = None) -> Outcome:
        """Finish the batches that were cut short: all, or those that concern a source. Errors are in the outcome."""
        total = Outcome()
        # During practice, the labels that may spare a message are out of reach.
        for batch in [] if self._scorer.is_practice else self.unfinished():
            # A password that was given for one account must not be sent to another.
            if location is None or not is_account(batch.location) or is_in_store(location, batch.location):
                try:
                    with self._turn(batch.location, progress) as (store, mover):
                        # Another process may have finished it meanwhile.
                        if (batch := self._batch(batch.id)).is_unfinished:
                            self._finish(batch.id, mover)
                            total += self._outcome(batch.id, batch.counts, store)
                except SpamLensError as error:
                    total += Outcome(stuck=((batch, error),))
        return total.titled("Finished an interrupted clean-up: ") if total.batch else total

    def history(self) -> list[Batch]:
        """Latest first."""
        return [batch for batch in self._journal.batches() if batch.size]

    def unfinished(self, location: str | None = None) -> list[Batch]:
        """Oldest first."""
        return [b for b in reversed(self._journal.batches()) if b.is_unfinished and location in (None, b.location)]

    def quarantined(self, items: Sequence[int]) -> list[int]:
        """Those of these items that were moved away as spam, once for each message."""
        known = self._sources.with_aliases(items) if self._journal.batches() else items
        return [move.item for move in self._journal.quarantined(known)]

    def wrongly_quarantined(self, items: Sequence[int]) -> list[int]:
        """Those of them that the user has called good since."""
        return self.quarantined(self._called_ok(held)) if (held := self.quarantined(items)) else []

    def _called_ok(self, items: Sequence[int]) -> list[int]:
        """Those that the user has labelled OK, or given a category."""
        with self._scorer.caught_up() as learner:
            lessons = learner.lessons
            good = lessons["id"][(lessons["strength"] == Strength.PERSON.value) & (lessons["label"] != SPAM)]
        return sorted(set(items).intersection(self._sources.with_aliases(good.tolist()))) if items and len(good) else []

    def _still_wanted(self, plan: Plan, ticked: Mask, progress: Progress) -> Mask:
        """The ticked rows whose verdict is still what the preview showed."""
        snapshot = self._scorer.rescore(progress)
        rows = snapshot.catalog.rows_from(plan.snapshot.catalog, plan.rows)
        wanted = ticked & (rows >= 0)
        verdicts, categories, labels = (
            snapshot.verdict[rows[wanted]],
            snapshot.category[rows[wanted]],
            plan.labels[wanted],
        )
        is_filed = (verdicts == Verdict.OK.value) & (categories == labels)
        is_filed = np.where(labels == OK, verdicts != Verdict.SPAM.value, is_filed)
        wanted[wanted.copy()] = np.where(labels == SPAM, verdicts == Verdict.SPAM.value, is_filed)
        return wanted

    def _moves(self, plan: Plan, wanted: Mask, store: MailStore, progress: Progress) -> list[Move]:
        moves, keys, folders, last_bundle = [], defaultdict(list), {}, self._journal.last_bundle()
        # In the order of the source turned round, an account's mail keeps its order in the new folder.
        for index in np.flatnonzero(wanted)[np.argsort(-plan.rows[wanted])].tolist():
            progress.check()
            row, name = plan.snapshot.catalog.row(int(plan.rows[index])), plan.target(index)
            home, key, identity = store.spot(row.place, row.former_id)
            if (name, home) not in folders:
                folders[name, home] = store.folder_for(name, home)
            if (away := folders[name, home]) != home:
                is_spam, marks = bool(plan.labels[index] == SPAM), row.marks & CARED_FOR
                move = Move(0, 0, row.id, is_spam, marks, home, away, name, MoveState.LEAVING, key, identity)
                moves.append(replace(move, last_bundle=last_bundle))
                keys[home].append(key)
        for home, known in keys.items():
            if store.is_renumbered(home, known):
                raise SpamLensError(
                    f"The server has renumbered or removed {home} since it was read, so nothing was moved;"
                    " refresh, and clean up again."
                )
        return moves

    def _finish(self, number: int, mover: Mover) -> None:
        """Cancel and a refusal end the batch where it stands. Any other failure leaves it for the next run."""
        try:
            try:
                mover.settle(number)
                self._spare_relabelled(number)
                mover.carry_out(number)
            except (Cancelled, KeyboardInterrupt, Declined):
                self._call_off(number, *UNDER_WAY)
                raise
        except SpamLensError as error:
            error.args = (f"{str(error).rstrip('.')}; {self._where(number, mover)}.",)
            raise

    def _spare_relabelled(self, number: int) -> None:
        """A batch that is finished late must not take what the user has called OK since."""
        leaving = [move for move in self._journal.moves(number, MoveState.LEAVING) if move.is_spam]
        good = set(self._called_ok([move.item for move in leaving]))
        self._journal.write([move.called_off() for move in leaving if move.item in good])

    def _call_off(self, number: int, *states: MoveState) -> None:
        self._journal.write([move.called_off() for move in self._journal.moves(number, *states) if not move.landing])

    def _where(self, number: int, mover: Mover) -> str:
        """It is the mail that counts, also where the journal is behind."""
        batch, unrecorded = self._batch(number), Counter(move.state for move in mover.unrecorded)
        away = batch.counts[MoveState.AWAY] + unrecorded[MoveState.LEAVING]
        if back := batch.counts[MoveState.BACK] + unrecorded[MoveState.RETURNING]:
            where = f"{counted(back, 'message')} of the batch {'was' if back == 1 else 'were'} moved back"
        elif away := away + batch.counts[MoveState.RETURNING]:
            where = f"{away:,} of the batch {'is' if away == 1 else 'are'} in {', '.join(batch.targets)}"
        elif any(move.landing for move in self._journal.moves(number, *UNDER_WAY)):
            where = f"some mail may be in {', '.join(batch.targets)}"
        else:
            where = "nothing was moved"
        return where + ", and the next clean-up finishes the batch" * batch.is_unfinished

    def _outcome(
        self, number: int, before: Counter[MoveState], store: MailStore, skipped: int = 0, late: int = 0
    ) -> Outcome:
        batch = self._batch(number)
        new, sources = batch.counts - before, self._scorer.snapshot.catalog.sources
        return Outcome(
            batch=number,
            moved=new[MoveState.AWAY],
            returned=new[MoveState.BACK],
            skipped=new[MoveState.STAYED] + skipped,
            missing=new[MoveState.MISSING],
            late=late,
            targets=batch.targets,
            leaves_originals=store.leaves_originals,
            stale_sources=tuple(one.record.id for one in sources if is_in_store(one.record.location, batch.location)),
        ).titled()

    def _batch(self, number: int) -> Batch:
        for batch in self._journal.batches():
            if batch.id == number:
                return batch
        raise SpamLensError(f"There is no clean-up number {number}.")

    @contextmanager
    def _turn(self, location: str, progress: Progress) -> Iterator[tuple[MailStore, Mover]]:
        """Two processes, or two threads, take turns. The system frees the lock of one that is killed."""
        from filelock import FileLock, Timeout

        self._profile.check_journal()
        lock = FileLock(self._profile.folder / "cleanup.lock", mode=0o600)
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
            # Its failure must not hide what became of the mail. The next turn makes up for it.
            with suppress(SpamLensError):
                self._journal.drop_spent_steps()

    def _store(self, location: str, progress: Progress) -> MailStore:
        from engine.cleanup.imap_store import ImapStore
        from engine.cleanup.maildir_store import MaildirStore

        if is_account(location):
            return ImapStore(location, self._sources.passwords, progress)
        return MaildirStore(Path(location), progress)
