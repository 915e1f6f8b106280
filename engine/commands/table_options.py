"""The options of learn, score and evaluate that concern tables. Commands on mail import no more of tables than this."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _ArgumentGroup


def add_reading_options(parser: ArgumentParser) -> _ArgumentGroup:
    group = parser.add_argument_group("for tables of numbers and categories")
    group.add_argument("--decimal-comma", action=BooleanOptionalAction, help="whether 1,234 is less than 2")
    return group


def add_learning_options(parser: ArgumentParser) -> None:
    group = add_reading_options(parser)
    group.add_argument("--target", metavar="COLUMN", help="learn each PATH as a table, to tell this column")
    group.add_argument("--columns", metavar="A,B", help="the columns to tell it from (default: all but identifiers)")
    group.add_argument("--alpha", type=float, metavar="X", help="smoothing for categories and words (default: 1)")
    group.add_argument(
        "--kind", action="append", default=[], metavar="COLUMN=KIND", help="number, category, yes/no or text"
    )


def wants_table(arguments: Namespace, has_folders: bool) -> bool:
    if arguments.target is None:
        if arguments.columns is not None or arguments.alpha is not None or arguments.kind:
            arguments.usage_error("--columns, --alpha and --kind go with --target")
    elif has_folders:
        arguments.usage_error("--target goes with a table's PATH, not with --spam, --ok or --as")
    return arguments.target is not None
