"""Where each word stands in the bodies of one block. Only every 64th word stays in memory."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from engine.catalog.catalog import Mask
from engine.errors import SpamLensError
from engine.store.cache import Arrays, as_array, load_arrays, save_arrays
from engine.store.files import replacing

Places = NDArray[np.uint32]

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean join their words, so there each letter counts as one.
_JOINED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_WORD = re.compile(rf"[^\W_{_JOINED}]+|\S")
_ASCII_WORD = re.compile(r"[a-z0-9]+|\S")
_UNSEEN = re.compile("[\u00ad\u034f\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
# Each row starts on a multiple of 32 places, so that a shift, and no search, leads from a place to its row.
_CELL_BITS = 5
_PAGE = 64


def words_of(text: str) -> list[str]:
    """Runs of letters and digits, and each other sign by itself, without case."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(unicodedata.normalize("NFKC", _UNSEEN.sub("", text)).casefold().replace("’", "'"))


class WordIndex:
    """Its data holds the places of each word in turn, and then pages of words.

    A page says where each of its words' places start and where the last one's end, and then has the words, one a line.
    Words are in order, so that those with one start are neighbours.
    """

    def __init__(self, arrays: Arrays, data: bytes | Path) -> None:
        self._arrays, self._data = arrays, data
        self._written_at = data.stat().st_mtime_ns if isinstance(data, Path) else None
        self._heads: list[str] = msgspec.json.decode(arrays["heads"].data)
        """Each page's first word."""
        self._pages: NDArray[np.int64] = arrays["pages"]
        """Where in the data each page starts, and where the last one ends."""
        self._cells: Places = arrays["cells"]
        """Each row's first cell, and the number of cells."""

    @classmethod
    def of(cls, bodies: Iterable[str]) -> "WordIndex":
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = [np.fromiter(map(numbers.__getitem__, words_of(body)), np.uint32) for body in bodies]
        words = sorted(numbers)
        rank = np.empty(len(words), np.uint64)
        rank[np.fromiter(map(numbers.__getitem__, words), np.intp)] = np.arange(len(words))
        sizes = np.array([len(row) for row in rows])
        # At least one place stays empty after a row, so no phrase runs on into the next.
        cells = np.r_[0, np.cumsum((sizes >> _CELL_BITS) + 1)]
        places = np.arange(sizes.sum()) + np.repeat((cells[:-1] << _CELL_BITS) - (np.cumsum(sizes) - sizes), sizes)
        pairs = np.sort(rank[np.concatenate(rows)] << np.uint64(32) | places.astype(np.uint64))
        starts = np.searchsorted(pairs, np.arange(len(words) + 1, dtype=np.uint64) << np.uint64(32))
        pieces = [pairs.astype(np.uint32).tobytes()]
        starts = np.pad(starts.astype(np.uint32), (0, _PAGE), "edge")
        for first in range(0, len(words), _PAGE):
            pieces.append(
                starts[first : first + _PAGE + 1].tobytes() + "\n".join(words[first : first + _PAGE]).encode()
            )
        arrays: Arrays = {
            "heads": as_array(words[::_PAGE]),
            "pages": np.cumsum([len(piece) for piece in pieces]),
            "cells": cells.astype(np.uint32),
        }
        return cls(arrays, b"".join(pieces))

    @classmethod
    def load(cls, block: Path) -> "WordIndex | None":
        """None if it is missing or damaged."""
        path = block.with_suffix(".places")
        with suppress(OSError):
            arrays = load_arrays(block.with_suffix(".index"))
            if arrays and "pages" in arrays and arrays["checksum"].tobytes() == _checksum(path.read_bytes()).tobytes():
                return cls(arrays, path)
        return None

    def saved(self, block: Path) -> "WordIndex":
        """The same index with its data on disk; itself where the cache cannot be written."""
        assert isinstance(self._data, bytes)
        path, data = block.with_suffix(".places"), self._data
        with suppress(SpamLensError, OSError):
            with replacing(path, durable=False) as draft:
                draft.write_bytes(data)
            save_arrays(block.with_suffix(".index"), {**self._arrays, "checksum": _checksum(data)})
            return WordIndex(self._arrays, path)
        return self

    def holding(self, phrase: list[str]) -> Mask:
        """The rows that hold these words in a run. Of the last, the start is enough.

        Raises OSError if the file is gone, or has changed since its checksum was seen.
        """
        if isinstance(self._data, Path) and self._data.stat().st_mtime_ns != self._written_at:
            raise OSError("The index has changed.")
        with self._data.open("rb", buffering=0) if isinstance(self._data, Path) else BytesIO(self._data) as file:
            return self._holding(file, phrase)

    def _holding(self, file: IO[bytes], phrase: list[str]) -> Mask:
        bounds = [*((word, word + "\0") for word in phrase[:-1]), (phrase[-1], phrase[-1] + "\U0010ffff")]
        starts = {word: self._start(file, word) for word in set(chain(*bounds))}
        ranges = [range(starts[first], starts[beyond]) for first, beyond in bounds]
        cells = np.zeros(self._cells[-1], bool)
        if all(ranges):
            rarest, *others = sorted(dict.fromkeys(ranges), key=len)
            found = _places(file, rarest) - ranges.index(rarest)
            found = found[found >= 0]
            for words in [rarest] * (ranges.count(rarest) > 1) + others:
                if len(found):
                    is_there = np.zeros((len(cells) << _CELL_BITS) + len(ranges), bool)
                    is_there[_places(file, words)] = True
                    for offset in (offset for offset, wanted in enumerate(ranges) if wanted == words):
                        found = found[is_there[offset:].take(found)]
            cells[found >> _CELL_BITS] = True
        return np.logical_or.reduceat(cells, self._cells[:-1])

    def _start(self, file: IO[bytes], word: str) -> int:
        """Where the places of this word start, or else those of the next."""
        if (page := bisect_right(self._heads, word) - 1) < 0:
            return 0
        data = _read(file, *self._pages[page : page + 2].tolist())
        words = data[4 * (_PAGE + 1) :].decode(errors="replace").split("\n")
        return int(np.frombuffer(data, np.uint32, _PAGE + 1)[bisect_left(words[:_PAGE], word)])


def _places(file: IO[bytes], wanted: range) -> NDArray[np.intp]:
    return np.frombuffer(_read(file, 4 * wanted.start, 4 * wanted.stop), np.uint32).astype(np.intp)


def _read(file: IO[bytes], start: int, end: int) -> bytes:
    file.seek(start)
    if len(data := file.read(end - start)) < end - start:
        raise OSError("The index was cut short.")
    return data


def _checksum(data: bytes) -> NDArray[np.uint8]:
    return as_array(xxhash.xxh3_64_hexdigest(data))
