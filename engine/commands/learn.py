"""spamlens learn"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from engine.commands.opening import add_list_options, open_path, open_profile
from engine.commands.table_options import add_learning_options, wants_table
from engine.commands.terminal import say, showing_progress
from engine.commands.values import source_argument, text_argument
from engine.errors import SpamLensError
from engine.teaching.choices import LearningRequest


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        type=source_argument,
        nargs="*",
        metavar="PATH",
        help="a labelled list, or a mailbox with Inbox and Junk",
    )
    parser.add_argument(
        "--spam",
        type=source_argument,
        action="append",
        default=[],
        metavar="PATH",
        help="a source that holds spam; - for one message on standard input",
    )
    parser.add_argument(
        "--ok", type=source_argument, action="append", default=[], metavar="PATH", help="a source that holds good mail"
    )
    parser.add_argument(
        "--as",
        action="append",
        default=[],
        dest="named",
        nargs=2,
        type=source_argument,
        metavar=("NAME", "PATH"),
        help="a source that holds mail of a category",
    )
    parser.add_argument(
        "--forget", type=source_argument, metavar="PATH", help="take back the folder labels that came from a source"
    )
    add_list_options(parser)
    add_learning_options(parser)


def run(arguments: Namespace) -> None:
    named = [*(("spam", path) for path in arguments.spam), *(("ok", path) for path in arguments.ok), *arguments.named]
    if arguments.forget:
        if named or arguments.paths:
            arguments.usage_error("give --forget alone")
        _forget(arguments)
        return
    if not (named or arguments.paths):
        arguments.usage_error("give a PATH, --spam PATH, --ok PATH, --as NAME PATH or --forget PATH")
    if any(path == "-" for _, path in named):
        if len(named) + len(arguments.paths) > 1:
            arguments.usage_error("give - alone; it stands for one message on standard input")
        _learn_message(arguments, text_argument(named[0][0]))
        return
    is_table = wants_table(arguments, bool(named))
    with open_profile(arguments) as triage:
        if is_table:
            from engine.commands import table

            table.learn(arguments, triage)
            return
        with showing_progress() as progress:
            requests = [
                LearningRequest(
                    open_path(triage, path, arguments, progress, scored=bool(arguments.paths)).record.id,
                    whole=text_argument(name),
                )
                for name, path in named
            ]
            for path in arguments.paths:
                source = open_path(triage, path, arguments, progress)
                if not triage.can_learn_from(source):
                    raise SpamLensError(
                        f"{path} holds no labels and no Inbox or Junk folder; say what it is with --spam, --ok or --as."
                    )
                requests.append(LearningRequest(source.record.id))
            change = triage.learn(requests, progress)
        say(str(change))
        if change.finding:
            say(change.finding, "`spamlens review` lists the doubtful ones.")


def _learn_message(arguments: Namespace, name: str) -> None:
    raw = sys.stdin.buffer.read()
    with open_profile(arguments) as triage, showing_progress() as progress:
        change = triage.keeping.label_message(raw, name, progress)
    say(str(change))


def _forget(arguments: Namespace) -> None:
    with open_profile(arguments) as triage, showing_progress() as progress:
        # What the source taught can be taken back after it is gone.
        with suppress(SpamLensError):
            triage.sources.open(arguments.forget, progress, shown=False)
        change = triage.unlearn(arguments.forget, progress)
    if not change.title:
        raise SpamLensError(f"No folder label came from {arguments.forget}; a person's labels always stay.")
    say(str(change))
