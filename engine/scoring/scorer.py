"""Keeps the snapshot in step with the open sources and with the learner."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bayes.evidence import Evidence
from engine.bayes.lesson import Strength
from engine.bayes.model import Judgement
from engine.bayes.rows import Rows
from engine.bayes.threads import on_two_threads
from engine.catalog.block import Block, is_written
from engine.catalog.catalog import Catalog, OpenSource, RowNumbers
from engine.features.words import batches
from engine.item import Item, Likeness
from engine.progress import Progress
from engine.scoring.faces import judge_once, judge_rows, judged_faces
from engine.scoring.misfiled import misfiling
from engine.scoring.snapshot import (
    COLUMNS,
    NO_OUTCOME,
    RULE_ORDER,
    WITHHELD,
    Columns,
    Overview,
    Snapshot,
    blank_columns,
)
from engine.store.cache import as_array, load_arrays, save_arrays
from engine.store.history import MAIL, PRACTICE, to_redo, to_undo
from engine.store.profile import Profile
from engine.teaching.learner import Learner
from engine.teaching.lessons import IdIndex, among, pick
from engine.verdict import NO_LABEL, SPAM

_JUDGED = {
    "log_odds": "log_odds",
    "model_verdict": "verdict",
    "model_category": "category",
    "starter_only": "starter_only",
    "has_evidence": "has_evidence",
}
_BLOCKS_AT_ONCE = 8
"""About 10 ms on two threads, which is as long as a verb should wait."""
_NO_ROWS = np.empty(0, np.intp)
_TAUGHT = ("label", "strength", "set_aside")


class Scorer:
    """The caller holds the profile's lock, except for `caught_up`, `rescore` and `evidence`, which take it."""

    def __init__(self, profile: Profile, starter: bool, on_snapshot: Callable[[], None]) -> None:
        self._profile, self.starter, self.is_practice = profile, starter, False
        self.learner = Learner(profile, starter, self._follow)
        self.snapshot = Snapshot(Catalog(), blank_columns(0), Overview(), complete=True)
        self._on_snapshot = on_snapshot
        self._judged: dict[Block, Judgement] = {}
        """By the model as it is now."""
        self._stamp = as_array("")
        self._unsaved: set[Block] = set()
        self._lesson_index: IdIndex | None = None
        self._inheritance = self.learner.inheritance
        self._ruled: dict[Likeness, dict[int, int]] = defaultdict(dict)
        """What the present rules say of each sender, domain and list that has been met, by its key."""

    @contextmanager
    def caught_up(self, progress: Progress | None = None) -> Iterator[Learner]:
        """The lessons and the model, up to date and held still. Keep it short: verbs wait meanwhile."""
        with self._profile.lock:
            self.learner.catch_up(progress or Progress())
            yield self.learner

    def rescore(self, progress: Progress) -> Snapshot:
        """Bring every row up to date, a few blocks at a time, so that verbs can get in meanwhile."""
        while True:
            progress.check()
            with self.caught_up(progress):
                if not self._rescore_next_blocks():
                    self.follow_history()
                    return self.snapshot

    def evidence(self, items: Iterator[Item], most: int | None = None) -> Iterator[tuple[Item, Evidence]]:
        for batch in batches(items):
            with self.caught_up() as learner:
                batch = judged_faces(learner, batch)
                found = learner.model.explain_all(batch, most)
            yield from zip(batch, found, strict=True)

    def follow_history(self) -> None:
        """Show what Undo and Redo would do, after a step that concerns a table or a clean-up."""
        old = self.snapshot
        if (overview := replace(old.overview, **self._undo_titles())) != old.overview:
            self._publish(old.patched(_NO_ROWS, {}, overview, old.complete))

    def practise(self, is_on: bool) -> None:
        """Turn to the model that the sample mailbox teaches, or back to the real one. No rows are left."""
        self.save_scores()
        self.learner.save_counts()
        self.is_practice = is_on
        self.learner = Learner(self._profile, self.starter, self._follow, PRACTICE if is_on else MAIL)
        self.snapshot = Snapshot(Catalog(), blank_columns(0), self.snapshot.overview, complete=True)
        self.learner.catch_up(Progress())

    def admit(self, block: Block) -> None:
        """Get a block ready to be shown. Scores in the cache spare it the loading of its features."""
        saved = None if block in self._judged else load_arrays(block.path.with_suffix(".scores"))
        if saved and saved.pop("stamp").tobytes() == self._stamp.tobytes():
            self._judged[block] = Judgement(**saved)
        elif block not in self._judged:
            self._judged[block] = judge_once(self.learner.model, block)
            self._unsaved.add(block)

    def save_scores(self) -> None:
        while self._unsaved:
            block = self._unsaved.pop()
            if block in self._judged and is_written(block.path):
                arrays = {"stamp": self._stamp, **vars(self._judged[block])}
                save_arrays(block.path.with_suffix(".scores"), arrays)

    def model_rows(self, catalog: Catalog, rows: RowNumbers) -> Rows:
        """For rows that rise, of which there is at least one."""
        return Rows.concatenate([self.learner.taught_items.rows_of(block, at) for block, at in catalog.split(rows)])

    def catalog_of(self, sources: Sequence[OpenSource]) -> Catalog:
        """Their rows, under the ids that this profile's labels hang on."""
        catalog = Catalog(sources)
        for block in catalog.blocks:
            block.inherit(self.learner.inheritance)
        return catalog

    def show(self, sources: Sequence[OpenSource], scored: bool = True) -> None:
        """Change which rows there are. Unless `scored`, new ones are Unsure until `rescore`."""
        catalog, old = self.catalog_of(sources), self.snapshot
        old_spans = dict(old.catalog.spans())
        columns = blank_columns(len(catalog))
        for block, span in catalog.spans():
            values: Columns
            if block in old_spans:
                values = {name: column[old_spans[block]] for name, column in old.columns.items()}
            else:
                if scored and block not in self._judged:
                    self._judged[block] = judge_rows(self.learner, block)
                    self._unsaved.add(block)
                values = self._new_columns(block)
            for name, value in values.items():
                columns[name][span] = value
        self._publish_whole(Snapshot(catalog, columns, old.overview, old.complete and scored))

    def release(self) -> None:
        """Free what belongs to blocks that are no longer shown."""
        blocks = self.snapshot.catalog.blocks
        self._judged = {block: self._judged[block] for block in blocks if block in self._judged}
        self._unsaved &= self._judged.keys()
        self.learner.taught_items.keep_only(blocks)

    def rescore_rows(self, rows: RowNumbers) -> None:
        """Bring a few rows, which rise, up to date ahead of the rest."""
        snapshot = self.snapshot
        if len(rows) and not snapshot.complete:
            judged = [judge_rows(self.learner, block, at) for block, at in snapshot.catalog.split(rows)]
            values = {name: np.concatenate([getattr(one, field) for one in judged]) for name, field in _JUDGED.items()}
            self._publish(snapshot.patched(rows, values, snapshot.overview, complete=False))

    def _rescore_next_blocks(self) -> bool:
        """Do a little of the rescoring. False once every row is up to date."""
        snapshot = self.snapshot
        if snapshot.complete:
            return False
        if stale := list(
            islice((block for block in snapshot.catalog.blocks if block not in self._judged), _BLOCKS_AT_ONCE)
        ):
            # Opening a block changes the vocabulary, which two threads may not do. One is enough for a turn.
            if not any(map(self.learner.taught_items.open, stale)):
                self._judged.update(zip(stale, on_two_threads(partial(judge_rows, self.learner), stale), strict=True))
                self._unsaved.update(stale)
            return True
        columns = dict(snapshot.columns)
        for name, field in _JUDGED.items():
            pieces = [getattr(self._judged[block], field) for block in snapshot.catalog.blocks]
            columns[name] = np.concatenate([np.empty(0, COLUMNS[name][0]), *pieces])
        self._publish_whole(Snapshot(snapshot.catalog, columns, snapshot.overview, complete=True))
        return False

    def find_misfiled(self) -> None:
        snapshot = self.snapshot
        if snapshot.complete and not np.array_equal(found := misfiling(snapshot, self.learner), snapshot.misfiled):
            self._publish(snapshot.patched(_NO_ROWS, {}, snapshot.overview, complete=True, misfiled=found))

    def _follow(self, touched: NDArray[np.int64] | None) -> None:
        """Show new labels and rules at once. The scores follow when they are asked for."""
        snapshot, learner = self.snapshot, self.learner
        if learner.inheritance is not self._inheritance:
            self._inheritance, touched = learner.inheritance, None
            snapshot = Snapshot(
                self.catalog_of(snapshot.catalog.sources), snapshot.columns, snapshot.overview, snapshot.complete
            )
        catalog = snapshot.catalog
        was, now = snapshot.overview.choices, learner.choices
        keeps_scores = (
            touched is not None and not len(touched) and (was.words, was.settings) == (now.words, now.settings)
        )
        if not keeps_scores:
            self._judged, self._lesson_index = {}, None
        self._stamp, self._unsaved = as_array(learner.stamp), set(self._judged)
        touched = catalog.ids if touched is None else touched
        rows, lessons = np.flatnonzero(among(catalog.ids, touched)), pick(learner.lessons, among(learner.ids, touched))
        values = _lesson_columns(catalog.ids[rows], lessons, IdIndex(lessons["id"]))
        # A burst of key presses counts as one action, since the rows had no time to settle in between.
        before = (snapshot.outcome if snapshot.complete else snapshot.columns["before"]).copy()
        strength = snapshot.columns["strength"][rows]
        relabelled = (values["label"] != snapshot.label[rows]) | (values["strength"] != strength)
        before[rows[relabelled & (np.maximum(values["strength"], strength) == Strength.PERSON.value)]] = NO_OUTCOME
        if now.rules != was.rules:
            self._ruled.clear()
            columns = {**snapshot.columns, "rule": catalog.column(self._rule_column, np.int16)}
            snapshot = Snapshot(catalog, columns, snapshot.overview, snapshot.complete)
        overview = Overview(
            learner.choices,
            dict(sorted(learner.label_counts.items())),
            learner.model.usable,
            f"{learner.stamp} {self.is_practice}",
            **self._undo_titles(),
        )
        complete = not len(snapshot) or (keeps_scores and snapshot.complete)
        self._publish(snapshot.patched(rows, values, overview, complete, before=before))

    def _undo_titles(self) -> dict[str, Any]:
        actions = {"undo": to_undo(self._profile, self.is_practice), "redo": to_redo(self._profile, self.is_practice)}
        return {name: steps[0][1].title if steps else "" for name, steps in actions.items()}

    def _new_columns(self, block: Block) -> Columns:
        self._lesson_index = self._lesson_index or IdIndex(self.learner.ids)
        judged = self._judged.get(block)
        return {
            **({name: getattr(judged, field) for name, field in _JUDGED.items()} if judged else {}),
            **_lesson_columns(block.ids, self.learner.lessons, self._lesson_index),
            "rule": self._rule_column(block),
        }

    def _rule_column(self, block: Block) -> NDArray[np.int16]:
        choices = self.learner.choices
        column = np.full(len(block), NO_LABEL, np.int16)
        for kind in RULE_ORDER:
            if any(kind == ruled for ruled, _ in choices.rules):
                keys, first, inverse = np.unique(block.likeness_keys(kind), return_index=True, return_inverse=True)
                known = self._ruled[kind]
                for key, row in zip(keys.tolist(), first.tolist(), strict=True):
                    if key not in known:
                        rule = choices.rule_for(kind, block.likeness(kind, row))
                        known[key] = rule.label if rule else NO_LABEL
                labels = np.array([known[key] for key in keys.tolist()], np.int16)
                found = np.where(
                    ~np.isin(labels, (SPAM, NO_LABEL))[inverse] & block.is_forged(kind), WITHHELD, labels[inverse]
                )
                column = np.where((column < 0) & (found != NO_LABEL), found, column)
        return column

    def _publish_whole(self, snapshot: Snapshot) -> None:
        for block, span in snapshot.catalog.spans() if snapshot.complete else ():
            # Views, so that the scores are in memory once.
            self._judged[block] = Judgement(**{field: snapshot.columns[name][span] for name, field in _JUDGED.items()})
        self._publish(snapshot)

    def _publish(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._on_snapshot()


def _lesson_columns(ids: NDArray[np.int64], lessons: NDArray[np.void], index: IdIndex) -> Columns:
    rows, at = index.find(ids)
    columns = {name: np.full(len(ids), COLUMNS[name][1], COLUMNS[name][0]) for name in _TAUGHT}
    for name, column in columns.items():
        column[rows] = lessons[name][at]
    return columns
