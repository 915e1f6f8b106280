"""Finds the spam among mail that is labelled good only because it lies in the Inbox or another folder.

An Inbox is unlabelled mail, up to half of it spam, while Junk is nearly pure. So Junk shows how spam scores, and the
number of Inbox messages that score as high tells how much spam the Inbox holds. The constants were chosen on the
neglected mailboxes in `docs/model.md`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.bayes.calibration import sigmoid
from engine.bayes.held_out import HeldOut
from engine.bayes.lesson import UNIT_WEIGHT, Lessons, Strength, is_answer, teaches_spam
from engine.bayes.rows import Floats
from engine.features.keys import Flags, Indices
from engine.progress import Progress
from engine.verdict import SPAM

_SMALLEST_POOL, _SMALLEST_JUNK = 50, 10
_LOW_JUNK = 0.16
"""The quantile of Junk's scores above which Inbox mail is counted. At 0.10, twice as much good mail is called Spam."""
_ROUNDS = 4
"""Each round finds campaigns that resemble those found before. By the sixth, it finds newsletters too."""
_JOINING_SHARE, _HELD_BACK = 0.5, 20
"""The highest-scoring half of the estimated spam teaches as spam, less 20 messages so that a small estimate teaches
nothing. With three quarters, twice as much good mail is called Spam."""
_MOST_EXTRA = 0.5
"""Up to half as many again as the estimate teach nothing. That halves the ranking error."""
_STEEPNESS = 1.8
"""Turns a margin into a chance: at `_SURE_MARGIN` it gives 94%."""
_WIDEST_DOUBT = 2.0
"""How far the border between the classes may lie from a margin of 0, and doubt may reach below that border."""
_SURE_MARGIN = 1.5
"""Once a person has settled the border, this far from it is beyond doubt."""
_MOST_SPAM = 0.6
"""A real Inbox is up to half spam, so a larger estimate says that the method has failed."""


class HiddenSpam(NamedTuple):
    """Each array has a value for each lesson."""

    chance: Floats
    """That it is spam. Above 0 for all the mail in a folder that holds spam, and 0 for the rest."""
    doubted: Flags
    """It may be spam, so it does not teach as good mail."""
    clear: Flags
    """It is spam beyond much doubt, so it teaches as spam."""

    @classmethod
    def none(cls, size: int) -> "HiddenSpam":
        return cls(np.zeros(size), np.zeros(size, np.bool_), np.zeros(size, np.bool_))


@dataclass
class _Pool:
    """Folder labels of one strength that say OK, with the spam that they are compared with."""

    members: Indices
    junk: Indices
    earlier_junk: Floats
    """The margins of spam that was taught before."""
    is_line: bool
    unlikeness: float = 1
    """How unlike Junk its spam is: 1 if Junk is a fair sample of it, and 2 or more if Junk has only the latest."""
    most: float = 0
    """The most spam that it is taken to hold."""

    def junk_margins(self, margins: Floats) -> Floats:
        """In rising order, without the good mail that has strayed into Junk."""
        known = np.sort(np.concatenate([margins[self.junk], self.earlier_junk]))
        # About half of the strays score below the pool's median, where hardly any spam does: drop a little over twice
        # that many.
        return known[round(2.4 * np.count_nonzero(known < np.median(margins[self.members]))) :]

    def estimate(self, margins: Floats, quantile: float) -> float:
        """How much spam it holds, going by how many members score above a quantile of Junk."""
        known = self.junk_margins(margins)
        if len(known) < _SMALLEST_JUNK:
            return 0
        return np.count_nonzero(margins[self.members] > np.quantile(known, quantile)) / (1 - quantile)


def find_hidden_spam(
    held_out: HeldOut, lessons: Lessons, others: Lessons, weights: Floats, margins: Floats, progress: Progress
) -> HiddenSpam:
    """`margins` are the scores under `weights`, which are equal but for copies. `others` were taught earlier."""
    found, pools = HiddenSpam.none(len(lessons)), _pools(lessons, others)
    if pools:
        # Headers tell when and by which route mail came, which sets this month's Junk apart from all the Inbox.
        with_headers, margins = np.nan_to_num(margins), np.nan_to_num(held_out.margins(weights, headers=0))
        pools = [pool for pool in pools if _holds_spam(pool, with_headers, margins)]
    if not pools:
        return found
    is_junk = lessons["label"] == SPAM
    headers = 0.2 / max(pool.unlikeness for pool in pools) ** 2
    for done in range(_ROUNDS):
        progress.reach("Looking for spam in the Inbox", done / _ROUNDS)
        if done:
            is_stray = is_junk & (margins < pools[0].junk_margins(margins)[:1].min(initial=0))
            is_stray &= lessons["strength"] == Strength.FOLDER
            held_out.assign(is_junk | found.clear)
            margins = np.nan_to_num(held_out.margins(weights * (found.clear | ~found.doubted) * ~is_stray, headers))
        for pool in pools:
            _divide(pool, margins, found, is_last=done == _ROUNDS - 1)
    return found


def reconsider(held_out: HeldOut, lessons: Lessons) -> HiddenSpam:
    """Divide the folders that hold spam anew, now that a person's answers have shown where the border lies."""
    in_doubt = lessons["doubt"] > 0
    held_out.assign(teaches_spam(lessons))
    # What was only taken for spam is no witness here: a run of newsletters would confirm itself.
    weights = lessons["weight"] / UNIT_WEIGHT * ~(in_doubt & lessons["set_aside"])
    margins, answers = np.nan_to_num(held_out.margins(weights)), is_answer(lessons)
    return judged_by(margins - _border(margins[answers], lessons["label"][answers] == SPAM), in_doubt)


def _border(margins: Floats, is_spam: Flags) -> float:
    """The margin that divides a person's answers best, allowing for a few slips.

    It stays near 0 until they speak against that. In office mail it lies near -2, and a fixed 0 leaves three times as
    much spam Unsure.
    """
    borders = np.linspace(-3, 3, 41)
    rightness = np.where(is_spam, 1, -1) * (margins - borders[:, None])
    cost = -np.log(0.05 + 0.9 * _chance(rightness)).sum(axis=1) + borders**2 / 2
    return float(borders[cost.argmin()])


def judged_by(margins: Floats, in_doubt: Flags) -> HiddenSpam:
    """Divide mail by the margins of a model that is already sound."""
    return HiddenSpam(
        _chance(margins) * in_doubt, in_doubt & (margins > -_SURE_MARGIN), in_doubt & (margins > _SURE_MARGIN)
    )


def _pools(lessons: Lessons, others: Lessons) -> list[_Pool]:
    if np.count_nonzero(lessons["strength"] <= Strength.FILED) < _SMALLEST_POOL:
        return []
    is_junk, pools = lessons["label"] == SPAM, []
    others = others[(others["label"] == SPAM) & np.isfinite(others["margin"])]
    for is_line in (False, True):
        is_kind = lessons["is_line"] == is_line
        junk, earlier = np.flatnonzero(is_kind & is_junk), others["margin"][others["is_line"] == is_line]
        for strength in (Strength.FOLDER, Strength.FILED):
            members = np.flatnonzero(is_kind & ~is_junk & (lessons["strength"] == strength))
            if len(members) >= _SMALLEST_POOL and len(junk) + len(earlier) >= _SMALLEST_JUNK:
                pools.append(_Pool(members, junk, earlier.astype(np.float64), is_line))
    return pools


def _holds_spam(pool: _Pool, with_headers: Floats, margins: Floats) -> bool:
    """Whether it holds more spam than the odd stray, which `screen.py` finds. This fills in the pool's measures."""
    estimate = pool.estimate(margins, _LOW_JUNK)
    pool.unlikeness = max((estimate + 1) / (pool.estimate(with_headers, 0.5) + 1), 1)
    pool.most = min(estimate * pool.unlikeness, _MOST_SPAM * len(pool.members))
    if pool.is_line:
        # Good subject lines often read like spam, so only a large share at the very top shows that there is some.
        return pool.estimate(margins, 0.8) >= 10 + 0.1 * len(pool.members)
    # In clean folders, up to this many good messages outscore half of Junk.
    is_beyond_chance = pool.estimate(margins, 0.5) >= 2 + 0.002 * len(pool.members)
    # Where Junk is large and a fair sample, `screen.py` makes half as many errors.
    is_much = pool.estimate(margins, 0.3) > len(pool.junk_margins(margins)) / 25
    return is_beyond_chance and (is_much or pool.unlikeness > 2.5)


def _divide(pool: _Pool, margins: Floats, found: HiddenSpam, is_last: bool) -> None:
    size = min(pool.most, pool.estimate(margins, _LOW_JUNK), 4 * pool.estimate(margins, 0.5))
    own = margins[pool.members]
    falling = np.sort(own)[::-1]
    border = np.clip(falling[int(size)], -_WIDEST_DOUBT, _WIDEST_DOUBT)
    extra = min(_MOST_EXTRA * (pool.unlikeness - 0.9), _MOST_EXTRA if is_last else 0.2)
    found.chance[pool.members] = _chance(own - border)
    found.doubted[pool.members] = own > np.clip(falling[int(size * (1 + extra))], border - _WIDEST_DOUBT, border)
    found.clear[pool.members] = own > max(falling[int(max(size * _JOINING_SHARE - _HELD_BACK, 0))], border)


def _chance(margins: Floats) -> Floats:
    return np.maximum(sigmoid(_STEEPNESS * margins), 1e-6)
