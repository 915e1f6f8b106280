"""The profile's tables, as the migrations that build them. `docs/profile.md` describes the format."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"SpLn")

# A profile's version is the number of these that it has been through. A released one is never edited.
MIGRATIONS: list[list[str]] = [
    [
        """CREATE TABLE steps (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            scope TEXT NOT NULL,
            token TEXT NOT NULL,
            title TEXT NOT NULL,
            made INTEGER NOT NULL,
            undone INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX steps_in_order ON steps (scope, undone, id)",
        "CREATE TABLE lessons (step INTEGER PRIMARY KEY REFERENCES steps ON DELETE CASCADE, records BLOB NOT NULL)",
        """CREATE TABLE edits (
            step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
            kind TEXT NOT NULL,
            key TEXT NOT NULL,
            value TEXT NOT NULL,
            PRIMARY KEY (step, kind, key)
        )""",
        """CREATE TABLE bundles (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
            cached_block TEXT NOT NULL,
            cached_rows BLOB NOT NULL,
            items BLOB NOT NULL
        )""",
        "CREATE INDEX bundles_by_step ON bundles (step)",
        """CREATE TABLE sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            location BLOB NOT NULL UNIQUE,
            name TEXT NOT NULL,
            options TEXT NOT NULL,
            shown INTEGER NOT NULL,
            used INTEGER NOT NULL
        )""",
        """CREATE TABLE batches (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            location BLOB NOT NULL,
            name TEXT NOT NULL,
            made INTEGER NOT NULL
        )""",
        """CREATE TABLE moves (
            id INTEGER PRIMARY KEY,
            batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
            item INTEGER NOT NULL,
            is_spam INTEGER NOT NULL,
            marks INTEGER NOT NULL,
            home TEXT NOT NULL,
            away TEXT NOT NULL,
            away_name TEXT NOT NULL,
            state TEXT NOT NULL,
            key TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            left_behind TEXT NOT NULL,
            landing TEXT NOT NULL,
            sent REAL NOT NULL
        )""",
        "CREATE INDEX moves_by_batch ON moves (batch, state)",
        "CREATE INDEX moves_by_item ON moves (item)",
    ],
]


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a profile up to date. The caller holds a transaction, so it happens wholly or not at all."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    for migration in MIGRATIONS[version:]:
        for statement in migration:
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
