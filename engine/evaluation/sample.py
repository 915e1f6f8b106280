"""Gathers a sample of the mail's labels for a trial. Key presses wait for the learner, so it is held only briefly."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine.bayes.lesson import Lessons
from engine.bayes.rows import Rows
from engine.bayes.settings import DEFAULT_ALPHA
from engine.catalog.likeness import likeness_keys
from engine.evaluation.mail import MailTrial
from engine.evaluation.report import Clue
from engine.evaluation.trial import FOLDS, Positions, sample
from engine.features import Features
from engine.features.words import names_of
from engine.item import Item, Likeness
from engine.progress import Progress
from engine.scoring.scorer import Scorer
from engine.store.profile import Profile
from engine.teaching.learner import Learner
from engine.teaching.lessons import pick
from engine.verdict import OK, SPAM

MOST_LESSONS = 10_000
GLIMPSE, _GLIMPSE_BUNDLES = 600, 60
"""The labels behind provisional figures, and how many bundles they come from: reading a bundle is the cost."""
_FOLDS_OF_A_SAMPLE = 3
"""They test as many labels as five folds do, in half the time, with models that are taught a sixth fewer."""
_CLUES = 3000
_ROWS_AT_ONCE, _BUNDLES_AT_ONCE = 500, 20


class LabelsChanged(Exception):
    """The text or the model that a sample was drawn from is gone, so it must be drawn again."""


class Sample:
    def __init__(self, profile: Profile, scorer: Scorer, progress: Progress, is_glimpse: bool = False) -> None:
        self._profile, self._scorer, self._progress = profile, scorer, progress
        with scorer.caught_up(progress) as learner:
            self._model, self._head, everything, choices = learner.model, learner.head, learner.lessons, learner.choices
        chosen = _glimpse(everything) if is_glimpse else sample(len(everything), MOST_LESSONS)
        lessons = pick(everything, chosen[np.lexsort((everything["slot"][chosen], everything["bundle"][chosen]))])
        features = self._features(lessons)
        lines, subjects = np.flatnonzero(lessons["is_line"]), np.zeros(len(lessons), np.uint64)
        texts = [item.subject for item in self._items(pick(lessons, lines))]
        subjects[lines] = likeness_keys(texts, [], [])[Likeness.SUBJECT]
        self.trial = MailTrial(
            noun="message",
            classes=["OK", "Spam"],
            labels=np.where(lessons["label"] == SPAM, SPAM, OK),
            keys=lessons["id"].copy(),
            labelled=len(everything),
            untested=np.flatnonzero(lessons["set_aside"] & (lessons["doubt"] > 0)),
            alpha=choices.settings.alpha or DEFAULT_ALPHA,
            thresholds=choices.settings.caution.thresholds,
            folds=FOLDS if len(lessons) == len(everything) else _FOLDS_OF_A_SAMPLE,
            is_provisional=is_glimpse,
            lessons=lessons,
            features=features,
            subjects=subjects,
            choices=choices,
            starter=scorer.starter,
        )

    def clues(self) -> list[list[Clue]]:
        """The words of the sample that pull hardest in the real model."""
        features = self.trial.features
        with self._held() as learner:
            spam, ok = learner.model.strongest_words(features.keys, _CLUES, len(features))
        wanted = np.concatenate([spam.at, ok.at])
        holders = pick(self.trial.lessons, _holders(features, wanted))
        names = names_of(features.keys[wanted], self._items(holders))
        return [
            [
                Clue(names[key], abs(pull), *counts)
                for key, pull, counts in zip(
                    features.keys[side.at].tolist(), side.pulls.tolist(), side.holders.tolist(), strict=True
                )
                if key in names
            ]
            for side in (ok, spam)
        ]

    def _features(self, lessons: Lessons) -> Features:
        """From the model's rows, which are at hand or in the cache, so that no text need be read."""
        parts = []
        for first in range(0, max(len(lessons), 1), _ROWS_AT_ONCE):
            self._progress.reach("Gathering labels", first / max(len(lessons), 1))
            with self._held() as learner:
                parts.append(learner.taught_items.rows(lessons[first : first + _ROWS_AT_ONCE], Progress()))
        rows = Rows.concatenate(parts)
        parts.clear()
        columns, rows = rows.renumbered()
        with self._held() as learner:
            keys = learner.model.keys(columns)
        return Features(keys, rows.columns, rows.starts, rows.part_sizes, rows.scales, rows.is_line)

    def _items(self, lessons: Lessons) -> Iterator[Item]:
        firsts = np.flatnonzero(np.diff(lessons["bundle"], prepend=-1))
        for some in np.split(lessons, firsts[_BUNDLES_AT_ONCE::_BUNDLES_AT_ONCE]):
            with self._held() as learner:
                items = learner.taught_items.items(some) if len(some) else []
            yield from items

    @contextmanager
    def _held(self) -> Iterator[Learner]:
        self._progress.check()
        with self._scorer.caught_up(self._progress) as learner, self._profile.reading():
            # Column numbers are one model's own.
            if learner.model is not self._model or not learner.history.holds(self._head):
                raise LabelsChanged
            yield learner


def _glimpse(lessons: Lessons) -> Positions:
    bundles = np.flatnonzero(np.bincount(lessons["bundle"]))
    among = np.flatnonzero(np.isin(lessons["bundle"], bundles[sample(len(bundles), _GLIMPSE_BUNDLES)]))
    return among[sample(len(among), GLIMPSE)]


def _holders(features: Features, wanted: Positions) -> Positions:
    """A few rows that hold all these features between them. A key is no word until an item that holds it is read."""
    is_wanted = np.zeros(len(features.keys), np.bool_)
    is_wanted[wanted] = True
    at = np.flatnonzero(is_wanted[features.entries])
    rows = np.searchsorted(features.starts, at, "right") - 1
    # Each feature goes to the row that holds most of the others.
    best = np.zeros(len(features.keys), np.intp)
    np.maximum.at(best, features.entries[at], np.bincount(rows)[rows] << 32 | rows)
    return np.unique(best[wanted] & 0xFFFFFFFF)
