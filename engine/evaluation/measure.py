"""Runs a trial and works out its figures."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.evaluation import metrics
from engine.evaluation.folds import Split, some, splits, too_few
from engine.evaluation.metrics import Floats
from engine.evaluation.report import CurvePoint, Evaluation, Figures, Histogram, Reliability, Report
from engine.evaluation.side_by_side import side_by_side
from engine.evaluation.trial import Positions, Prediction, Run, Trial
from engine.progress import Progress
from engine.wording import counted, quoted

_Shares = tuple[float, float]
"""Those wrong and those unsure."""

_DOING = "Testing the model"
_FIRST_CURVE_POINT = 10
_CURVE_POINTS = 7
_CURVE_TESTS = 1000
_HISTOGRAM_BINS = 40
# With fewer items of a class than this, even a clean result leaves room for 4% of mistakes.
_ENOUGH = 100


def evaluate(trial: Trial, progress: Progress) -> Evaluation:
    progress.reach(_DOING, 0)
    calls = trial.classes + ["Unsure"] * (len(trial.thresholds) - 1)
    groups = trial.groups()
    teaching = np.setdiff1d(np.arange(len(trial.labels)), trial.held_back)
    if len(trial.held_back):
        folds = [(teaching, trial.held_back)]
    elif problem := too_few(trial, groups, teaching):
        return Evaluation(Report(trial.noun, trial.classes, calls, trial.labelled, [problem], [], None))
    else:
        folds = splits(trial, groups, teaching)

    most = round(np.mean([len(taught) for taught, _ in folds]))
    sizes = [] if trial.is_provisional else _curve_sizes(trial, most)
    predictions, turns = _run(trial, folds, sizes, progress)
    outcomes = list(zip(*turns, strict=True))
    outcomes.append(tuple(_shares(trial, made.called, at) for made, (_, at) in zip(predictions, folds, strict=True)))
    tested = np.concatenate([test for _, test in folds])
    truth = trial.labels[tested]
    called, naive, calibrated = map(np.concatenate, zip(*predictions, strict=True))
    confusion = np.zeros((len(trial.classes), len(calls)), np.int64)
    np.add.at(confusion, (truth, called), 1)
    scores = _scores(calibrated, truth)
    figures = Figures(
        len(tested),
        float(np.mean(truth == called)),
        metrics.auc(scores, truth) if len(trial.classes) == len(set(truth)) == 2 else None,
        confusion.tolist(),
        _histogram(trial, scores, truth),
        list(map(_point, [*sizes, most], outcomes)),
        _reliability(naive, truth),
        _reliability(calibrated, truth),
    )
    findings = trial.findings(confusion, tested[(called != truth) & (called < len(trial.classes))])
    notes = [*_doubts(trial, confusion), *_method(trial), *trial.notes]
    cells = {
        (int(c), int(as_)): trial.keys[tested[(truth == c) & (called == as_)]] for c, as_ in np.argwhere(confusion)
    }
    report = Report(trial.noun, trial.classes, calls, trial.labelled, findings, notes, figures)
    return Evaluation(report, cells, is_provisional=trial.is_provisional)


def _run(
    trial: Trial, folds: list[Split], sizes: list[int], progress: Progress
) -> tuple[list[Prediction], list[list[_Shares]]]:
    """Each fold's prediction, and each turn of the curve."""
    if not sizes:
        return _predict(trial, folds, progress), []
    # The folds are one job: two at once would take twice the memory, and teaching one often uses both cores.
    jobs: list[Callable[[], Any]] = [partial(_predict, trial, folds, progress)]
    jobs += [partial(_turn, trial, folds[turn % len(folds)], sizes, turn) for turn in range(trial.folds)]
    predictions, *turns = side_by_side(jobs)
    return predictions, turns


def _predict(trial: Trial, folds: list[Split], progress: Progress) -> list[Prediction]:
    predictions = []
    for fold in folds:
        predictions.append(trial.predict(*fold, trial.alpha))
        progress.reach(_DOING, 0.1 + 0.8 * len(predictions) / len(folds))
    return predictions


def _scores(calibrated: Floats, truth: Positions) -> Floats:
    """The log odds of the second class; among more than two, those of the true class against its best rival."""
    own = truth if calibrated.shape[1] > 2 else np.ones(len(truth), np.intp)
    is_own = np.arange(calibrated.shape[1]) == own[:, None]
    scores: Floats = np.clip(calibrated[is_own] - np.where(is_own, -np.inf, calibrated).max(axis=1), -1e9, 1e9)
    return scores


def _histogram(trial: Trial, scores: Floats, truth: Positions) -> Histogram:
    reach = max(np.quantile(np.abs(scores), 0.9), 1.5 * max(map(abs, trial.thresholds)))
    limit = next((round_number for round_number in (2, 4, 10, 20) if round_number >= reach), 40)
    edges = np.linspace(
        -limit, limit, (_HISTOGRAM_BINS if len(scores) > 10 * _HISTOGRAM_BINS else _HISTOGRAM_BINS // 2) + 1
    )
    counts = [np.histogram(scores[truth == c].clip(-limit, limit), edges)[0] for c in range(len(trial.classes))]
    return Histogram(edges.round(9).tolist(), np.array(counts).tolist(), list(trial.thresholds))


def _curve_sizes(trial: Trial, most: int) -> list[int]:
    first = min(max(_FIRST_CURVE_POINT, 2 * len(trial.classes)), most)
    return sorted({int(size) for size in np.geomspace(first, most, _CURVE_POINTS).round()} - {most})


def _turn(trial: Trial, fold: Split, sizes: list[int], turn: int) -> list[_Shares]:
    """How models do that are taught so many of a fold's labels."""
    tested = some(trial, fold[1], _CURVE_TESTS, turn)
    runs = [Run(some(trial, fold[0], size, turn), trial.alpha) for size in sizes]
    return [_shares(trial, called, tested) for called, _ in trial.outcomes(runs, tested)]


def _shares(trial: Trial, called: Positions, tested: Positions) -> _Shares:
    is_unsure = called == len(trial.classes)
    return float(np.mean((called != trial.labels[tested]) & ~is_unsure)), float(np.mean(is_unsure))


def _point(size: int, outcomes: Sequence[_Shares]) -> CurvePoint:
    wrong, unsure = zip(*outcomes, strict=True)
    return CurvePoint(size, float(np.mean(wrong)), float(np.std(wrong)), float(np.mean(unsure)))


def _reliability(log_probabilities: Floats, truth: Positions) -> Reliability:
    """Of the second class's probability; among more than two classes, of the winner's."""
    chances = metrics.chances_of(log_probabilities)
    if chances.shape[1] == 2:
        said, happened = chances[:, 1], truth == 1
    else:
        said, happened = chances.max(axis=1), chances.argmax(axis=1) == truth
    return Reliability(metrics.log_loss(log_probabilities, truth), metrics.reliability_bins(said, happened))


def _doubts(trial: Trial, confusion: NDArray[np.int64]) -> list[str]:
    sizes = confusion.sum(axis=1)
    rarest = int(np.argmin(np.where(sizes > 0, sizes, np.inf)))
    if (size := int(sizes[rarest])) >= _ENOUGH:
        return []
    wrong = int(confusion[rarest, : len(trial.classes)].sum() - confusion[rarest, rarest])
    bound = metrics.wilson_bound(wrong, size)
    return [
        f"These figures are rough: with only {counted(size, trial.noun)} labelled {quoted(trial.classes[rarest])}"
        f" to test, the true share of mistakes among them could be as high as {bound:.0%}."
    ]


def _method(trial: Trial) -> list[str]:
    noun, held_back = trial.noun, trial.held_back
    if len(held_back):
        notes = [f"Tested on {counted(len(held_back), noun)} held back from the model."]
    else:
        rest = {3: "two thirds", 5: "four fifths"}[trial.folds]
        notes = [f"Each {noun} was scored by a model taught the other {rest} of the labels, without its copies."]
    used = len(trial.labels) - len(held_back)
    if trial.is_provisional:
        notes.append(f"This first look used only {used:,} of the {trial.labelled:,} labels; more usually do better.")
    elif used < trial.labelled:
        notes.append(f"This used a random sample of {used:,} of the {trial.labelled:,} labels.")
    return notes
