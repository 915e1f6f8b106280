"""Decides how much each lesson counts: the more the other lessons get it wrong, the more it has to teach."""

import numpy as np

from engine.bayes.calibration import sigmoid
from engine.bayes.held_out import HeldOut
from engine.bayes.hidden_spam import HiddenSpam, find_hidden_spam, judged_by, reconsider
from engine.bayes.lesson import UNIT_WEIGHT, Lessons, Strength, is_answer
from engine.bayes.rows import Floats
from engine.bayes.screen import Screen
from engine.progress import Progress
from engine.verdict import SPAM

# Weights move part of the way each round, since like items overshoot together. More rounds begin to fit noise.
_ROUNDS, _STEP = 5, 0.3
_HUGE_BATCH, _HUGE_ROUNDS = 20_000, 2
"""So many lessons take seconds a round, and if all are of one class there is little to settle among them."""
_FIRST_WEIGHT, _LEAST_WEIGHT, _UNJUDGED_WEIGHT = 0.06, 0.003, 0.5
_SHARPNESS, _SAFE_MARGIN = 0.8, 1.25
_CROWD = 8
"""Items with more near-copies than this share their least weight among them."""

_SET_ASIDE_ABOVE = 0.7
_MOST_UNCHECKED, _MOST_CHECKED = (0.07, 0.04), (0.15, 0.15)
"""The most that mail from a folder with spam in it may weigh, as good mail and as spam, before and after a person's
answers. Spam that was overlooked would get the largest weights of all: at 0.2, the ranking error doubles."""
_ANSWERS_A_ROUND, _MOST_RECONSIDERED = 10, 30_000

_ALWAYS_REFIT, _MOST_REFIT = 150, 10_000
_BATCH, _REFIT_SHARE = 20, 64
_MILESTONES = (4, 32)
_WELL_KNOWN = 1000
"""A class of this size has given the other enough to be weighed against."""


def is_worth_refitting(lessons: Lessons, taught: Lessons) -> bool:
    """Whether to weigh the earlier lessons again, which takes time in proportion to their number."""
    if len(taught) <= _MOST_RECONSIDERED and taught["doubt"].any():
        # After 10, 20, 30 and 40 answers, and then less and less often.
        answers = int(is_answer(taught).sum())
        step = _ANSWERS_A_ROUND << max((answers // _ANSWERS_A_ROUND).bit_length() - 2, 0)
        if (answers + int(is_answer(lessons).sum())) // step > answers // step:
            return True
    if len(taught) <= _ALWAYS_REFIT:
        return len(taught) > 0
    if len(lessons) >= _BATCH and len(taught) <= min(_REFIT_SHARE * len(lessons), _MOST_REFIT):
        return True
    # Where a sample shows both classes to be well known, a label is spared the count below.
    sample = taught["label"][::32] == SPAM
    if min(np.count_nonzero(sample), np.count_nonzero(~sample)) >= _WELL_KNOWN:
        return False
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
    is_new, is_checked = lessons["category_weight"] == 0, is_answer(lessons).sum() >= _ANSWERS_A_ROUND
    held_out.assign(lessons["label"] == SPAM)
    share = np.minimum(_CROWD / held_out.crowding(), 1)
    lessons["category_weight"] = np.ceil(share * UNIT_WEIGHT)
    if is_checked and lessons["doubt"].any() and is_answer(lessons)[is_new].all():
        lessons["weight"][is_new] = _UNJUDGED_WEIGHT * UNIT_WEIGHT
    else:
        margins = held_out.margins(_FIRST_WEIGHT * share)
        hidden = find_hidden_spam(held_out, lessons, others, _FIRST_WEIGHT * share, margins, progress)
        in_inbox = (lessons["strength"] == Strength.FOLDER) & (lessons["label"] != SPAM)
        if not hidden.chance.any() and in_inbox.any() and others["doubt"].any():
            # Too few to show it themselves, but this Inbox is known to take in spam.
            hidden = judged_by(np.nan_to_num(margins), in_inbox)._replace(clear=hidden.clear)
        _settle(held_out, lessons, others, share, hidden, _MOST_UNCHECKED, progress, margins)
    if is_checked and lessons["doubt"].any():
        _settle(held_out, lessons, others, share, reconsider(held_out, lessons), _MOST_CHECKED, progress)


def _settle(
    held_out: HeldOut,
    lessons: Lessons,
    others: Lessons,
    share: Floats,
    hidden: HiddenSpam,
    most_weights: tuple[float, float],
    progress: Progress,
    margins: Floats | None = None,
) -> None:
    """Find the weights. `margins` are those under the first weights with every label believed, if they are known."""
    counts, is_spam = hidden.clear | ~hidden.doubted, (lessons["label"] == SPAM) | hidden.clear
    held_out.assign(is_spam)
    weights, misfiled = _FIRST_WEIGHT * share, np.zeros(len(lessons))
    if margins is None or hidden.doubted.any():
        margins = held_out.margins(weights * counts)
    sides = np.where(is_spam, 1, -1)
    most = np.where(hidden.clear, most_weights[1], most_weights[0] * np.maximum(1 - hidden.chance, 1e-6))
    most[hidden.chance == 0] = np.inf
    is_screened = (lessons["strength"] <= Strength.FILED) & (hidden.chance == 0)
    kinds = [lessons["is_line"] == is_line for is_line in (False, True)]
    screens = [
        Screen(lessons, is_spam, counts & kind, is_screened, others) for kind in kinds if is_screened[kind].any()
    ]
    rounds = _HUGE_ROUNDS if len(lessons) >= _HUGE_BATCH and abs(sides.sum()) == len(sides) else _ROUNDS
    for done in range(rounds):
        progress.reach("Learning", done / rounds)
        for screen in screens:
            screen.update(margins, misfiled)
        wanted = _LEAST_WEIGHT * share + sigmoid(_SAFE_MARGIN - _SHARPNESS * sides * np.nan_to_num(margins))
        # With nothing to be judged by, a lesson is all there is to know.
        wanted = np.minimum(np.where(np.isnan(margins), _UNJUDGED_WEIGHT * share, wanted), most)
        weights = weights * (wanted / weights) ** _STEP
        lessons["weight"] = np.ceil(weights * counts * (1 - misfiled) * (misfiled < _SET_ASIDE_ABOVE) * UNIT_WEIGHT)
        margins = held_out.margins(lessons["weight"] / UNIT_WEIGHT)
    lessons["set_aside"] = (misfiled >= _SET_ASIDE_ABOVE) | hidden.doubted
    lessons["margin"], lessons["doubt"] = margins, hidden.chance
