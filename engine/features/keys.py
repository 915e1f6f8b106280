"""How a feature is numbered: its kind in the top bits of a key, a hash of its text below."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Indices = NDArray[np.intp]

HASH_BITS = 50
KEY_BITS = HASH_BITS + 4
_HALF_BITS = HASH_BITS // 2
_LABEL_BITS = 12
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Kind(IntEnum):
    WORD = 1
    SUBJECT_WORD = 2
    PAIR = 3
    FRAGMENT = 4
    """A few neighbouring letters of a word in a subject line."""
    SHAPE = 5
    """How a word is written: in capitals, with digits."""
    FACT = 6
    """A word under a label, such as `sender: example.com`."""
    LABEL = 7
    """That a label, such as a header's name, is present."""


def scramble(values: Keys) -> Keys:
    """Spread every bit of each value over the high bits of the result, one to one."""
    values = values * _ODD
    values ^= values >> 32
    values *= _ODD
    return values


def make_keys(kind: Kind, hashes: Keys) -> Keys:
    return (hashes >> (64 - HASH_BITS)) | np.uint64(kind << HASH_BITS)


def pair_keys(first: Keys, second: Keys) -> Keys:
    """Each word keeps its own half of the key, so that ignoring a word can find its pairs."""
    shift = 64 - _HALF_BITS
    return (first >> shift << _HALF_BITS) | (second >> shift) | np.uint64(Kind.PAIR << HASH_BITS)


def fact_keys(labels: Keys, words: Keys) -> Keys:
    """The label keeps the top of the key, so that ignoring a header can find its words."""
    rest = 64 - _LABEL_BITS
    return make_keys(Kind.FACT, (labels >> rest << rest) | (scramble(labels + words) >> _LABEL_BITS))


def kinds_of(keys: Keys) -> NDArray[np.uint8]:
    return (keys >> HASH_BITS).astype(np.uint8)


def are_pairs_with(keys: Keys, word_keys: Keys) -> NDArray[np.bool_]:
    """Which keys are pairs that hold one of the words."""
    mask = np.uint64((1 << _HALF_BITS) - 1)
    halves = (word_keys >> _HALF_BITS) & mask
    return (kinds_of(keys) == Kind.PAIR) & (np.isin(keys & mask, halves) | np.isin((keys >> _HALF_BITS) & mask, halves))
