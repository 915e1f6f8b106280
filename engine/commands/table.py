"""spamlens table, and the share of learn and score that concerns tables."""

import csv
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from engine.commands.listing import PRIOR, Pull
from engine.commands.opening import open_profile
from engine.commands.terminal import say, say_json, showing_progress, warn
from engine.commands.values import path_argument, text_argument
from engine.errors import SpamLensError
from engine.evaluation.wording import chance
from engine.progress import Progress
from engine.store.profile import Profile
from engine.tables import shelf
from engine.tables.batch import Batch, listed, read_batch
from engine.tables.setup import Kind, Setup, suggest_setup, unreadable
from engine.tables.shelf import Shelved
from engine.teaching.labelling import counted

if TYPE_CHECKING:
    from engine.tables.scores import Scores

_CELLS_SHOWN = 6
_ROWS_AT_A_TIME = 2000


class Record(msgspec.Struct, gc=False):
    position: int
    category: str
    decided_by: str
    label: str | None
    probability: float
    naive: dict[str, float]
    toward: str
    against: str
    log_odds: float
    evidence: list[Pull] | UnsetType = UNSET
    counted: dict[str, int] | UnsetType = UNSET


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="TABLE", help="its number, name or target; leave out to list all")
    parser.add_argument(
        "positions", nargs="*", type=int, metavar="POSITION", help="rows to label, as score numbers them"
    )
    parser.add_argument("--file", metavar="PATH", help="the file that the positions are in, if the table has several")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--as", dest="label", type=text_argument, metavar="CLASS", help="give the rows your own label, which is final"
    )
    choice.add_argument("--remove", action="store_const", const="", dest="label", help="take your labels away")
    choice.add_argument("--undo", action="store_true", help="take back the table's last step")
    choice.add_argument("--redo", action="store_true")
    choice.add_argument(
        "--export", type=path_argument, metavar="FILE", help="write the rows and their classes to a new CSV file"
    )
    choice.add_argument("--forget", action="store_true", help="erase the table's rows, labels and model for good")


def run(arguments: Namespace) -> None:
    acts = arguments.undo or arguments.redo or arguments.export or arguments.forget or arguments.label is not None
    if acts and not arguments.name:
        arguments.usage_error("say which TABLE")
    if bool(arguments.positions) != (arguments.label is not None):
        arguments.usage_error("POSITION goes together with --as or --remove")
    with open_profile(arguments) as triage:
        if not arguments.name:
            tables = enumerate(shelf.shelved(triage.profile), 1)
            lines = [f"{number}  {table.name}  tells {table.setup.target}" for number, table in tables]
            say(*lines or ["There are no tables; `spamlens learn --target COLUMN TABLE` makes one."])
            return
        found = shelf.find(triage.profile, arguments.name)
        if not acts:
            say(*_described(found.setup))
            return
        table = found.open(triage.profile)
        if arguments.forget:
            table.forget()
            say(f"Forgot {table.name}")
        elif arguments.undo or arguments.redo:
            say((table.undo() or "Nothing to undo") if arguments.undo else (table.redo() or "Nothing to redo"))
        elif arguments.export:
            from engine.tables.export import export

            scores = table.state().scores
            with showing_progress() as progress:
                count = export(scores, np.arange(len(scores.contents)), arguments.export, progress)
            say(f"Exported {counted(count, 'row')} to {arguments.export}")
        else:
            contents = table.state().scores.contents
            rows = contents.rows_at(arguments.positions, arguments.file)
            say(str(table.state(table.label(contents, rows, arguments.label))))


def learn(arguments: Namespace, profile: Profile) -> None:
    with showing_progress() as progress:
        batches = [read(path, arguments, progress) for path in arguments.paths]
    for batch in batches:
        setup = suggest_setup(batch, arguments.target)
        known = shelf.like(profile, batch, setup.target)
        setup = _with_options(known.setup if known else setup, batch, arguments)
        if known:
            did = known.open(profile).add(batch, teaches=True, setup=setup)
        else:
            known, did = shelf.create(profile, batch, setup)
        say(did or "Nothing new to learn", *_described(setup))
        for problem in unreadable(batch, setup):
            warn(problem)
        if len(known.open(profile).contents().labels.classes) < 2:
            warn(f"{setup.target} has fewer than two classes so far, so nothing can be scored yet.")


def for_paths(arguments: Namespace, profile: Profile) -> dict[str, Shelved]:
    """The table that is to score each path that is not mail."""
    if arguments.table:
        return dict.fromkeys(arguments.paths, shelf.find(profile, arguments.table))
    if arguments.text_column:
        return {}
    found = {
        path: shelf.for_file(profile, Path(path).expanduser(), arguments.sheet, arguments.header)
        for path in arguments.paths
    }
    return {path: table for path, table in found.items() if table}


def read(path: str, arguments: Namespace, progress: Progress) -> Batch:
    return read_batch(Path(path).expanduser(), progress, arguments.sheet, arguments.decimal_comma, arguments.header)


def scored(found: Shelved, path: str, arguments: Namespace, profile: Profile) -> tuple["Scores", range]:
    """A table's scores with a file's rows among them, and which those are. Nothing is stored."""
    from engine.tables.scores import Scores
    from engine.tables.table import check_columns

    with showing_progress() as progress:
        batch = read(path, arguments, progress)
    contents = found.open(profile).contents()
    check_columns(batch, contents.setup)
    for problem in unreadable(batch, contents.setup):
        warn(problem)
    if not (part := contents.holding(batch) or ""):
        contents = contents.with_rows(batch)
    scores = Scores.of(contents)
    if scores.model is None:
        raise SpamLensError(f"The table {found.name} needs labelled rows of two classes before it can score.")
    return scores, contents.spans[part]


def score(found: Shelved, path: str, arguments: Namespace, profile: Profile) -> None:
    scores, span = scored(found, path, arguments, profile)
    for start in range(0, len(span), _ROWS_AT_A_TIME):
        records = _records(scores, span[start : start + _ROWS_AT_A_TIME], span.start, arguments.explain)
        if arguments.json:
            say_json(records)
        else:
            say(*(line for record in records for line in _lines(record, scores, span[record.position])))


def _with_options(setup: Setup, batch: Batch, arguments: Namespace) -> Setup:
    for choice in arguments.kind:
        name, _, kind = choice.rpartition("=")
        if kind not in list(Kind):
            arguments.usage_error(f"--kind takes COLUMN=KIND, where KIND is one of {', '.join(Kind)}")
        setup = setup.with_kind(setup.spelling(batch.named(name)), Kind(kind))
    if arguments.columns is not None:
        wanted = [arguments.columns] if batch.find(arguments.columns) else next(csv.reader([arguments.columns]), [])
        setup = setup.using([setup.spelling(batch.named(name.strip())) for name in wanted])
    return setup if arguments.alpha is None else msgspec.structs.replace(setup, alpha=arguments.alpha)


def _described(setup: Setup) -> Iterator[str]:
    for kind in Kind:
        if names := [field.name for field in setup.evidence if field.kind == kind]:
            yield f"  {kind}: {listed(names)}"
    if names := [field.name for field in setup.fields if not field.used and field.name != setup.target]:
        yield f"  left out: {listed(names)}"


def _records(scores: "Scores", span: range, first: int, explain: bool) -> list[Record]:
    from engine.tables.explanation import combination

    rows, labels = np.array(span), scores.contents.labels
    names = np.array([*labels.classes, None], object)
    records = list(
        map(
            Record,
            (rows - first).tolist(),
            names[scores.category[rows]],
            np.where(labels.own[rows] >= 0, "user", "model").tolist(),
            names[labels.given[rows]],
            scores.probability[rows].tolist(),
            [dict(zip(labels.classes, naive, strict=True)) for naive in scores.naive(rows).tolist()],
            names[scores.predicted[rows]],
            names[scores.runner_up[rows]],
            scores.log_odds[rows].tolist(),
        )
    )
    if explain:
        pulls = scores.pulls(rows)
        counts: dict[tuple[int, ...], dict[str, int] | UnsetType] = {}
        for at, (row, record) in enumerate(zip(span, records, strict=True)):
            bars = sorted((Pull(name, float(of[at])) for name, of in pulls.columns.items()), key=lambda b: -abs(b.pull))
            record.evidence = [Pull(PRIOR, float(pulls.prior[at])), *bars]
            if len(scores.dataset.levels) == len(bars):
                values = tuple(int(levels.codes[row]) for levels in scores.dataset.levels.values())
                if values not in counts:
                    found = combination(scores, row)
                    counts[values] = dict(zip(labels.classes, found.counted, strict=True)) if found else UNSET
                record.counted = counts[values]
    return records


def _lines(record: Record, scores: "Scores", row: int) -> Iterator[str]:
    contents = scores.contents
    by = "you" if record.decided_by == "user" else chance(record.probability)
    shown = ", ".join(contents.cell(row, field.name)[:40] for field in contents.setup.evidence[:_CELLS_SHOWN])
    yield f"{record.position:>7}  {record.category:12} {by:>4}  {shown}"
    if record.evidence:
        for pull in record.evidence:
            cell = contents.cell(row, pull.feature)[:40]
            yield f"{pull.pull:+26.2f}  {pull.feature}" + (f": {cell}" if cell else "")
        yield f"{record.log_odds:+26.2f}  (total, for {record.toward} against {record.against})"
    if record.counted:
        yield f"{'':28}Taught rows with these values: " + ", ".join(f"{n:,} of {c}" for c, n in record.counted.items())
