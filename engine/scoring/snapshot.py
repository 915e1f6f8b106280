"""The snapshot: every open row with its verdict, at one moment."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import Strength
from engine.catalog.catalog import Catalog, RowNumbers
from engine.item import Likeness
from engine.teaching.choices import Choices, Rule
from engine.verdict import FIRST_CATEGORY, NO_LABEL, OK, SPAM, Decider, Verdict

Columns = Mapping[str, NDArray[Any]]

NO_OUTCOME = -1
WITHHELD = -2
"""In the `rule` column: an Always OK or category rule fits the row, but it failed its sender check."""
_FEWEST_FLIPS, _LARGE_SHARE = 30, 0.15
RULE_ORDER = (Likeness.SENDER, Likeness.LIST, Likeness.DOMAIN)
"""Where several rules fit a row, the narrowest decides."""

COLUMNS: dict[str, tuple[type[np.generic], float]] = {
    # The model's judgement.
    "log_odds": (np.float64, 0),
    "model_verdict": (np.int8, Verdict.UNSURE),
    "model_category": (np.int16, OK),
    "starter_only": (np.bool_, False),
    "has_evidence": (np.bool_, False),
    # The item's lesson.
    "label": (np.int16, NO_LABEL),
    "strength": (np.uint8, Strength.FOLDER),
    "set_aside": (np.bool_, False),
    "rule": (np.int16, NO_LABEL),
    # The outcome before the last action.
    "before": (np.int16, NO_OUTCOME),
    # Above zero for a row that seems to be in the wrong folder; the higher, the likelier.
    "misfiled": (np.float32, 0),
}
"""Each stored column's type, and its value for a new row."""


@dataclass(frozen=True)
class Overview:
    """What holds for the profile as a whole."""

    choices: Choices = field(default_factory=Choices)
    taught: Mapping[int, int] = field(default_factory=dict)
    """How many items have each label."""
    usable: bool = False
    """Whether the model knows enough to give verdicts."""
    version: str = ""
    """It changes with the labels, rules and settings."""
    undo: str = ""
    """The title of the step that Undo would take back; empty if there is none."""
    redo: str = ""


class Snapshot:
    """Never changes, so any thread may read it. Each array has one value for each row of `catalog`."""

    def __init__(
        self, catalog: Catalog, columns: Columns, overview: Overview, complete: bool, derived: Columns | None = None
    ):
        self.catalog = catalog
        self.columns = columns
        self.overview = overview
        self.complete = complete
        """False between an action and its rescore, while some scores are still the earlier model's."""
        self.log_odds: NDArray[np.float64] = columns["log_odds"]
        self.label: NDArray[np.int16] = columns["label"]
        """The item's label, a person's or a folder's, or NO_LABEL."""
        self.set_aside: NDArray[np.bool_] = columns["set_aside"]
        self.misfiled: NDArray[np.float32] = columns["misfiled"]
        self.has_evidence: NDArray[np.bool_] = columns["has_evidence"]
        """False where the model knows nothing in the row, so that its score is no lean."""

        self._derived = derived = derived or _derive(columns)
        self.rule_withheld: NDArray[np.bool_] = derived["rule_withheld"]
        """The rows that the model decides in spite of an Always OK rule, because their sender check failed."""
        self.decided_by: NDArray[np.int8] = derived["decided_by"]
        self.verdict: NDArray[np.int8] = derived["verdict"]
        self.category: NDArray[np.int16] = derived["category"]
        """A category's label, or OK for none. Spam has none."""
        self.starter_only: NDArray[np.bool_] = derived["starter_only"]
        """Spam verdicts that rest on the starter model alone."""
        self.outcome: NDArray[np.int16] = derived["outcome"]
        self.changed: NDArray[np.bool_] = (columns["before"] != NO_OUTCOME) & (columns["before"] != self.outcome)
        """The rows that the last action flipped, other than those that a person labelled in it."""
        self.category_counts = Counter(
            {label: np.count_nonzero(self.category == label) for label in overview.choices.categories}
        )

    def patched(
        self, rows: RowNumbers, values: Columns, overview: Overview, complete: bool, **notes: NDArray[Any]
    ) -> "Snapshot":
        """The same with new values for some rows. `notes` are whole columns on which no verdict depends."""
        columns = {
            **self.columns,
            **{name: _patched(self.columns[name], rows, values[name]) for name in values},
            **notes,
        }
        of_rows = _derive({name: column[rows] for name, column in columns.items()})
        derived = {name: _patched(column, rows, of_rows[name]) for name, column in self._derived.items()}
        return Snapshot(self.catalog, columns, overview, complete, derived)

    def __len__(self) -> int:
        return len(self.catalog)

    def upheaval(self) -> str:
        """A sentence on the last action if it flipped a large share of the verdicts; otherwise nothing."""
        rows = np.flatnonzero(self.changed)
        before, now = self.columns["before"][rows] % len(Verdict), self.verdict[rows]
        flipped = np.count_nonzero(before != now)
        spam = np.count_nonzero(self.verdict == Verdict.SPAM.value)
        was = spam + np.count_nonzero(before == Verdict.SPAM.value) - np.count_nonzero(now == Verdict.SPAM.value)
        if flipped < _FEWEST_FLIPS or (flipped < _LARGE_SHARE * len(self) and was < 2 * spam):
            return ""
        return f"That changed {flipped:,} of {len(self):,} verdicts: Spam went from {was:,} to {spam:,}."

    def brought_up_to(self, latest: "Snapshot") -> "Snapshot":
        """These rows, with the latest verdicts for those that are still there."""
        if self.catalog is latest.catalog:
            return latest
        moved = latest.catalog.rows_from(self.catalog, np.arange(len(self)))
        columns = {name: column.copy() for name, column in self.columns.items()}
        for name, column in columns.items():
            column[moved >= 0] = latest.columns[name][moved[moved >= 0]]
        return Snapshot(self.catalog, columns, latest.overview, latest.complete)

    def rule_of(self, row: int) -> Rule | None:
        """The rule that decides a row unless a label overrides it; failing that, the one that is withheld."""
        block, at = self.catalog.locate(row)
        found = (self.overview.choices.rule_for(kind, block.likeness(kind, at)) for kind in RULE_ORDER)
        rules = filter(None, found)
        return min(rules, key=lambda rule: rule.label != SPAM and bool(block.is_forged(rule.kind)[at]), default=None)


def _derive(columns: Columns) -> Columns:
    """A person's label comes before a rule, and a rule before the model."""
    label, rule = columns["label"], columns["rule"]
    by_user = (label != NO_LABEL) & (columns["strength"] == Strength.PERSON.value)
    by_rule = (rule >= 0) & ~by_user
    by_model = ~(by_user | by_rule)
    # Sums of masks are several times quicker than np.where on a million rows.
    called_spam = (by_user & (label == SPAM)) | (by_rule & (rule == SPAM))
    verdict = by_model * columns["model_verdict"] + called_spam * np.int8(Verdict.SPAM)
    is_filed = by_rule & (rule >= FIRST_CATEGORY)
    category = by_user * label + is_filed * rule + ~(by_user | is_filed) * columns["model_category"]
    category *= verdict != Verdict.SPAM.value
    return {
        "rule_withheld": (rule == WITHHELD) & ~by_user,
        "decided_by": by_user * np.int8(Decider.USER) + by_rule * np.int8(Decider.RULE),
        "verdict": verdict,
        "category": category,
        "starter_only": columns["starter_only"] & by_model,
        "outcome": category * np.int16(len(Verdict)) + verdict,
    }


def _patched(column: NDArray[Any], rows: RowNumbers, values: NDArray[Any]) -> NDArray[Any]:
    if np.array_equal(column[rows], values):
        return column
    column = column.copy()
    column[rows] = values
    return column


def blank_columns(rows: int) -> dict[str, NDArray[Any]]:
    return {name: np.full(rows, value, dtype) for name, (dtype, value) in COLUMNS.items()}
