"""Splits labelled items into those that teach and those that test."""

import numpy as np

from engine.evaluation.trial import FOLDS, Positions, Trial
from engine.wording import quoted

Split = tuple[Positions, Positions]


def splits(trial: Trial, groups: Positions, among: Positions, repeats: int = 1) -> list[Split]:
    """Folds of whole groups, with each class spread evenly over them.

    They are those of scikit-learn's `RepeatedStratifiedKFold`, whose import would hold up the first figures by 0.8 s.
    """
    _, first, group = np.unique(groups[among], return_index=True, return_inverse=True)
    labels, chance, tested = trial.labels[among[first]], np.random.RandomState(0), []
    for _ in range(repeats):
        folds, dealt = np.empty(len(labels), np.intp), 0
        for label in dict.fromkeys(labels.tolist()):
            members = np.flatnonzero(labels == label)
            folds[members] = chance.permutation(np.sort((dealt + np.arange(len(members))) % trial.folds))
            dealt += len(members)
        tested += [folds[group] == fold for fold in range(trial.folds)]
    return [(among[~is_tested], np.setdiff1d(among[is_tested], trial.untested)) for is_tested in tested]


def too_few(trial: Trial, groups: Positions, among: Positions) -> str:
    """Why these items cannot be split; empty if they can."""
    among = np.setdiff1d(among, trial.untested)
    first = among[np.unique(groups[among], return_index=True)[1]]
    counts = np.bincount(trial.labels[first], minlength=len(trial.classes))
    if np.count_nonzero(counts >= FOLDS) >= 2:
        return ""
    have = " and ".join(
        f"{counts[c]:,} labelled {quoted(trial.classes[c])}" for c in np.argsort(-counts, kind="stable")[:2]
    )
    return f"There are too few labels to tell. It takes {FOLDS} different {trial.noun}s in each of two classes" + (
        f", and there are {have}." if len(among) else ", and none is labelled yet."
    )


def some(trial: Trial, among: Positions, count: int, seed: int) -> Positions:
    """A random few, with every class among them as far as there is room."""
    order = np.random.default_rng(seed).permutation(among)
    is_later = np.ones(len(order), bool)
    is_later[np.unique(trial.labels[order], return_index=True)[1]] = False
    return np.sort(order[np.argsort(is_later, kind="stable")[:count]])
