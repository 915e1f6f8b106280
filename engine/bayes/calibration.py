"""Turns scores into log odds that mean what they say, and log odds into verdicts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import SPAM, Lessons
from engine.bayes.rows import Floats
from engine.bayes.settings import Caution
from engine.features.keys import Flags
from engine.verdict import Verdict

_MOST_LESSONS = 8000
_THRESHOLDS = {Caution.CAUTIOUS: (-0.5, 4.6), Caution.BALANCED: (-1.0, 3.0), Caution.STRICT: (-2.2, 0.85)}
_LEAST_EVIDENCE = 0.25
"""How far an item's own words must pull towards a verdict: the prior alone decides nothing."""
_SLOPE_FIRMNESS, _PRIOR_FIRMNESS = 8.0, 1.0
_LEAST_SLOPE = 0.1


class Calibration(NamedTuple):
    """Both are linear, so the bars still add up to the log odds."""

    slope: float
    prior: float


UNTAUGHT = Calibration(0.5, 0.0)
STARTER = Calibration(2.1, -0.8)


def thresholds(caution: Caution) -> tuple[float, float]:
    """The log odds at or below which an item is OK, and at or above which it is Spam."""
    return _THRESHOLDS[caution]


def verdicts(log_odds: Floats, evidence: Floats, caution: Caution) -> NDArray[np.int8]:
    """`evidence` is the part of the log odds that an item's known words give."""
    ok_below, spam_above = thresholds(caution)
    verdict = np.full(len(log_odds), Verdict.UNSURE.value, np.int8)
    verdict[(log_odds <= ok_below) & (evidence <= -_LEAST_EVIDENCE)] = Verdict.OK.value
    verdict[(log_odds >= spam_above) & (evidence >= _LEAST_EVIDENCE)] = Verdict.SPAM.value
    return verdict


def sigmoid(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def spread(lessons: Lessons) -> Lessons:
    """The lessons, or an even spread of them if there are very many."""
    return lessons[:: len(lessons) // _MOST_LESSONS + 1]


def calibrate(lessons: Lessons, is_line: bool, start: Calibration) -> Calibration:
    """Fit to the scores that lines, or messages, got from a model that had not been taught them."""
    lessons = spread(lessons)
    margins = lessons["margin"].astype(np.float64)
    chosen = (lessons["is_line"] == is_line) & ~lessons["set_aside"] & np.isfinite(margins)
    return fit(margins[chosen], lessons["label"][chosen] == SPAM, np.ones(chosen.sum()), start)


def fit(margins: Floats, is_spam: Flags, trust: Floats, start: Calibration) -> Calibration:
    """Logistic regression, held towards `start` so that a few labels make a modest model."""
    if is_spam.all() or not is_spam.any():
        return start
    inputs = np.stack([margins, np.ones(len(margins))])
    firmness, centre = np.array([_SLOPE_FIRMNESS, _PRIOR_FIRMNESS]), np.array(start)
    # Newton's method cannot overshoot when it starts from a flat curve.
    fitted = np.zeros(2)
    for _ in range(30):
        chances = sigmoid(fitted[0] * margins + fitted[1])
        gradient = (inputs * (trust * (is_spam - chances))).sum(axis=1) - firmness * (fitted - centre)
        curvature = np.einsum("in,jn->ij", inputs * (trust * chances * (1 - chances)), inputs) + np.diag(firmness)
        step = np.linalg.solve(curvature, gradient)
        fitted += step
        if np.abs(step).max() < 1e-3:
            break
    return Calibration(max(float(fitted[0]), _LEAST_SLOPE), float(fitted[1]))
