"""Each feature's pull, for one state of the model."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.bayes.blend import Blend
from engine.bayes.counts import DenseTally
from engine.bayes.formula import pull
from engine.bayes.rows import Columns, Floats, Rows
from engine.bayes.settings import WordEdit
from engine.bayes.threads import on_two_threads
from engine.bayes.vocabulary import Vocabulary, grown
from engine.features.keys import Flags, Keys, Kind, kinds_of
from engine.features.words import Reach, keys_of

PIN = 4.0
"""What a pinned word adds to the log odds."""

# One integer a column holds its pull in fixed point, whether it is a known word, and its pin. So a row is summed
# in one pass, and exactly: the result is the same in any order and any batch.
_FRACTION_BITS, _KNOWN_BITS, _PIN_BITS = 24, 12, 11
_IS_SUBSTANTIAL = np.array([kind in (Kind.WORD, Kind.PLACE) for kind in range(max(Kind) + 1)])
_COLUMNS_AT_ONCE = 1 << 15
_WORTH_SCIPY = 2_000_000
_LEAST_FOR_SCIPY, _MOST_FOR_SCIPY = 100_000, 1 << 21
"""Entries at once. A call costs 0.1 ms, and eight bytes for each."""


class Edits:
    """The user's edits of words, in terms of features."""

    def __init__(self, words: Mapping[str, WordEdit], vocabulary: Vocabulary) -> None:
        ignored = [word for word, edit in words.items() if edit == WordEdit.IGNORE]
        self._reach = Reach(ignored) if ignored else None
        self.by_key = {key: edit for word, edit in words.items() for key in keys_of(word).tolist() or [0]}
        pinned = {key: edit for key, edit in self.by_key.items() if key and edit != WordEdit.IGNORE}
        columns = vocabulary.add(np.array(list(pinned), np.uint64)).tolist()
        self.pins = {
            c: 1 if edit == WordEdit.PIN_SPAM else -1 for c, edit in zip(columns, pinned.values(), strict=True)
        }
        """By column."""

    def heard(self, keys: Keys) -> Flags:
        return ~self._reach.covers(keys) if self._reach else np.ones(len(keys), np.bool_)


class Sums(NamedTuple):
    """For each row."""

    margins: Floats
    """The uncalibrated score."""
    known: NDArray[np.int64]
    """How many of its words, senders and links the model has met."""
    pinned: Floats
    text_margins: Floats
    """The part of the score that its text gives."""
    sign_margins: Floats
    known_words: NDArray[np.int64]


class Pulls:
    def __init__(
        self,
        vocabulary: Vocabulary,
        tallies: tuple[DenseTally, DenseTally],
        starter: Floats,
        blend: Blend,
        alpha: float,
        edits: Edits,
    ) -> None:
        self._vocabulary, self._tallies, self._starter = vocabulary, tallies, starter
        self._alpha, self._edits = alpha, edits
        self.blend = blend
        self._table: NDArray[np.int64] | None = None
        self._looked_up = 0
        self._making_table = threading.Lock()

    def plain(self, columns: Columns | slice) -> Floats:
        """Before emphasis, word edits and calibration."""
        ok, spam = self._counts(columns)
        return pull(spam, ok, self._alpha)

    def of_rows(self, rows: Rows) -> Sums:
        table = self._table_for(len(rows.columns))
        is_worth_scipy = rows.is_stored and self._looked_up > _WORTH_SCIPY
        if table is not None and is_worth_scipy and _LEAST_FOR_SCIPY < len(rows.columns) < _MOST_FOR_SCIPY:
            packed = rows.product(table)
        else:
            look_up = self._packed if table is None else table.take
            packed = np.concatenate([chunk.part_sums(look_up(chunk.columns)) for _, chunk in rows.chunks()])
        pulls, known, pinned = _unpack(packed[:, 0])
        text = pulls * rows.scales[:, 0]
        if rows.is_all_text:
            return Sums(text, known, pinned, text, np.zeros(len(rows)), known)
        pulls, also_known, also_pinned = _unpack(packed[:, 1:].T)
        signs, envelope = pulls * rows.scales[:, 1:].T
        return Sums(text + signs + envelope, known + also_known.sum(0), pinned + also_pinned.sum(0), text, signs, known)

    def of_entries(self, rows: Rows) -> tuple[Floats, Floats]:
        """Each entry's part of the uncalibrated score, and what its pin adds."""
        pulls, _, pinned = _unpack(self._packed(rows.columns))
        return pulls * rows.entry_scales(), pinned

    def _table_for(self, entries: int) -> NDArray[np.int64] | None:
        """A table of all columns pays for itself once a good share of that many have been looked up."""
        with self._making_table:
            size = len(self._vocabulary)
            self._looked_up += entries
            if self._table is not None:
                # Columns that came after the table was made have not been taught.
                self._table = grown(self._table, size)
            elif 4 * self._looked_up > size or entries > 200_000:
                table = np.empty(size, np.int64)
                runs = [slice(first, min(first + _COLUMNS_AT_ONCE, size)) for first in range(0, size, _COLUMNS_AT_ONCE)]
                on_two_threads(lambda run: np.copyto(table[run], self._packed(run)), runs)
                self._table = table
            return self._table

    def _counts(self, columns: Columns | slice) -> list[Floats]:
        counts = [tally.weights(columns) * scale for tally, scale in zip(self._tallies, self.blend.user, strict=True)]
        if self.blend.has_starter:
            starter = self.blend.of_starter(starter_counts(self._starter, columns))
            for side in (0, 1):
                counts[side] += starter[side]
        return counts

    def _packed(self, columns: Columns | slice) -> NDArray[np.int64]:
        ok, spam = self._counts(columns)
        # Most columns are of mail that was never taught.
        met = np.flatnonzero(ok + spam > 0)
        keys = self._vocabulary.keys[columns][met]
        kinds, heard = kinds_of(keys), self._edits.heard(keys)
        pulls = pull(spam[met], ok[met], self._alpha) * self.blend.emphasis.take(kinds)
        fixed = np.rint(pulls * (1 << _FRACTION_BITS)).astype(np.int64)
        packed = np.zeros(len(ok), np.int64)
        packed[met] = (((fixed << _KNOWN_BITS) + _IS_SUBSTANTIAL.take(kinds)) << _PIN_BITS) * heard
        if pins := self._edits.pins:
            numbers = _numbers(columns)
            for at in np.flatnonzero(np.isin(numbers, list(pins))).tolist():
                packed[at] += pins[int(numbers[at])]
        return packed


def starter_counts(starter: Floats, columns: Columns | slice) -> Floats:
    """The starter has the first columns, and ends with an empty one."""
    return starter.take(_numbers(columns), axis=1, mode="clip")


def _numbers(columns: Columns | slice) -> Columns:
    return np.arange(columns.start, columns.stop, dtype=np.int32) if isinstance(columns, slice) else columns


def _unpack(packed: NDArray[np.int64]) -> tuple[Floats, NDArray[np.int64], Floats]:
    above_pins = (packed + (1 << (_PIN_BITS - 1))) >> _PIN_BITS
    pulls = (above_pins >> _KNOWN_BITS) * (1 / (1 << _FRACTION_BITS))
    return pulls, above_pins & ((1 << _KNOWN_BITS) - 1), PIN * (packed - (above_pins << _PIN_BITS))
