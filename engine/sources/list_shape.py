"""Whether a list is a table, and where its titles and its header end."""

from itertools import islice

from msgspec.structs import replace

from engine.sources.grid import LINES, ONE_COLUMN, Grid, Row, count_titles, separators_by_steadiness, split_rows
from engine.sources.list_vocabulary import TEXT_KINDS, column, content_kind, is_generic_name, names_in, plain_name
from engine.sources.source import Ambiguous, Options

PREVIEW_ROWS = 12
_HEADER_SEARCH_ROWS = 20
_TITLE_LINES = 8
_ONE_COLUMN_NAMES = {"subject", "body"}


def choose_separator(named_as_table: bool, options: Options, lines: list[str]) -> str:
    """Subjects are full of commas, so lines are cut only on evidence of a table."""
    lines = [line for line in lines if not line.startswith("# ")] or lines
    first = next((row for row in split_rows(iter(lines), ONE_COLUMN) if any(row)), [""])
    one_name = options.header is not False and bool(names_in(first) & _ONE_COLUMN_NAMES)
    ranked = separators_by_steadiness(lines)
    tables = {separator: [row for row in split_rows(iter(lines), separator) if any(row)] for _, separator in ranked}
    for share, separator in ranked:
        if one_name and separator in first[0]:  # A header such as "subject;" or ",subject".
            return separator
        for n, row in enumerate(tables[separator][:_HEADER_SEARCH_ROWS]):
            kinds = names_in(row) if len(row) > 1 else set()
            as_table = not one_name and (share >= 0.8 or (named_as_table and not n))
            if kinds & TEXT_KINDS and (as_table or (len(kinds) > 1 and share >= 0.3)):
                return separator
    if one_name:
        return ONE_COLUMN
    asks_for_column = any(name not in (None, "", "1") for name in (options.text_column, options.label_column))
    for share, separator in ranked:
        rows = [row for row in tables[separator] if len(row) > 1]
        if 3 * len(rows) < 2 * len(tables[separator]):
            continue
        data = rows[1:] or rows
        kinds = {content_kind(column(data, index)) for index in range(len(data[0]))}
        is_evident = named_as_table or len(rows) > 2
        if asks_for_column or (kinds & {"label", "date", "address", "truth"} and (is_evident or separator == "\t")):
            return separator
        is_prose = 2 * sum(f"{separator} " in line for line in lines) > len(rows)
        if is_evident and not is_prose and share >= (0.8 if named_as_table or separator == "\t" else 1):
            return separator
    all_quoted = len(lines) > 1 and all(line.startswith('"') and line.endswith('"') for line in lines if line)
    return ONE_COLUMN if named_as_table or all_quoted else LINES


def count_lines_set_apart(grid: Grid, sample: list[Row]) -> int:
    """The rows of the sample that are a title beyond doubt: they are comments, or an empty row follows them."""
    top = list(islice(grid.rows(), _TITLE_LINES))
    is_wide = 2 * sum(len(row) > 1 for row in sample) > len(sample)
    if grid.keyed or (not is_wide and names_in(sample[0])):
        return 0
    for n, row in enumerate(top):
        above = [title for title in top[:n] if "".join(title).strip()]
        if not above or not "".join(row).strip():
            continue
        is_apart = not "".join(top[n - 1]).strip() or all(title[0].startswith("#") for title in above)
        if is_wide:
            starts_table = all(sum(map(bool, title)) == 1 for title in above) and sum(map(bool, row)) > 1
        else:
            # With one column, only a header below it can show that a line is not a subject.
            starts_table = "subject" in names_in(row)
            is_apart = is_apart or (grid.separator != LINES and len(above) <= 3)
        if is_apart and starts_table:
            return sample.index(row)
    return 0


def find_header(name: str, rows: list[Row], options: Options) -> int | None:
    """Which of these rows, if any, is the header."""
    if options.header is False:
        return None
    asked = {plain_name(name) for name in (options.text_column, options.label_column) if name and not name.isdecimal()}
    if all(len(row) == 1 for row in rows):
        cell = rows[0][0]
        is_named = names_in([cell]) & _ONE_COLUMN_NAMES or (plain_name(cell) and is_generic_name(cell))
        return 0 if options.header or is_named or plain_name(cell) in asked else None
    titles = count_titles(rows)
    for n, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        kinds = names_in(row)
        if _is_labelled(row, rows[n + 1 :]) and "subject" not in kinds:
            break
        if n < titles and sum(1 for cell in row if cell.strip()) == 1:
            continue
        if asked & set(map(plain_name, row)) or (kinds & TEXT_KINDS and (n <= titles or len(kinds) > 1)):
            return n
    verdict = options.header or _differs(rows[titles], rows[titles + 1 :])
    if verdict is None:
        text = f"{name} may or may not start with a header; say which with --header or --no-header."
        raise Ambiguous(text, "header", rows[titles:][:PREVIEW_ROWS], replace(options, header=True))
    return titles if verdict else None


def _is_labelled(row: Row, below: list[Row]) -> bool:
    """Whether a row such as `spam,Message` is data: the same column holds spam and ham below it."""
    return any(
        content_kind([cell.strip()]) == "label" == content_kind(column(below, index)) for index, cell in enumerate(row)
    )


def _differs(row: Row, below: list[Row]) -> bool | None:
    """Whether a row of unknown names is a header, judged by how unlike the rest it is; None if that is unclear."""
    first = [cell.strip() for cell in row]
    if all(map(is_generic_name, first)) or first == [str(index) for index in range(len(first))]:
        return True
    kinds = [(content_kind([cell]), content_kind(column(below, index))) for index, cell in enumerate(first)]
    typed = [(own, rest) for own, rest in kinds if rest not in ("", "text")]
    if any(own not in ("", "text") and (own, rest) != ("label", "truth") for own, rest in typed):
        return False
    words = max(len(cell.split()) for cell in first)
    if any(own for own, _ in typed):
        return True if words <= 2 else None if words <= 5 else False
    if "label" in names_in(first) and words <= 3 and below:
        return True
    repeats = any(cell and cell in column(below, index) for index, cell in enumerate(first))
    return None if below and not typed and not repeats and words <= 2 else False
