"""`Triage.evaluator`: puts the mail model, or a table's, on trial."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.bayes.settings import Caution
from engine.evaluation import own_process
from engine.evaluation.mail import MailTrial
from engine.evaluation.measure import evaluate
from engine.evaluation.own_process import Runner
from engine.evaluation.report import Evaluation, Sweep
from engine.evaluation.sample import LabelsChanged, Sample
from engine.evaluation.trial import Trial
from engine.progress import Progress
from engine.scoring.scorer import Scorer
from engine.store.profile import Profile

if TYPE_CHECKING:
    from engine.tables.views import TableState

_Result = TypeVar("_Result")
_WORTH_A_GLIMPSE = 2000
"""With fewer labels, the full test takes about a second."""


class Evaluator:
    def __init__(self, profile: Profile, scorer: Scorer) -> None:
        self._profile, self._scorer = profile, scorer
        self.in_own_process = True
        """There it cannot hold up a window, and can be stopped at once. A command has no need of that."""

    def evaluate(
        self,
        progress: Progress,
        table: "TableState | None" = None,
        glimpsed: Callable[[Evaluation], None] | None = None,
    ) -> Evaluation:
        """Where mail has so many labels that it takes seconds, `glimpsed` is first given provisional figures."""
        with self._runner() as run:
            if table is None:
                return _until_steady(partial(self._evaluate_mail, run, progress, glimpsed))
            evaluation = run(evaluate, self._trial(table, progress), progress)
        from engine.tables.clues import find_clues
        from engine.tables.correlation import correlate

        found = find_clues(table.scores)
        return replace(evaluation, clues=found.clues, clue_rows=found.rows, correlations=correlate(table.scores))

    def sweep(self, progress: Progress, table: "TableState | None" = None) -> Sweep:
        """Try other amounts of smoothing."""
        with self._runner() as run:
            return run(own_process.sweep, self._trial(table, progress), progress)

    def try_cautions(self, progress: Progress) -> dict[Caution, NDArray[np.int64]]:
        with self._runner() as run:
            return run(MailTrial.by_caution, self.mail_trial(progress), progress)

    def mail_trial(self, progress: Progress) -> MailTrial:
        """A trial of the labels as they stand."""
        return _until_steady(lambda: Sample(self._profile, self._scorer, progress).trial)

    def _evaluate_mail(
        self, run: Runner, progress: Progress, glimpsed: Callable[[Evaluation], None] | None
    ) -> Evaluation:
        if glimpsed and sum(self._scorer.snapshot.overview.taught.values()) >= _WORTH_A_GLIMPSE:
            first = run(evaluate, Sample(self._profile, self._scorer, progress, is_glimpse=True).trial, progress)
            if first.report.figures:
                glimpsed(first)
        sample = Sample(self._profile, self._scorer, progress)
        with ThreadPoolExecutor(1) as pool:
            clues = pool.submit(sample.clues)
            return replace(run(evaluate, sample.trial, progress), clues=clues.result())

    def _trial(self, table: "TableState | None", progress: Progress) -> Trial:
        if table is None:
            return self.mail_trial(progress)
        from engine.tables.trial import table_trial

        return table_trial(table.scores, table.visiting)

    def _runner(self) -> AbstractContextManager[Runner]:
        return own_process.own_process() if self.in_own_process else nullcontext(own_process.run_here)


def _until_steady(work: Callable[[], _Result]) -> _Result:
    while True:
        with suppress(LabelsChanged):
            return work()
