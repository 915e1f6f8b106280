"""A batch: the rows of one file, held column by column, as the profile keeps them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray
from xxhash import xxh3_64_hexdigest

from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.tabular import cells
from engine.sources.tabular.grid import read_table
from engine.sources.tabular.list_shape import is_header
from engine.store.windows import real_path
from engine.wording import listed

MOST_COLUMNS = 2000
MOST_CELLS = 20_000_000
_CELLS_AT_A_TIME = 20_000
_CELLS_THAT_TELL = 2000
_ROWS_THAT_TELL = 20


class AmbiguousNumbers(SpamLensError):
    def __init__(self, file: str, column: str, cell: str) -> None:
        super().__init__(
            f"In {file}, the comma of {cell!r} in the column {column} may mark decimals or thousands;"
            " say which with --decimal-comma or --no-decimal-comma."
        )
        self.column, self.cell = column, cell


class TableColumn(msgspec.Struct, dict=True):
    name: str
    values: list[str]
    """Each different cell once, so that each is interpreted once."""
    packed: bytes
    decimal_comma: bool = False

    @classmethod
    def of(cls, name: str, texts: Sequence[str], decimal_comma: bool = False) -> Self:
        seen: dict[str, int] = {}
        packed = _pack(texts, seen)
        return cls(name, list(seen), packed, decimal_comma)

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """For each row, its place in `values`."""
        return np.frombuffer(self.packed, "<i4")

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        return self.read(cells.number, np.float64)

    def read(self, meaning: Callable[[str, bool], object], dtype: DTypeLike) -> NDArray[Any]:
        """Each row's cell, as `meaning` reads it."""
        return np.array([meaning(value, self.decimal_comma) for value in self.values], dtype)[self.codes]

    def texts(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]


class TableFile(msgspec.Struct, dict=True):
    name: str
    location: str
    columns: list[TableColumn]

    def __len__(self) -> int:
        return len(self.columns[0].codes)

    @cached_property
    def _by_name(self) -> dict[str, TableColumn]:
        return {cells.folded(column.name): column for column in self.columns}

    @cached_property
    def digest(self) -> str:
        """The same for the same cells, whatever file they came from."""
        return xxh3_64_hexdigest(msgspec.msgpack.encode([self._by_name[name] for name in sorted(self._by_name)]))

    def find(self, name: str) -> TableColumn | None:
        return self._by_name.get(cells.folded(name))

    def column(self, name: str) -> TableColumn:
        """Empty cells stand in for a column that the file lacks."""
        return self.find(name) or TableColumn(name, [""], bytes(4 * len(self)))

    def named(self, wanted: str) -> str:
        """The name of a column that the user gave by name, or by number counting from 1."""
        if found := self.find(wanted):
            return found.name
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1].name
        names = [column.name for column in self.columns]
        raise SpamLensError(f"{self.name} has no column {wanted!r}; its columns are {listed(names)}.")


def column_names(header: Sequence[str]) -> list[str]:
    """Distinct names: a repeated one is numbered, and a missing one is named for its place."""
    names = []
    seen: Counter[str] = Counter()
    for place, cell in enumerate(header, 1):
        name = stem = " ".join(cell.split()) or f"Column {place}"
        while seen[name.casefold()]:
            seen[stem.casefold()] += 1
            name = f"{stem} ({seen[stem.casefold()]})"
        seen[name.casefold()] = 1
        names.append(name)
    return names


def read_rows(
    path: Path, sheet: str | None, has_header: bool | None, known: Sequence[Collection[str]] = ()
) -> tuple[list[str], Iterator[list[str]]]:
    """The column names and the rows. The names are empty if the first row is a row like the others."""
    first, rows = read_table(path, sheet, known)
    top = list(islice(rows, _CELLS_THAT_TELL // len(first) + _ROWS_THAT_TELL))
    if has_header is None:
        has_header = is_header(first, [row for row in top if row != first], any_names=True)
    return (first, chain(top, rows)) if has_header else ([""] * len(first), chain([first], top, rows))


def read_table_file(
    path: Path,
    progress: Progress,
    sheet: str | None = None,
    decimal_comma: bool | None = None,
    has_header: bool | None = None,
    known: Sequence[Collection[str]] = (),
) -> TableFile:
    """`known` are sets of column names, by which a workbook's sheet is picked."""
    header, rows = read_rows(path, sheet, has_header, known)
    file = path.name.encode(errors="replace").decode()
    if len(header) > MOST_COLUMNS:
        raise SpamLensError(f"{file} has {len(header):,} columns; a table can have {MOST_COLUMNS:,}.")
    seen: list[dict[str, int]] = [{} for _ in header]
    packed = [bytearray() for _ in header]
    even, count = _without_margins(_evened(file, header, rows)), 0
    while chunk := list(islice(even, _CELLS_AT_A_TIME // len(header))):
        count += len(chunk)
        if count * len(header) > MOST_CELLS:
            raise SpamLensError(f"{file} has more than the {MOST_CELLS:,} cells that a table can have.")
        progress.reach(f"Reading {file}: {count:,} rows", 0)
        for texts, values, codes in zip(zip(*chunk, strict=True), seen, packed, strict=True):
            codes += _pack(texts, values)
    if not count:
        raise SpamLensError(f"{file} has no rows below its column names.")
    filled = [place for place, name in enumerate(header) if name or any(seen[place])]
    names = column_names([header[place] for place in filled])
    columns = [TableColumn(name, list(seen[at]), bytes(packed[at])) for name, at in zip(names, filled, strict=True)]
    _settle_decimal_marks(file, columns, decimal_comma)
    return TableFile(file, str(real_path(path)).encode(errors="replace").decode(), columns)


def _pack(texts: Sequence[str], seen: dict[str, int]) -> bytes:
    return np.array([seen.setdefault(text, len(seen)) for text in texts], "<i4").tobytes()


def _evened(file: str, header: list[str], rows: Iterator[list[str]]) -> Iterator[list[str]]:
    width = len(header)
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            if any(row[width:]):
                raise SpamLensError(
                    f"Row {number:,} of {file} has {len(row)} cells under {width} column names;"
                    " put quotes around cells that hold the separator."
                )
            if row[0].startswith("# "):
                continue
            row = (row + [""] * width)[:width]
        # Exports that were joined end to end repeat their column names.
        if row != header:
            yield row


def _without_margins(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """Leaves out a row of units under the column names, and a row of totals at the foot."""
    top = list(islice(rows, _ROWS_THAT_TELL))
    if len(top) > 2 and _are_units(top[0], top[1:]):
        del top[0]
    last = None
    for row in chain(top, rows):
        if last:
            yield last
        last = row
    if last:
        first, *others = filter(None, last)
        # A row of its own would have a class and categories too, where totals leave gaps.
        if not (cells.TOTAL.fullmatch(first) and all(map(cells.is_number, others)) and "" in last):
            yield last


def _are_units(row: list[str], below: list[list[str]]) -> bool:
    """Whether it has words above columns of numbers, and nothing else."""
    filled = [place for place, cell in enumerate(row) if not cells.is_blank(cell)]
    return bool(filled) and all(
        not cells.is_number(row[place]) and all(cells.is_number(other[place]) for other in below) for place in filled
    )


def _settle_decimal_marks(file: str, columns: list[TableColumn], chosen: bool | None) -> None:
    """A column's own cells tell its decimal mark. Where they cannot, as in 1,234, the other columns do."""
    marks = [cells.decimal_marks(column.values[:_CELLS_THAT_TELL]) for column in columns]
    lead = sum(commas - points for points, commas, _ in marks)
    for column, (points, commas, either) in zip(columns, marks, strict=True):
        if points != commas:
            column.decimal_comma = commas > points
        elif either and not lead and chosen is None:
            raise AmbiguousNumbers(file, column.name, either)
        else:
            column.decimal_comma = lead > 0 if chosen is None else chosen
