"""Which messages the user has taken back out of quarantine, and so must not be moved there again."""

import os
from collections import defaultdict
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.catalog.catalog import Catalog, Row, RowNumbers
from engine.cleanup.journal import Journal, Move, MoveState
from engine.sources.imap.address import parse_address
from engine.sources.imap.places import parse_place
from engine.sources.mailboxes.maildir import Finder, place_to_path
from engine.sources.source import Role, is_account
from engine.store.windows import extended, real_path

_NO_RESCUE = (Role.JUNK, Role.TRASH, Role.QUARANTINE)


class Rescue(IntEnum):
    """What became of a message that was moved away as spam and is back. Where several apply, the last counts."""

    NONE = 0
    """It never left, or the user has labelled it Spam since."""
    UNDONE = 1
    """It came back with the rest of its batch, which says nothing about the message itself."""
    RESCUED = 2
    """The user moved it out: in another program, or with Move Back."""


def find_rescues(
    journal: Journal, catalog: Catalog, rows: RowNumbers, called_spam: Callable[[int], int]
) -> NDArray[np.uint8]:
    """A Rescue for each row. `called_spam` gives the bundle that holds a person's Spam label for an item, or 0.

    It follows from the journal and from where the mail is now, so a rescue is noticed however long SpamLens was shut.
    """
    found = np.zeros(len(rows), np.uint8)
    by_item = defaultdict(list)
    # A journal of format 1 holds former ids, which several rows may share.
    ids, former_ids = catalog.ids[rows], catalog.former_ids[rows]
    for move in journal.spam_moves(np.union1d(ids, former_ids).tolist()):
        by_item[move.item].append(move)
    stores, finder = {batch.id: batch.location for batch in journal.batches()} if by_item else {}, cache(Finder)
    for index in np.flatnonzero(np.isin(ids, list(by_item)) | np.isin(former_ids, list(by_item))).tolist():
        row, location = catalog.row(int(rows[index])), catalog.source_of(int(rows[index])).record.location
        if not row.place or any(folder.role in _NO_RESCUE for folder in row.folders):
            continue
        moves = [move for item in {row.id, row.former_id} for move in by_item[item]]
        if is_account(location):
            back = _back_in_account(row, [m for m in moves if stores[m.batch] == parse_address(location).account])
        else:
            root = Path(location)
            root = root.parent if root.name in ("cur", "new") else root
            # The row may be older than the move.
            file = finder(root).path_of(row.place)
            back = _back_in_maildir(file, row, moves, stores) if file else []
        for move in back:
            if called_spam(row.id) <= move.last_bundle:
                is_undone = move.state == MoveState.BACK and not move.is_rescued
                found[index] = max(found[index], Rescue.UNDONE if is_undone else Rescue.RESCUED)
    return found


def _back_in_account(row: Row, moves: list[Move]) -> list[Move]:
    """The moves that took this message away. Moving back gives it a new UID, so a known one has never left."""
    place = parse_place(row.place)
    key, moves = f"{place.validity}:{place.uid}", [m for m in moves if m.fingerprint.startswith(place.identity)]
    twins = {(move.home, move.key) for move in moves if move.state in (MoveState.STAYED, MoveState.LEAVING)}
    left = [move for move in moves if move.has_left and place.path != move.away]
    if returned := [
        move for move in left if move.state == MoveState.BACK and (move.home, move.key) == (place.path, key)
    ]:
        return returned
    if (place.path, key) in twins or any((move.home, move.left_behind) == (place.path, key) for move in left):
        return []
    return [move for move in left if not (move.labels and move.labels.keeps(place.path))]


def _back_in_maildir(file: Path, row: Row, moves: list[Move], stores: dict[int, str]) -> list[Move]:
    """A file may keep its name on the way back, and a sync tool may fetch it afresh."""

    def directory(move: Move, folder: str) -> Path:
        return real_path(extended(Path(stores[move.batch]) / place_to_path(folder)))

    def is_beside(move: Move) -> bool:
        """In the same Maildir as the move, and outside its target."""
        away = directory(move, move.away)
        return here != away and here.is_relative_to(os.path.commonpath([directory(move, move.home), away]))

    here, key = real_path(file.parent.parent), row.place.rpartition("/")[2]
    moves = [move for move in moves if not is_account(stores[move.batch])]
    left = [move for move in moves if move.has_left and is_beside(move)]
    is_twin = any(not move.has_left and (directory(move, move.home), move.key) == (here, key) for move in moves)
    return [move for move in left if not is_twin or key in (move.key, move.left_behind)]
