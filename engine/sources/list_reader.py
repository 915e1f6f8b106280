"""Cuts a list into parts once its layout is known, and turns its rows into entries."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import msgspec
from msgspec.structs import replace

from engine.errors import SpamLensError
from engine.item import Item
from engine.sources import limits, list_dates
from engine.sources.files import File, digest
from engine.sources.grid import (
    LINES,
    ONE_COLUMN,
    SAMPLE_ROWS,
    Grid,
    Row,
    open_grid,
    separators_by_steadiness,
    split_rows,
)
from engine.sources.headers import header_text, split_sender
from engine.sources.list_columns import LABEL_WORDS, Layout, Survey, column, content_kind, names_in, names_text
from engine.sources.source import Entry, Options, Part
from engine.sources.text import body_text, one_line

_FIRST_PART_ROWS = 2000
_PART_ROWS = 20_000
_PART_BYTES = 5 * limits.MB
_STEP_ROWS = 500
_TAG = re.compile(
    r"\s*(?:[\[(](spam|junk|ok|ham)[\])]:?|(spam|junk|ok|ham)(?:\s*[:,;|]|\s+-(?=\s)|(?=\s)))", re.IGNORECASE
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_SHOWN_OF_LONG_TEXT = 200


def list_parts(file: File, options: Options) -> Iterator[Part]:
    grid = open_grid(file, options.sheet, partial(_choose_separator, file, options), names_text)
    layout = _layout(file, grid, options)
    rows, size = _data_rows(grid, layout), max(file.size(), 1)
    most, done = _FIRST_PART_ROWS, 0
    while True:
        steps: list[bytes] = []
        while len(steps) * _STEP_ROWS < most and sum(map(len, steps)) < _PART_BYTES:
            if not (step := list(islice(rows, _STEP_ROWS))):
                break
            steps.append(msgspec.msgpack.encode(step))
        if not steps:
            break
        done += sum(map(len, steps))
        # Packed rows are about as long as the text; a workbook is compressed, so there this only creeps towards 1.
        reach = min(done / size, 1.0) if grid.separator or grid.keyed else done / (done + size)
        yield Part(digest("list", layout, steps), partial(_entries, steps, layout), reach)
        most = _PART_ROWS
    if not done:
        raise SpamLensError(f"{file.name} has a header but no rows under it.")


def _choose_separator(file: File, options: Options, lines: list[str]) -> str:
    """Subjects are full of commas, so a line is cut only on evidence of a table."""
    is_table = file.plain_name.suffix.lower() in _TABLE_SUFFIXES
    ranked = separators_by_steadiness(lines)
    tables = {separator: [row for row in split_rows(iter(lines), separator) if any(row)] for _, separator in ranked}
    first = next((row for row in split_rows(iter(lines), ONE_COLUMN) if any(row)), [""])
    one_name = options.header is not False and names_in(first) & {"subject", "body"}
    if any(name not in (None, "", "1") and not one_name for name in (options.text_column, options.label_column)):
        return next((separator for share, separator in ranked if share >= 0.5), ONE_COLUMN)
    for share, separator in ranked:
        if any(separator in first[0][-1:] for _ in one_name or ()):
            return separator
        for n, row in enumerate(tables[separator][:20]):
            kinds = names_in(row) if len(row) > 1 else set()
            if kinds & {"subject", "body", "title"} and (len(kinds) > 1 or (not one_name and (share >= 0.8 or not n))):
                if len(kinds) > 1 or is_table or share >= 0.8:
                    return separator
    if one_name:
        return ONE_COLUMN
    for share, separator in ranked:
        rows = [row for row in tables[separator] if len(row) > 1]
        if len(rows) < 0.7 * len(tables[separator]):
            continue
        body = rows[1:] or rows
        kinds = {content_kind(column(body, index)) for index in range(len(body[0]))}
        prose = 2 * sum(f"{separator} " in line for line in lines) > len(rows)
        if kinds & {"label", "date", "address"} or ("truth" in kinds and (is_table or len(rows) > 2)):
            return separator
        if share >= 0.8 and not prose and (is_table or (len(rows) > 2 and (separator == "\t" or share == 1))):
            return separator
    quoted = all(line.startswith('"') and line.endswith('"') for line in lines if line)
    return ONE_COLUMN if is_table or (quoted and len(lines) > 1) else LINES


def _filled(grid: Grid) -> Iterator[Row]:
    # A lone pair of quotes is how CSV writers spell a row whose one cell is empty.
    return (row for row in grid.rows() if row and (row[0].strip() or "".join(row).strip() or row == [""]))


def _data_rows(grid: Grid, layout: Layout) -> Iterator[Row]:
    return islice(_filled(grid), layout.skip, None)


def _layout(file: File, grid: Grid, options: Options) -> Layout:
    sample = list(islice(_filled(grid), SAMPLE_ROWS))
    if not sample:
        raise SpamLensError(f"{file.name} is empty.")
    titles = _titles_above_one_column(grid, sample) if options.header is not False else 0
    survey = Survey(file.name, sample[titles:], options, grid.keyed)
    layout = survey.layout()
    layout = replace(layout, skip=layout.skip + titles, separator=grid.separator)
    if layout.width == 1 and not layout.header and options.label_column is None:
        return replace(layout, tagged=all(_TAG.match(row[0]) for row in _filled(grid)))
    if layout.date is None:
        return layout
    order: bool | str | None = options.day_first
    if order is None and any(map(list_dates.needs_order, column(sample[layout.skip :], layout.date))):
        order = list_dates.order_of(row[layout.date] for row in _data_rows(grid, layout) if layout.date < len(row))
    if isinstance(order, str):
        cause = (
            f"has dates such as {order[:40]!r} that can be read two ways; say which with --day-first or --month-first"
        )
        raise survey.doubt(cause, "day_first", replace(options, day_first=True))
    return replace(layout, day_first=order is not False)


def _titles_above_one_column(grid: Grid, sample: list[Row]) -> int:
    """With one column, only the header below it can show that a line is a title and not a subject."""
    if any(len(row) > 1 for row in sample) or names_in(sample[0]):
        return 0
    top = list(islice(grid.rows(), 8))
    for n, row in enumerate(top):
        if n and row and "subject" in names_in(row):
            above = [title for title in top[:n] if "".join(title).strip()]
            set_apart = len(above) < n or all(title[0].startswith("#") for title in above)
            return len(above) if set_apart or (grid.separator != LINES and len(above) <= 3) else 0
    return 0


def _entries(steps: list[bytes], layout: Layout) -> list[Entry]:
    rows: Iterator[Row] = chain.from_iterable(map(msgspec.msgpack.decode, steps))
    if layout.tagged:
        return [_tagged_entry(row[0]) for row in rows]
    header = list(layout.header) if layout.width > 1 and not layout.keyed else None
    # Exports that were joined end to end repeat their header.
    return [_entry(row, layout) for row in rows if row != header]


def _tagged_entry(line: str) -> Entry:
    tag = _TAG.match(line)
    if tag is None:
        return Entry(Item(_subject(line)))
    return Entry(Item(_subject(line[tag.end() :])), label=LABEL_WORDS[(tag[1] or tag[2]).casefold()])


def _subject(text: str) -> str:
    return header_text(text) if "=?" in text and text.isascii() else one_line(text)


def _entry(row: Row, layout: Layout) -> Entry:
    problem = ""
    if len(row) != layout.width:
        if layout.keyed:
            return Entry(Item(one_line(row[-1])), problem="This line is not a JSON object.")
        row = _fitted(row, layout)
    text, body, sender, name, date, label = row[layout.text], "", "", "", 0, ""
    if layout.width == 1 and len(text) <= limits.SUBJECT_CHARACTERS:
        return Entry(Item(_subject(text)))
    if layout.label is not None:
        label = " ".join(row[layout.label].replace("\0", "").split())
        label = layout.labels.get(label.lower(), label[:100])
    if layout.sender is not None:
        sender, name = split_sender(one_line(row[layout.sender]))
        name = "" if name.startswith("/") else name  # An Exchange path, which is no use to a reader.
    if layout.sender_name is not None:
        name = one_line(row[layout.sender_name]) or name
    if layout.date is not None and (cell := row[layout.date].strip()):
        parsed = list_dates.parse_cell_date(cell, layout.day_first)
        date, problem = parsed or 0, f"Its date, {cell[:40]!r}, could not be read." if parsed is None else ""
    if layout.body is not None:
        body = row[layout.body]
    elif len(text) > limits.SUBJECT_CHARACTERS:
        text, body = text[:_SHOWN_OF_LONG_TEXT], text
    item = Item(_subject(text), sender.lower(), name, date, body and body_text(body))
    return Entry(item, label=label, problem=problem)


def _fitted(row: Row, layout: Layout) -> Row:
    """A row with the table's width. Extra cells are nearly always unquoted separators inside the text."""
    while len(row) > layout.width and not row[-1].strip():
        row.pop()
    extra = len(row) - layout.width
    if extra <= 0:
        return row + [""] * -extra
    at = layout.text
    if layout.label is not None and layout.label > at and row[layout.label].strip().lower() in layout.labels:
        return row
    if not layout.separator:
        return row
    if layout.body is not None and layout.body > at:
        at = layout.body
    return [*row[:at], layout.separator.join(row[at : at + extra + 1]), *row[at + extra + 1 :]]
