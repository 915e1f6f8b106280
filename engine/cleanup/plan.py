"""What Clean up proposes for a source. Making a plan touches no mail."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.catalog.catalog import Catalog, Mask, OpenSource, RowNumbers
from engine.cleanup.rescues import Rescue
from engine.errors import SpamLensError
from engine.scoring.snapshot import Snapshot
from engine.sources.folders import QUARANTINE_FOLDER, role_of
from engine.sources.imap.address import OWN_FOLDERS, has_controls, parse_address, tidy_folder
from engine.sources.mailboxes.maildir import is_maildir, place_to_path
from engine.sources.source import Mark, Role, is_account
from engine.store.windows import allowed_name, extended
from engine.verdict import OK, SPAM, Decider, Verdict
from engine.wording import counted

MBOX, CSV = "mbox", "csv"
"""The formats of new files."""
_LONGEST_NAME = 200


class Doubt(IntEnum):
    """Why a row is left out unless the user ticks it. Where several apply, the last counts."""

    NONE = 0
    STARTER = 1
    FILED = 2
    TRASH = 3
    ANSWERED = 4
    STARRED = 5
    OWN = 6
    RESCUED = 7
    """The user labelled it Spam, and later took it out of quarantine."""

    def __str__(self) -> str:
        return _DOUBTS[self]


_DOUBTS = ("", "Starter model only", "Already filed", "In the trash", "Answered", "Starred", "Sent or draft", "Rescued")


@dataclass(frozen=True)
class Plan:
    """Each array has one value for each proposed row, least certain first."""

    snapshot: Snapshot
    source: OpenSource
    store: str | None
    """The account or the Maildir to move mail in. None for a source that is never changed."""
    folder: str
    """Where all goes that is not filed under a category."""
    rows: RowNumbers
    labels: NDArray[np.int16]
    """SPAM; the category that a row is filed under; or OK for a subscription's old mail."""
    doubts: NDArray[np.uint8]
    in_junk: int = 0
    """Spam that stays, since a server takes a move out of Junk for a sign that the mail is good."""
    rescued: int = 0
    """Mail that stays, since the user took it out of quarantine."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def may_be_emptied(self) -> bool:
        """Whether spam goes to a folder of the kind that providers empty on a timer."""
        roles = {role_of(self.folder), *(folder.role for folder in self.source.folders if folder.name == self.folder)}
        return self.store is not None and not roles.isdisjoint((Role.JUNK, Role.TRASH))

    @property
    def folders(self) -> list[str]:
        """Those that spam could go to."""
        return [QUARANTINE_FOLDER, *sorted(f.name for f in self.source.folders if f.role in (Role.JUNK, Role.OTHER))]

    @property
    def staying(self) -> str:
        """A sentence on the spam that is not listed; nothing if there is none."""
        reasons = {"already in Junk": self.in_junk, "that you took out of quarantine": self.rescued}
        parts = [f"{counted(count, 'message')} {reason}" for reason, count in reasons.items() if count]
        return f"Left alone: {' and '.join(parts)}." if parts else ""

    def ticked(self) -> Mask:
        """What goes ahead unless the user says otherwise."""
        return np.equal(self.doubts, Doubt.NONE.value)

    def target(self, index: int) -> str:
        label = int(self.labels[index])
        return self.folder if label in (SPAM, OK) else category_folder(self.snapshot.overview.choices.label_name(label))


def make_plan(
    snapshot: Snapshot,
    source_id: int,
    folder: str = QUARANTINE_FOLDER,
    categories: bool = False,
    as_files: bool = False,
    rescues: Callable[[Catalog, RowNumbers], NDArray[np.uint8]] = lambda _, rows: np.zeros(len(rows), np.uint8),
) -> Plan:
    """From a snapshot whose scores are complete. `rescues` is the journal's word on each row."""
    source = snapshot.catalog.source(source_id)
    if source is None:
        raise SpamLensError("That source is no longer open.")
    own, span, folder = Catalog([source]), snapshot.catalog.span(source_id), folder_name(folder)
    store = None if as_files else store_of(source)
    is_spam = snapshot.verdict[span] == Verdict.SPAM.value
    labels = np.where(is_spam, SPAM, snapshot.category[span]).astype(np.int16)
    proposed, in_junk = is_spam.copy(), 0
    if store is not None:
        in_junk = int(np.count_nonzero(proposed & own.in_role(Role.JUNK)))
        proposed &= ~is_in_folder(own, folder) & ~own.in_role(Role.JUNK)
        if categories:
            # Mail that is written, thrown out or held as spam is not for filing.
            is_fileable = (snapshot.verdict[span] == Verdict.OK.value) & (labels != OK)
            is_fileable &= ~own.in_role(Role.SENT, Role.DRAFTS, Role.TRASH, Role.JUNK, Role.QUARANTINE)
            for label, category in snapshot.overview.choices.categories.items():
                proposed |= is_fileable & (labels == label) & ~is_in_folder(own, category_folder(category.name))
        proposed &= own.column(lambda block: block.places.filled()) & ~own.in_role(Role.QUARANTINE)
    marks = own.column(lambda block: block.marks, np.uint8)
    doubts = np.zeros(len(own), np.uint8)
    doubts[snapshot.starter_only[span] & is_spam] = Doubt.STARTER
    # Mail that the user has put in a folder of their own is wanted, unless they have said otherwise.
    delivered = own.in_role(Role.INBOX, Role.JUNK)
    is_kept = ~delivered & delivered.any() & (snapshot.decided_by[span] == Decider.MODEL.value)
    doubts[own.in_role(Role.OTHER) & (~is_spam | (is_kept & (snapshot.label[span] != SPAM)))] = Doubt.FILED
    doubts[own.in_role(Role.TRASH) & (store is not None)] = Doubt.TRASH
    doubts[marks & Mark.ANSWERED.value > 0] = Doubt.ANSWERED
    doubts[marks & Mark.STARRED.value > 0] = Doubt.STARRED
    doubts[own.in_role(Role.SENT, Role.DRAFTS)] = Doubt.OWN
    at = np.flatnonzero(proposed & is_spam)
    at = at[rescues(own, at) == Rescue.RESCUED]
    # A label that is already Spam cannot be given again, so such mail needs another way into a clean-up.
    doubts[at] = Doubt.RESCUED
    proposed[at] = snapshot.decided_by[span][at] == Decider.USER.value
    rescued = int(np.count_nonzero(~proposed[at]))
    at = np.flatnonzero(proposed)
    is_decided = snapshot.decided_by[span][at] != Decider.MODEL.value
    at = at[np.lexsort((np.abs(snapshot.log_odds[span][at]), is_decided))]
    return Plan(snapshot, source, store, folder, at + span.start, labels[at], doubts[at], in_junk, rescued)


def carried_ticks(earlier: Plan, ticked: Mask, plan: Plan) -> Mask:
    """A new plan's ticks, with the user's say on the rows that an earlier one listed too."""
    rows = plan.snapshot.catalog.rows_from(earlier.snapshot.catalog, earlier.rows)
    changed = ticked != earlier.ticked()
    carried: Mask = plan.ticked() | np.isin(plan.rows, rows[changed & ticked])
    return carried & ~np.isin(plan.rows, rows[changed & ~ticked])


def is_in_store(location: str, store: str) -> bool:
    """Whether moves in this account or Maildir can change the rows of the source at a location."""
    if is_account(location):
        return parse_address(location).account == store
    return Path(store).is_relative_to(location) or Path(location).is_relative_to(store)


def store_of(source: OpenSource) -> str | None:
    location = source.record.location
    if is_account(location):
        return parse_address(location).account
    root = Path(location)
    if root.name in ("cur", "new") and is_maildir(root.parent):
        root = root.parent
    if not extended(root).is_dir():
        return None
    # Only a Maildir's places have no bar; a folder that also holds other mail belongs to another program.
    places = [place for block in source.blocks for place in block.places.all() if place]
    if any("|" in place for place in places):
        return None
    folders = {place.rpartition("/")[0] for place in places} or {""}
    return str(root) if all(is_maildir(root / place_to_path(folder)) for folder in folders) else None


def folder_name(text: str) -> str:
    """A name that the user typed, with `/` between levels."""
    name = tidy_folder("/".join(level.strip() for level in text.split("/")))
    levels = name.split("/")
    if not name or len(name) > _LONGEST_NAME:
        raise SpamLensError(f"A folder's name needs between 1 and {_LONGEST_NAME} characters.")
    if (
        has_controls(name)
        or "\\" in name
        or any(not level.strip(".") or level in ("cur", "new", "tmp") for level in levels)
    ):
        raise SpamLensError(f"{name!r} cannot be the name of a mail folder.")
    return name


def category_folder(category: str) -> str:
    """Any name will do for a category, so this never fails. Good mail is not filed as Junk, Trash or Sent."""
    plain = "".join("_" if letter == "\\" or has_controls(letter) else letter for letter in category[:_LONGEST_NAME])
    name = tidy_folder("/".join(level.strip() for level in plain.split("/") if level.strip(". "))) or "_"
    return name if role_of(name) == Role.OTHER else f"{name.replace('/', ' ')} (filed)"


def is_in_folder(catalog: Catalog, name: str) -> Mask:
    names = {_spelling(f"{above}/{name}") for above in ("", *OWN_FOLDERS)}
    return catalog.column(lambda block: block.in_folders(lambda folder: _spelling(folder.name) in names))


def _spelling(name: str) -> str:
    """Without the signs that stores change in a folder's name."""
    return re.sub(r"[./:_]", "", allowed_name(name)).casefold()
