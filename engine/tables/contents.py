"""What a table holds: the sum of its steps."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.errors import SpamLensError
from engine.evaluation.trial import Positions
from engine.sources.tabular import cells
from engine.store.history import Edits
from engine.store.windows import real_path
from engine.tables.dataset import NOTHING, Levels, natural_order
from engine.tables.file import TableColumn, TableFile
from engine.tables.setup import MOST_CLASSES, ColumnKind, Setup
from engine.wording import listed


class AddedFile(msgspec.Struct, frozen=True):
    batch: TableFile
    teaches: bool
    """Whether the file's own labels teach. If not, they are there to test the model."""


class Relabel(msgspec.Struct, frozen=True):
    part: str
    rows: list[int]
    name: str
    """Empty to take the user's label away."""


class TableStep(msgspec.Struct, frozen=True):
    """One step."""

    setup: Setup | None = None
    parts: dict[str, AddedFile | None] = {}
    relabels: list[Relabel] = []

    @classmethod
    def of(cls, edits: Mapping[str, Mapping[str, Any]]) -> Self:
        single = {kind: edits[kind][""] for kind in ("setup", "relabels") if kind in edits}
        return msgspec.convert({"parts": edits.get("parts", {}), **single}, cls)

    def edits(self) -> Edits:
        single = {("setup", ""): self.setup, ("relabels", ""): self.relabels}
        parts: Edits = {("parts", key): part for key, part in self.parts.items()}
        return {**parts, **{key: value for key, value in single.items() if value}}


class Labels(NamedTuple):
    classes: list[str]
    given: Positions
    """For each row, the class that its file gives it, or NOTHING."""
    own: Positions
    """The user's."""
    taught: Positions
    """The one that teaches."""
    sought: int
    """The class that the files have least of, such as fraud."""


@dataclass(frozen=True)
class Contents:
    setup: Setup
    parts: Mapping[str, AddedFile]
    relabels: tuple[Relabel, ...] = ()

    @classmethod
    def of(cls, first: TableStep, *later: TableStep) -> "Contents":
        assert first.setup is not None
        return cls(first.setup, {}).after(first, *later)

    def after(self, *actions: TableStep) -> "Contents":
        parts = {**self.parts, **{key: part for action in actions for key, part in action.parts.items()}}
        return replace(
            self,
            setup=next((action.setup for action in reversed(actions) if action.setup), self.setup),
            parts={key: part for key, part in parts.items() if part},
            relabels=(*self.relabels, *(relabel for action in actions for relabel in action.relabels)),
        )

    @cached_property
    def batches(self) -> list[TableFile]:
        return [part.batch for part in self.parts.values()]

    @cached_property
    def spans(self) -> dict[str, range]:
        ends = np.cumsum([len(batch) for batch in self.batches]).tolist()
        return dict(zip(self.parts, map(range, [0, *ends], ends), strict=False))

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def locate(self, row: int) -> tuple[TableFile, int]:
        return next((self.parts[key].batch, row - span.start) for key, span in self.spans.items() if row in span)

    def cell(self, row: int, name: str) -> str:
        batch, at = self.locate(row)
        column = batch.find(name)
        return column.values[column.codes[at]] if column else ""

    def columns(self, name: str) -> list[TableColumn]:
        return [batch.column(name) for batch in self.batches]

    @cached_property
    def labels(self) -> Labels:
        target = next(field for field in self.setup.fields if field.name == self.setup.target)
        meaning = _answer_or_category if target.kind == ColumnKind.YES_NO else cells.category
        typed = TableColumn.of("", [relabel.name for relabel in self.relabels] or [""])
        levels = Levels.of([*self.columns(target.name), typed], meaning)
        given, own = levels.codes[: len(self)], np.full(len(self), NOTHING)
        for relabel, code in zip(self.relabels, levels.codes[len(self) :], strict=False):
            if span := self.spans.get(relabel.part):
                own[np.array(relabel.rows) + span.start] = code
        present = np.flatnonzero(np.bincount(np.concatenate([given, own]) + 1)[1:]).tolist()
        if len(present) > MOST_CLASSES:
            raise SpamLensError(
                f"{target.name} has {len(present):,} different values; a target can have {MOST_CLASSES} classes."
            )
        present.sort(key=lambda code: natural_order(levels.names[code]))
        numbers = np.full(len(levels.names) + 1, NOTHING)
        numbers[present] = np.arange(len(present))
        given, own = numbers[given], numbers[own]
        taught = np.where(own != NOTHING, own, np.where(self.teaches, given, NOTHING))
        sizes = np.bincount(given + 1, minlength=len(present) + 1)[1:]
        sought = len(present) - 1 - int(sizes[::-1].argmin()) if present else 0
        return Labels([levels.names[code] for code in present], given, own, taught, sought)

    @cached_property
    def teaches(self) -> NDArray[np.bool_]:
        return np.repeat([part.teaches for part in self.parts.values()], [len(batch) for batch in self.batches])

    def rows_at(self, positions: list[int], file: str | None) -> Positions:
        """The rows at positions of one file, which need not be named if there is no other."""
        location = file and str(real_path(Path(file).expanduser()))
        keys = [key for key, part in self.parts.items() if part.batch.location == location]
        keys = keys or [key for key, part in self.parts.items() if file in (None, part.batch.name)]
        if len(keys) != 1:
            names = listed([batch.name for batch in self.batches])
            raise SpamLensError(f"The table holds the rows of {names}; say which with --file.")
        span = self.spans[keys[0]]
        if outside := [position for position in positions if not 0 <= position < len(span)]:
            raise SpamLensError(f"There is no position {outside[0]}; they run from 0 to {len(span) - 1}.")
        return np.unique(positions) + span.start

    def relabelling(self, rows: Positions, name: str) -> list[Relabel]:
        within = {key: rows[(rows >= span.start) & (rows < span.stop)] - span.start for key, span in self.spans.items()}
        return [Relabel(key, some.tolist(), name) for key, some in within.items() if len(some)]

    def holding(self, batch: TableFile) -> str | None:
        """The part that has just these cells."""
        return next((key for key, part in self.parts.items() if part.batch.digest == batch.digest), None)

    def with_rows(self, batch: TableFile) -> "Contents":
        """With a file's rows at the end, to be scored and not kept."""
        return self.after(TableStep(parts={"": AddedFile(batch, teaches=False)}))

    def adding(self, batch: TableFile, teaches: bool) -> TableStep:
        """A file that is here already takes the place of its earlier rows, and the user's labels follow their rows."""
        key = self.holding(batch)
        if key and (self.parts[key].teaches or not teaches):
            return TableStep()
        if key:
            return TableStep(parts={key: AddedFile(batch, teaches)})
        key = os.urandom(8).hex()
        old = next((k for k, part in self.parts.items() if part.batch.location == batch.location), None)
        if old is None or (self.parts[old].teaches and not teaches):
            return TableStep(parts={key: AddedFile(batch, teaches)})
        earlier, span = self.parts[old].batch, self.spans[old]
        own = self.labels.own[span.start : span.stop]
        rows_of: dict[str, list[int]] = defaultdict(list)
        gone: list[int] = []
        if (own != NOTHING).any():
            names = [c.name for c in earlier.columns if c.name != self.setup.target and batch.find(c.name)]
            places = {row: place for place, row in enumerate(_told_apart(batch, names))}
            for row, (was, label) in enumerate(zip(_told_apart(earlier, names), own.tolist(), strict=True)):
                if label != NOTHING:
                    rows_of[self.labels.classes[label]].append(places.get(was, len(batch) + len(gone)))
                    gone += [row] * (was not in places)
        relabels = [Relabel(key, rows, name) for name, rows in rows_of.items()]
        return TableStep(parts={old: None, key: AddedFile(_extended(batch, earlier, gone), teaches)}, relabels=relabels)


def _answer_or_category(cell: str, decimal_comma: bool) -> str:
    return "" if cells.is_blank(cell) else cells.answer(cell, decimal_comma) or cells.category(cell, decimal_comma)


def _told_apart(batch: TableFile, names: Iterable[str]) -> Iterator[tuple[tuple[str, ...], int]]:
    """Each row's cells, and which of the rows with those cells it is."""
    seen: dict[tuple[str, ...], int] = defaultdict(int)
    for row in zip(*(batch.column(name).texts() for name in names), strict=True):
        seen[row] += 1
        yield row, seen[row]


def _extended(batch: TableFile, earlier: TableFile, rows: list[int]) -> TableFile:
    """Rows that the user labelled stay, though the file has lost them."""
    if not rows:
        return batch
    columns = []
    for column in batch.columns:
        old = earlier.column(column.name)
        kept = [old.values[code] for code in old.codes[rows].tolist()]
        columns.append(TableColumn.of(column.name, column.texts() + kept, column.decimal_comma))
    return TableFile(batch.name, batch.location, columns)
