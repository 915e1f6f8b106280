"""A second naive Bayes, among the items that are not spam: which of the user's categories, or plain OK?"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from engine.bayes.counts import DenseTally, SparseTally, holders_in, weights_in
from engine.bayes.pulls import Edits
from engine.bayes.rows import Columns, Floats, Rows
from engine.bayes.vocabulary import Vocabulary
from engine.features.keys import EMPHASIS, FIRST_OF_HEADERS, kinds_of
from engine.verdict import OK

_ALPHA = 0.3
_SHARE_ELSEWHERE, _LEAST_ELSEWHERE = 0.05, 0.5
"""Plain OK is everything else, so it is taken to hold a little of every header, and of every word until it has
examples. Mail that is like nothing taught then stays there."""


class Categories:
    def __init__(
        self,
        vocabulary: Vocabulary,
        tallies: Mapping[int, SparseTally],
        not_spam: DenseTally,
        plain_size: int,
        edits: Edits,
    ) -> None:
        """`plain_size` is the number of features in the items that were taught as plain OK."""
        self._vocabulary, self._not_spam, self._edits = vocabulary, not_spam, edits
        self._tallies = {label: tally for label, tally in sorted(tallies.items()) if tally.items}
        masses = {label: float(tally.totals[2]) for label, tally in self._tallies.items()}
        if masses and plain_size:
            masses = {OK: plain_size} | masses
        least = max(min(masses.values(), default=1), 1)
        self._scales = {label: least / max(mass, 1) for label, mass in masses.items()}
        weights = [float(tally.totals[1]) * self._scales[label] for label, tally in self._tallies.items()]
        self._elsewhere = max(_SHARE_ELSEWHERE * min(weights, default=0), _LEAST_ELSEWHERE)
        self.labels = [OK, *masses] if len(masses) == 1 else list(masses)
        """The classes to choose among; none if the user has taught no category."""

    def holders(self, label: int, columns: Columns) -> NDArray[np.int64]:
        if label != OK:
            return holders_in(self._tallies[label].cells_at(columns))
        return self._not_spam.holders(columns) - sum(self.holders(other, columns) for other in self._tallies)

    def likelihoods(self, columns: Columns) -> Iterator[tuple[int, Floats]]:
        """Each of `labels`, with each column's log likelihood above that of a feature that the class never held."""
        keys = self._vocabulary.keys[columns]
        kinds = kinds_of(keys)
        emphasis = EMPHASIS.take(kinds) * self._edits.heard(keys)
        plain = self._not_spam.holders(columns)
        for label, tally in self._tallies.items():
            cells = tally.cells_at(columns)
            plain -= holders_in(cells)
            yield label, np.log1p(weights_in(cells) * self._scales[label] / _ALPHA) * emphasis
        if OK in self._scales:
            counts = plain * np.float64(self._scales[OK]) + 0.6 * self._elsewhere * (kinds >= FIRST_OF_HEADERS)
            yield OK, np.log1p(counts / _ALPHA) * emphasis
        elif OK in self.labels:
            yield OK, np.log1p(self._elsewhere / _ALPHA) * emphasis

    def scores(self, rows: Rows) -> Floats:
        """A row of scores for each of `labels`."""
        columns, rows = rows.renumbered()
        places, scores = rows.columns.astype(np.intp), np.empty((len(self.labels), len(rows)))
        for label, table in self.likelihoods(columns):
            scores[self.labels.index(label)] = rows.scaled(rows.part_sums(table.take(places)))
        return scores

    def winners(self, rows: Rows) -> NDArray[np.int16]:
        if not self.labels:
            return np.full(len(rows), OK, np.int16)
        scores = self.scores(rows)
        return np.where(scores.any(axis=0), np.array(self.labels)[scores.argmax(axis=0)], OK).astype(np.int16)
