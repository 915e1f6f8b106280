"""The results of an evaluation. `spamlens evaluate --json` prints these records, and the Model page draws them."""

from dataclasses import dataclass, field

import msgspec
import numpy as np
from numpy.typing import NDArray

NEAR_DUPLICATE = 0.9
"""Columns whose correlation is this strong say the same thing."""


class Histogram(msgspec.Struct, frozen=True):
    edges: list[float]
    """In log odds. The outer bins also hold all that lies beyond them."""
    counts: list[list[int]]
    """By class, then by bin."""
    thresholds: list[float]


class CurvePoint(msgspec.Struct, frozen=True):
    labels: int
    wrong: float
    spread: float
    """The standard deviation of `wrong` over the folds."""
    unsure: float


class Bin(msgspec.Struct, frozen=True):
    said: float
    happened: float
    count: int


class Reliability(msgspec.Struct, frozen=True):
    log_loss: float
    bins: list[Bin]


class Figures(msgspec.Struct, frozen=True):
    tested: int
    accuracy: float
    """The share called by its label. Unsure is not right."""
    auc: float | None
    confusion: list[list[int]]
    """By class, then by call."""
    histogram: Histogram
    curve: list[CurvePoint]
    naive: Reliability
    calibrated: Reliability


class Report(msgspec.Struct, frozen=True):
    noun: str
    """What an item is: `message` or `row`."""
    classes: list[str]
    calls: list[str]
    """The classes, then Unsure if the model can say that."""
    labelled: int
    findings: list[str]
    """The answer in plain sentences, the most important first."""
    notes: list[str]
    """How the figures were made, and how far they can be trusted."""
    figures: Figures | None
    """None when there are too few labels to tell."""


class SweepPoint(msgspec.Struct, frozen=True):
    alpha: float
    log_loss: float
    spread: float


class Sweep(msgspec.Struct, frozen=True):
    points: list[SweepPoint]
    current: float
    better: float | None
    """The best smoothing, if it beats the current one by more than noise."""
    finding: str


class Clue(msgspec.Struct, frozen=True):
    """A word or a value that points to one class."""

    word: str
    pull: float
    inside: int
    """How many labelled items of that class hold it."""
    outside: int


@dataclass(frozen=True)
class Correlations:
    names: list[str]
    matrix: NDArray[np.float64]
    """Pearson's r between numbers and two-valued columns, Cramér's V between categories, and otherwise eta."""
    near_duplicates: list[list[str]]
    finding: str


@dataclass(frozen=True)
class Evaluation:
    report: Report
    cells: dict[tuple[int, int], NDArray[np.int64]] = field(default_factory=dict)
    """The items behind each cell of the confusion matrix: ids of messages, numbers of rows."""
    clues: list[list[Clue]] = field(default_factory=list)
    """By class, strongest first."""
    clue_rows: dict[str, NDArray[np.intp]] = field(default_factory=dict)
    """For a table, the rows that hold each clue."""
    correlations: Correlations | None = None
    is_provisional: bool = False
    """From a small sample, and without the curve and the clues."""
