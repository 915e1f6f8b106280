"""A column of strings kept as one array of bytes, so that a million of them load, search and sort quickly."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

_BEYOND_ASCII, _CASE_BIT = 0x80, 0x20


class Texts:
    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        """UTF-8, with a NUL after each string."""

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Texts":
        return cls(np.frombuffer("\0".join([*strings, ""]).encode(errors="surrogateescape"), np.uint8))

    def __getitem__(self, index: int) -> str:
        if self._is_blank:
            return ""
        start = self._ends[index - 1] + 1 if index else 0
        return self.data[start : self._ends[index]].tobytes().decode(errors="surrogateescape")

    def all(self) -> list[str]:
        return self._text().split("\0")[:-1]

    def encoded(self) -> list[bytes]:
        return self.data.tobytes().split(b"\0")[:-1]

    def take(self, indices: NDArray[np.intp]) -> list[str]:
        """The strings at these indices, which rise."""
        strings = self.all()
        return strings if len(indices) == len(strings) else [strings[index] for index in indices.tolist()]

    def filled(self) -> NDArray[np.bool_]:
        """Which strings are not empty."""
        if self._is_blank:
            return np.zeros(len(self.data), bool)
        return np.diff(self._ends, prepend=-1) > 1

    def folded(self) -> "Texts":
        """The same strings without case."""
        if self.data.max(initial=0) < _BEYOND_ASCII:
            return Texts(np.frombuffer(self.data.tobytes().lower(), np.uint8))
        return Texts(np.frombuffer(self._text().casefold().encode(errors="surrogateescape"), np.uint8))

    def prepare(self) -> None:
        """Do ahead what would slow the first search."""
        if not self._is_blank:
            _ = self._beyond_ascii

    def holding(self, text: str) -> NDArray[np.bool_]:
        """Which strings hold this text, in any case. It is not empty, and is case-folded."""
        if self._is_blank:
            return np.zeros(len(self.data), bool)
        needle = text.encode(errors="replace")
        found = self._holding(needle) if needle.isascii() else np.zeros(len(self._ends), bool)
        indices, folded = self._beyond_ascii
        found[indices] = folded._holding(needle)
        return found

    def _holding(self, needle: bytes) -> NDArray[np.bool_]:
        """Without the case of ASCII letters."""
        room = len(self.data) - len(needle)
        if room <= 0:
            return np.zeros(len(self._ends), bool)
        # Testing both ends roughly over the whole array leaves few places to test one by one.
        rough, first, last = self.data | _CASE_BIT, needle[0] | _CASE_BIT, needle[-1] | _CASE_BIT
        starts = np.flatnonzero((rough[:room] == first) & (rough[len(needle) - 1 : -1] == last))
        for offset, byte in enumerate(needle):
            bit = _CASE_BIT * bytes([byte]).islower()
            if not (bit and offset in (0, len(needle) - 1)):
                starts = starts[self.data[offset:].take(starts) | bit == byte]
        return np.diff(np.searchsorted(starts, self._ends), prepend=0) > 0

    @cached_property
    def _beyond_ascii(self) -> tuple[NDArray[np.intp], "Texts"]:
        """Only these strings need a folded copy to be searched."""
        is_wide = np.diff(np.searchsorted(np.flatnonzero(self.data >= _BEYOND_ASCII), self._ends), prepend=0) > 0
        return np.flatnonzero(is_wide), Texts(self.data[np.repeat(is_wide, np.diff(self._ends, prepend=-1))]).folded()

    @cached_property
    def _is_blank(self) -> bool:
        return not self.data.any()

    @cached_property
    def _ends(self) -> NDArray[np.int32]:
        return np.flatnonzero(self.data == 0).astype(np.int32)

    def _text(self) -> str:
        return self.data.tobytes().decode(errors="surrogateescape")
