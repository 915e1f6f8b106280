"""Items as rows of one model's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.features.batch import join_starts, take_runs

Floats = NDArray[np.float64]
Columns = NDArray[np.int32]


@dataclass(frozen=True)
class Rows:
    """A sparse matrix of ones: row `i` holds `columns[starts[i]:starts[i + 1]]`."""

    columns: Columns
    starts: NDArray[np.int64]
    is_line: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.is_line)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def take(self, rows: ArrayLike | slice) -> Self:
        chosen = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen.astype(np.intp, copy=False)
        return type(self)(*take_runs(self.columns, self.starts, chosen), self.is_line[chosen])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([np.empty(0, np.int32), *(part.columns for part in parts)]),
            join_starts([part.starts for part in parts]),
            np.concatenate([np.empty(0, np.bool_), *(part.is_line for part in parts)]),
        )

    def sums(self, values: NDArray[Any]) -> Floats:
        """Each row's sum of values, which are parallel to `columns`."""
        sums = np.zeros(len(self))
        filled = self.starts[1:] > self.starts[:-1]
        sums[filled] = np.add.reduceat(values, self.starts[:-1][filled], dtype=np.float64)
        return sums
