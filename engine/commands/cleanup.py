"""spamlens cleanup"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import TypeVar

import numpy as np

from engine.cleanup import new_files
from engine.cleanup.cleaner import Cleaner
from engine.cleanup.journal import State
from engine.cleanup.plan import Doubt, Plan, folder_name
from engine.commands.opening import add_list_options, open_path, open_profile
from engine.commands.password import with_password
from engine.commands.terminal import say, say_json, showing_progress, warn
from engine.commands.values import path_argument, source_argument
from engine.errors import SpamLensError
from engine.item import format_ids, parse_id
from engine.progress import Progress
from engine.rows.catalog import Mask
from engine.rows.reader import is_account
from engine.sources.folders import QUARANTINE_FOLDER
from engine.sources.imap.address import parse_address
from engine.teaching.labelling import counted
from engine.triage import Triage
from engine.verdict import Decider, percent

T = TypeVar("T")

_LATEST = 0


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", type=source_argument, nargs="?", metavar="PATH", help="an account, a Maildir, or any other source"
    )
    verb = parser.add_mutually_exclusive_group()
    verb.add_argument("--apply", action="store_true", help="make the moves; for a file, write two new files")
    verb.add_argument(
        "--undo", nargs="?", type=int, const=_LATEST, metavar="N", help="reverse the last batch, or batch N"
    )
    verb.add_argument("--back", nargs="+", metavar="ID", help="move these items out of quarantine")
    verb.add_argument("--history", action="store_true", help="list the batches")
    parser.add_argument("--to", default=QUARANTINE_FOLDER, metavar="FOLDER", help="for spam (default: %(default)s)")
    parser.add_argument("--categories", action="store_true", help="also file each category in a folder of its name")
    parser.add_argument("--all", action="store_true", help="include what is left out by default")
    parser.add_argument("--include", action="append", default=[], metavar="ID", help="include an item that is left out")
    parser.add_argument("--skip", action="append", default=[], metavar="ID", help="leave an item out")
    parser.add_argument(
        "--output", type=path_argument, metavar="DIR", help="for the new files (default: beside the source)"
    )
    parser.add_argument("--format", choices=(new_files.MBOX, new_files.CSV), help="of the new files")
    parser.add_argument("--json", action="store_true", help="print the proposals as JSON Lines")
    add_list_options(parser)


def run(arguments: Namespace) -> None:
    if (arguments.undo is not None or bool(arguments.back) or arguments.history) == bool(arguments.path):
        arguments.usage_error("give either a PATH or one of --undo, --back and --history")
    with open_profile(arguments) as triage:
        cleaner = Cleaner(triage)
        if arguments.path:
            _clean_up(triage, cleaner, arguments)
        elif arguments.history:
            for batch in cleaner.history():
                when, route = datetime.fromtimestamp(batch.made), f"{batch.name} to {', '.join(batch.targets)}"
                say(f"{batch.id:4}  {when:%Y-%m-%d %H:%M}  {counted(batch.size, 'message')}  {route}  {batch.standing}")
        elif arguments.back:
            found = cleaner.quarantined([parse_id(text) for text in arguments.back])
            if not found:
                raise SpamLensError("None of these items is in quarantine.")
            for number, items in found.items():
                say(str(_do(triage, partial(cleaner.undo, number, items=items))))
        else:
            batches = [b for b in cleaner.history() if b.can_undo and arguments.undo in (_LATEST, b.id)]
            if not batches:
                raise SpamLensError("There is no such clean-up to undo; --history lists them.")
            # After an undo that was cut short, the same command finishes it and leaves the batch before alone.
            batch = next((batch for batch in batches if batch.counts[State.RETURNING]), batches[0])
            say(str(_do(triage, partial(cleaner.undo, batch.id))))


def _do(triage: Triage, work: Callable[[Progress], T]) -> T:
    with showing_progress() as progress:
        return with_password(triage.sources, lambda: work(progress))


def _clean_up(triage: Triage, cleaner: Cleaner, arguments: Namespace) -> None:
    folder, tell = folder_name(arguments.to), warn if arguments.json else say
    _recover(triage, cleaner, arguments.path, tell)
    source = _do(triage, partial(open_path, triage, arguments.path, arguments))
    plan = _do(triage, lambda progress: cleaner.plan(source.record.id, progress, folder, arguments.categories))
    ticked = _ticked(plan, arguments)
    _print(plan, ticked, arguments.json)
    if plan.store is None and (arguments.categories or folder != QUARANTINE_FOLDER):
        warn(f"{source.record.name} is never changed, so --to and --categories do not apply.")
    if plan.may_be_emptied:
        warn(f"Many providers empty {folder} on a timer, and mail that is gone cannot be moved back.")
    wants_files = plan.store is None or arguments.output or arguments.format
    left_out = f"; {len(plan) - ticked.sum():,} left out (--include or --all takes them)" * (not ticked.all())
    if not arguments.apply:
        verb = "write {} to a spam file and the rest to an OK file" if wants_files else "move {}"
        tell(f"Nothing has changed; --apply would {verb.format(counted(int(ticked.sum())))}{left_out}")
    elif wants_files:
        output = arguments.output or new_files.usual_folder(triage, source)
        kind = arguments.format or new_files.usual_format(source)
        tell(f"{_do(triage, partial(new_files.write_files, triage, plan, ticked, output, kind))}{left_out}")
    else:
        tell(f"{_do(triage, partial(cleaner.apply, plan, ticked))}{left_out}")


def _recover(triage: Triage, cleaner: Cleaner, path: str, tell: Callable[[str], None]) -> None:
    account = parse_address(path).account if is_account(path) else None
    for batch in cleaner.unfinished():
        # The password that was given is for one account, and must not be sent to another.
        if batch.location == account or not is_account(batch.location):
            with suppress(*(() if batch.location == account else (SpamLensError,))):
                if outcome := _do(triage, partial(cleaner.recover, batch.id)):
                    tell(f"Finished an interrupted clean-up: {outcome}")
                continue
        warn(f"A clean-up of {batch.name} is unfinished; `spamlens cleanup {batch.location}` finishes it.")


def _ticked(plan: Plan, arguments: Namespace) -> Mask:
    ids = plan.sheet.catalog.ids[plan.rows]
    included, skipped = ([parse_id(text) for text in texts] for texts in (arguments.include, arguments.skip))
    for text, number in zip([*arguments.include, *arguments.skip], [*included, *skipped], strict=True):
        if number not in ids:
            raise SpamLensError(f"{text} is not among the proposed items; nothing was changed.")
    ticked: Mask = (plan.ticked() | arguments.all | np.isin(ids, included)) & ~np.isin(ids, skipped)
    return ticked


def _print(plan: Plan, ticked: Mask, as_json: bool) -> None:
    sheet = plan.sheet
    for index, (at, id_) in enumerate(zip(plan.rows.tolist(), format_ids(sheet.catalog.ids[plan.rows]), strict=True)):
        row, decider, log_odds = sheet.catalog.row(at), Decider(sheet.decided_by[at]), float(sheet.log_odds[at])
        origin, target = ", ".join(folder.name for folder in row.folders), plan.target(index) if plan.store else None
        left_out = None if ticked[index] else str(Doubt(plan.doubts[index])) or "Skipped"
        if as_json:
            facts = {"id": id_, "subject": row.subject, "sender": row.sender, "decided_by": decider.name.lower()}
            say_json([{**facts, "log_odds": log_odds, "from": origin, "to": target, "left_out": left_out}])
        else:
            by = {Decider.USER: "you", Decider.RULE: "rule"}.get(decider) or percent(log_odds)
            route = f"left out: {left_out.lower()}" if left_out else f"{origin} -> {target or 'spam file'}".strip()
            say(f"{id_}  {by:>4}  [{route}]  {row.subject}" + (f"  <{row.sender}>" if row.sender else ""))
