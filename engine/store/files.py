"""Files that appear whole or not at all, and that only their owner can read."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import SpamLensError
from engine.store.windows import allowed_name, cause_of, extended, patiently, plain


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def flush_folder(folder: Path) -> None:
    """Make its new and removed names outlast a power cut. Windows, and some file systems, cannot be asked to."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            _flush(handle)
        finally:
            os.close(handle)


def _flush(handle: int) -> None:
    os.fsync(handle)
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the data in the drive's own cache.
        with suppress(OSError):
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a new file to fill, which takes the place of `path` if the block ends well."""
    try:
        # Not `mkstemp`, which on Windows tries two billion names in a folder that it may not write to.
        draft = path.parent / f".{path.name}.{os.urandom(6).hex()}.part"
        handle = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with os.fdopen(handle, "rb+") as file:
                yield draft
                if durable:
                    _flush(file.fileno())
            patiently(lambda: draft.replace(path))
            if durable:
                flush_folder(path.parent)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SpamLensError(f"Cannot write {plain(path)}: {cause_of(error)}.") from error


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a file to write, which appears at `path` if the block ends well. Nothing is ever written over."""

    def refuse_if_there() -> None:
        if os.path.lexists(extended(path)):
            raise SpamLensError(f"{path} already exists; choose another name.")

    # With a colon, the content would vanish into a hidden stream of another file.
    if allowed_name(path.name) != path.name:
        raise SpamLensError(f"Windows allows no file to be called {path.name}; choose another name.")
    refuse_if_there()
    with replacing(extended(path)) as draft, draft.open("wb") as file:
        yield file
        refuse_if_there()
