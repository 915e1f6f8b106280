"""Automatic copies of the profile's database, one for each of the last few days on which it changed."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

from engine.errors import SpamLensError
from engine.store.files import make_private_folder, replacing

_KEPT = 5


def list_backups(database: Path) -> list[Path]:
    """Oldest first."""
    return sorted((database.parent / "backups").glob("*.sqlite"))


def back_up(connection: sqlite3.Connection, database: Path) -> None:
    folder = database.parent / "backups"
    make_private_folder(folder)
    with replacing(folder / f"{date.today()}.sqlite") as draft, closing(sqlite3.connect(draft)) as copy:
        connection.backup(copy)
    for old in list_backups(database)[:-_KEPT]:
        old.unlink(missing_ok=True)


def restore(database: Path) -> Path | None:
    """Put the latest backup in the database's place. Returns where the replaced file is kept, if there was one."""
    backups = list_backups(database)
    if not backups:
        raise SpamLensError(f"There is no backup in {database.parent}.")
    kept = None
    with replacing(database) as draft:
        shutil.copyfile(backups[-1], draft)
        if database.exists():
            kept = database.with_name(f"replaced-{datetime.now():%Y-%m-%d-%H%M%S-%f}.sqlite")
            # SQLite would play a journal that is left behind into the restored file.
            if (journal := Path(f"{database}-journal")).exists():
                journal.rename(f"{kept}-journal")
            database.rename(kept)
    return kept
