"""Tries other amounts of smoothing, and tells a real gain from noise."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import stdtrit

from engine.evaluation.folds import Split, some, splits, too_few
from engine.evaluation.metrics import log_loss
from engine.evaluation.report import Sweep, SweepPoint
from engine.evaluation.side_by_side import side_by_side
from engine.evaluation.trial import FOLDS, Run, Trial
from engine.progress import Progress

_ALPHAS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_REPEATS = 3
_MOST_ITEMS = 1500
# A steady gain that is smaller than this changes no decision.
_WORTHWHILE = 0.001


def sweep(trial: Trial, progress: Progress) -> Sweep:
    if not trial.uses_alpha():
        return Sweep([], trial.alpha, None, "Smoothing changes nothing here: it applies to categories and words only.")
    trial = replace(trial, folds=FOLDS)
    groups = trial.groups()
    among = some(trial, np.setdiff1d(np.arange(len(trial.labels)), trial.held_back), _MOST_ITEMS, 0)
    if problem := too_few(trial, groups, among):
        return Sweep([], trial.alpha, None, problem)
    folds = splits(trial, groups, among, _REPEATS)
    alphas = sorted({*_ALPHAS, trial.alpha})

    def try_all(fold: Split) -> list[float]:
        taught, tested = fold
        outcomes = trial.outcomes([Run(taught, alpha) for alpha in alphas], tested)
        return [log_loss(outcome.calibrated, trial.labels[tested]) for outcome in outcomes]

    def jobs() -> Iterator[Callable[[], list[float]]]:
        for begun, fold in enumerate(folds):
            progress.reach("Trying other smoothing", begun / len(folds))
            yield partial(try_all, fold)

    losses = np.transpose(side_by_side(jobs()))

    def beats(one: int, other: int) -> bool:
        # Folds share what they were taught, so their spread understates the noise (Nadeau and Bengio, 2003).
        gains = losses[other] - losses[one]
        noise = gains.std(ddof=1) * np.sqrt(1 / len(folds) + 1 / (FOLDS - 1)) * stdtrit(len(folds) - 1, 0.975)
        return bool(gains.mean() > max(noise, _WORTHWHILE))

    means = losses.mean(axis=1)
    best, current = int(means.argmin()), alphas.index(trial.alpha)
    better = alphas[best] if beats(best, current) else None
    if better:
        finding = f"Smoothing of {better:g} beats the current {trial.alpha:g} by more than noise."
    elif any(beats(best, other) for other in range(len(alphas))):
        finding = f"Keep {trial.alpha:g}: some values do worse, and any gain over it is noise."
    else:
        finding = f"The differences are noise, so there is no reason to change from {trial.alpha:g}."
    if len(among) < trial.labelled:
        finding += f" This used a random sample of {len(among):,} labels."
    points = map(SweepPoint, alphas, means.tolist(), losses.std(axis=1, ddof=1).tolist())
    return Sweep(list(points), trial.alpha, better, finding)
