"""How the user's counts and the starter's are mixed into one multinomial naive Bayes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.bayes.rows import Floats
from engine.features.keys import EMPHASIS, FIRST_OF_HEADERS

DEFAULT_ALPHA = 0.15

_STARTER_HALF_LIFE = 2.0
"""The weight taught in each class at which the starter counts for half."""
_STARTER_GONE = 0.02
_FIRST_FIRMNESS, _LEAST_FIRMNESS = 5.0, 2.0
_HEADER_DOUBT = 4.0


@dataclass(frozen=True)
class Blend:
    """Arrays of two are for OK and for spam."""

    user: Floats
    """What the user's counts are multiplied by."""
    starter: Floats
    emphasis: Floats
    """By kind of feature."""
    firmness: float
    """The most that the starter's two counts of one feature may come to."""

    @classmethod
    def of(cls, totals: Floats, starter_mass: float) -> Self:
        """`totals` has a row for each class, as in Tally. The starter's mass is 0 if it is left out."""
        items, weights, masses, messages = totals.T
        if masses.min() > 0:
            # With the same mass in each class, an unknown word has no pull however lopsided the labels are.
            user, missing = np.sqrt(masses.prod()) / masses, np.zeros(2)
        else:
            user, missing = np.ones(2), masses[::-1]
        fade = 1 / (1 + np.sqrt(max(weights.prod(), 0)) / _STARTER_HALF_LIFE)
        fade = max(fade - _STARTER_GONE, 0) / (1 - _STARTER_GONE)
        # While one class is untaught, the starter stands in for it.
        starter = fade + missing / starter_mass if starter_mass else np.zeros(2)
        # All of a person's mail shares many headers. Until both classes show them, they would pull everything one way.
        emphasis = EMPHASIS.copy()
        emphasis[FIRST_OF_HEADERS:] *= messages.min() / (messages.min() + _HEADER_DOUBT)
        # The starter has seen common words hundreds of times, but in someone else's mail.
        firmness = _LEAST_FIRMNESS + _FIRST_FIRMNESS / items.min() ** 2 if items.min() else np.inf
        return cls(user, starter, emphasis, firmness)

    def of_starter(self, counts: Floats) -> Floats:
        """What the starter's counts, a row for each class, add to the user's."""
        added: Floats = counts * self.starter[:, None] / (1 + (counts[0] + counts[1]) / self.firmness)
        return added
