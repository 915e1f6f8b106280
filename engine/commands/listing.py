"""Prints rows, for people or as JSON Lines."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from engine.bayes.evidence import Evidence, Restraint
from engine.catalog.catalog import RowNumbers
from engine.catalog.dangers import danger_names
from engine.commands.terminal import say, say_json
from engine.features.words import batches
from engine.item import format_ids
from engine.scoring.snapshot import Snapshot
from engine.triage import Triage
from engine.verdict import Decider, Verdict
from engine.wording import counted, percent

PRIOR = "(before reading)"
_RESTRAINTS = {
    Restraint.UNFAMILIAR: "(unlike anything taught)",
    Restraint.LITTLE_EVIDENCE: "(too little evidence)",
    Restraint.UNKNOWN_LANGUAGE: "(mostly unknown words)",
    Restraint.SUSPECT_WORDING: "(suspect wording)",
    Restraint.SUSPECT_ENVELOPE: "(suspect envelope)",
}
_BARS_SHOWN = 4
"""Under each subtotal."""
_VERDICTS = np.array([verdict.name.lower() for verdict in Verdict], object)
_DECIDERS = np.array([decider.name.lower() for decider in Decider], object)


class Pull(msgspec.Struct, gc=False):
    feature: str
    pull: float


class Record(msgspec.Struct, gc=False):
    id: str
    position: int
    subject: str
    sender: str
    verdict: str
    decided_by: str
    log_odds: float
    problem: str | UnsetType = UNSET
    warnings: list[str] | UnsetType = UNSET
    category: str | UnsetType | None = UNSET
    set_aside: bool | UnsetType = UNSET
    evidence: list[Pull] | UnsetType = UNSET
    category_evidence: list[Pull] | UnsetType = UNSET


class ExplainedRecord(Record, dict=True, gc=True):
    """It keeps what people are shown, which is no field and so stays out of the JSON."""

    def explain(self, evidence: Evidence) -> None:
        self.evidence, self.explained = _pulls(evidence), evidence


def records(
    triage: Triage, snapshot: Snapshot, rows: RowNumbers, first_row: int, explain: bool
) -> Iterator[list[Record]]:
    """The records of rows, which rise, a block at a time. Positions count from `first_row`."""
    categories = {label: category.name for label, category in snapshot.overview.choices.categories.items()}
    done = 0
    for block, at in snapshot.catalog.split(rows):
        here = rows[done : (done := done + len(at))]
        batch: list[Record] = list(
            map(
                ExplainedRecord if explain else Record,
                format_ids(block.ids[at]),
                (here - first_row).tolist(),
                block.subjects.take(at),
                block.senders.take(at),
                _VERDICTS[snapshot.verdict[here]].tolist(),
                _DECIDERS[snapshot.decided_by[here]].tolist(),
                snapshot.log_odds[here].tolist(),
            )
        )
        for index in np.flatnonzero(block.has_problem[at]).tolist():
            batch[index].problem = block.problems[at[index]]
        for index in np.flatnonzero(block.dangers[at]).tolist():
            batch[index].warnings = danger_names(int(block.dangers[at[index]]))
        for index in np.flatnonzero(snapshot.set_aside[here]).tolist():
            batch[index].set_aside = True
        if categories:
            for record, label in zip(batch, snapshot.category[here].tolist(), strict=True):
                record.category = categories.get(label)
        if not explain:
            yield batch
            continue
        for items in batches(block.items(at)):
            faces, evidence = zip(*triage.evidence(iter(items)), strict=True)
            some, batch = batch[: len(items)], batch[len(items) :]
            for record, found, for_category in zip(some, evidence, triage.category_evidence(faces), strict=True):
                cast(ExplainedRecord, record).explain(found)
                if for_category:
                    record.category_evidence = _pulls(for_category)
            yield some


def print_records(batch: list[Record], as_json: bool) -> None:
    if as_json:
        say_json(batch)
    else:
        say(*(line for record in batch for line in _lines(record)))


def _pulls(evidence: Evidence) -> list[Pull]:
    pulls = [Pull(PRIOR, evidence.prior)]
    if evidence.restraint:
        pulls.append(Pull(_RESTRAINTS[evidence.restraint_reason], evidence.restraint))
    return pulls + [Pull(bar.term, bar.pull) for bar in evidence.bars]


def _lines(record: Record) -> Iterator[str]:
    by = {"user": "you", "rule": "rule"}.get(record.decided_by) or percent(record.log_odds)
    category = f"[{record.category}] " if record.category else ""
    sender = f"  <{record.sender}>" if record.sender else ""
    yield f"{record.id}  {record.verdict:6} {by:>4}  {category}{record.subject}{sender}"
    if record.problem:
        yield f"{'':18}Not read in full: {record.problem}"
    if isinstance(record, ExplainedRecord):
        yield from _explanation(record.explained)


def _explanation(evidence: Evidence) -> Iterator[str]:
    yield f"{'':18}{evidence.summary()}"
    yield f"{evidence.prior:+29.2f}  {PRIOR}"
    for part, every in evidence.by_part().items():
        bars, subtotal = [bar for bar in every if bar.pull], sum([bar.pull for bar in every])
        if not bars:
            continue
        shown = list(islice((bar for bar in bars if not bar.is_minor), _BARS_SHOWN))
        yield f"{subtotal:+29.2f}  {part.title}"
        yield from (f"{bar.pull:+37.2f}  {bar.name}" for bar in shown)
        if others := len(bars) - len(shown):
            yield f"{subtotal - sum(bar.pull for bar in shown):+37.2f}  ({counted(others, 'other')})"
    if evidence.restraint:
        yield f"{evidence.restraint:+29.2f}  ({evidence.restraint_reason.caption.lower()})"
    yield f"{evidence.log_odds:+29.2f}  (total)"
