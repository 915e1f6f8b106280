"""spamlens label"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import SPAM
from engine.cleanup.journal import Journal
from engine.commands.opening import open_profile
from engine.commands.terminal import say, showing_progress
from engine.commands.values import text_argument
from engine.errors import SpamLensError
from engine.item import format_ids, parse_id
from engine.progress import Progress
from engine.rows.catalog import Catalog, OpenSource
from engine.rows.library import Library


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as score and review print them")
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument(
        "--as",
        dest="name",
        type=text_argument,
        metavar="NAME",
        help="spam, ok, or a category, which is made if it is new",
    )
    choice.add_argument("--remove", action="store_true", help="take the items' labels away")


def run(arguments: Namespace) -> None:
    ids = np.unique(np.array([parse_id(text) for text in arguments.ids], np.int64))
    with open_profile(arguments) as triage:
        if arguments.remove:
            with showing_progress() as progress:
                change = triage.unlabel(ids, progress)
            if not change.title:
                raise SpamLensError("None of these items has a label.")
            say(str(change))
            return
        with showing_progress() as progress:
            catalog = _catalog_with(ids, triage.sources, progress)
            change = triage.label(catalog, np.flatnonzero(np.isin(catalog.ids, ids)), arguments.name, progress)
        say(str(change))
        if triage.sheet.standing.choices.find_label(arguments.name) != SPAM:
            away = [move.item for move in Journal(triage.profile).quarantined(ids.tolist())]
            for text in format_ids(ids[np.isin(ids, away)]):
                say(f"{text} is in quarantine; `spamlens cleanup --back {text}` moves it back.")


def _catalog_with(ids: NDArray[np.int64], library: Library, progress: Progress) -> Catalog:
    """Look in the cache first, then read the remembered sources again, those last used first."""
    records = sorted(library.remembered(), key=lambda record: (record.used, record.id), reverse=True)
    sources: list[OpenSource] = []
    for load in (library.last_read, lambda record: library.open(record.location, progress, shown=False)):
        for record in records:
            with suppress(SpamLensError):
                source = load(record)
                if (found := np.isin(ids, Catalog([source]).ids)).any():
                    sources.append(source)
                    ids = ids[~found]
            if not len(ids):
                return Catalog(sources)
    raise SpamLensError(f"No source that can be read holds the id {format_ids(ids)[0]}; nothing was labelled.")
