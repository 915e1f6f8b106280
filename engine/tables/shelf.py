"""The tables that a profile holds. Finding one reads no rows and imports no scikit-learn."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from engine.errors import SpamLensError
from engine.store.history import History
from engine.store.profile import Profile
from engine.tables import scopes
from engine.tables.batch import Batch, column_names, listed, read_rows
from engine.tables.cells import folded
from engine.tables.setup import Setup

if TYPE_CHECKING:
    from engine.tables.table import Table


class Shelved(NamedTuple):
    scope: str
    name: str
    """That of its first file."""
    setup: Setup
    last_step: int

    def open(self, profile: Profile) -> "Table":
        from engine.tables.table import Table

        return Table(profile, self.scope, self.name)


def shelved(profile: Profile) -> list[Shelved]:
    """Oldest first."""
    with profile.reading():
        return [
            Shelved(
                scope,
                msgspec.json.decode(scopes.latest(profile, scope, "name"), type=str),
                msgspec.json.decode(scopes.latest(profile, scope, "setup"), type=Setup),
                History(profile, scope).head().id,
            )
            for scope in scopes.scopes(profile)
        ]


def find(profile: Profile, wanted: str) -> Shelved:
    """By its number counting from 1, its name or its target."""
    tables = shelved(profile)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(tables):
        return tables[int(wanted) - 1]
    found = [table for table in tables if folded(wanted) in (folded(table.name), folded(table.setup.target))]
    if len(found) != 1:
        how_many = "Several tables are" if found else "No table is"
        raise SpamLensError(f"{how_many} called {wanted!r}; `spamlens table` lists them with their numbers.")
    return found[0]


def like(profile: Profile, batch: Batch, target: str) -> Shelved | None:
    """The table that has this target and just these columns."""
    names = {folded(column.name) for column in batch.columns}
    alike = (t for t in shelved(profile) if folded(t.setup.target) == folded(target) and _names(t.setup) == names)
    return next(alike, None)


def create(profile: Profile, batch: Batch, setup: Setup) -> tuple[Shelved, str]:
    """A new table, and what was done."""
    from engine.tables.contents import Action, Contents, Part
    from engine.tables.table import check, learned_from

    action, scope = Action(setup, {"first": Part(batch, teaches=True)}), scopes.new_scope()
    check(Contents.of(action))
    title = learned_from(batch, setup)
    with profile.transaction():
        step = History(profile, scope).begin(title, {("name", ""): batch.name, **action.edits()})
    return Shelved(scope, batch.name, setup, step), title


def with_columns(profile: Profile, names: Sequence[str]) -> Shelved | None:
    """The table whose model can score rows with these columns: the closest, then the last used."""
    return next((table for table, missing in _by_closeness(profile, names) if not missing), None)


def for_file(profile: Profile, path: Path, sheet: str | None, has_header: bool | None) -> Shelved | None:
    """The table whose columns a file has. None if it is not such a file."""
    names = _header(path, sheet, has_header)
    if found := with_columns(profile, names):
        return found
    # Scored as mail, a table that has lost a column would get verdicts that mean nothing.
    for table, missing in _by_closeness(profile, names):
        if 2 * len(missing) < len(table.setup.evidence):
            raise SpamLensError(
                f"{path.name} is like the table {table.name} but lacks {listed(missing)};"
                " add what is missing, or give --text-column to score it as mail."
            )
    return None


def _by_closeness(profile: Profile, columns: Sequence[str]) -> list[tuple[Shelved, list[str]]]:
    """Each table, with the columns that its model would miss."""
    names = set(map(folded, columns))
    tables = sorted(shelved(profile), key=lambda table: (len(_names(table.setup) ^ names), -table.last_step))
    return [(table, [one.name for one in table.setup.evidence if folded(one.name) not in names]) for table in tables]


def _names(setup: Setup) -> set[str]:
    return {folded(field.name) for field in setup.fields}


def _header(path: Path, sheet: str | None, has_header: bool | None) -> Sequence[str]:
    from engine.sources.files import file_at

    # Whatever is wrong with a file that is no table, the mail readers say it better.
    with suppress(SpamLensError, OSError):
        if path.is_file() and not file_at(path).head().startswith(b"From "):
            return column_names(read_rows(path, sheet, has_header)[0])
    return []
