"""Chooses the items that are most worth a label."""

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import Lessons, Strength, is_answer
from engine.bayes.model import Model
from engine.bayes.rows import Floats, Rows
from engine.features.keys import EMPHASIS, Indices, kinds_of, scramble
from engine.verdict import SPAM

_DIMENSIONS = 256
_SHORTLIST = 100
_LIKENESS_FLOOR = 0.08
_WIDTH = 0.7
"""The log odds over which an item's worth falls to a third."""
_MOST_SECOND_LOOKS = 1000
_RECENT_ANSWERS, _FEWEST_SURPRISES, _LATEST = 30, 3, 1000


def choose(model: Model, rows: Rows, log_odds: Floats, count: int) -> Indices:
    """Positions among unlabelled rows, best first: uncertain, typical of uncertain rows, and unlike each other."""
    count = min(count, len(rows))
    if not count:
        return np.empty(0, np.intp)
    certainty = np.abs(log_odds) - np.abs(log_odds).min()
    doubt = np.exp(-certainty / _WIDTH).astype(np.float32)
    # The least certain, and an even spread of the rest, weighted by doubt, in case they speak for more rows.
    size = min(max(_SHORTLIST, count), len(rows))
    reach = np.cumsum(doubt, dtype=np.float64)
    is_listed = np.zeros(len(rows), np.bool_)
    is_listed[np.argsort(certainty, kind="stable")[:size]] = True
    is_listed[np.searchsorted(reach, np.linspace(0, reach[-1], _SHORTLIST, endpoint=False))] = True
    shortlist = np.flatnonzero(is_listed)
    sketches = _sketch(model, rows)
    likeness = np.maximum(sketches[shortlist] @ sketches.T - _LIKENESS_FLOOR, 0) / np.float32(1 - _LIKENESS_FLOOR)
    chosen = []
    is_open = np.ones(len(shortlist), np.bool_)
    for _ in range(count):
        gains = (likeness @ doubt + 1e-9) * doubt[shortlist]
        best = int(np.argmax(np.where(is_open, gains, -1)))
        is_open[best] = False
        chosen.append(shortlist[best])
        # An answer also settles the rows that are like it.
        doubt *= np.maximum(1 - 2 * likeness[best], 0)
    return np.array(chosen)


def _sketch(model: Model, rows: Rows) -> NDArray[np.float32]:
    """Short unit vectors whose products tell how many rare features two rows share."""
    columns, rows = rows.renumbered()
    keys = model.keys(columns)
    spread = np.bincount(rows.columns, minlength=len(columns))
    values = np.log((len(rows) + 1) / spread) * (spread > 1) * EMPHASIS.take(kinds_of(keys))
    hashes = scramble(keys)
    values *= np.where(hashes >> 63, 1, -1)
    places = (hashes >> 40).astype(np.intp) % _DIMENSIONS
    sketches = np.empty((len(rows), _DIMENSIONS), np.float32)
    for at, chunk in rows.chunks():
        cells = np.repeat(np.arange(len(chunk)) * _DIMENSIONS, chunk.sizes) + places.take(chunk.columns)
        sums = np.bincount(cells, values.take(chunk.columns), len(chunk) * _DIMENSIONS)
        sketches[at] = sums.reshape(-1, _DIMENSIONS)
    sketches /= np.linalg.norm(sketches, axis=1, keepdims=True) + 1e-9
    return sketches


def labelling_pays(lessons: Lessons) -> bool:
    """Whether the person's latest labels still told the model something that it did not know."""
    # The end of a long history usually has enough, and a label waits for this.
    if np.count_nonzero(is_answer(lessons[-_LATEST:])) >= _RECENT_ANSWERS:
        lessons = lessons[-_LATEST:]
    recent = lessons[np.flatnonzero(is_answer(lessons))[-_RECENT_ANSWERS:]]
    foreseen = np.where(recent["label"] == SPAM, recent["margin"] > 0, recent["margin"] < 0)
    return len(recent) < _RECENT_ANSWERS or int((~foreseen).sum()) >= _FEWEST_SURPRISES


def open_to_doubt(lessons: Lessons) -> Indices:
    """The positions of the folder labels that the rest of the mail bears out least."""
    at = np.flatnonzero((lessons["strength"] <= Strength.FILED) & np.isfinite(lessons["margin"]))
    margins = lessons["margin"][at]
    support = np.where(
        lessons["set_aside"][at], np.abs(margins), np.where(lessons["label"][at] == SPAM, 1, -1) * margins
    )
    return np.sort(at[np.argsort(support, kind="stable")[:_MOST_SECOND_LOOKS]])
