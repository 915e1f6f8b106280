"""The profile: a private folder whose SQLite database holds everything that cannot be rebuilt."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from engine.errors import DamagedProfile, SpamLensError
from engine.progress import Progress
from engine.store import backups, bundles, schema, seals, soundness
from engine.store.files import make_private_folder
from engine.store.location import DATABASE
from engine.store.lock import FairLock
from engine.store.windows import cause_of, extended, is_held, may_write

_READ_PATIENCE_MS = 600_000
_WRITE_POLL_MS = 100
# Beyond this, the cache's files come near Windows' limit of 260 characters.
_LONG_HOME = 140
# Copying a small profile takes no time; a large one is copied at most this often.
_LARGE_PROFILE = 16 << 20
_LARGE_BACKUP_SECONDS = 3600
# With a rollback journal, FULL does not flush the journal's removal, which is the commit. macOS needs fullfsync.
_SETTINGS = ("foreign_keys = ON", "synchronous = EXTRA", "fullfsync = ON", "secure_delete = ON")
# By name, because a user may have linked one of these folders to a place that holds other things.
_MAIL_FILES = ("pasted/*Pasted *", "cache/" + "[0-9a-f]" * 16, "cache/*counts-*")
_USERS_CHANGES = ("INSERT ON steps", "UPDATE ON steps", "DELETE ON steps", "UPDATE ON moves", "DELETE ON sources")


def _connect(database: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(database, timeout=_READ_PATIENCE_MS / 1000, isolation_level=None, check_same_thread=False)


class Profile:
    """One connection, shared by all threads. Other processes may use the same profile; writers take turns."""

    def __init__(self, folder: Path) -> None:
        self.home = folder.absolute()
        if len(str(self.home)) > _LONG_HOME:
            self.home = extended(self.home)
        self.folder = self.home
        """Where its cache and its other files go: its home, or a temporary folder if that is read-only."""
        self.database = self.home / DATABASE
        self.lock = FairLock()
        is_made = self._make_folder()
        self.is_read_only = not self._is_writable()
        self._changed = False
        with ExitStack() as stack:
            with self._explained():
                self._connection = stack.enter_context(closing(_connect(self.database)))
            is_old = self._check(is_made)
            if self.is_read_only:
                self._work_on_a_copy(stack)
            for setting in _SETTINGS:
                self.query(f"PRAGMA {setting}")
            if is_old:
                self._migrate()
            with self._explained():
                seals.keep_sealed(self._connection)
            for number, event in enumerate(_USERS_CHANGES if self.is_read_only else ()):
                self.query(f"CREATE TEMP TRIGGER refuse_{number} BEFORE {event} BEGIN SELECT RAISE(ABORT, ''); END")
            self._open = stack.pop_all()

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self.lock, self._explained():
            return self._connection.execute(statement, parameters).fetchall()

    def insert(self, statement: str, parameters: Sequence[object]) -> int:
        """Returns the new row's id. SQLite has RETURNING only from 3.35."""
        with self.lock, self._explained():
            return self._connection.execute(statement, parameters).lastrowid or 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Let several queries see one state, whatever other processes do."""
        with self.lock:
            if self._connection.in_transaction:
                yield
                return
            self.query("BEGIN")
            try:
                yield
            finally:
                self._connection.rollback()

    @contextmanager
    def transaction(self, progress: Progress | None = None) -> Iterator[sqlite3.Connection]:
        """Write wholly or not at all. What was written is on disk when the block ends."""
        with self.lock, self._explained():
            self._wait_for_turn(progress or Progress())
            try:
                yield self._connection
                self._connection.commit()
                self._changed = True
            finally:
                self._connection.rollback()

    def back_up_if_due(self) -> None:
        with self.lock:
            found = backups.list_backups(self.database)
            fresh = bool(found) and time.time() - found[-1].stat().st_mtime < _LARGE_BACKUP_SECONDS
            if not self._changed or self.is_read_only or (fresh and self.database.stat().st_size > _LARGE_PROFILE):
                return
            # The work itself is safe by now, so a disk too full for a copy is no reason to report a failure.
            with suppress(SpamLensError, OSError), self._explained():
                self.check_contents()
                backups.back_up(self._connection, self.database)
                self._changed = False

    def check_contents(self) -> None:
        """Raise DamagedProfile unless all is sound. Opening does not unpack the lessons and texts, as this does."""
        with self.reading(), self._explained():
            if not soundness.is_sound(self._connection, thorough=True):
                raise self.damaged()

    def check_journal(self) -> None:
        """Raise unless the journal of moves is sound, which opening does not check, and can be written to."""
        if self.is_read_only:
            raise self._read_only()
        with self.reading(), self._explained():
            if not soundness.is_journal_sound(self._connection):
                raise self.damaged()

    def check_writing(self) -> None:
        """Some damage shows only to a statement that writes. This one changes nothing."""
        self.query("DELETE FROM chores WHERE 0")

    @contextmanager
    def unpacking(self) -> Iterator[None]:
        """Stored bytes that do not unpack mean that the profile is damaged."""
        try:
            yield
        except bundles.DAMAGE as error:
            raise self.damaged() from error

    def damaged(self) -> DamagedProfile:
        backup = backups.latest_sound(self.database)
        return DamagedProfile(self.database, datetime.fromtimestamp(backup.stat().st_mtime) if backup else None)

    def reset(self) -> None:
        """Erase all but the journal of moves. Once this commits, `finish_reset` is owed, whatever happens next."""
        if self.is_read_only:
            raise self._read_only()
        with self.transaction():
            for table in ("steps", "sources", "chores"):
                self.query(f"DELETE FROM {table}")
            self.query("INSERT INTO chores VALUES ('reset')")

    def finish_reset(self) -> None:
        """If a reset is under way, remove the mail text that is left in files and in free pages."""
        with self.lock:
            if self.is_read_only or not self.query("SELECT 1 FROM chores WHERE name = 'reset'"):
                return
            try:
                backups.erase_copies(self.database)
                for pattern in _MAIL_FILES:
                    for path in list(self.home.glob(pattern)):
                        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
                shutil.rmtree(self.home / "cache", ignore_errors=True)
            except OSError as error:
                raise SpamLensError(f"Cannot erase {error.filename}: {cause_of(error)}.") from error
            self.query("VACUUM")
            with self.transaction():
                self.query("DELETE FROM chores WHERE name = 'reset'")

    def close(self) -> None:
        with self.lock:
            self._open.close()

    def _make_folder(self) -> bool:
        """Whether the database had to be made."""
        try:
            if self.database.exists():
                return False
            if backups.latest_sound(self.database):
                raise self.damaged()
            make_private_folder(self.home)
            if not any(self.home.iterdir()):
                self.home.chmod(0o700)
            self.database.touch(mode=0o600)
        except OSError as error:
            raise SpamLensError(f"Cannot make a profile in {self.home}: {error.strerror}.") from error
        return True

    def _check(self, is_made: bool) -> bool:
        """Whether it needs migrating."""
        with self.reading(), self._explained():
            [(version,)] = self.query("PRAGMA user_version")
            [(application,)] = self.query("PRAGMA application_id")
            if application == schema.APPLICATION_ID and version > len(schema.MIGRATIONS):
                raise SpamLensError(
                    f"The profile {self.database} was written by a newer SpamLens; upgrade SpamLens to open it."
                )
            is_new = not self.database.stat().st_size and (is_made or not backups.list_backups(self.database))
            if not (is_new or soundness.is_sound(self._connection, thorough=False)):
                raise self.damaged()
        return bool(version < len(schema.MIGRATIONS))

    def _migrate(self) -> None:
        with self.lock, self._explained(), self.unpacking():
            self._wait_for_turn(Progress())
            with self._connection:
                schema.migrate(self._connection)
                seals.seal(self._connection)
            self._changed = True

    def _work_on_a_copy(self, stack: ExitStack) -> None:
        """Scoring notes its sources and fills the cache. Here both last only until the profile is closed."""
        import tempfile

        with self._explained(), closing(self._connection) as stored:
            self._connection = stack.enter_context(closing(_connect(":memory:")))
            stored.backup(self._connection)
        self.folder = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="spamlens-", ignore_cleanup_errors=True))
        )
        with suppress(OSError):
            make_private_folder(self.folder / "cache")
            for counts in self.home.glob("cache/counts-*"):
                shutil.copyfile(counts, self.folder / "cache" / counts.name)

    def _is_writable(self) -> bool:
        return all(may_write(path) for path in (self.home, self.database))

    def _read_only(self) -> SpamLensError:
        return SpamLensError(f"The profile {self.home} is read-only; nothing was changed.")

    def _wait_for_turn(self, progress: Progress) -> None:
        self._connection.execute(f"PRAGMA busy_timeout = {_WRITE_POLL_MS}")
        try:
            while not self._connection.in_transaction:
                try:
                    self._connection.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                        raise
                    progress.reach("Waiting for another SpamLens", 0)
        finally:
            self._connection.execute(f"PRAGMA busy_timeout = {_READ_PATIENCE_MS}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = soundness.error_code(error)
            if self.is_read_only and getattr(error, "sqlite_errorname", "") == "SQLITE_CONSTRAINT_TRIGGER":
                raise self._read_only() from error
            # A flipped bit in its header can mark a file as read-only. On Windows, so can unseen rights.
            is_marked = getattr(error, "sqlite_errorname", "") == "SQLITE_READONLY" and os.name != "nt"
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or (is_marked and self._is_writable()):
                raise self.damaged() from error
            if code == sqlite3.SQLITE_FULL:
                raise SpamLensError(f"The disk that holds {self.home} is full; nothing was changed.") from error
            if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
                cause = "it is in use by another program" if is_held(self.database) else error
                raise SpamLensError(f"Cannot use the profile {self.database}: {cause}; nothing was changed.") from error
            raise
