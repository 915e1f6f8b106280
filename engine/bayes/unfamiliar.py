"""Keeps a model that has met only one kind of good mail from condemning every other kind.

Taught an Inbox of list mail, a model learns "not from a list" as a sign of spam, and gives receipts the same scores
as spam. So while no good mail has ever come near the border, only mail that repeats the wording of taught spam is Spam.
"""

import numpy as np

from engine.bayes.calibration import Calibration
from engine.bayes.counts import DenseTally
from engine.bayes.lesson import Lessons, teaches_spam
from engine.bayes.rows import Floats, Rows
from engine.bayes.vocabulary import Vocabulary
from engine.features.keys import Kind, kinds_of

_FEWEST_GOOD = 100
_NEAR_BORDER, _FEWEST_NEAR = -3.5, 2
"""Broad mail has several good messages above these log odds; an Inbox of one list, or one office, has none."""
_EVERYDAY_WORDS = 500
"""Until this many words recur in taught spam, it is too little to resemble all other mail, and nothing is held back.
About 30 real spam messages have that many."""
_MOST_LOG_ODDS = 1.3
"""Unsure under every caution."""


def is_narrow(lessons: Lessons, sample: Lessons, calibration: Calibration) -> bool:
    """Whether the good messages that were taught are all far from spam."""
    # The sample spares most large models a pass over all their lessons at each label.
    for some in (sample, lessons):
        at = np.flatnonzero(~some["is_line"])
        margins = some["margin"][at][~teaches_spam(some)[at]] if len(at) else np.empty(0)
        margins = margins[np.isfinite(margins)]
        if np.count_nonzero(calibration.slope * margins + calibration.prior > _NEAR_BORDER) >= _FEWEST_NEAR:
            return False
    return len(margins) >= _FEWEST_GOOD and not lessons["doubt"].any()


class Unfamiliar:
    """For one state of a narrow model."""

    def __init__(self, vocabulary: Vocabulary, spam: DenseTally) -> None:
        self._vocabulary, self._spam = vocabulary, spam
        holders, kinds = spam.holders(slice(0, len(vocabulary))), kinds_of(vocabulary.keys)
        is_broad = np.count_nonzero(holders[kinds == Kind.WORD] > 1) >= _EVERYDAY_WORDS
        holders = holders[kinds == Kind.PAIR]
        # The share of its word pairs that new spam will have in common with taught spam (Good and Turing's estimate).
        usual = 1 - np.count_nonzero(holders == 1) / max(int(holders.sum()), 1)
        # Of good mail of other kinds, 99% stayed below this.
        self._familiar = 0.4 + usual / 2 if is_broad else 0

    def restraint(self, rows: Rows, log_odds: Floats) -> Floats:
        """What to add to each row's log odds: nothing, or enough to make it Unsure. The rows keep their order."""
        restraint = np.zeros(len(rows))
        suspects = np.flatnonzero((log_odds > 0) & ~rows.is_line)
        rows = rows.take(suspects)
        is_pair = kinds_of(self._vocabulary.keys[rows.columns]) == Kind.PAIR
        shared = rows.sums((is_pair & (self._spam.holders(rows.columns) > 0)).astype(np.int32))
        strange = suspects[shared < self._familiar * rows.sums(is_pair.astype(np.int32))]
        restraint[strange] = log_odds[strange] * (1 / (1 + log_odds[strange] / _MOST_LOG_ODDS) - 1)
        return restraint
