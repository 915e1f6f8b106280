"""The tokenizer: finds and hashes the words of many texts at once."""

from collections.abc import Sequence
from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray

from engine.features.keys import Indices, Keys, scramble

LONGEST_WORD = 48
"""In bytes. Longer words are told apart by their start and their length."""

_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


class Alphabet:
    """Which bytes make words. Each of `signs` is a word by itself."""

    def __init__(self, letters: str, signs: str = "") -> None:
        inside = {*(ascii_letters + digits + letters).encode(), *range(128, 256)}
        self.roles = bytes(1 if byte in inside else 2 if byte in signs.encode() else 0 for byte in range(256))


class Tokens:
    """The words of some folded texts, in order, as places in one buffer."""

    def __init__(self, texts: Sequence[bytes], alphabet: Alphabet) -> None:
        self.written = b"\n".join([b"", *texts, b" " * 8])
        self.lower = self.written.lower()
        roles = np.frombuffer(self.written.translate(alphabet.roles), np.uint8)
        edges = np.flatnonzero((roles[1:] != roles[:-1]) | (roles[1:] == 2)) + 1
        is_word = np.flatnonzero(roles[edges])
        self.starts: Indices = edges[is_word]
        self.lengths: Indices = edges[is_word + 1] - self.starts
        self.hashes = self._hash()
        sizes = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        firsts = np.searchsorted(self.starts, np.cumsum(sizes))
        self.texts: NDArray[np.uint64] = np.repeat(np.arange(len(texts), dtype=np.uint64), np.diff(firsts, prepend=0))
        """Which text each word is in."""

    def __len__(self) -> int:
        return len(self.starts)

    def word(self, index: int) -> str:
        start = self.starts[index]
        return self.lower[start : start + self.lengths[index]].decode()

    def _hash(self) -> Keys:
        hashes = scramble(read(self.lower, self.starts, self.lengths))
        longer = np.flatnonzero(self.lengths > 8)
        for done in range(8, LONGEST_WORD, 8):
            left = self.lengths[longer] - done
            more = read(self.lower, self.starts[longer] + done, left)
            hashes[longer] = scramble(hashes[longer] + more + left.astype(np.uint64))
            longer = longer[left > 8]
        return hashes


def read(buffer: bytes, starts: Indices, lengths: Indices | int) -> Keys:
    """Up to eight bytes from each start, as one number. The buffer must go on for eight bytes after each."""
    windows: Keys = np.ndarray(len(buffer) - 7, "<u8", buffer, strides=(1,))
    return windows[starts] & _MASKS.take(lengths, mode="clip")
