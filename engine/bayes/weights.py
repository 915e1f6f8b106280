"""Decides how much each lesson counts: the more the other lessons get it wrong, the more it has to teach."""

import numpy as np

from engine.bayes.calibration import GROWN, fit, sigmoid, spread
from engine.bayes.held_out import HeldOut
from engine.bayes.lesson import SPAM, UNIT_WEIGHT, Lessons, Strength
from engine.bayes.rows import Floats
from engine.features.keys import Flags
from engine.progress import Progress

# Weights move part of the way each round, since like items overshoot together. More rounds begin to fit noise.
_ROUNDS, _STEP = 5, 0.3
_HUGE_BATCH, _HUGE_ROUNDS = 20_000, 2
"""So many lessons take seconds a round, and if all are of one class there is little to settle among them."""
_FIRST_WEIGHT, _LEAST_WEIGHT, _UNJUDGED_WEIGHT = 0.06, 0.003, 0.5
_SHARPNESS, _SAFE_MARGIN = 0.8, 1.25
_CROWD = 8
"""Items with more near-copies than this share their least weight among them."""

_FEWEST_TO_SCREEN, _FEWEST_OF_A_CLASS = 100, 10
_FAR = 2.0
"""A margin this far on the wrong side makes a label suspect from the start."""
_ODD_ONES, _NEARLY_CLEAN = 2, 0.003
_SLOPE_GRIP = 20.0
_SET_ASIDE_ABOVE = 0.7

_ALWAYS_REFIT, _MOST_REFIT = 150, 10_000
_BATCH, _REFIT_SHARE = 20, 64
_MILESTONES = (4, 32)
_WELL_KNOWN = 1000
"""A class of this size has given the other enough to be weighed against."""


def is_worth_refitting(lessons: Lessons, taught: Lessons) -> bool:
    """Whether to weigh the earlier lessons again, which takes time in proportion to their number."""
    if len(taught) <= _ALWAYS_REFIT:
        return len(taught) > 0
    if len(lessons) >= _BATCH and len(taught) <= min(_REFIT_SHARE * len(lessons), _MOST_REFIT):
        return True
    # A big Inbox that was taught before any spam has had little to be weighed against. So weigh it again as the
    # rarer class grows: whenever it doubles or, where that would be slow, at two sizes and for a batch that doubles it.
    old, new = (np.count_nonzero(some["label"] == SPAM) for some in (taught, lessons))
    before, after = min(old, len(taught) - old), min(old + new, len(taught) + len(lessons) - old - new)
    if len(taught) <= _MOST_REFIT:
        return int(after) > 1 and int(after).bit_length() > int(before).bit_length()
    is_doubled = before < _WELL_KNOWN and after >= max(2 * before, before + _BATCH)
    return bool(is_doubled or any(before < size <= after for size in _MILESTONES))


def weigh(held_out: HeldOut, lessons: Lessons, others: Lessons, progress: Progress) -> None:
    """Fill in the lessons. `others` are those that stay as they are."""
    sides = np.where(held_out.is_spam, 1, -1)
    share = np.minimum(_CROWD / held_out.crowding(), 1)
    weights, doubt = _FIRST_WEIGHT * share, np.zeros(len(lessons))
    trusted = weights
    in_folders = lessons["is_line"][lessons["strength"] == Strength.FOLDER]
    screens = [_Screen(lessons, others, is_line) for is_line in (False, True) if (in_folders == is_line).any()]
    rounds = _HUGE_ROUNDS if len(lessons) >= _HUGE_BATCH and abs(sides.sum()) == len(sides) else _ROUNDS
    for done in range(rounds):
        progress.reach("Learning", done / (rounds + 1))
        margins = held_out.margins(trusted)
        for screen in screens:
            screen.update(margins, doubt)
        wanted = _LEAST_WEIGHT * share + sigmoid(_SAFE_MARGIN - _SHARPNESS * sides * np.nan_to_num(margins))
        # With nothing to be judged by, a lesson is all there is to know.
        wanted = np.where(np.isnan(margins), _UNJUDGED_WEIGHT * share, wanted)
        weights = weights * (wanted / weights) ** _STEP
        trusted = weights * (1 - doubt) * (doubt < _SET_ASIDE_ABOVE)
    progress.reach("Learning", rounds / (rounds + 1))
    lessons["set_aside"] = doubt >= _SET_ASIDE_ABOVE
    lessons["weight"] = np.ceil(trusted * UNIT_WEIGHT)
    lessons["category_weight"] = np.ceil(share * UNIT_WEIGHT)
    lessons["margin"] = held_out.margins(lessons["weight"] / UNIT_WEIGHT)


class _Screen:
    """Estimates how much of the folders is misfiled, and from that how likely each folder's label is to be wrong."""

    def __init__(self, lessons: Lessons, others: Lessons, is_line: bool) -> None:
        self._chosen: Flags = lessons["is_line"] == is_line
        others = others.take(spread(len(others)))
        others = others[(others["is_line"] == is_line) & np.isfinite(others["margin"])]
        self._known_margins = others["margin"].astype(np.float64)
        self._is_spam = np.concatenate([lessons["label"][self._chosen], others["label"]]) == SPAM
        self._is_folder = np.concatenate([lessons["strength"][self._chosen], others["strength"]]) == Strength.FOLDER
        self._doubt = np.concatenate([np.zeros(self._chosen.sum()), others["set_aside"]])
        self._misfiled, self._is_begun = 0.0, False
        self._is_needed = (
            len(self._is_spam) >= _FEWEST_TO_SCREEN
            and np.bincount(self._is_spam, minlength=2).min() >= _FEWEST_OF_A_CLASS
        )

    def update(self, margins: Floats, doubt: Floats) -> None:
        if not self._is_needed:
            return
        margins = np.concatenate([np.nan_to_num(margins[self._chosen]), self._known_margins])
        some = spread(len(margins))
        if not self._is_begun:
            # Fitted to every label, the curve flattens until it excuses the wrong ones. So start by doubting them.
            is_far = np.where(self._is_spam, -margins, margins) > _FAR
            self._doubt, self._is_begun = np.maximum(self._doubt, is_far & self._is_folder), True
            self._misfiled = self._share_misfiled()
        for _ in range(3):
            slope, prior = fit(margins[some], self._is_spam[some], 1 - self._doubt[some], GROWN, _SLOPE_GRIP)
            agreement = np.where(self._is_spam, 1, -1) * (slope * margins + prior)
            self._doubt = sigmoid(np.log(self._misfiled / (1 - self._misfiled)) - agreement) * self._is_folder
            self._misfiled = self._share_misfiled()
        # In folders that are all but clean, the odd good message is more likely the first of a new sort than misfiled,
        # and setting it aside would send the rest of its sort to Spam.
        beyond_chance = (self._doubt.sum() - _ODD_ONES) / self._is_folder.sum()
        licence = np.where(self._is_spam, 1, np.clip(beyond_chance / _NEARLY_CLEAN - 1, 0, 1))
        doubt[self._chosen] = (self._doubt * licence)[: self._chosen.sum()]

    def _share_misfiled(self) -> float:
        return min(float(self._doubt.sum() + 0.1) / float(self._is_folder.sum() + 100), 0.2)
