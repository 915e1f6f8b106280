"""Puts the mail model on trial: fresh models are taught and asked just as the real one is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import Lessons
from engine.bayes.model import Model
from engine.bayes.rows import Floats, Rows
from engine.bayes.settings import Caution
from engine.evaluation.duplicates import equal, grouped, near_copies
from engine.evaluation.folds import splits, too_few
from engine.evaluation.trial import Outcome, Positions, Prediction, Run, Trial
from engine.features import Features
from engine.features.keys import Keys
from engine.progress import Progress
from engine.teaching.choices import Choices
from engine.teaching.lessons import pick
from engine.verdict import Verdict
from engine.wording import counted

_FEW_LOST, _MOST_CAUGHT = 0.005, 0.7
_JUDGEMENTS = {
    (True, True): "Working well",
    (True, False): "Much spam gets past",
    (False, True): "Good mail is at risk",
    (False, False): "Not reliable yet",
}


@dataclass(kw_only=True)
class MailTrial(Trial):
    lessons: Lessons
    features: Features
    subjects: Keys
    """For lines, a key that is the same where they differ only in trifles; 0 for messages."""
    choices: Choices
    starter: bool

    def groups(self) -> Positions:
        # A line has too few words for one changed number to leave it a near-copy.
        lines = np.flatnonzero(self.subjects)
        return grouped(len(self.labels), [*near_copies(self.features), equal(self.subjects[lines], lines)])

    def predict(self, taught: Positions, tested: Positions, alpha: float) -> Prediction:
        model = Model(self.starter)
        self._teach(model, model.bind(self.features.take(taught)), Run(taught, alpha))
        unseen = model.bind(self.features.take(tested))
        called, calibrated = _outcome(model, unseen)
        return Prediction(called, _by_class(model.naive(unseen)), calibrated)

    def outcomes(self, runs: Sequence[Run], tested: Positions) -> Iterator[Outcome]:
        """One model serves them all, since taking lessons away leaves it exactly as it was."""
        model, every = Model(self.starter), np.unique(np.concatenate([run.taught for run in runs]))
        rows, unseen = model.bind(self.features.take(every)), model.bind(self.features.take(tested))
        for run in runs:
            lessons = self._teach(model, some := rows.take(np.searchsorted(every, run.taught)), run)
            yield _outcome(model, unseen)
            model.remove(some, lessons)

    def by_caution(self, progress: Progress) -> dict[Caution, NDArray[np.int64]]:
        """The Model page's confusion matrix as it would be under each caution; all zero with too few labels."""
        groups, everything = self.groups(), np.arange(len(self.labels))
        found = {caution: np.zeros((2, len(Verdict)), np.int64) for caution in Caution}
        for taught, tested in [] if too_few(self, groups, everything) else splits(self, groups, everything):
            progress.check()
            model = Model(self.starter)
            self._teach(model, model.bind(self.features.take(taught)), Run(taught, self.alpha))
            unseen = model.bind(self.features.take(tested))
            for caution, confusion in found.items():
                model.configure(msgspec.structs.replace(self.choices.settings, caution=caution), self.choices.words)
                np.add.at(confusion, (self.labels[tested], model.judge(unseen).verdict), 1)
        return found

    def _teach(self, model: Model, rows: Rows, run: Run) -> Lessons:
        model.configure(msgspec.structs.replace(self.choices.settings, alpha=run.alpha), self.choices.words)
        # What the real model made of these lessons depends on the tested ones, so this model starts from the labels.
        lessons = pick(self.lessons, run.taught)
        lessons["set_aside"] = lessons["doubt"] = lessons["weight"] = lessons["category_weight"] = lessons["margin"] = 0
        model.settle(lessons[:0])
        lessons = model.weigh(rows, lessons, lessons[:0], lambda: rows.take(slice(0, 0)), Progress())
        model.add(rows, lessons)
        model.settle(lessons)
        return lessons

    def findings(self, confusion: NDArray[np.int64], wrong: Positions) -> list[str]:
        (_, lost, good_unsure), (missed, caught, spam_unsure) = confusion.tolist()
        good, spam = confusion.sum(axis=1).tolist()
        judgement = _JUDGEMENTS[lost <= _FEW_LOST * good, caught >= _MOST_CAUGHT * spam]
        judgement = "Provisional" if self.is_provisional else judgement
        findings = [
            f"{judgement}: {caught:,} of {spam:,} spam would have been caught, and {lost:,} of {good:,} good messages"
            " called Spam.",
            f"{missed:,} spam would have been called OK, and {counted(good_unsure + spam_unsure, 'message')} left to"
            " you as Unsure.",
        ]
        if len(self.untested):
            findings.append(
                f"Not counted: {counted(len(self.untested), 'message')} from folders that hold spam, which may be spam"
                " themselves. They include the hardest cases, so expect more mistakes until you have reviewed them."
            )
        # Leaving these out too would flatter the model, since they are the very ones that it disagrees with.
        if doubted := int(self.lessons["set_aside"][wrong].sum()):
            findings.append(
                f"In {doubted:,} of the {counted(len(wrong), 'mistake')}, the folder's label is set aside as likely"
                " misfiled, so the model may be right."
            )
        return findings


def _outcome(model: Model, rows: Rows) -> Outcome:
    judged = model.judge(rows)
    return Outcome(judged.verdict.astype(np.intp), _by_class(judged.log_odds))


def _by_class(log_odds: Floats) -> Floats:
    return np.column_stack([np.zeros(len(log_odds)), log_odds])
