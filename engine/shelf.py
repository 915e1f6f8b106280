"""Keeps large arrays that are seldom wanted together out of the process's memory.

Reading one back from the system's file cache takes a tenth of the time that scoring it does.
"""

import math
import shutil
import tempfile
import threading
import weakref
from collections import defaultdict
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import SpamLensError

_BYTES_IN_MEMORY = 8 << 20
"""Enough for 4,000 messages, which then need no file."""
_BYTES_LEFT_FREE = 256 << 20
"""Labels and the cache need the end of a disk more than a shelf does."""


class Shelf:
    """A nameless temporary file, whose room is used again when what was put there is dropped. It is thread-safe."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder, or little room in it, everything stays in memory."""
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._end = 0
        self._free: dict[int, list[int]] = defaultdict(list)
        self._held: dict[object, int] = {}
        self._lock = threading.Lock()

    def put(self, array: NDArray[Any]) -> "Shelved | NDArray[Any]":
        """Slicing the result gives the array, or a run of its rows."""
        if self._folder is None or not array.size:
            return array
        if sum(self._held.copy().values()) + array.nbytes <= _BYTES_IN_MEMORY:
            # A view would hold on to all that it is part of.
            kept = array if array.base is None else array.copy()
            self._held[token := object()] = array.nbytes
            weakref.finalize(kept, self._held.pop, token)
            return kept
        # With few sizes of room, a freed one soon fits again. What is never written takes no space on most disks.
        room = 1 << (array.nbytes - 1).bit_length()
        with self._lock:
            if not (free := self._free[room]):
                free.append(self._end)
                self._end += room
            shelved = Shelved(self, offset := free.pop(), array)
            weakref.finalize(shelved, free.append, offset)
            try:
                return shelved if self._write(self._folder, offset, array) else array
            except OSError:
                return array

    def read_into(self, array: NDArray[Any], offset: int) -> None:
        assert self._file is not None
        try:
            with self._lock:
                self._file.seek(offset)
                size = self._file.readinto(array.data)  # type: ignore[attr-defined]
        except OSError as error:
            raise SpamLensError(f"Cannot read a temporary file in {self._folder}: {error.strerror}.") from error
        if size != array.nbytes:
            raise SpamLensError(f"A temporary file in {self._folder} was cut short.")

    def _write(self, folder: Path, offset: int, array: NDArray[Any]) -> bool:
        if shutil.disk_usage(folder).free - array.nbytes < _BYTES_LEFT_FREE:
            return False
        if self._file is None:
            # Not in the system's folder for such files, which is often memory itself.
            self._file = tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._file.seek(offset)
        return self._file.write(np.ascontiguousarray(array).data) == array.nbytes


class Shelved:
    def __init__(self, shelf: Shelf, offset: int, array: NDArray[Any]) -> None:
        self._shelf, self._offset, self._shape, self._dtype = shelf, offset, array.shape, array.dtype

    def __len__(self) -> int:
        return int(self._shape[0])

    def __getitem__(self, run: slice) -> NDArray[Any]:
        first, last, _ = run.indices(len(self))
        array = np.empty((max(last - first, 0), *self._shape[1:]), self._dtype)
        self._shelf.read_into(array, self._offset + first * math.prod(self._shape[1:]) * array.itemsize)
        return array
