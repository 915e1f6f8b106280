"""How commands open the profile and their sources."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from engine.catalog.catalog import Catalog, OpenSource
from engine.commands.terminal import showing_progress, warn
from engine.commands.values import text_argument
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.source import Options, is_account
from engine.triage import Triage
from engine.wording import counted


def add_list_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("for lists that can be read in more than one way")
    group.add_argument(
        "--text-column", type=text_argument, metavar="COLUMN", help="the subjects' column, by name or number"
    )
    group.add_argument("--label-column", type=text_argument, metavar="COLUMN", help="the labels' column; '' for none")
    group.add_argument("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    group.add_argument("--day-first", action="store_true", default=None, help="01/02/2024 is 1 February")
    group.add_argument("--month-first", action="store_false", dest="day_first", help="01/02/2024 is 2 January")
    group.add_argument("--sheet", type=text_argument, metavar="NAME", help="the workbook's sheet to read")


def list_options(arguments: Namespace) -> Options | None:
    """None if none was given, so that a source is read as it was last time."""
    options = Options(**{name: getattr(arguments, name) for name in Options.__struct_fields__})
    return None if options == Options() else options


def open_profile(arguments: Namespace) -> Triage:
    triage = Triage(arguments.profile, starter=not arguments.no_starter)
    if triage.is_read_only:
        return triage
    with showing_progress() as progress:
        mended = triage.mend(progress)
    if mended.finding:
        warn(f"{mended.finding} Undo in the window takes this back.")
    return triage


def open_path(triage: Triage, path: str, arguments: Namespace, progress: Progress, scored: bool = True) -> OpenSource:
    if not is_account(path) and _is_pipe(path):
        raise SpamLensError(f"{path} is a pipe, which can be read only once; save its content to a file first.")
    read = partial(triage.sources.open, path, progress, list_options(arguments), shown=False, scored=scored)
    if is_account(path):
        from engine.commands.password import with_password

        read = partial(with_password, triage, read)
    source = read()
    if source.problems:
        rows = Catalog([source])
        first = int(np.argmax(rows.has_problem))
        warn(
            f"{counted(source.problems)} in {source.record.name} could not be read in full;"
            f" the first is at position {first}: {rows.row(first).problem}"
        )
    return source


def _is_pipe(path: str) -> bool:
    with suppress(OSError):  # Opening it as a source says why.
        return Path(path).is_fifo() or (path == "-" and not Path(path).exists())
    return False
