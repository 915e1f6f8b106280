"""Automatic copies of the profile's database, one for each of the last few days on which it changed."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import date, datetime
from pathlib import Path
from urllib.parse import quote

from engine.errors import SpamLensError
from engine.store.files import flush_folder, make_private_folder, replacing
from engine.store.soundness import is_sound

_KEPT = 5


def list_backups(database: Path) -> list[Path]:
    """Oldest first."""
    return sorted((database.parent / "backups").glob("*.sqlite"))


def latest_sound(database: Path) -> Path | None:
    for backup in reversed(list_backups(database)):
        # With its slashes quoted too, since SQLite refuses the host in the URI of a network path.
        uri = f"file:{quote(os.fsencode(backup), safe='')}?immutable=1"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as copy:
            if is_sound(copy, thorough=True):
                return backup
    return None


def erase_copies(database: Path) -> None:
    """The backups, the files that a restore replaced, and what a kill has left of either."""
    for pattern in ("backups/*.sqlite", "backups/.*.sqlite.*.part*", "replaced-*.sqlite*", f".{database.name}.*.part"):
        for copy in list(database.parent.glob(pattern)):
            copy.unlink(missing_ok=True)
    flush_folder(database.parent / "backups")
    flush_folder(database.parent)


def back_up(connection: sqlite3.Connection, database: Path) -> None:
    folder = database.parent / "backups"
    make_private_folder(folder)
    with replacing(folder / f"{date.today()}.sqlite") as draft, closing(sqlite3.connect(draft)) as copy:
        connection.backup(copy)
    for old in list_backups(database)[:-_KEPT]:
        old.unlink(missing_ok=True)


def restore(database: Path) -> Path | None:
    """Put the latest sound backup in the database's place. Returns where the replaced file is kept, if any."""
    if not (backup := latest_sound(database)):
        raise SpamLensError(f"There is no sound backup in {database.parent}.")
    kept = None
    with replacing(database) as draft:
        shutil.copyfile(backup, draft)
        if database.exists():
            kept = database.with_name(f"replaced-{datetime.now():%Y-%m-%d-%H%M%S-%f}.sqlite")
            # SQLite would play a journal that is left behind into the restored file.
            if (journal := Path(f"{database}-journal")).exists():
                journal.rename(f"{kept}-journal")
            database.rename(kept)
    return kept
