"""What an evaluation needs from a kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]

FOLDS = 5


class Prediction(NamedTuple):
    called: Positions
    """A class, or the number of classes for Unsure."""
    naive: NDArray[np.float64]
    """Log probabilities by item and class, up to a constant for each item."""
    calibrated: NDArray[np.float64]


class Run(NamedTuple):
    """How a model is made."""

    taught: Positions
    alpha: float


class Outcome(NamedTuple):
    """A prediction without the raw figures."""

    called: Positions
    calibrated: NDArray[np.float64]


@dataclass(kw_only=True)
class Trial(ABC):
    """Labelled items, and a way to teach a fresh model some of them. It pickles, so it can run in another process."""

    noun: str
    classes: list[str]
    labels: Positions
    keys: NDArray[np.int64]
    """How the caller knows each item."""
    labelled: int
    """How many labels there are in all; more than `labels` holds if that is a sample."""
    alpha: float
    thresholds: tuple[float, ...] = (0.0,)
    """In log odds. Between two of them, the model is unsure."""
    held_back: Positions = field(default_factory=lambda: np.empty(0, np.intp))
    """Items that are only ever tested. Without any, every item takes its turn."""
    untested: Positions = field(default_factory=lambda: np.empty(0, np.intp))
    """Items that only ever teach, because their labels are in doubt."""
    notes: list[str] = field(default_factory=list)
    folds: int = FOLDS
    is_provisional: bool = False
    """A small sample, for figures to show until the full test is done."""

    @abstractmethod
    def groups(self) -> Positions:
        """A number for each item, which its duplicates share."""

    @abstractmethod
    def predict(self, taught: Positions, tested: Positions, alpha: float) -> Prediction: ...

    @abstractmethod
    def findings(self, confusion: NDArray[np.int64], wrong: Positions) -> list[str]:
        """The result in plain sentences."""

    def outcomes(self, runs: Sequence[Run], tested: Positions) -> Iterator[Outcome]:
        """What several models make of the same items."""
        for taught, alpha in runs:
            made = self.predict(taught, tested, alpha)
            yield Outcome(made.called, made.calibrated)

    def uses_alpha(self) -> bool:
        return True


def sample(count: int, most: int) -> Positions:
    """Rising positions: all, or a random choice that is the same each time."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))
