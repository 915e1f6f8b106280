"""spamlens learn"""

from argparse import ArgumentParser, Namespace

from engine.commands.opening import add_list_options, open_path, open_profile
from engine.commands.table_options import add_learning_options, wants_table
from engine.commands.terminal import say, showing_progress
from engine.commands.values import source_argument, text_argument
from engine.errors import SpamLensError
from engine.teaching.folders import Course, can_teach


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        type=source_argument,
        nargs="*",
        metavar="PATH",
        help="a labelled list, or a mailbox with Inbox and Junk",
    )
    parser.add_argument(
        "--spam", type=source_argument, action="append", default=[], metavar="PATH", help="a source that holds spam"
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
    add_list_options(parser)
    add_learning_options(parser)


def run(arguments: Namespace) -> None:
    named = [*(("spam", path) for path in arguments.spam), *(("ok", path) for path in arguments.ok), *arguments.named]
    if not (named or arguments.paths):
        arguments.usage_error("give a PATH, --spam PATH, --ok PATH or --as NAME PATH")
    is_table = wants_table(arguments, bool(named))
    with open_profile(arguments) as triage:
        if is_table:
            from engine.commands import table

            table.learn(arguments, triage.profile)
            return
        with showing_progress() as progress:
            courses = [
                Course(open_path(triage, path, arguments, progress).record.id, whole=text_argument(name))
                for name, path in named
            ]
            for path in arguments.paths:
                source = open_path(triage, path, arguments, progress)
                if not can_teach(source):
                    raise SpamLensError(
                        f"{path} holds no labels and no Inbox or Junk folder; say what it is with --spam, --ok or --as."
                    )
                courses.append(Course(source.record.id))
            change = triage.learn(courses, progress)
        say(str(change))
