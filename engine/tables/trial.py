"""Puts a table's model on trial."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.duplicates import equal, grouped, near_copies
from engine.evaluation.trial import Positions, Prediction, Trial, sample
from engine.tables.dataset import NOTHING, Dataset, Levels, features_of
from engine.tables.model import Floats, TableModel, fit_slope
from engine.tables.scores import Scores, prior_shares
from engine.wording import counted, quoted

MOST_ROWS = 100_000
_CLASSES_NAMED = 3
# Where the columns allow fewer combinations than this for each row, equal rows are chance, not copies.
_ROOM_FOR_CHANCE = 10
# Shorter texts are alike by chance.
_COPIED_CHARACTERS = 60


@dataclass(kw_only=True)
class TableTrial(Trial):
    rows: Dataset
    shares: Floats | None
    copies: Positions

    def groups(self) -> Positions:
        return self.copies

    def predict(self, taught: Positions, tested: Positions, alpha: float) -> Prediction:
        rows, labels = self.rows.take(taught), self.labels[taught]
        joint = TableModel(rows, labels, alpha, self.shares).joint(self.rows.take(tested), len(self.classes))
        return Prediction(joint.argmax(axis=1), joint, fit_slope(rows, labels, alpha, len(self.classes)) * joint)

    def findings(self, confusion: NDArray[np.int64], wrong: Positions) -> list[str]:
        sizes, right = confusion.sum(axis=1), confusion.diagonal()
        total, commonest = int(sizes.sum()), int(sizes.argmax())
        findings = [
            f"{right.sum():,} of {counted(total, 'row')} would have been called right:"
            f" accuracy {right.sum() / total:.4f}.",
            f"Always saying {quoted(self.classes[commonest])} would get {sizes[commonest]:,} right.",
        ]
        missed = (sizes - right) / np.maximum(sizes, 1)
        for label in np.argsort(-missed, kind="stable")[: min(_CLASSES_NAMED, np.count_nonzero(missed))]:
            findings.append(
                f"{sizes[label] - right[label]:,} of {sizes[label]:,} labelled {quoted(self.classes[label])}"
                " would have been called something else."
            )
        return findings

    def uses_alpha(self) -> bool:
        return bool(self.rows.levels or self.rows.words)


def table_trial(scores: Scores, among: range | None = None) -> TableTrial:
    """Labelled rows that do not teach are the test, or those of them `among` some rows. Without any, all take turns."""
    labels, setup = scores.contents.labels, scores.contents.setup
    taught = np.flatnonzero(labels.taught != NOTHING)
    held_back = np.flatnonzero((labels.taught == NOTHING) & (labels.given != NOTHING) & (scores.model is not None))
    if among is not None:
        held_back = held_back[(held_back >= among.start) & (held_back < among.stop)]
    chosen = taught if len(held_back) else taught[sample(len(taught), MOST_ROWS)]
    rows = np.concatenate([chosen, held_back])
    copies = _copies(scores, rows)
    # A test file may repeat taught rows, and the model has seen the answer to those.
    is_fresh = ~np.isin(copies, copies[: len(chosen)]) | (np.arange(len(rows)) < len(chosen))
    left_out = int((~is_fresh).sum())
    rows, copies = rows[is_fresh], copies[is_fresh]
    return TableTrial(
        noun="row",
        classes=labels.classes,
        labels=np.where(labels.taught != NOTHING, labels.taught, labels.given)[rows],
        keys=rows.astype(np.int64),
        labelled=len(taught),
        alpha=setup.alpha,
        held_back=np.arange(len(chosen), len(rows)),
        notes=[f"Left out of the test as copies of taught rows: {left_out:,}."] * bool(left_out),
        rows=scores.dataset.take(rows),
        shares=prior_shares(setup, labels.classes),
        copies=copies,
    )


def _copies(scores: Scores, rows: Positions) -> Positions:
    """Rows are copies if all their cells agree, identifiers and the target apart, or their long texts nearly do."""
    contents, setup = scores.contents, scores.contents.setup
    same = np.zeros(len(rows), np.intp)
    combinations = 0.0
    for field in setup.fields:
        if field.name != setup.target and (field.used or not field.identifier):
            numbers = scores.dataset.numbers.get(field.name)
            values = Levels.of(contents.columns(field.name)).codes if numbers is None else numbers
            distinct, codes = np.unique(values[rows], return_inverse=True)
            same = np.unique(same * len(distinct) + codes, return_inverse=True)[1]
            combinations += math.log(max(len(distinct), 1))
    is_roomy = combinations >= math.log(_ROOM_FOR_CHANCE * max(len(rows), 1))
    links = [equal(same, np.arange(len(rows)))] if is_roomy or scores.dataset.words else []
    for name in scores.dataset.words:
        texts = np.array([text for column in contents.columns(name) for text in column.texts()], object)[rows]
        long = np.flatnonzero([len(text) >= _COPIED_CHARACTERS for text in texts])
        links += [(long[one], long[other]) for one, other in near_copies(features_of(texts[long].tolist()))]
    return grouped(len(rows), links)
