"""Why one row got its class, and for its categories, what plain counting says."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from engine.features.words import Words
from engine.tables.dataset import NOTHING, text_item
from engine.tables.scores import Scores
from engine.wording import quoted

_WORDS_NAMED = 4


@dataclass(frozen=True)
class ColumnBar:
    column: str
    cell: str
    pull: float
    reason: str


@dataclass(frozen=True)
class Conditional:
    """How often each class has this row's value of one column."""

    column: str
    cell: str
    holding: list[int]
    filled: list[int]


@dataclass(frozen=True)
class Combination:
    """The row's categories taken together. Lists are by class."""

    counted: list[int]
    """The taught rows that have just these values."""
    naive: list[float]
    unsmoothed: list[float] | None
    """The same product from the plain counts; None where that is zero for every class."""
    taught: list[int]
    prior: list[float]
    conditionals: list[Conditional]


@dataclass(frozen=True)
class RowEvidence:
    """The prior and the bars add up to `log_odds`, of `toward` against `against`."""

    toward: int
    against: int
    log_odds: float
    prior: float
    bars: list[ColumnBar]
    """Strongest first."""
    naive: list[float]
    combination: Combination | None


def explain(scores: Scores, row: int) -> RowEvidence | None:
    if scores.model is None:
        return None
    rows = np.array([row])
    pulls, together = scores.pulls(rows), combination(scores, row)
    counts = {one.column: one for one in together.conditionals} if together else {}
    bars = [
        ColumnBar(name, scores.contents.cell(row, name), float(pull[0]), _reason(scores, row, name, counts.get(name)))
        for name, pull in pulls.columns.items()
    ]
    return RowEvidence(
        int(scores.predicted[row]),
        int(scores.runner_up[row]),
        float(scores.log_odds[row]),
        float(pulls.prior[0]),
        sorted(bars, key=lambda bar: -abs(bar.pull)),
        scores.naive(rows)[0].tolist(),
        together,
    )


def _reason(scores: Scores, row: int, name: str, counts: Conditional | None) -> str:
    model, dataset, classes = scores.model, scores.dataset, scores.contents.labels.classes
    assert model is not None
    pair = [int(scores.predicted[row]), int(scores.runner_up[row])]
    places = np.searchsorted(model.classes, pair)
    if not (cell := scores.contents.cell(row, name)):
        return "An empty cell is no evidence."
    if counts:
        return (
            "In "
            + ", and in ".join(f"{counts.holding[c]:,} of {counts.filled[c]:,} {quoted(classes[c])}" for c in pair)
            + "."
        )
    if name in model.words:
        return _telling_words(scores, name, cell, *places.tolist())
    if name not in model.gaussians and name not in model.levels:
        return "This column is the same in every taught row, so it is no evidence."
    if name in model.levels:
        return "No taught row has this value, so it is no evidence."
    if math.isnan(dataset.numbers[name][row]):
        return "This is not a number, so it is no evidence."
    gaussian = model.gaussians[name]
    usual = [
        f"{_short(gaussian.means[at])} ± {_short(math.sqrt(gaussian.variances[at]))} for {quoted(classes[c])}"
        for c, at in zip(pair, places, strict=True)
    ]
    return f"Usually {usual[0]}, and {usual[1]}."


def _short(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def _telling_words(scores: Scores, name: str, cell: str, toward: int, against: int) -> str:
    assert scores.model is not None
    keys, table = scores.dataset.words[name].keys, scores.model.words[name]
    words, pulls = Words([text_item(cell)]), {}
    for word, key in zip(words.names(), words.keys, strict=True):
        at = int(np.searchsorted(keys, key))
        if at < len(keys) and keys[at] == key and table[at].any():
            pulls[word] = scores.slope * (table[at, toward] - table[at, against])
    strongest = sorted(pulls, key=lambda word: -abs(pulls[word]))[:_WORDS_NAMED]
    named = ", ".join(f"{word} {pulls[word]:+.1f}" for word in strongest)
    return f"Strongest words: {named}." if named else "No taught row has these words, so they are no evidence."


def combination(scores: Scores, row: int) -> Combination | None:
    model, labels = scores.model, scores.contents.labels
    assert model is not None

    def by_class(rows: np.ndarray) -> np.ndarray:
        return np.bincount(labels.taught[rows] + 1, minlength=len(labels.classes) + 1)[1:]

    same = np.ones(len(labels.taught), bool)
    taught, joint = by_class(same), model.log_prior.copy()
    prior, naive = np.zeros((2, len(labels.classes)))
    prior[model.classes] = np.exp(model.log_prior)
    plain, conditionals = prior.copy(), []
    for name, table in model.levels.items():
        codes = scores.dataset.levels[name].codes
        if table[codes[row]].any():
            holding, filled = by_class(codes == codes[row]), by_class(codes != NOTHING)
            same &= codes == codes[row]
            joint += table[codes[row]]
            plain *= holding / np.maximum(filled, 1)
            plain /= plain.sum() or 1
            conditionals.append(Conditional(name, scores.contents.cell(row, name), holding.tolist(), filled.tolist()))
    if not conditionals:
        return None
    naive[model.classes] = softmax(joint)
    unsmoothed = plain.tolist() if plain.any() else None
    return Combination(
        by_class(same).tolist(), naive.tolist(), unsmoothed, taught.tolist(), prior.tolist(), conditionals
    )
