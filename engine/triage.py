"""The only way into the engine, for the window and the command line alike.

Any thread may call it. `snapshot`, `table_list` and `table_states` are the latest state, and free to read. All
else can wait for a lock or the disk, so the window calls it from worker threads. Verbs take rows together with the
catalog that numbers them, so a row means the message that the user saw, whatever has arrived since. A verb is on disk
when it returns a Change, and labels and rules show in `snapshot` at once; scores follow with `rescore`.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from engine.bayes.evidence import Evidence, Explanation
from engine.catalog.catalog import Catalog, Mask, OpenSource, RowNumbers
from engine.catalog.dangers import warnings_of
from engine.change import Change
from engine.errors import DamagedProfile, SpamLensError
from engine.features import extract
from engine.item import Item, Likeness
from engine.memory import reuse_freed_memory
from engine.progress import Progress
from engine.queries import preparing, search, taught, views
from engine.queries.bodies import Bodies
from engine.queries.views import Query
from engine.scoring.faces import judged_faces
from engine.scoring.open_sources import OpenSources
from engine.scoring.scorer import Scorer
from engine.scoring.snapshot import Snapshot
from engine.sources.imap.address import parse_address
from engine.sources.source import Folder, is_account
from engine.store import backups
from engine.store.history import CLEANUP, MAIL, PRACTICE, History, Step, to_redo, to_undo
from engine.store.location import default_folder
from engine.store.profile import Profile
from engine.tables.scopes import scopes
from engine.teaching import folders, labelling, origins
from engine.teaching.choices import LearningRequest
from engine.teaching.correspondents import correspondents
from engine.teaching.learner import Learner
from engine.teaching.steering import Steering
from engine.verdict import NO_LABEL, Verdict
from engine.wording import counted

if TYPE_CHECKING:
    from engine.cleanup.cleaner import Cleaner
    from engine.evaluator import Evaluator
    from engine.keeping.keeper import Keeper
    from engine.queries.details import Details
    from engine.sources.imap.accounts import Accounts
    from engine.subscriptions.subscriptions import Subscriptions
    from engine.tables.setup import TableSummary
    from engine.tables.tables import Tables
    from engine.tables.views import TableState


class Triage:
    def __init__(self, folder: Path | None = None, starter: bool = True) -> None:
        """Open a profile. Raises DamagedProfile, or SpamLensError if it cannot be used."""
        reuse_freed_memory()
        self._profile = Profile(folder or default_folder())
        # A reset that a kill cut short. If it cannot be finished now, the next start tries again.
        with suppress(SpamLensError):
            self._profile.finish_reset()
        self._scorer = Scorer(self._profile, starter, lambda: self.on_change())
        self.folder = self._profile.home
        self.is_read_only = self._profile.is_read_only
        self.on_change: Callable[[], None] = lambda: None
        """Called, on whichever thread did it, each time `snapshot` or a table's state has been replaced."""
        self.table_list: Sequence[TableSummary] = ()
        self.table_states: Mapping[str, TableState] = {}
        self._rescoring_tables = threading.Lock()
        self.sources = OpenSources(self._profile, self._scorer)
        self._bodies = Bodies(self._profile)
        self.steering = Steering(lambda: self._writing(Progress()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def snapshot(self) -> Snapshot:
        return self._scorer.snapshot

    # These groups of verbs are loaded on first use, which keeps the start of a command short.

    @cached_property
    def accounts(self) -> "Accounts":
        from engine.sources.imap.accounts import Accounts

        return Accounts(self.sources.passwords)

    @cached_property
    def cleanup(self) -> "Cleaner":
        from engine.cleanup.cleaner import Cleaner

        return Cleaner(self._profile, self._scorer, self.sources)

    @cached_property
    def keeping(self) -> "Keeper":
        from engine.keeping.keeper import Keeper

        return Keeper(self._profile, self._scorer, self.sources, self.cleanup)

    @cached_property
    def tables(self) -> "Tables":
        from engine.tables.tables import Tables

        return Tables(self._profile)

    @cached_property
    def evaluator(self) -> "Evaluator":
        from engine.evaluator import Evaluator

        return Evaluator(self._profile, self._scorer)

    @cached_property
    def details(self) -> "Details":
        from engine.queries.details import Details

        return Details(self.sources)

    @cached_property
    def subscriptions(self) -> "Subscriptions":
        from engine.subscriptions.subscriptions import Subscriptions

        return Subscriptions(self._profile, self._scorer, lambda: self._writing(Progress()))

    # Teaching

    def label(
        self, catalog: Catalog, rows: RowNumbers, label: int | str, progress: Progress, as_group: bool = False
    ) -> Change:
        """Give rows a person's label: OK, SPAM or a category's. NO_LABEL takes their labels away.

        A label may be given by name, which makes the category if it is new. In a group, rows that the user has
        labelled otherwise keep their labels.
        """
        if catalog.is_practice != self._scorer.is_practice:
            raise SpamLensError("That mail is no longer showing; nothing was labelled.")
        if label == NO_LABEL:
            return self.unlabel(catalog.ids[rows], progress)
        with self._writing(progress) as learner:
            catalog, rows = self.snapshot.catalog.adopting(catalog, rows)
            return labelling.label_rows(learner, catalog, rows, label, as_group, progress)

    def unlabel(self, ids: NDArray[np.int64], progress: Progress) -> Change:
        """Take items' labels away. Their sources need not exist any more."""
        with self._writing(progress) as learner:
            return labelling.unteach(learner, ids)

    def can_learn_from(self, source: OpenSource) -> bool:
        return folders.can_teach(source)

    def suggested_labels(self, source: OpenSource) -> dict[Folder, str]:
        """What each of a source's folders teaches by default. It is quick enough for the UI thread."""
        snapshot = self.snapshot
        now = snapshot.catalog.source(source.record.id)
        return folders.suggested_labels(now, snapshot.verdict[snapshot.catalog.span(now.record.id)]) if now else {}

    def learn(self, requests: Sequence[LearningRequest], progress: Progress) -> Change:
        """Learn, as one step, from open sources' folders and from the labels that they hold."""
        with self._writing(progress) as learner:
            return labelling.learn(learner, self.snapshot.catalog, self.snapshot.verdict, requests, progress)

    def unlearn(self, location: str, progress: Progress, folder: Folder | None = None) -> Change:
        """Take back the folder labels that came from a source, or from one folder. Every person's label stays."""
        location, known = self.sources.location_of(location), [one.location for one in self.sources.remembered()]
        with self._writing(progress) as learner:
            return origins.forget(learner, self.snapshot.catalog, location, folder, known, progress)

    def mend(self, progress: Progress, token: str = "") -> Change:
        """Set aside, once, the spam that format 1 has learned as good. It is undone with the step of this `token`."""
        if self.is_read_only or not self._scorer.learner.history.needs_mending():
            return Change()
        with self._writing(progress) as learner:
            is_needed = learner.history.needs_mending()
            learner.history.ask_for_mending(False)
            return labelling.mend(learner, progress, token) if is_needed else Change()

    # One history for labels, tables and clean-ups

    def undo(self, progress: Progress) -> Change:
        change = self.begin_undo(progress)
        return change.rest(progress) if change.rest else change

    def begin_undo(self, progress: Progress) -> Change:
        """Undo, without waiting for a server: moving a clean-up's mail back is left to the Change's `rest`."""
        with self._writing(progress):
            steps = to_undo(self._profile, self._scorer.is_practice)
            if steps and steps[0][0] == CLEANUP:
                return Change(rest=partial(self._undo_clean_up, steps[0][1]))
            change = self._turn(steps, is_undo=True)
        return self._with_rows(change, steps)

    def redo(self, progress: Progress) -> Change:
        with self._writing(progress):
            steps = to_redo(self._profile, self._scorer.is_practice)
            change = self._turn(steps, is_undo=False)
        return self._with_rows(change, steps)

    # Scoring

    def rescore_rows(self, catalog: Catalog, rows: RowNumbers) -> None:
        """Bring the visible rows up to date, ahead of `rescore`."""
        with self._scorer.caught_up():
            moved = np.unique(self.snapshot.catalog.rows_from(catalog, rows))
            self._scorer.rescore_rows(moved[moved >= 0])
            self._scorer.follow_history()

    def rescore(self, progress: Progress) -> None:
        """Bring every row up to date, also with what other processes have taught. Verbs can get in meanwhile."""
        self._scorer.rescore(progress)

    def rescore_tables(self) -> None:
        """The same for `table_list`, and for the tables that have been used."""
        with self._rescoring_tables:
            now = (self.tables.summaries(), self.tables.loaded_states()) if self.has_tables() else ((), {})
            if now != (self.table_list, self.table_states):
                self.table_list, self.table_states = now
                self.on_change()

    def prepare(self, progress: Progress) -> None:
        """In a pause: find misfiled mail, and do ahead what makes the first rescore, sort, group and search slow."""
        preparing.prepare(self._scorer, self._bodies, progress)

    # Looking

    def find(self, snapshot: Snapshot, query: Query, progress: Progress | None = None) -> RowNumbers:
        """The rows of a snapshot that a query lists, in its order. A search builds the indexes that it lacks."""

        def holding(word: str) -> Mask:
            with self._scorer.caught_up() as learner:
                return snapshot.catalog.column(lambda b: learner.model.holding(learner.taught_items.rows_of(b), word))

        found = views.in_scope(snapshot, query)
        if query.search:
            in_body = partial(self._bodies.holding, snapshot.catalog, progress=progress or Progress())
            found = search.matching(snapshot, query.search, found, holding, in_body)
        return views.in_order(snapshot, found, query)

    @staticmethod
    def fault_in_search(text: str) -> str:
        return search.fault_in(text)

    def export_list(self, snapshot: Snapshot, rows: RowNumbers, path: Path, progress: Progress) -> Change:
        from engine.queries import export

        return self.export_cells(export.TITLES, export.cells_of(snapshot, rows, progress), path)

    def export_cells(self, titles: Sequence[str], rows: Iterable[Iterable[object]], path: Path) -> Change:
        from engine.store.spreadsheet import new_csv

        count = 0
        with new_csv(path) as write_row:
            write_row(titles)
            for row in rows:
                write_row(row)
                count += 1
        return Change(f"Exported {counted(count, 'row')} to {path}", way_back=None)

    def review(self, snapshot: Snapshot, count: int, kept: RowNumbers | None = None) -> RowNumbers:
        """The rows most worth a label, best first, after any that are `kept` at the head of the queue."""
        from engine.queries.review import queue

        with self._scorer.caught_up():
            return queue(snapshot, self._scorer, count, np.empty(0, np.intp) if kept is None else kept)

    def review_pays(self) -> bool:
        from engine.queries.review import pays

        with self._scorer.caught_up() as learner:
            return pays(self.snapshot, learner)

    def waiting_tasks(self) -> dict[views.Task, int]:
        from engine.queries.tasks import waiting_tasks

        with self._scorer.caught_up() as learner:
            return waiting_tasks(self.snapshot, learner)

    def explain(self, item: Item) -> Explanation:
        """For a row's item, from `catalog.items`, or for a line that the user types, as `Item(line)`."""
        with self._scorer.caught_up() as learner:
            [item] = judged_faces(learner, [item])
            verdict = Verdict(learner.model.judge(learner.model.bind(extract([item]))).verdict[0])
            evidence, for_category = learner.model.explain(item), learner.model.explain_category(item)
        return Explanation(item, verdict, evidence, for_category, warnings_of(item))

    def evidence(self, items: Iterator[Item]) -> Iterator[tuple[Item, Evidence]]:
        """Many items with their evidence, far quicker than `explain` gives it."""
        return self._scorer.evidence(items)

    def category_evidence(self, items: Sequence[Item]) -> Sequence[Evidence | None]:
        """For one of `words.batches`."""
        with self._scorer.caught_up() as learner:
            return learner.model.explain_categories(items)

    def taught_by(self, term: str, most: int, progress: Progress) -> list[tuple[Item, int]]:
        with self._scorer.caught_up(progress) as learner:
            return taught.holding(learner, term, most, progress)

    def labelled_items(self, ids: NDArray[np.int64]) -> list[tuple[Item, int]]:
        with self._scorer.caught_up() as learner:
            return taught.with_ids(learner, ids)

    def people_to_protect(self, progress: Progress) -> list[str]:
        """Those whom the user has written to. Any who have a rule are left out: one may be a spammer."""
        rules = self.snapshot.overview.choices.rules
        return [one for one in correspondents(self.snapshot.catalog, progress) if (Likeness.SENDER, one) not in rules]

    # The profile as a whole

    def has_tables(self) -> bool:
        return bool(scopes(self._profile))

    def export_to(self, path: Path, progress: Progress) -> Change:
        """Write labels, rules, word edits, categories, settings and tables to a new file."""
        from engine.teaching.exchange import TableLines, holdings, write_export

        tables: Sequence[TableLines] | Iterator[TableLines] = ()
        if count := len(scopes(self._profile)):
            from engine.tables.exchange import table_lines

            tables = table_lines(self._profile)
        self.sources.end_practice()
        with self._scorer.caught_up(progress) as learner:
            write_export(learner, tables, path, progress)
            return Change(f"Exported {holdings(len(learner.lessons), count)} to {path}", way_back=None)

    def import_from(self, path: Path, progress: Progress) -> Change:
        from engine.teaching.exchange import read_export

        self.sources.end_practice()
        with self._writing(progress) as learner:
            change, tables = read_export(learner, path, progress)
            token = learner.history.head().token
            if tables:
                from engine.tables.exchange import import_tables

                import_tables(self._profile, tables, change.title, token)
        return replace(change, finding=self.mend(progress.past_cancelling(), token).finding)

    def what_reset_erases(self) -> str:
        with self._scorer.caught_up() as learner:
            labels = "labels" if self._scorer.is_practice else counted(len(learner.lessons), "label")
        if count := len(scopes(self._profile)):
            labels += f" of mail, {counted(count, 'table')} with {counted(self.tables.own_labels(), 'label')} of yours"
        return f"your {labels}, your rules, word edits and categories, the list of sources and all backups"

    def reset(self) -> Change:
        """Erase for good all that was taught or chosen, the sources, the cache and the backups. Past moves stay."""
        with self._profile.lock:
            self.sources.end_practice()
            records = self.sources.remembered()
            self._profile.reset()
            for record in records:
                self.sources.forget(record.id)
            self._scorer.learner.start_over()
            self._profile.finish_reset()
        for record in records:
            if is_account(record.location):
                self.accounts.sign_out(parse_address(record.location))
        return Change("SpamLens was reset", way_back=None)

    def check_profile(self) -> None:
        """Raise DamagedProfile unless all that it holds is sound."""
        self._profile.check_contents()
        self._profile.check_writing()

    @staticmethod
    def restore_backup(damage: DamagedProfile) -> Path | None:
        """Returns where the damaged file is kept, if there was one."""
        return backups.restore(damage.database)

    def log_error(self, error: BaseException) -> Path | None:
        from engine.crash import write_log

        return write_log(self.folder, error)

    def tidy(self) -> None:
        """Save what speeds up the next start, and make a backup if one is due. For idle moments."""
        with self._profile.lock, suppress(SpamLensError):
            self._profile.back_up_if_due()
            self.sources.forget_unused()
            self._scorer.learner.save_counts()
            self._scorer.save_scores()

    def close(self) -> None:
        self.tidy()
        with self._profile.lock:
            self._scorer.learner.close_blocks()
        self._profile.close()

    @contextmanager
    def _writing(self, progress: Progress) -> Iterator[Learner]:
        with self._profile.lock, self._scorer.learner.writing(progress):
            yield self._scorer.learner

    def _undo_clean_up(self, step: Step, progress: Progress) -> Change:
        # The second of two quick Undos finds this step gone, and means the one before.
        is_there = History(self._profile, CLEANUP).holds(step)
        return self.cleanup.undo_step(step, progress) if is_there else self.undo(progress)

    def _turn(self, steps: list[tuple[str, Step]], is_undo: bool) -> Change:
        for scope, step in steps:
            History(self._profile, scope).set_undone(step, is_undo)
        title = f"{'Undone' if is_undo else 'Redone'}: {steps[0][1].title}" if steps else ""
        return Change(title, way_back="redo" if is_undo else "undo")

    def _with_rows(self, change: Change, steps: list[tuple[str, Step]]) -> Change:
        if len(steps) != 1:
            return change
        [(scope, step)] = steps
        if scope not in (MAIL, PRACTICE):
            return self.tables.after_undo(change, scope, step)
        return replace(change, items=tuple(History(self._profile, scope).labelled_in(step).tolist()))
