"""Writes a source's spam, and all the rest, to two new files. The source itself is only read."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.bayes.evidence import Evidence
from engine.catalog.catalog import Mask, OpenSource
from engine.cleanup.plan import CSV, MBOX, Plan
from engine.errors import SpamLensError
from engine.item import Item
from engine.progress import Progress
from engine.scoring.open_sources import OpenSources
from engine.scoring.scorer import Scorer
from engine.sources.mailboxes.mbox import write_message
from engine.store.files import new_file
from engine.store.spreadsheet import new_csv
from engine.store.windows import allowed_name, extended, may_write, real_path
from engine.verdict import Decider, Verdict
from engine.wording import counted, inert
from resources import FOLDER

_COLUMNS = ("subject", "sender", "date", "verdict", "decided by", "spam probability", "top words", "folder", "body")
_TOP_WORDS = 5
_NO_ORIGINALS = (".pst", ".ost", ".msg")

Write = Callable[[int, Item, Any], None]
"""Takes a row, its item, and its original for an mbox or its evidence for a CSV."""


class Written(NamedTuple):
    ok_file: Path
    ok: int
    spam_file: Path
    spam: int
    rebuilt: int
    """Messages that are text alone, because the source does not hold their originals."""

    def __str__(self) -> str:
        wrote = f"Wrote {self.ok:,} to {self.ok_file} and {self.spam:,} to {self.spam_file}"
        return wrote + (f" · {counted(self.rebuilt, 'message')} as text only, without an original" * bool(self.rebuilt))


def usual_format(source: OpenSource) -> str:
    has_places = any(block.places.filled().any() for block in source.blocks)
    return MBOX if has_places and not source.record.location.lower().endswith(_NO_ORIGINALS) else CSV


def usual_folder(profile_folder: Path, source: OpenSource) -> Path:
    """Beside the source, unless that is inside a mail program's store, or SpamLens's own."""
    path = Path(source.record.location)
    own = (real_path(profile_folder), real_path(FOLDER))
    is_taken = any(map(path.is_relative_to, own)) or any(path.parent.glob("*.msf"))
    is_taken |= any(
        (parent / "prefs.js").exists() or parent.suffix == ".mbox" or parent.parts[-2:] == ("Library", "Mail")
        for parent in path.parents
    )
    if path.is_absolute() and not is_taken and may_write(path.parent):
        return path.parent
    import platformdirs

    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def write_files(
    scorer: Scorer, sources: OpenSources, plan: Plan, spam: Mask, folder: Path, kind: str, progress: Progress
) -> Written:
    """The plan's rows in `spam` go to one file. Every other row, Unsure ones too, goes to the OK file."""
    record, catalog = plan.source.record, plan.snapshot.catalog
    if not extended(folder).is_dir():
        raise SpamLensError(f"{folder} is not a folder.")
    if real_path(folder).is_relative_to(record.location):
        raise SpamLensError(f"{folder} is inside {record.name}, which is never changed; choose another folder.")
    if plan.source.error:
        raise SpamLensError(f"{record.name} was not read to its end, so the new files would lack mail; refresh it.")
    span = catalog.span(record.id)
    rows = np.arange(span.start, span.stop)
    is_spam = np.isin(rows, plan.rows[spam]).tolist()
    places = [place for block in plan.source.blocks for place in block.places.all()]
    items: Iterator[tuple[Item, Any]] = scorer.evidence(catalog.items(rows), _TOP_WORDS)
    if kind == MBOX:
        items = zip(catalog.items(rows), sources.source(record, progress).originals(places), strict=True)
    paths, rebuilt = _free_names(folder, record.name, kind), 0
    with ExitStack() as stack:
        ok_file, spam_file = (stack.enter_context(_mbox(path) if kind == MBOX else _csv(path, plan)) for path in paths)
        for done, (item, extra) in enumerate(items):
            if not done % 100:
                progress.reach("Writing", done / len(rows))
            (spam_file if is_spam[done] else ok_file)(span.start + done, item, extra)
            rebuilt += extra is None
    return Written(paths[0], is_spam.count(False), paths[1], is_spam.count(True), rebuilt)


def _free_names(folder: Path, name: str, kind: str) -> list[Path]:
    stem = re.sub(r"(\.\w{1,5})?(\.gz|\.xz)?$", "", re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name), count=1)
    stem = allowed_name(stem.strip(". ")[:60]) or "Mail"
    pairs = (
        [folder / f"{stem} - {verdict}{f' {number}' * (number > 1)}.{kind}" for verdict in ("OK", "Spam")]
        for number in count(1)
    )
    return next(pair for pair in pairs if not any(os.path.lexists(extended(path)) for path in pair))


@contextmanager
def _mbox(path: Path) -> Iterator[Write]:
    with new_file(path) as file:
        yield lambda row, item, raw: write_message(file, _as_message(item) if raw is None else raw, item.date)


@contextmanager
def _csv(path: Path, plan: Plan) -> Iterator[Write]:
    snapshot = plan.snapshot
    with new_csv(path) as write_row:

        def write(row: int, item: Item, evidence: Evidence) -> None:
            write_row(
                [
                    item.subject,
                    item.sender,
                    datetime.fromtimestamp(item.date, UTC).isoformat(" ") if item.date > 0 else "",
                    Verdict(snapshot.verdict[row]).name.lower(),
                    Decider(snapshot.decided_by[row]).name.lower(),
                    f"{0.5 + np.tanh(snapshot.log_odds[row] / 2) / 2:.4f}",
                    "; ".join(f"{bar.term} {bar.pull:+.2f}" for bar in evidence.bars),
                    "; ".join(folder.name for folder in snapshot.catalog.row(row).folders),
                    item.body,
                ]
            )

        write_row(_COLUMNS)
        yield write


def _as_message(item: Item) -> bytes:
    message = EmailMessage()
    if item.sender:
        # As a plain header, since the parser of addresses refuses much of what spam holds.
        message["X-From"] = inert(f"{item.sender_name} <{item.sender}>".strip())
    message["Subject"] = inert(item.subject)
    if item.date > 0:
        message["Date"] = format_datetime(datetime.fromtimestamp(item.date, UTC))
    message.set_content(item.body)
    return bytes(message).removeprefix(b"X-")
