"""Keeps the model equal to the history. Every change is first committed as a step, then followed here."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from engine import __version__, bayes, features
from engine.bayes.lesson import LESSON, Lessons
from engine.bayes.model import Model
from engine.bayes.rows import Pieces, Rows
from engine.bayes.starter import STARTER_FILE
from engine.bayes.stored_rows import StoredRows
from engine.catalog.inheritance import Inheritance
from engine.errors import SpamLensError
from engine.memory import return_freed_memory
from engine.progress import Progress
from engine.store.cache import as_array, load_arrays, save_arrays
from engine.store.history import BEGINNING, MAIL, History, Step
from engine.store.profile import Profile
from engine.teaching.choices import Choices
from engine.teaching.lessons import Lengthening, among, distinct, in_force, join, pick
from engine.teaching.taught_items import TaughtItems

# Replaying fewer lessons than this at the next start is quicker than saving the counts now.
_WORTH_SAVING = 50
# After a smaller step, the next one would only have to fetch the same memory again.
_WORTH_TRIMMING = 5000
# The number goes up when `Model.to_arrays` changes.
_COUNTS_VERSION = f"2-{features.VERSION}"


class Learner:
    """The caller holds the profile's lock."""

    def __init__(
        self,
        profile: Profile,
        starter: bool,
        on_change: Callable[[NDArray[np.int64] | None], None],
        scope: str = MAIL,
    ) -> None:
        """`on_change` hears the ids whose lessons changed, or None when the model was made anew."""
        self._profile = profile
        self._starter = starter
        self._on_change = on_change
        self._cache = profile.folder / "cache"
        self._counts_file = self._cache / f"counts-{scope}-{_COUNTS_VERSION}"
        self.history = History(profile, scope)
        self.head = BEGINNING
        self.lessons: Lessons = np.empty(0, LESSON)
        """Those in force, in the order taught."""
        self.ids = np.empty(0, np.int64)
        """Their ids side by side, which are searched ten times as fast as inside the records."""
        self.label_counts: Counter[int] = Counter()
        self.choices = Choices()
        self.inheritance = Inheritance()
        self.model: Model
        self.taught_items: TaughtItems
        self._is_sound = False
        self._saved = BEGINNING
        self._unsaved = 0

    def catch_up(self, progress: Progress) -> None:
        """Follow the history to its head, wherever this or another process has moved it."""
        with self._profile.reading():
            head = self.history.head()
            anew = not (self._is_sound and self.history.holds(self.head))
            if head == self.head and not anew:
                return
            self._is_sound = False
            if anew:
                self._load_counts()
            touched = self._move_to(head, progress)
            self._is_sound = True
            self._on_change(None if anew else touched)

    @property
    def stamp(self) -> str:
        """While this stays the same, so does every score."""
        return f"{_model_version()} {self.head.token} {self._starter}"

    def start_over(self) -> None:
        self._is_sound = False
        self.catch_up(Progress())

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[None]:
        """A transaction on an up-to-date learner, which follows what was written once that is safely on disk."""
        with self._profile.transaction(progress):
            self.catch_up(progress)
            yield
        self.catch_up(progress.past_cancelling())

    def weigh(
        self, rows: Rows | Pieces, new: Lessons, progress: Progress, going: NDArray[np.int64], refit: bool | None = None
    ) -> Lessons:
        """The lessons to write for new labels: revisions of earlier lessons, if any, and then the new ones.

        `going` are the items whose present lessons end with this step. `refit` is as in `Model.weigh`.
        """
        replaced = among(self.ids, going)
        old = pick(self.lessons, replaced)
        taught = pick(self.lessons, ~replaced) if len(old) else self.lessons
        if len(new) >= _WORTH_TRIMMING:
            return_freed_memory()
        shelf = self.taught_items.shelf
        pieces = [(StoredRows(some, shelf), pick(old, at)) for at, some in self.taught_items.pieces(old, progress)]
        # Should the shelf fail to give rows back, the counts are neither used nor saved, but loaded anew.
        self._is_sound = False
        for stored, lessons in pieces:
            self.model.remove(stored.whole(), lessons)
        try:
            weighed = self.model.weigh(
                rows, new, taught, lambda: self.taught_items.pieces(taught, progress), progress, refit
            )
        finally:
            for stored, lessons in pieces:
                self.model.add(stored.whole(), lessons)
            self._is_sound = True
        return join(weighed[len(new) :], weighed[: len(new)])

    def close_blocks(self) -> None:
        if self._is_sound:
            self.taught_items.close_all()

    def save_counts(self) -> None:
        """Put the counts in the cache, if that will speed up the next start."""
        if not self._is_sound or self._saved == self.head:
            return
        if self._unsaved >= _WORTH_SAVING or self._saved.id > self.head.id or not self.history.holds(self._saved):
            with suppress(SpamLensError, OSError):
                save_arrays(self._counts_file, {"step": as_array(self.head), **self.model.to_arrays()})
                self._saved, self._unsaved = self.head, 0
                for outdated in {*self._cache.glob("counts-*")} - {*self._cache.glob(f"counts-*-{_COUNTS_VERSION}")}:
                    outdated.unlink()

    def _load_counts(self) -> None:
        return_freed_memory()
        arrays = load_arrays(self._counts_file)
        step = msgspec.json.decode(arrays.pop("step").data, type=Step) if arrays else BEGINNING
        if arrays and self.history.holds(step):
            self.model = Model.from_arrays(arrays, self._starter, self._cache.parent)
        else:
            self.model, step = Model(self._starter, self._cache.parent), BEGINNING
        return_freed_memory()
        self.head = self._saved = step
        self._unsaved = 0
        self.taught_items = TaughtItems(self.history, self._cache, self.model)
        self._replay(step)
        self.label_counts = _counted(self.lessons)
        self.choices = Choices.of(self.history.edits(step.id))
        self.inheritance = Inheritance(self.history.heirs(step.id))

    def _replay(self, head: Step) -> None:
        # What was there goes first, which makes room.
        self.lessons, self._more_lessons, self._more_ids = np.empty(0, LESSON), Lengthening(), Lengthening()
        return_freed_memory()
        self.lessons = in_force(self.history.lessons(0, head.id))
        self.ids = self.lessons["id"].copy()

    def _move_to(self, head: Step, progress: Progress) -> NDArray[np.int64]:
        first, last = sorted((self.head.id, head.id))
        between = self.history.lessons(first, last)
        touched = distinct(between["id"])
        is_touched = among(self.ids, touched)
        removed = pick(self.lessons, is_touched)
        if head.id < self.head.id and len(between):
            self._replay(head)
            added = pick(self.lessons, among(self.ids, touched))
        elif len(between):
            added = in_force(between)
            if len(removed):
                self.lessons, self.ids = pick(self.lessons, ~is_touched), self.ids[~is_touched]
            self.lessons, self.ids = (
                self._more_lessons(self.lessons, added),
                self._more_ids(self.ids, added["id"].copy()),
            )
        else:
            added = between
        self.label_counts = self.label_counts - _counted(removed) + _counted(added)
        for lessons, count in ((removed, self.model.remove), (added, self.model.add)):
            for at, rows in self.taught_items.pieces(lessons, progress):
                count(rows, pick(lessons, at))
        if self.history.edits(last, after=first):
            self.choices = Choices.of(self.history.edits(head.id))
        if len(self.history.heirs(last, after=first)):
            self.inheritance = Inheritance(self.history.heirs(head.id))
        self.model.configure(self.choices.settings, self.choices.words)
        self.model.settle(self.lessons)
        if len(touched) >= _WORTH_TRIMMING:
            return_freed_memory()
        self.head = head
        self._unsaved += len(touched)
        return touched


def _counted(lessons: Lessons) -> Counter[int]:
    return +Counter(dict(enumerate(np.bincount(lessons["label"]).tolist())))


@cache
def _model_version() -> str:
    """It changes with the release, and in a checkout with any edit to the model or its starter."""
    digest = xxh3_64(__version__.encode())
    code = (path for package in (bayes, features) for path in sorted(Path(package.__path__[0]).glob("*.py")))
    for path in (*code, STARTER_FILE):
        with suppress(OSError):
            digest.update(path.read_bytes())
    return digest.hexdigest()
