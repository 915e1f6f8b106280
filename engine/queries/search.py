"""The search box: text to find in subject, sender and body, and filters such as `from:` and `before:`."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

import numpy as np

from engine.catalog.block import Block
from engine.catalog.catalog import Catalog, Mask
from engine.scoring.snapshot import Snapshot
from engine.sources.source import Role
from engine.verdict import Verdict

# The closing quote may not have been typed yet.
_TERM = re.compile(r'(?:(from|verdict|word|before|after|in|has):\s*)?(?:"([^"]*)"?|([^\s"]*))', re.I | re.A)
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?[-/]?")


def matching(
    snapshot: Snapshot,
    search: str,
    among: Mask,
    holding_word: Callable[[str], Mask],
    in_body: Callable[[str, Mask], Mask],
) -> Mask:
    """Those of the rows that meet every term. `in_body` is told which rows are still in question."""
    catalog, found = snapshot.catalog, among.copy()
    # Filters go first, since they can spare whole blocks a search of their bodies.
    for field, typed in sorted(_terms(search), key=lambda term: not term[0]):
        text = typed.casefold()
        match field:
            case "word":
                found &= holding_word(typed)
            case "verdict":
                found &= _with_verdict(snapshot, text)
            case "before" | "after":
                found &= _dated(catalog, _start_of(text), is_before=field == "before")
            case "in":
                found &= _in_folder(catalog, text)
            case "has":
                found &= catalog.column(lambda block: block.has_attachment) & _means_attachment(text)
            case "from":
                found &= catalog.column(partial(_holding, text=text, in_subject=False))
            case _:
                in_head = catalog.column(partial(_holding, text=text, in_subject=True))
                found &= in_head | in_body(typed, found & ~in_head)
    return found


def fault_in(search: str) -> str:
    """A sentence on the first term that can match nothing; empty if there is none."""
    for field, text in _terms(search):
        if field in ("before", "after") and _start_of(text) is None:
            return f"{field}: takes a date such as 2026-03-31, 2026-03 or 2026, not “{text}”."
        if field == "has" and not _means_attachment(text.casefold()):
            return f"has: takes the word attachment, not “{text}”."
    return ""


def _terms(search: str) -> list[tuple[str, str]]:
    found = _TERM.findall(re.sub(r"\s", " ", search.replace("\0", "")))
    return [(field.lower(), quoted or bare) for field, quoted, bare in found if quoted or bare]


def _holding(block: Block, text: str, in_subject: bool) -> Mask:
    found = block.senders.holding(text) | block.sender_names.holding(text)
    return found | block.subjects.holding(text) if in_subject else found


def _with_verdict(snapshot: Snapshot, start: str) -> Mask:
    """A verdict or a category, of whose name the start is enough."""
    found = np.zeros(len(snapshot), bool)
    for verdict in Verdict:
        if verdict.name.casefold().startswith(start):
            found |= snapshot.verdict == verdict.value
    for label, category in snapshot.overview.choices.categories.items():
        if category.name.casefold().startswith(start):
            found |= snapshot.category == label
    return found


def _start_of(text: str) -> float | None:
    """When a year, month or day begins by the local clock, which is the one that the list shows."""
    with suppress(ValueError):
        if date := _DATE.fullmatch(text):
            year, month, day = map(int, date.groups("1"))
            start = datetime(year, month, day)
            # No mail is dated outside these years, and Windows has no local time there.
            return min(max(start, datetime(1970, 1, 3)), datetime(3000, 1, 1)).timestamp()
    return None


def _dated(catalog: Catalog, start: float | None, is_before: bool) -> Mask:
    if start is None:
        return np.zeros(len(catalog), bool)
    return catalog.column(lambda block: (block.dates != 0) & ((block.dates < start) == is_before))


def _in_folder(catalog: Catalog, start: str) -> Mask:
    """A folder by the start of any level of its name, or by its role in any language; or a whole source."""
    roles = {role for role in Role if role != Role.OTHER and role.startswith(start)}
    if start == "spam":
        roles.add(Role.JUNK)
    found = catalog.column(
        lambda block: block.in_folders(
            lambda folder: folder.role in roles or f"/{start}" in f"/{folder.name}".casefold()
        )
    )
    for source in catalog.sources:
        name = source.record.name.casefold()
        # An account called info@… must not answer to the start of "inbox".
        if name == start or (not source.folders and name.startswith(start)):
            found[catalog.span(source.record.id)] = True
    return found


def _means_attachment(start: str) -> bool:
    return "attachments".startswith(start)
