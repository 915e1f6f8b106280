"""spamlens score"""

from argparse import ArgumentParser, Namespace

import numpy as np

from engine.commands.listing import print_records, records
from engine.commands.opening import add_list_options, open_path, open_profile
from engine.commands.terminal import showing_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("--explain", action="store_true", help="add the evidence behind each score")
    add_list_options(parser)


def run(arguments: Namespace) -> None:
    with open_profile(arguments) as triage:
        with showing_progress() as progress:
            sources = [open_path(triage, path, arguments, progress) for path in arguments.paths]
            triage.rescore(progress)
        sheet = triage.sheet
        for source in sources:
            span = sheet.catalog.span(source.record.id)
            for batch in records(triage, sheet, np.arange(span.start, span.stop), span.start, arguments.explain):
                print_records(batch, arguments.json)
