"""Scores each of many taught items as if it alone had not been taught."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.bayes.blend import Blend
from engine.bayes.formula import pull
from engine.bayes.rows import Columns, Floats, Pieces, add_at, numbering
from engine.bayes.stored_rows import StoredRows
from engine.bayes.threads import on_two_threads
from engine.bayes.vocabulary import grown
from engine.features.keys import FIRST_OF_HEADERS, Flags, Indices, Kind
from engine.shelf import Shelf


class Background(NamedTuple):
    """What a model holds for some columns. Arrays have a row for OK and one for spam."""

    weights: Floats
    holders: NDArray[np.float32]
    totals: Floats
    in_starter: Indices
    """Which of the columns the starter has."""
    starter: Floats
    starter_mass: float
    kinds: NDArray[np.uint8]
    heard: Flags
    """False for the features of ignored words."""
    alpha: float


class _Chunk(NamedTuple):
    at: Indices
    rows: StoredRows


class HeldOut:
    """A private copy of the counts that some rows touch, in which their weights can be tried out.

    Its rows hold places in a table that has a run for OK and one for spam. In each, the commonest features come first,
    so that most look-ups stay in the processor's cache. Two thirds of all features have only one holder, and so no pull
    on it: these share place 0.
    """

    def __init__(
        self,
        pieces: Pieces,
        is_spam: Flags,
        witnesses: Callable[[Columns], NDArray[np.int64]],
        background: Callable[[Columns], Background],
        shelf: Shelf,
        taught: Floats | None = None,
    ) -> None:
        """`witnesses` counts the lessons in the model that hold each column; the starter counts as several.

        `taught` is the weight with which each row is in the model already, or 0.
        """
        self.is_spam = is_spam
        self._last_table: tuple[Floats, NDArray[np.float32]] | None = None
        self._sizes, self._is_line = np.zeros(len(is_spam), np.int64), np.zeros(len(is_spam), np.bool_)
        self._chunks: list[_Chunk] = []
        for at, rows in pieces:
            self._sizes[at], self._is_line[at] = rows.sizes, rows.is_line
            self._chunks += [_Chunk(at[run], StoredRows(chunk, shelf)) for run, chunk in rows.chunks()]
        columns, place = self._numbering(witnesses, np.zeros(len(is_spam), np.bool_) if taught is None else taught > 0)
        self._width = len(columns)
        sides = is_spam.astype(np.int32)
        on_two_threads(lambda chunk: self._move(chunk, sides, place), self._chunks)
        self._rest = rest = background(columns)
        rest.heard[0] = False
        if taught is not None and taught.any():
            np.maximum(rest.weights - self._counts(taught), 0, out=rest.weights)
            rest.holders[:] -= self._counts(np.sign(taught))
            rest.totals[:] -= self._totals(taught)

    def assign(self, is_spam: Flags) -> None:
        """Change the class in which each row counts."""
        steps, self.is_spam = is_spam.astype(np.int32) - self.is_spam, is_spam
        for chunk in self._chunks:
            if steps[chunk.at].any():
                self._last_table = None
                self._move(chunk, steps, lambda columns: columns)

    def crowding(self) -> Floats:
        """Roughly how many items of its class hold even the rarer features of each row: its near-copies."""
        rarity = self._counts(np.ones(len(self.is_spam)))
        rarity += self._rest.holders
        np.power(np.maximum(rarity, 1, out=rarity), -0.25, out=rarity)
        rarity[:, 0] = 1
        means = np.ones(len(self.is_spam))

        def measure(chunk: _Chunk) -> None:
            rows = chunk.rows.whole()
            means[chunk.at] = (rows.sums(rarity.take(rows.columns, mode="wrap")) + 1e-9) / (rows.sizes + 1e-9)

        on_two_threads(measure, self._chunks)
        return means**-4

    def margins(self, weights: Floats, headers: float = 1) -> Floats:
        """Each row's uncalibrated score with the others taught at these weights; NaN if its class has no other."""
        rest = self._rest
        totals = rest.totals + self._totals(weights)
        blend = Blend.of(totals, rest.starter_mass)
        table = self._table(weights, blend, headers)
        sides = self.is_spam.astype(np.intp)
        own = (weights * blend.user[sides]).astype(np.float32)
        # The rest of the class makes up the mass that leaves with the row.
        masses = totals[sides, 2]
        left = masses - weights * self._sizes
        is_alone = left <= 1e-6 * masses
        refill = np.where(is_alone, 0, masses / np.maximum(left, 1e-12)).astype(np.float32)
        margins = np.empty(len(weights))

        def score(chunk: _Chunk) -> None:
            at, rows = chunk.at, chunk.rows.whole()
            found, sizes = table.take(rows.columns, axis=0, mode="wrap"), self._sizes[at]
            counts = found[:, 0] - np.repeat(own[at], sizes)
            np.maximum(counts, 0, out=counts)
            counts *= np.repeat(refill[at], sizes)
            if blend.has_starter:
                counts += found[:, 1]
            pulls = pull(counts, found[:, 2], rest.alpha)  # towards the row's own class
            pulls *= found[:, 3]
            margins[at] = rows.scaled(rows.part_sums(pulls)) * (2 * sides[at] - 1)

        on_two_threads(score, self._chunks)
        margins[is_alone | (totals[:, 2].min() <= 0)] = np.nan
        return margins

    def _table(self, weights: Floats, blend: Blend, headers: float) -> NDArray[np.float32]:
        """For each place: the user's counts, the starter's, the other class's and the emphasis, for one look-up."""
        rest = self._rest
        if self._last_table is None or not np.array_equal(weights, self._last_table[0]):
            self._last_table = None
            user = self._counts(weights)
            user += rest.weights
            table = np.zeros((2, self._width, 4), np.float32)
            np.multiply(user, blend.user[:, None], out=table[:, :, 0])
            table[:, :, 2] = table[::-1, :, 0]
            if blend.has_starter:
                table[:, rest.in_starter, 1] = blend.of_starter(rest.starter)
                table[:, :, 2] += table[::-1, :, 1]
            self._last_table = weights.copy(), table
        table = self._last_table[1]
        emphasis = blend.emphasis.astype(np.float32)
        emphasis[FIRST_OF_HEADERS:] *= headers
        # Where headers are doubted, signs are too: at full strength they make newsletters look like the Inbox's spam.
        emphasis[Kind.TRAIT] *= (1 + headers) / 2
        table[:, :, 3] = emphasis.take(rest.kinds) * rest.heard
        return table.reshape(-1, 4)

    def _numbering(
        self, witnesses: Callable[[Columns], NDArray[np.int64]], is_taught: Flags
    ) -> tuple[Columns, Callable[[Columns], Columns]]:
        """The column at each place, and a function that gives the places of columns."""
        if len(self._chunks) == 1:
            distinct, place = numbering(self._chunks[0].rows.whole())
            return np.concatenate([np.zeros(1, np.int32), distinct]), lambda columns: place(columns) + 1
        # Each holder adds 2, and 1 more if the model has it already. So 2 or 3 means one holder among these rows,
        # and it is the only one anywhere if the model's witnesses are none or, for 3, just that row.
        votes = np.zeros(1, np.int32)
        for at, rows in self._chunks:
            columns = rows.columns()
            votes = grown(votes, int(columns.max(initial=0)) + 1)
            add_at(votes, columns, np.repeat(is_taught[at] + np.int32(2), self._sizes[at]))
        single = np.flatnonzero(votes >> 1 == 1).astype(np.int32)
        votes[single[witnesses(single) == votes[single] - 2]] = 0
        shared = np.flatnonzero(votes).astype(np.int32)
        # Commonest first. NumPy sorts 16-bit numbers by radix.
        shared = shared[np.argsort(~np.minimum(votes[shared], 0xFFFF).astype(np.uint16), kind="stable")]
        votes[shared] = np.arange(1, len(shared) + 1)
        return np.concatenate([np.zeros(1, np.int32), shared]), votes.take

    def _move(self, chunk: _Chunk, steps: NDArray[np.int32], place: Callable[[Columns], Columns]) -> None:
        """Renumber its entries, and shift each row's by a number of runs."""
        rows = chunk.rows.whole()
        columns = place(rows.columns) + np.repeat(steps[chunk.at] * np.int32(self._width), rows.sizes)
        chunk.rows.renumber(columns)

    def _counts(self, weights: Floats) -> Floats:
        counts = np.zeros(2 * self._width)
        for at, rows in self._chunks:
            add_at(counts, rows.columns(), np.repeat(weights[at], self._sizes[at]))
        return counts.reshape(2, -1)

    def _totals(self, weights: Floats) -> Floats:
        sums = (weights > 0, weights, weights * self._sizes, (weights > 0) & ~self._is_line)
        return np.column_stack([np.bincount(self.is_spam, values, 2) for values in sums])
