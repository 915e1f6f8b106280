"""The words of each part of some items, in arrays. A word's name is made only when it is asked for."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from engine.features.batch import starts_of
from engine.features.envelope import Facts, Headers
from engine.features.folding import fold
from engine.features.inspection import disguises_in
from engine.features.keys import Flags, Indices, Keys, Kind, header_keys, kinds_of, make_keys
from engine.features.mentions import Mentions
from engine.features.places import Written
from engine.features.prose import LENGTHS, LONGEST_SIGN, STAND_INS, Prose
from engine.features.tokens import DOT, Tokens, hash_names

STYLE = "style: capitals, digits and signs"
"""Profiles store word edits under terms such as this, so a term never changes once it is released."""

_LENGTH_NAMES = dict(zip(make_keys(Kind.LENGTH, hash_names(LENGTHS)).tolist(), LENGTHS, strict=True))
_STAND_IN_NAMES = dict(zip(make_keys(Kind.SIGN, hash_names(STAND_INS)).tolist(), STAND_INS, strict=True))
_HOST = re.compile(r"(?!.*[0-9a-f]{8})(?:[a-z0-9-]{1,30}\.)+[a-z]{2,12}|(?:\d{1,3}\.){3}\d{1,3}")
_HEADERS_OF_WORDS = hash_names(["from", "to", "cc", "reply-to", "x-mailer", "user-agent", "organization"])
_SURELY_HASHED = 32
"""In bytes. The end of a much longer word is left out of its key, so two such words can share one."""


class Tokenised:
    """The tokens of one part of the items. Methods take the numbers of some tokens."""

    keys: Keys
    """Of the word that each token is shown as."""
    rows: Keys
    mentions: list[Mentions]

    def names(self, at: Indices) -> list[str]:
        raise NotImplementedError

    def survey(self, at: Indices) -> tuple[NDArray[np.float64], Flags]:
        """How much each takes of a feature that it shares with others, and whether its key alone gives its name."""
        return np.ones(len(at)), np.ones(len(at), np.bool_)


class ProseTokens(Tokenised):
    def __init__(self, prose: Prose, texts: Sequence[str], mentions: list[Mentions]) -> None:
        self.keys, self.rows, self.mentions = prose.keys, prose.tokens.texts, mentions
        self._prose, self._written = prose, Written(texts)

    def names(self, at: Indices) -> list[str]:
        names, is_sign = _texts(self._prose.tokens, at), self._prose.is_sign[at]
        for index, key in zip(np.flatnonzero(is_sign).tolist(), self.keys[at[is_sign]].tolist(), strict=True):
            names[index] = _STAND_IN_NAMES.get(key) or f"punctuation: {names[index][:LONGEST_SIGN]}"
        starts, ends = self._ranges(at)
        odd, text = np.flatnonzero(~(self._written.is_ascii(starts, ends) | is_sign)), self._written.text
        for index, start, end in zip(odd.tolist(), starts[odd].tolist(), ends[odd].tolist(), strict=True):
            names[index] = _spelling(text[start:end], names[index])
        return names

    def survey(self, at: Indices) -> tuple[NDArray[np.float64], Flags]:
        """Longer words take more: "the prize" is about the prize."""
        lengths, is_sign = self._prose.tokens.lengths[at], self._prose.is_sign[at]
        is_usual = is_sign | (self._written.is_ascii(*self._ranges(at)) & (lengths <= _SURELY_HASHED))
        lengths[~is_usual] = list(map(len, self.names(at[~is_usual])))
        claims = np.minimum(lengths, 8.0) ** 3
        claims[is_sign] = np.where(np.isin(self.keys[at[is_sign]], np.array([*_STAND_IN_NAMES], np.uint64)), 4, 0.1)
        return claims, is_usual

    def places(self) -> tuple[Indices, Indices]:
        """Where each token starts and ends in its own text."""
        (starts, ends), offsets = self._ranges(slice(None)), self._written.starts[self.rows]
        return starts - offsets, ends - offsets

    def _ranges(self, at: Indices | slice) -> tuple[Indices, Indices]:
        return self._written.ranges(self._prose.tokens.starts[at], self._prose.tokens.lengths[at])


class LineTokens(Tokenised):
    """A token for each feature that comes from a line as a whole: its length, and the patterns of its style."""

    def __init__(self, mentions: Mentions) -> None:
        self.keys = mentions.keys * (kinds_of(mentions.keys) == Kind.LENGTH)
        self.rows, self.mentions = mentions.rows, [mentions._replace(words=slice(None))]

    def names(self, at: Indices) -> list[str]:
        return list(map(_LENGTH_NAMES.get, self.keys[at].tolist(), repeat(STYLE)))


class FactTokens(Tokenised):
    def __init__(self, facts: Facts) -> None:
        self.keys, self.rows, self.mentions = facts.keys, facts.tokens.texts, [facts.mentions()]
        self._tokens = facts.tokens

    def names(self, at: Indices) -> list[str]:
        return _texts(self._tokens, at)

    def survey(self, at: Indices) -> tuple[NDArray[np.float64], Flags]:
        return np.ones(len(at)), self._tokens.lengths[at] <= _SURELY_HASHED


class HeaderTokens(Tokenised):
    """Hosts and people's names are words of their own; ids and codes are shown as part of their header."""

    def __init__(self, headers: Headers) -> None:
        self._tokens, self._headers = tokens, firsts = headers.tokens, headers.names
        self.rows, self.mentions = tokens.texts, list(headers.mentions())
        names = headers.hashes[firsts]
        is_value, is_dotted = firsts != np.arange(len(tokens)), tokens.contents & DOT != 0
        self._is_apart = np.zeros(len(tokens), np.bool_)
        for is_likely, test in ((is_dotted, _is_host), (~is_dotted & np.isin(names, _HEADERS_OF_WORDS), str.isalpha)):
            at = np.flatnonzero(is_value & is_likely)
            self._is_apart[at] = list(map(test, _texts(tokens, at)))
        self.keys, at = make_keys(Kind.HEADER, names), np.flatnonzero(self._is_apart)
        self.keys[at] = header_keys(Kind.HEADER_WORD, names[at], headers.hashes[at])

    def names(self, at: Indices) -> list[str]:
        texts = _texts(self._tokens, self._headers[at]), _texts(self._tokens, at), self._is_apart[at].tolist()
        return [
            f"{name} header: {text}" if is_apart else f"{name} header"
            for name, text, is_apart in zip(*texts, strict=True)
        ]

    def survey(self, at: Indices) -> tuple[NDArray[np.float64], Flags]:
        lengths = self._tokens.lengths
        return np.ones(len(at)), np.maximum(lengths[at], lengths[self._headers[at]]) <= _SURELY_HASHED


def _texts(tokens: Tokens, at: Indices) -> list[str]:
    """Gathered and split in one go, which is five times as fast as a slice for each."""
    sizes = tokens.lengths[at] + 1
    edges = starts_of(sizes)
    gathered = tokens.bytes.take(np.repeat(tokens.starts[at] - edges[:-1], sizes) + np.arange(edges[-1]))
    gathered[edges[1:] - 1] = 0
    return gathered.tobytes().decode().split("\0")[:-1]


@lru_cache(maxsize=1 << 14)
def _is_host(text: str) -> bool:
    return _HOST.fullmatch(text) is not None


@lru_cache(maxsize=1 << 15)
def _spelling(written: str, folded: str) -> str:
    """The word with its accents, unless it is written in disguise."""
    if written.isascii():
        return folded
    accented = unicodedata.normalize("NFKC", written).lower().replace("’", "'")
    is_plain = accented.replace("'", "").isalnum() and not disguises_in(accented)
    return accented if is_plain and fold(accented).decode() == folded else folded
