"""`Triage.tables`: the tables that a profile holds. Rows, SciPy and scikit-learn are loaded only when one is used."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from engine.change import Change
from engine.errors import SpamLensError
from engine.evaluation.trial import Positions
from engine.progress import Progress
from engine.sources.files import file_at
from engine.sources.tabular.cells import folded
from engine.store.history import History, Step
from engine.store.profile import Profile
from engine.store.windows import extended
from engine.tables import scopes
from engine.tables.file import TableFile, column_names, read_rows, read_table_file
from engine.tables.setup import Setup, TableSummary, unreadable
from engine.wording import counted, listed

if TYPE_CHECKING:
    from engine.tables.table import StoredTable
    from engine.tables.views import TableState


class Tables:
    read_file = staticmethod(read_table_file)

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._loaded: dict[str, StoredTable] = {}

    @staticmethod
    def load_libraries() -> None:
        import_module("engine.tables.table")

    # Finding one

    def summaries(self) -> list[TableSummary]:
        """Oldest first."""
        with self._profile.reading():
            return [
                TableSummary(
                    scope,
                    msgspec.json.decode(scopes.latest(self._profile, scope, "name"), type=str),
                    msgspec.json.decode(scopes.latest(self._profile, scope, "setup"), type=Setup),
                    History(self._profile, scope).head().id,
                )
                for scope in scopes.scopes(self._profile)
            ]

    def find(self, wanted: str) -> TableSummary:
        """By its number counting from 1, its name or its target."""
        tables = self.summaries()
        if wanted.isdecimal() and 1 <= int(wanted) <= len(tables):
            return tables[int(wanted) - 1]
        found = [table for table in tables if folded(wanted) in (folded(table.name), folded(table.setup.target))]
        if len(found) != 1:
            how_many = "Several tables are" if found else "No table is"
            raise SpamLensError(f"{how_many} called {wanted!r}; `spamlens table` lists them with their numbers.")
        return found[0]

    def like(self, file: TableFile, target: str) -> TableSummary | None:
        """The table that has this target and just these columns."""
        wanted = folded(target), {folded(column.name) for column in file.columns}
        return next((one for one in self.summaries() if (folded(one.setup.target), _names(one.setup)) == wanted), None)

    def with_columns(self, names: Sequence[str]) -> TableSummary | None:
        """The table whose model can score rows with these columns: the closest, then the last used."""
        return next((table for table, missing in self._by_closeness(names) if not missing), None)

    def known_columns(self) -> list[list[str]]:
        """For each table, the columns that its model needs."""
        return [[field.name for field in table.setup.evidence] for table in self.summaries()]

    def for_path(self, path: Path, sheet: str | None, has_header: bool | None) -> TableSummary | None:
        """The table whose columns a file has. None if it is not such a file."""
        names: Sequence[str] = []
        # Whatever is wrong with a file that is no table, the mail readers say it better.
        with suppress(SpamLensError, OSError):
            if extended(path).is_file() and not file_at(path).head().startswith(b"From "):
                names = column_names(read_rows(path, sheet, has_header, self.known_columns())[0])
        if found := self.with_columns(names):
            return found
        # Scored as mail, a table that has lost a column would get verdicts that mean nothing.
        for table, missing in self._by_closeness(names):
            if 2 * len(missing) < len(table.setup.evidence):
                raise SpamLensError(
                    f"{path.name} is like the table {table.name} but lacks {listed(missing)};"
                    " add what is missing, or give --text-column to score it as mail."
                )
        return None

    # Verbs

    def create(self, file: TableFile, setup: Setup) -> Change:
        from engine.tables.table import create

        scope = scopes.new_scope()
        return Change(create(self._profile, scope, file, setup), table=scope, notes=tuple(unreadable(file, setup)))

    def add(self, table: str, file: TableFile, teaches: bool, setup: Setup | None = None) -> Change:
        """Add a file's rows. Its labels teach the model, or else are kept to test it."""
        stored = self._stored(table)
        title = stored.add(file, teaches, setup)
        return Change(title, table=table, notes=tuple(unreadable(file, stored.contents().setup)))

    def remove(self, table: str, file: str) -> Change:
        return Change(self._stored(table).remove(file), table=table)

    def label(self, seen: "TableState", rows: Positions, name: str) -> Change:
        """Give rows, numbered as in `seen`, the user's label, which may name a new class. No name takes it away."""
        return Change(self._stored(seen.id).label(seen.scores.contents, rows, name), table=seen.id)

    def configure(self, table: str, setup: Setup) -> Change:
        return Change(self._stored(table).configure(setup), table=table)

    def step_back(self, table: str, is_redo: bool) -> Change:
        """Undo or redo in this table alone, whatever else was done since."""
        stored = self._stored(table)
        return Change(stored.redo() if is_redo else stored.undo(), table=table)

    def export(
        self, state: "TableState", rows: Positions, path: Path, progress: Progress, is_numbered: bool = False
    ) -> Change:
        from engine.tables.export import export

        count = export(state.scores, rows, path, progress, is_numbered)
        return Change(f"Exported {counted(count, 'row')} to {path}", way_back=None)

    def forget(self, table: str) -> Change:
        """Erase its rows, labels and settings from the profile. Its files are not touched."""
        name = self._summary(table).name
        with self._profile.transaction():
            self._profile.query("DELETE FROM steps WHERE scope = ?", (table,))
        return Change(f"Forgot {name}", way_back=None)

    # Looking

    def state(self, table: str) -> "TableState":
        """Retrained if it has changed. From now on, each rescore keeps it up to date."""
        return self._stored(table).state()

    def loaded_states(self) -> dict[str, "TableState"]:
        """Those of the tables that have been used, less any that are gone."""
        states, existing = {}, scopes.scopes(self._profile)
        for scope, stored in list(self._loaded.items()):
            if scope not in existing:
                self._loaded.pop(scope, None)
                continue
            # It may be forgotten even now.
            with suppress(SpamLensError):
                states[scope] = stored.state()
        return states

    def with_file(self, table: str, file: TableFile) -> "TableState":
        """A table's state with a file's rows among its own. Nothing is stored."""
        return self._stored(table).state_with(file)

    def classes(self, table: str) -> list[str]:
        """Much quicker than `state`."""
        return self._stored(table).contents().labels.classes

    def own_labels(self) -> int:
        """How many rows the user has labelled, in all tables."""
        return sum(int((self._stored(one.id).contents().labels.own >= 0).sum()) for one in self.summaries())

    def after_undo(self, change: Change, table: str, step: Step) -> Change:
        """The change of an undo or redo, with the rows that it concerns."""
        is_there = table in scopes.scopes(self._profile)
        return replace(change, table=table, items=self._stored(table).labelled_in(step)) if is_there else change

    def _summary(self, table: str) -> TableSummary:
        for summary in self.summaries():
            if summary.id == table:
                return summary
        raise SpamLensError("That table has been forgotten.")

    def _stored(self, table: str) -> "StoredTable":
        from engine.tables.table import StoredTable

        if table not in self._loaded:
            self._loaded.setdefault(table, StoredTable(self._profile, table, self._summary(table).name))
        return self._loaded[table]

    def _by_closeness(self, columns: Sequence[str]) -> list[tuple[TableSummary, list[str]]]:
        """Each table, with the columns that its model would miss."""
        names = set(map(folded, columns))
        tables = sorted(self.summaries(), key=lambda table: (len(_names(table.setup) ^ names), -table.last_step))
        return [
            (table, [one.name for one in table.setup.evidence if folded(one.name) not in names]) for table in tables
        ]


def _names(setup: Setup) -> set[str]:
    return {folded(field.name) for field in setup.fields}
