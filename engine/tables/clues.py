"""The values and words that point most strongly to each class of a table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from engine.evaluation.report import Clue
from engine.evaluation.trial import Positions, sample
from engine.features.words import Words
from engine.tables.dataset import NOTHING, text_item
from engine.tables.scores import Scores

_PER_COLUMN = 40
_PER_CLASS = 500


class TableClues(NamedTuple):
    clues: list[list[Clue]]
    rows: dict[str, Positions]
    """The rows that hold each clue."""


def find_clues(scores: Scores) -> TableClues:
    """A clue's pull is the log of how much more often the class has it than the other classes do."""
    labels = scores.contents.labels
    taught = np.flatnonzero(labels.taught != NOTHING)
    members = csc_array((np.ones(len(taught)), (labels.taught[taught], taught)), (len(labels.classes), len(labels.own)))
    sizes = members.sum(axis=1)[:, None]
    found = TableClues([[] for _ in labels.classes], {})
    for column, held, names in _candidates(scores):
        inside = (members @ held).toarray()
        outside = inside.sum(axis=0) - inside
        pulls = np.log((inside + 1) / (sizes + 2)) - np.log((outside + 1) / (len(taught) - sizes + 2))
        for label, clues in enumerate(found.clues):
            telling = np.flatnonzero((pulls[label] > 0) & (inside[label] > 1))
            for at in telling[np.argsort(-pulls[label, telling], kind="stable")[:_PER_COLUMN]].tolist():
                rows = np.sort(held.indices[held.indptr[at] : held.indptr[at + 1]]).astype(np.intp)
                if name := names[at] if names else _word(scores, column, at, rows):
                    found.rows[name] = rows
                    clues.append(Clue(name, float(pulls[label, at]), int(inside[label, at]), int(outside[label, at])))
    return TableClues([sorted(clues, key=lambda clue: -clue.pull)[:_PER_CLASS] for clues in found.clues], found.rows)


def _candidates(scores: Scores) -> Iterator[tuple[str, csc_array, list[str]]]:
    """For each column, which rows hold each of its values, and their names unless they are words."""

    def one_hot(codes: Positions, count: int) -> csc_array:
        rows = np.flatnonzero(codes != NOTHING)
        return csc_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), count))

    for name, values in scores.dataset.numbers.items():
        known = values[~np.isnan(values)]
        if len(known) and np.ptp(known):
            low, high = np.quantile(known[sample(len(known), 10_000)], [0.25, 0.75], method="nearest")
            codes = np.select([values < low, values > high], [0, 1], NOTHING)
            yield name, one_hot(codes, 2), [f"{name} below {low:.10g}", f"{name} above {high:.10g}"]
    for name, levels in scores.dataset.levels.items():
        if len(levels.names) > 1:
            yield name, one_hot(levels.codes, len(levels.names)), [f"{name}: {value}" for value in levels.names]
    for name, words in scores.dataset.words.items():
        yield name, words.held.tocsc(), []


def _word(scores: Scores, column: str, at: int, rows: Positions) -> str:
    key = int(scores.dataset.words[column].keys[at])
    words = Words([text_item(scores.contents.cell(int(rows[0]), column))])
    return next((f"{column}: {name}" for name in words.names(np.flatnonzero(words.keys == key))), "")
