"""The tokenizer: finds and hashes the words of many texts at once."""

from collections.abc import Sequence
from functools import cached_property
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits, punctuation

import numpy as np
from numpy.typing import NDArray

from engine.features.keys import Indices, Keys, scramble

_LONGEST_WORD = 64
"""In bytes. Longer words are told apart by their start and their length."""

_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_BEYOND_ASCII = bytes(range(128, 256))
_PADDING = b"\t" * 8


def _alphabet(letters: str, signs: str = "") -> bytes:
    """Each byte's role: 0 parts words, and a word is a run of bytes with one other role."""
    inside = (ascii_letters + digits + letters).encode() + _BEYOND_ASCII
    return bytes(1 if byte in inside else byte if chr(byte) in signs else 0 for byte in range(256))


PROSE = _alphabet("", signs=punctuation)
NAMES = _alphabet(".-_+")
UNBROKEN = _alphabet(punctuation)
LINES = _alphabet(punctuation + " ")

DIGIT, LETTER, DOT, FOREIGN = 1, 2, 4, 8
_CONTENTS = bytes(
    FOREIGN if byte > 127 else DIGIT * (chr(byte) in digits) + LETTER * chr(byte).isalpha() + DOT * (chr(byte) == ".")
    for byte in range(256)
)
_STYLES = bytes.maketrans(
    (ascii_lowercase + ascii_uppercase + digits).encode() + _BEYOND_ASCII,
    b"a" * 26 + b"A" * 26 + b"9" * 10 + b"e" * 128,
)


def join(texts: Sequence[bytes]) -> bytearray:
    """Folded texts in one buffer, each after a zero byte."""
    return bytearray(b"\0").join([b"", *texts, _PADDING])


def styles(buffer: bytearray) -> bytearray:
    """The buffer with each run of small letters as `a`, of capitals as `A` and of digits as `9`."""
    styled = np.frombuffer(buffer.translate(_STYLES), np.uint8)
    keep = styled <= ord("\n")
    keep[1:] |= styled[1:] != styled[:-1]
    return bytearray(styled.compress(keep).tobytes() + _PADDING)


class Tokens:
    """The words of joined texts, in order, as places in their buffer."""

    def __init__(self, buffer: bytearray, alphabet: bytes) -> None:
        self.buffer = buffer
        self.bytes: NDArray[np.uint8] = np.frombuffer(buffer, np.uint8)
        roles = np.frombuffer(buffer.translate(alphabet), np.uint8)
        if alphabet is PROSE:
            apostrophes = np.flatnonzero(self.bytes == ord("'"))
            roles[apostrophes[(roles[apostrophes - 1] == 1) & (roles[apostrophes + 1] == 1)]] = 1
        edges = np.flatnonzero(roles[1:] != roles[:-1]) + 1
        is_word = np.flatnonzero(roles.take(edges) != 0)
        self.starts: Indices = edges.take(is_word)
        self.lengths: Indices = edges.take(is_word + 1) - self.starts

    def __len__(self) -> int:
        return len(self.starts)

    def word(self, index: int) -> str:
        start = self.starts[index]
        return self.buffer[start : start + self.lengths[index]].decode()

    @cached_property
    def bounds(self) -> Indices:
        """The first word of each text, and the number of words."""
        return np.searchsorted(self.starts, np.flatnonzero(self.bytes == 0))

    @cached_property
    def texts(self) -> Keys:
        """Which text each word is in."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.uint64), np.diff(self.bounds))

    @cached_property
    def line_bounds(self) -> Indices:
        """The first word of each line, and the number of words."""
        return np.searchsorted(self.starts, np.flatnonzero((self.bytes == 0) | (self.bytes == ord("\n"))))

    @cached_property
    def contents(self) -> NDArray[np.uint8]:
        """For each word, the sum of those of DIGIT, LETTER, DOT and FOREIGN that it holds."""
        return np.bitwise_or.reduceat(np.frombuffer(self.buffer.translate(_CONTENTS), np.uint8), self.starts)

    def hashes(self, lengths: Indices | None = None) -> Keys:
        """A hash of each word, or of its first bytes."""
        lengths = self.lengths if lengths is None else lengths
        hashes = scramble(read(self.buffer, self.starts, lengths))
        longer = np.flatnonzero(lengths > 8)
        for done in range(8, _LONGEST_WORD, 8):
            if not len(longer):
                break
            left = lengths[longer] - done
            more = read(self.buffer, self.starts[longer] + done, left)
            hashes[longer] = scramble(scramble(hashes[longer] + left.view(np.uint64)) + more)
            longer = longer[left > 8]
        return hashes


def read(buffer: bytearray, starts: Indices, lengths: Indices | int) -> Keys:
    """Up to eight bytes from each start, as one number."""
    windows: Keys = np.ndarray(len(buffer) - 7, "<u8", buffer, strides=(1,))
    return windows[starts] & _MASKS.take(lengths, mode="clip")


def hash_names(names: Sequence[str]) -> Keys:
    return Tokens(join([name.encode() for name in names]), LINES).hashes()
