"""Turns a source into blocks: from the cache where it can, and on several cores where that pays."""

import os
import shutil
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
import xxhash

from engine.errors import SpamLensError
from engine.progress import Progress
from engine.rows.block import VERSION, Block, is_written, write_block
from engine.sources.formats import open_source
from engine.sources.source import Entry, Options, Part, Source
from engine.store.files import make_private_folder, replacing

# Starting worker processes costs about half a second, so they start only for more work than this.
_WORTH_WORKERS_SECONDS = 1.0
_MOST_WORKERS = 4
_IDLE_WORKER_SECONDS = 5


class _Manifest(msgspec.Struct):
    """Which blocks made up the source when it was last read."""

    signature: str | None
    blocks: list[str]


def is_account(location: str) -> bool:
    return location.lstrip().lower().startswith(("imaps://", "imap://"))


def full_location(location: str | Path) -> str:
    if isinstance(location, str) and is_account(location):
        from engine.sources.imap.address import parse_address

        return str(parse_address(location))
    return os.path.realpath(location)


class Reader:
    def __init__(self, location: str, options: Options, cache: Path, passwords: dict[str, str]) -> None:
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
        for part in self._written(source.parts(), progress):
            path = self._path(part)
            block = in_memory.get(path) or self._load(path)
            if block is None:
                write_block(path, part.read())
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
        shutil.rmtree(self._folder, ignore_errors=True)

    def _written(self, parts: Iterator[Part], progress: Progress) -> Iterator[Part]:
        """Yield each part, in order, once its block is in the cache."""
        seconds = share = reach = 0.0
        for part in parts:
            progress.check()
            fresh = not is_written(self._path(part))
            if fresh:
                start = time.perf_counter()
                _write(self._path(part), part.read)
                seconds += time.perf_counter() - start
                share += part.reach - reach
            reach = part.reach
            yield part
            # One changed part among cached ones says nothing about the rest; a source that is all new does.
            is_steady = share > reach / 2 or seconds > _WORTH_WORKERS_SECONDS / 2
            if fresh and is_steady and seconds * (1 - reach) > _WORTH_WORKERS_SECONDS * share:
                yield from self._written_by_workers(parts)

    def _written_by_workers(self, parts: Iterator[Part]) -> Iterator[Part]:
        from joblib import Parallel, cpu_count, delayed

        waiting: deque[Part] = deque()

        def jobs() -> Iterator[object]:
            for part in parts:
                waiting.append(part)
                path = self._path(part)
                yield delayed(_write)(path, None if is_written(path) else part.read)

        workers = Parallel(
            n_jobs=min(cpu_count(), _MOST_WORKERS),
            return_as="generator",
            batch_size=1,
            max_nbytes=None,
            idle_worker_timeout=_IDLE_WORKER_SECONDS,
        )
        results = workers(jobs())
        try:
            for _ in results:
                yield waiting.popleft()
        finally:
            # joblib warns of unused results, which is just what Cancel asks for.
            with warnings.catch_warnings(action="ignore"):
                results.close()

    def _path(self, part: Part) -> Path:
        return self._folder / f"{part.key}-{VERSION}"

    def _load(self, path: Path) -> Block | None:
        return Block.load(path, partial(self._rewrite, path))

    def _rewrite(self, path: Path) -> None:
        for part in self.source().parts():
            if self._path(part) == path:
                write_block(path, part.read())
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
            if file.suffix in (".rows", ".words", ".text") and file.stem not in keep:
                with suppress(OSError):
                    file.unlink()


def _write(path: Path, read: Callable[[], list[Entry]] | None) -> None:
    if read:
        try:
            write_block(path, read())
        except OSError as error:
            raise SpamLensError(f"Cannot use {error.filename or path.parent}: {error.strerror}.") from error
