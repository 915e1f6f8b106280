"""The one object that both front ends call for a table. Each verb is on disk when it returns."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.errors import SpamLensError
from engine.evaluation.trial import Positions
from engine.evaluation.wording import quoted
from engine.progress import Progress
from engine.store.history import BEGINNING, History, Step
from engine.store.profile import DamagedProfile, Profile
from engine.tables import scopes
from engine.tables.batch import Batch, listed
from engine.tables.contents import Action, Contents
from engine.tables.dataset import NOTHING
from engine.tables.scores import Scores
from engine.tables.setup import Setup
from engine.teaching.labelling import counted


class Forgotten(SpamLensError):
    """The profile no longer holds the table."""


@dataclass(frozen=True)
class State:
    step: Step
    scores: Scores
    did: str
    """The action that led here; empty if there was nothing to do."""
    changed: NDArray[np.bool_]
    """The other rows that it moved to another class."""
    undo: str
    redo: str

    def __str__(self) -> str:
        others = int(self.changed.sum()) if self.did else 0
        return (self.did or "Nothing new to learn") + (f" · {counted(others, 'other')} changed" if others else "")


class Table:
    """Any thread may call it; everything but `name` can be slow."""

    def __init__(self, profile: Profile, scope: str, name: str) -> None:
        self.scope = scope
        self.name = name
        self._profile = profile
        self._history = History(profile, scope)
        self._lock = threading.RLock()
        self._actions: dict[Step, Action] = {}
        self._contents: tuple[Step, Contents] | None = None
        self._state: State | None = None

    def contents(self) -> Contents:
        """As they stand, whatever other processes have done."""
        with self._lock, self._profile.reading():
            steps = self._steps()
            if self._contents is None or self._contents[0] != steps[-1]:
                self._actions = {step: self._actions.get(step) or self._read(step) for step in steps}
                self._contents = steps[-1], Contents.of(*self._actions.values())
            return self._contents[1]

    def state(self, did: str = "") -> State:
        with self._lock:
            with self._profile.reading():
                contents, steps, redo = self.contents(), self._steps(), self._history.next().title
            earlier = self._state
            if earlier and earlier.scores.contents is contents:
                scores, changed = earlier.scores, earlier.changed
            else:
                scores = Scores.of(contents, earlier.scores if earlier else None)
                changed = scores.changed_since(earlier.scores if earlier else scores)
            self._state = State(steps[-1], scores, did, changed, steps[-1].title if len(steps) > 1 else "", redo)
            return self._state

    def label(self, seen: Contents, rows: Positions, name: str) -> str:
        """Give rows, numbered as in `seen`, the user's label, which may name a new class. No name takes it away.

        Like the other verbs it returns what it did, and leaves the retraining to `state`.
        """
        name = " ".join(name.split())

        def plan(now: Contents) -> tuple[str, Action]:
            if now.setup.target != seen.setup.target:
                raise SpamLensError("The table has changed meanwhile; nothing was labelled.")
            action = Action(relabels=[one for one in seen.relabelling(rows, name) if one.part in now.parts])
            before, after = now.labels, now.after(action).labels
            was, is_now = (np.array([*labels.classes, ""], object)[labels.own] for labels in (before, after))
            news = is_now[was != is_now]
            if not len(news):
                return "", action
            return f"Labelled {counted(len(news), 'row')} {quoted(news[0])}" if name else _removed(len(news)), action

        return self._act(plan)

    def add(self, batch: Batch, teaches: bool, setup: Setup | None = None) -> str:
        """Add a file's rows. Its labels teach the model, or else are kept to test it."""

        def plan(now: Contents) -> tuple[str, Action]:
            check_columns(batch, setup or now.setup)
            action = now.adding(batch, teaches)
            new_setup = None if setup == now.setup else setup
            if not action.parts:
                return "Changed the settings" if new_setup else "", Action(new_setup)
            title = learned_from(batch, now.setup) if teaches else f"Added {counted(len(batch), 'row')} to score"
            if None in action.parts.values():
                title += ", in place of its earlier rows"
            return title, msgspec.structs.replace(action, setup=new_setup)

        return self._act(plan)

    def remove(self, part: str) -> str:
        def plan(now: Contents) -> tuple[str, Action]:
            if part not in now.parts or len(now.parts) == 1:
                return "", Action()
            return f"Removed {now.parts[part].batch.name}", Action(parts={part: None})

        return self._act(plan)

    def configure(self, setup: Setup) -> str:
        def plan(now: Contents) -> tuple[str, Action]:
            if setup.target != now.setup.target:
                raise SpamLensError("A table keeps its target; open the file again to tell another column.")
            return "" if setup == now.setup else "Changed the settings", Action(setup)

        return self._act(plan)

    def undo(self) -> str:
        with self._lock, self._profile.transaction():
            # The first step is the table itself.
            if len(steps := self._steps()) == 1:
                return ""
            self._history.set_undone(steps[-1], True)
            return f"Undone: {steps[-1].title}"

    def redo(self) -> str:
        with self._lock, self._profile.transaction():
            if (step := self._history.next()) == BEGINNING:
                return ""
            self._history.set_undone(step, False)
            return f"Redone: {step.title}"

    def forget(self) -> None:
        """Erase its rows, labels and settings from the profile. Its files are not touched."""
        scopes.forget(self._profile, self.scope)

    def _act(self, plan: Callable[[Contents], tuple[str, Action]]) -> str:
        with self._lock, self._profile.transaction(Progress()):
            now = self.contents()
            title, action = plan(now)
            if title:
                check(now.after(action))
                self._history.begin(title, action.edits())
                self._actions[self._history.head()] = action
        return title

    def _steps(self) -> list[Step]:
        if steps := scopes.steps_in_force(self._profile, self.scope):
            return steps
        raise Forgotten(f"The table {self.name} has been forgotten.")

    def _read(self, step: Step) -> Action:
        try:
            return Action.of(self._history.edits(step.id, after=step.id - 1))
        except msgspec.ValidationError as error:
            raise DamagedProfile(self._profile.database) from error


def check(contents: Contents) -> None:
    """Raise SpamLensError for what could be stored but never scored."""
    contents.setup.check()
    _ = contents.labels


def check_columns(batch: Batch, setup: Setup) -> None:
    if missing := [field.name for field in setup.evidence if not batch.find(field.name)]:
        raise SpamLensError(f"{batch.name} lacks columns that the model of {setup.target} needs: {listed(missing)}.")


def learned_from(batch: Batch, setup: Setup) -> str:
    labelled = int((Contents(setup, {}).with_rows(batch).labels.given != NOTHING).sum())
    return f"Learned from {counted(labelled, 'row')} of {batch.name}"


def _removed(count: int) -> str:
    return f"Removed {counted(count, 'label')}"
