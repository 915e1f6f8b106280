"""`Triage.sources`: opening, refreshing and forgetting them."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count, filterfalse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.catalog.block import Block
from engine.catalog.catalog import PRACTICE_ID, Catalog, OpenSource
from engine.catalog.reader import Reader
from engine.catalog.remembered import Remembered, forget, remember, remembered
from engine.change import Change
from engine.errors import Cancelled, SpamLensError
from engine.item import format_ids
from engine.memory import return_freed_memory
from engine.progress import Progress
from engine.scoring.scorer import Scorer
from engine.sources.formats import full_location
from engine.sources.source import FoundMailbox, Options, Source
from engine.store.files import make_private_folder, new_file
from engine.store.profile import Profile
from engine.store.windows import real_path
from resources import SAMPLE_MAILBOX

_SECONDS_BETWEEN_SHOWINGS = 0.3
# By then any workers have started, so they read while a command loads its model, and get no copy of that.
_BLOCKS_BEFORE_SCORING = 3
# The workers that are forked for the next source would each count a larger vocabulary as theirs.
_MOST_BOUND_EARLY = 50
# What a command read is forgotten after this long, so that the cache does not hoard mail.
_UNSHOWN_SECONDS = 30 * 24 * 3600


class OpenSources:
    """Reading holds the profile's lock for one block at a time, so the user can label meanwhile."""

    def __init__(self, profile: Profile, scorer: Scorer) -> None:
        self._profile = profile
        self._scorer = scorer
        self._pasted = real_path(profile.folder) / "pasted"
        self._sources: dict[int, OpenSource] = {}
        self._practice: OpenSource | None = None
        self._forgotten: set[str] = set()
        self.passwords: dict[str, str] = {}
        """Passwords that the user typed, by account. They are kept nowhere else."""

    def remembered(self) -> list[Remembered]:
        return remembered(self._profile)

    def open(
        self,
        location: str | Path,
        progress: Progress,
        options: Options | None = None,
        shown: bool = True,
        scored: bool = True,
    ) -> OpenSource:
        """Read a file, folder or account, showing its rows as they come.

        A source that gives no row is not remembered. After Cancel, the rows read so far stay.
        Without `options`, those that it was last opened with apply. A command that only learns from a source
        need not have it `scored`.
        """
        location = full_location(location)
        if options is None:
            options = next((last.options for last in self.remembered() if last.location == location), Options())
        return self._read(location, options, shown, None, progress, scored)

    def _read(
        self,
        location: str,
        options: Options,
        shown: bool,
        record: Remembered | None,
        progress: Progress,
        scored: bool = True,
    ) -> OpenSource:
        """A source that has its `record` is not remembered anew, since the user may forget it meanwhile."""
        reader = self._reader(location, options)
        known = next((list(old.blocks) for old in self._sources.values() if old.record.location == location), [])
        blocks: list[Block] = []
        last_shown, judged, take_in = 0.0, 0, self._judged if scored else self._bind
        try:
            source = reader.source(progress)
            with closing(reader.read(source, known, progress)) as reading:
                for block in reading:
                    record = record or remember(self._profile, location, source.name, options, shown)
                    blocks.append(block)
                    if shown or len(blocks) >= _BLOCKS_BEFORE_SCORING:
                        for waiting in blocks[judged:]:
                            take_in(waiting, progress)
                        judged = len(blocks)
                    # Rows that are already there are replaced in one go, at the end.
                    is_growing = blocks[: len(known)] == known
                    if shown and is_growing and time.monotonic() - last_shown > _SECONDS_BETWEEN_SHOWINGS:
                        self._show(OpenSource(record, tuple(blocks)))
                        # Each snapshot is longer than the last, so it cannot use the room that those left.
                        return_freed_memory()
                        last_shown = time.monotonic()
            for waiting in blocks[judged:]:
                take_in(waiting, progress)
        except (Cancelled, SpamLensError) as error:
            if record and len(blocks) > len(known) and blocks[: len(known)] == known:
                problem = str(error) or "Reading was cancelled; refresh to read the rest."
                self._show(OpenSource(record, tuple(blocks), problem))
            elif all(other.location != location for other in self.remembered()):
                reader.erase()
            raise
        record = record or remember(self._profile, location, source.name, options, shown)
        return self._show(OpenSource(record, tuple(blocks)), settled=True, scored=scored)

    def read_aside(self, record: Remembered, known: list[Block], progress: Progress) -> OpenSource:
        """A source as it is now, neither scored nor shown. The blocks in `known` are reused."""
        reader = self._reader(record.location, record.options)
        return OpenSource(record, tuple(reader.read(reader.source(progress), known, progress)))

    def catalog_with(self, ids: NDArray[np.int64], progress: Progress) -> Catalog:
        """Sources that hold these items: from the cache, or else read again, those last used first."""
        records = sorted(self.remembered(), key=lambda record: (record.used, record.id), reverse=True)
        sources: list[OpenSource] = []
        for load in (self.last_read, lambda record: self.open(record.location, progress, shown=False)):
            for record in records:
                with suppress(SpamLensError):
                    source = load(record)
                    if len(rest := self._catalog_of([source]).lacks(ids)) < len(ids):
                        sources.append(source)
                        ids = rest
                if not len(ids):
                    return Catalog(sources)
        raise SpamLensError(f"No source that can be read holds the id {format_ids(ids)[0]}; nothing was labelled.")

    def all_read(self) -> Catalog:
        """The rows of every remembered source as it was last read, shown or not. No source is touched."""
        return self._catalog_of([self._sources.get(one.id) or self.last_read(one) for one in self.remembered()])

    def with_aliases(self, ids: Sequence[int]) -> list[int]:
        """These ids, and the others that their messages go by: a journal or a script may hold former ones."""
        catalog = self.all_read()
        rows = catalog.named(np.array(ids, np.int64))
        unclaimed = np.setdiff1d(catalog.former_ids[rows], catalog.ids)
        return list({*ids, *catalog.ids[rows].tolist(), *unclaimed.tolist()})

    def location_of(self, location: str | Path) -> str:
        """How a path or an address is spelled once it is open."""
        return full_location(location)

    def find_thunderbird(self) -> list[FoundMailbox]:
        from engine.sources.mailboxes.thunderbird import find_thunderbird_profiles

        return find_thunderbird_profiles()

    def practise(self, progress: Progress) -> OpenSource:
        """Show the sample mailbox in place of all other sources. What it is taught does not reach the real model."""
        record = Remembered(PRACTICE_ID, full_location(SAMPLE_MAILBOX), "Sample mailbox", Options(), True, 0)
        reader = self._reader(record.location, record.options)
        source = OpenSource(record, tuple(reader.read(reader.source(progress), [], progress)))
        self._switch(source)
        return source

    def end_practice(self) -> None:
        if self._practice is not None:
            self._switch(None)

    def paste(self, text: str) -> Path:
        """Keep pasted text as a file in the profile, to be opened like any other."""
        if not text.strip():
            raise SpamLensError("The clipboard holds no text.")
        make_private_folder(self._pasted)
        path = next(filterfalse(Path.exists, (self._pasted / f"Pasted {number}.txt" for number in count(1))))
        with new_file(path) as file:
            file.write(text.encode("utf-8-sig", "replace"))
        return path

    def restore(self, progress: Progress) -> None:
        """Show the window's sources as they were last read, without touching them. `refresh` comes next."""
        for record in self.remembered():
            if record.location == full_location(SAMPLE_MAILBOX):
                self.forget(record.id)
            elif record.shown and record.id not in self._sources:
                blocks = self._reader(record.location, record.options).last_read()
                self._show(OpenSource(record, tuple(self._judged(block, progress) for block in blocks)), settled=True)

    def refresh(self, source_id: int, progress: Progress) -> None:
        """Bring in what is new. If that fails, the rows stay, the source's `error` says why, and it is raised."""
        if (source := self._sources.get(source_id)) is not None:
            try:
                self._read(source.record.location, source.record.options, source.record.shown, source.record, progress)
            except SpamLensError as error:
                self._show(replace(self._sources.get(source_id, source), error=str(error)))
                raise

    def forget(self, source_id: int) -> Change:
        """Drop a source's rows and all that the cache holds of it. The mail itself and its labels stay."""
        with self._profile.lock:
            if source_id == PRACTICE_ID:
                self.end_practice()
            for record in self.remembered():
                if record.id == source_id:
                    forget(self._profile, source_id)
                    self._reader(record.location, record.options).erase()
                    if Path(record.location).parent == self._pasted:
                        Path(record.location).unlink(missing_ok=True)
            if self._sources.pop(source_id, None) is not None:
                self._scorer.show(self._shown())
                self._scorer.release()
            self._scorer.learner.close_blocks()
        return Change("Forgot the source", way_back=None)

    def forget_unused(self) -> None:
        for record in self.remembered():
            if not record.shown and time.time() - record.used > _UNSHOWN_SECONDS:
                self.forget(record.id)

    def source(self, record: Remembered, progress: Progress) -> Source:
        """The source itself, for its original messages and the paths to watch."""
        return self._reader(record.location, record.options).source(progress)

    def last_read(self, record: Remembered) -> OpenSource:
        """What the cache holds of a remembered source, without showing it."""
        return OpenSource(record, tuple(self._reader(record.location, record.options).last_read()))

    def _catalog_of(self, sources: Sequence[OpenSource]) -> Catalog:
        with self._scorer.caught_up():
            return self._scorer.catalog_of(sources)

    def _reader(self, location: str, options: Options) -> Reader:
        return Reader(location, options, self._profile.folder / "cache", self.passwords, self._forgotten)

    def _switch(self, practice: OpenSource | None) -> None:
        with self._profile.lock:
            self._practice = practice
            self._scorer.practise(practice is not None)
            self._scorer.show(self._shown())

    def _shown(self) -> list[OpenSource]:
        return list(self._sources.values()) if self._practice is None else [self._practice]

    def _judged(self, block: Block, progress: Progress) -> Block:
        progress.check()
        with self._profile.lock:
            self._scorer.learner.catch_up(progress)
            self._scorer.admit(block)
        return block

    def _bind(self, block: Block, progress: Progress) -> None:
        """Do the first step of learning while the workers are still reading."""
        with self._scorer.caught_up(progress) as learner:
            if learner.taught_items.open_blocks < _MOST_BOUND_EARLY:
                learner.taught_items.open(block)

    def _show(self, source: OpenSource, settled: bool = False, scored: bool = True) -> OpenSource:
        with self._profile.lock:
            old = self._sources.get(source.record.id)
            is_same = old is not None and (old.blocks, old.error) == (source.blocks, source.error)
            is_forgotten = all(known.id != source.record.id for known in self.remembered())
            if is_forgotten and source.record.shown:
                self._reader(source.record.location, source.record.options).erase()
                raise Cancelled
            self._sources[source.record.id] = source
            if not is_same:
                self._scorer.learner.catch_up(Progress())
                self._scorer.show(self._shown(), scored)
            if settled and old is not None and not is_same:
                self._scorer.release()
        return source
