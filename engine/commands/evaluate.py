"""spamlens evaluate"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import msgspec

from engine.commands.opening import open_profile
from engine.commands.table_options import add_reading_options
from engine.commands.terminal import say, say_json, showing_progress
from engine.commands.values import source_argument
from engine.errors import SpamLensError
from engine.evaluation import wording
from engine.evaluation.mail import mail_trial
from engine.evaluation.report import Clue, Report
from engine.evaluation.trial import Trial
from engine.progress import Progress
from engine.tables.scopes import scopes
from engine.triage import Triage

_CLUES_SHOWN = 15


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", type=source_argument, nargs="*", metavar="FILE", help="a labelled table to test its model on"
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON")
    parser.add_argument("--sweep", action="store_true", help="also try other amounts of smoothing")
    group = add_reading_options(parser)
    group.add_argument("--table", metavar="TABLE", help="a table's model, by its number, name or target")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet to read")
    parser.set_defaults(text_column=None, header=None)


def run(arguments: Namespace) -> None:
    if len(arguments.paths) > 1:
        arguments.usage_error("give at most one FILE")
    from engine.evaluation.measure import evaluate
    from engine.evaluation.smoothing import sweep

    with open_profile(arguments) as triage:
        trial, clues, correlation = _trial(triage, arguments)
    with showing_progress() as progress:
        evaluation = evaluate(trial, progress)
        swept = sweep(trial, progress) if arguments.sweep else None
    report = evaluation.report
    found = zip(report.classes, clues or evaluation.clues, strict=False)
    strongest = {name: some[:_CLUES_SHOWN] for name, some in found}
    if arguments.json:
        say_json([{**msgspec.structs.asdict(report), "strongest": strongest, "sweep": swept}])
        return
    say(*_lines(report))
    if any(strongest.values()):
        say("", "Strongest evidence")
        say(*(f"  {name}: {', '.join(clue.word for clue in some)}" for name, some in strongest.items()))
    if correlation:
        say("", correlation)
    if swept:
        say("", swept.finding, *(f"  {line}" for line in wording.sweep_lines(swept)))


def _trial(triage: Triage, arguments: Namespace) -> tuple[Trial, list[list[Clue]], str]:
    """The mail model's, unless a table is named or the profile has been taught nothing but tables."""
    profile = triage.profile
    if not (arguments.paths or arguments.table):
        with showing_progress() as progress:
            mail = mail_trial(triage, progress)
        if mail.labelled or not scopes(profile):
            return mail, [], ""

    from engine.commands import table
    from engine.tables import shelf
    from engine.tables.clues import find_clues
    from engine.tables.correlation import correlate
    from engine.tables.trial import table_trial

    if arguments.paths:
        [path] = arguments.paths
        if not (found := table.for_paths(arguments, profile).get(path)):
            table.read(path, arguments, Progress())
            raise SpamLensError(f"No table has the columns of {path}; mail is tested on its labels, without a FILE.")
        scores, span = table.scored(found, path, arguments, profile)
        trial = table_trial(scores, span)
        if not len(trial.held_back):
            raise SpamLensError(f"{path} has no row with a {found.setup.target} that the model has not been taught.")
    else:
        latest = max(shelf.shelved(profile), key=lambda one: one.last_step, default=None)
        found = latest if latest and not arguments.table else shelf.find(profile, arguments.table)
        trial = table_trial(scores := found.open(profile).state().scores)
    trial.notes.append(f"This is the model of {found.setup.target} in the table {found.name}.")
    return trial, find_clues(scores).clues, correlate(scores).finding


def _lines(report: Report) -> Iterator[str]:
    yield from (*report.findings, *report.notes)
    if figures := report.figures:
        for title, lines in (
            ("What each label would have been called", wording.confusion_lines(report, figures)),
            (wording.curve_finding(figures), wording.curve_lines(figures)),
            (wording.reliability_finding(report, figures), []),
        ):
            yield from ("", title, *(f"  {line}" for line in lines))
