"""Turns a source into blocks: from the cache where it can, and on several cores where that pays."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import partial
from pathlib import Path

import msgspec
import xxhash

from engine.catalog.block import VERSION, Block, is_written, write_block
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.formats import open_source
from engine.sources.source import Entry, Options, Part, Source, is_account
from engine.store.files import make_private_folder, replacing

# Starting worker processes costs about half a second, so they start only for more work than this.
_WORTH_WORKERS_SECONDS = 1.5
# A forked worker has nothing to import.
_WORTH_FORKING_SECONDS = 0.3
_ABANDONED_SECONDS = 3600
_BLOCK_FILES = (".rows", ".words", ".text", ".scores", ".index", ".places", ".bulk")


class _Manifest(msgspec.Struct):
    """Which blocks made up the source when it was last read."""

    signature: str | None
    blocks: list[str]


class Reader:
    def __init__(
        self, location: str, options: Options, cache: Path, passwords: dict[str, str], forgotten: set[str]
    ) -> None:
        """All readers share `forgotten`: the locations that were erased and have not been read since."""
        self._forgotten = forgotten
        self.location = location
        self._options = options
        self._passwords = passwords
        self._folder = cache / xxhash.xxh3_64_hexdigest(os.fsencode(location))

    def source(self, progress: Progress | None = None) -> Source:
        if is_account(self.location):
            from engine.sources.imap.account import Account

            def is_read(key: str) -> bool:
                return is_written(self._folder / f"{key}-{VERSION}")

            return Account(self.location, self._folder, self._passwords, progress or Progress(), is_read)
        return open_source(Path(self.location), self._options)

    def last_read(self) -> Iterator[Block]:
        """The blocks of the last reading that the cache still has. The source is not touched."""
        for name in self._manifest().blocks:
            if name.endswith(VERSION) and (block := self._load(self._folder / name)) is not None:
                yield block

    def read(self, source: Source, known: list[Block], progress: Progress) -> Generator[Block, None, None]:
        """The source's blocks as it is now. Those in `known` are reused."""
        self._forgotten.discard(self.location)
        in_memory = {block.path: block for block in known}
        stamp = source.stamp()
        signature = stamp and f"{VERSION} {self._options} {stamp}"
        before = self._manifest()
        if signature and signature == before.signature:
            blocks = [in_memory.get(path) or self._load(path) for path in map(self._folder.joinpath, before.blocks)]
            if None not in blocks:
                yield from filter(None, blocks)
                return
        names = []
        with _closed_after(source.parts()) as parts, _closed_after(self._written(parts, progress)) as written:
            for part in written:
                path = self._path(part)
                block = in_memory.get(path) or self._load(path)
                if block is None:
                    _write(path, part.read)
                    block = self._load(path)
                names.append(path.name)
                if not before.blocks:
                    # What a first reading has got so far is there after a kill, also without a connection.
                    self._save(_Manifest(None, names))
                if block:
                    yield block
                progress.reach("Reading", part.reach)
        self._save(_Manifest(signature, names))
        # Blocks of the reading before stay, because a window may still show them.
        self._prune(keep={*names, *before.blocks})

    def erase(self) -> None:
        self._forgotten.add(self.location)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _written(self, parts: Iterator[Part], progress: Progress) -> Iterator[Part]:
        """Yield each part, in order, once its block is in the cache."""
        seconds = share = reach = 0.0
        for part in parts:
            progress.check()
            if job := self._job(part):
                start = time.thread_time()
                job()
                seconds += time.thread_time() - start
                share += part.reach - reach
            reach = part.reach
            yield part
            # Forking is safe only without other threads.
            forks = sys.platform == "linux" and threading.active_count() == 1
            worth = _WORTH_FORKING_SECONDS if forks else _WORTH_WORKERS_SECONDS
            # One changed part among cached ones says nothing about the rest; a source that is all new does.
            is_steady = share > reach / 2 or seconds > worth / 2
            if job and is_steady and seconds * (1 - reach) > worth * share:
                from engine.catalog.workers import in_parallel

                yield from in_parallel(((part, self._job(part)) for part in parts), forks, progress)

    def _job(self, part: Part) -> Callable[[], None] | None:
        """What puts a part's block in the cache, unless it is there."""
        path = self._path(part)
        return None if is_written(path) else partial(_write, path, part.read)

    def _path(self, part: Part) -> Path:
        return self._folder / f"{part.key}-{VERSION}"

    def _load(self, path: Path) -> Block | None:
        return Block.load(path, partial(self._rewrite, path))

    def _rewrite(self, path: Path) -> None:
        # A job that still holds a block of a forgotten source must not put its text back in the cache.
        if self.location in self._forgotten:
            return
        for part in self.source().parts():
            if self._path(part) == path:
                _write(path, part.read)
                return

    def _manifest(self) -> _Manifest:
        try:
            return msgspec.json.decode((self._folder / "manifest").read_bytes(), type=_Manifest)
        except (OSError, ValueError):
            return _Manifest(None, [])

    def _save(self, manifest: _Manifest) -> None:
        make_private_folder(self._folder)
        with replacing(self._folder / "manifest", durable=False) as draft:
            draft.write_bytes(msgspec.json.encode(manifest))

    def _prune(self, keep: set[str]) -> None:
        for file in self._folder.iterdir():
            with suppress(OSError):
                is_abandoned = file.suffix == ".part" and time.time() - file.stat().st_mtime > _ABANDONED_SECONDS
                if is_abandoned or (file.suffix in _BLOCK_FILES and file.stem not in keep):
                    file.unlink()


def _closed_after(parts: Iterator[Part]) -> AbstractContextManager[Iterator[Part]]:
    """An error keeps the frames that it passed through alive, and with them a paused generator's file or workers."""
    return closing(parts) if isinstance(parts, Generator) else nullcontext(parts)


def _write(path: Path, read: Callable[[], list[Entry]]) -> None:
    try:
        write_block(path, read())
    except OSError as error:
        raise SpamLensError(f"Cannot use {error.filename or path.parent}: {error.strerror}.") from error
