"""The measures of an evaluation. The tests hold them to scikit-learn's, which takes most of a second to import."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.report import Bin
from engine.evaluation.trial import Positions

Floats = NDArray[np.float64]

_BINS = 10
_Z = 1.959963984540054
"""95% of a normal distribution lies this near its mean."""


def chances_of(log_probabilities: Floats) -> Floats:
    chances: Floats = np.exp(log_probabilities - log_probabilities.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def log_loss(log_probabilities: Floats, truth: Positions) -> float:
    least = np.finfo(float).eps
    return float(-np.log(chances_of(log_probabilities)[np.arange(len(truth)), truth].clip(least, 1 - least)).mean())


def auc(scores: Floats, truth: Positions) -> float:
    """The chance that an item of the second class outscores one of the first. A tie counts half."""
    first, second = np.sort(scores[truth == 0]), scores[truth == 1]
    beaten = np.searchsorted(first, second, "left") + np.searchsorted(first, second, "right")
    return float(beaten.mean() / 2 / len(first))


def reliability_bins(said: Floats, happened: NDArray[np.bool_]) -> list[Bin]:
    bins = np.searchsorted(np.linspace(0, 1, _BINS + 1)[1:-1], said)
    sums = zip(*(np.bincount(bins, values).tolist() for values in (said, happened, None)), strict=True)
    return [Bin(total / count, true / count, count) for total, true, count in sums if count]


def wilson_bound(wrong: int, size: int) -> float:
    """The upper end of the 95% interval for a share."""
    return (wrong + _Z**2 / 2 + _Z * math.sqrt(wrong * (size - wrong) / size + _Z**2 / 4)) / (size + _Z**2)
