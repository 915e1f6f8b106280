"""Finds where in the texts, as they were written, the bytes of their folded form come from."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.features.batch import starts_of
from engine.features.folding import fold
from engine.features.keys import Flags, Indices
from engine.features.look_alikes import OTHER_SCRIPT, unmasked


class Written:
    """Texts end to end, each after one character, as `tokens.join` lays out their folded forms."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = "\0".join(["", *texts])
        self.starts = starts_of(np.array([len(text) + 1 for text in texts], np.intp)) + 1
        """Where each text begins."""
        read = [text if text.isascii() or not OTHER_SCRIPT.search(text) else unmasked(text) for text in texts]
        codes = _codes("\0".join(["", *read]))
        # Only these characters can fold to more or less than one byte.
        odd = np.flatnonzero((codes if read == texts else codes | _codes(self.text)) > 127)
        distinct, numbers = np.unique(codes[odd], return_inverse=True)
        widths = np.array(list(map(_width, distinct.tolist())), np.intp)[numbers]
        self._odd = np.append(odd, len(codes))
        self._gained = starts_of(widths - 1)
        self._byte_ends = odd + self._gained[1:] + 1

    def ranges(self, starts: Indices, lengths: Indices) -> tuple[Indices, Indices]:
        """The characters of `text` that these runs of folded bytes come from."""
        return self._origins(starts), self._origins(starts + lengths - 1) + 1

    def is_ascii(self, starts: Indices, ends: Indices) -> Flags:
        return self._odd[np.searchsorted(self._odd, starts)] >= ends

    def _origins(self, places: Indices) -> Indices:
        passed = np.searchsorted(self._byte_ends, places, "right")
        origins: Indices = np.minimum(places - self._gained[passed], self._odd[passed])
        return origins


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


@lru_cache(maxsize=1 << 14)
def _width(code: int) -> int:
    return len(fold(chr(code)))
