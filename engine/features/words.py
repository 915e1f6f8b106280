"""Gives features the names and places that a person sees."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.features import ROWS_AT_ONCE, extract, features_of
from engine.features.batch import starts_of
from engine.features.envelope import Headers, read_facts
from engine.features.folding import fold
from engine.features.keys import (
    HASH_BITS,
    KEY_BITS,
    Flags,
    Indices,
    Keys,
    Kind,
    built_on,
    header_keys,
    kinds_of,
    make_keys,
)
from engine.features.naming import STYLE, FactTokens, HeaderTokens, LineTokens, ProseTokens, Tokenised
from engine.features.prose import BODY_START, Prose, body_window, subject_window
from engine.features.tokens import hash_names
from engine.item import Item

__all__ = ["HEADER_TERM", "STYLE", "Reach", "Span", "Words", "batches", "keys_of", "names_of"]

_KINDS_OF_FACTS = {
    **dict.fromkeys(("code", "number"), Kind.SIGN),
    **dict.fromkeys(("sender", "link"), Kind.PLACE),
    **dict.fromkeys(("sender ending", "link ending", "layout"), Kind.LAYOUT),
    "length": Kind.LENGTH,
    "message": Kind.TRAIT,
}
HEADER_TERM = re.compile(r"(\S+) header(?:: (\S+))?")
_MESSAGES_AT_ONCE = 128
"""Their working arrays then fit in the processor's cache."""


class Span(NamedTuple):
    """A place in an item's text, as Python string indices."""

    field: Literal["subject", "body"]
    start: int
    end: int


class Words:
    """What is readable in each of a batch of items, and how their features are shared among those words.

    Words are numbered item by item, in the order in which they first come.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        assert len(items) <= ROWS_AT_ONCE
        self.items, is_line = items, np.array([item.is_line for item in items], np.bool_)
        subjects, bodies = [subject_window(item.subject) for item in items], [body_window(item.body) for item in items]
        subject, body = Prose(subjects, is_body=False), Prose(bodies, is_body=True)
        of_subject = list(subject.subject_mentions(is_line))
        self._subject = ProseTokens(subject, subjects, [some for some in of_subject if some.words is not None])
        self._body = ProseTokens(body, bodies, list(body.body_mentions()))
        self._parts: list[Tokenised] = [
            self._subject,
            *(LineTokens(some) for some in of_subject if some.words is None),
            self._body,
            *map(FactTokens, read_facts(items, bodies)),
            HeaderTokens(Headers(items)),
        ]
        self._edges = starts_of(np.array([len(part.keys) for part in self._parts]))
        self.features = features_of([some for part in self._parts for some in part.mentions], is_line)
        self._entries, holders = self._holdings()

        keys = np.concatenate([part.keys for part in self._parts])
        rows = np.concatenate([part.rows for part in self._parts])
        firsts, groups = _grouped(_packed(rows, keys))
        # A header's word may be the source of no feature.
        firsts = firsts[np.bincount(groups[holders], minlength=len(firsts)) > 0]
        self._tokens = np.sort(rows[firsts].view(np.int64) << 32 | firsts) & 0xFFFFFFFF
        """Each word's first."""
        numbers = np.zeros(len(keys), np.intp)
        numbers[groups[self._tokens]] = np.arange(len(self._tokens))
        self._of_tokens = numbers[groups]
        self._holders = self._of_tokens[holders]

        self.rows: Indices = rows[self._tokens].view(np.int64)
        self.keys: Keys = keys[self._tokens]
        """The feature that an item holds if it holds the word; 0 if there is no such one."""
        self._claims, self._is_usual = np.ones(len(self)), np.ones(len(self), np.bool_)
        for part, among, at in self._by_part(self._tokens):
            self._claims[among], self._is_usual[among] = part.survey(at)

    def __len__(self) -> int:
        return len(self._tokens)

    def share(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """What each word gets of values that are parallel to the entries of `features`. Nothing is left over."""
        claims = self._claims[self._holders]
        shares = claims / np.bincount(self._entries, claims)[self._entries]
        return np.bincount(self._holders, values[self._entries] * shares, len(self)).astype(np.float64, copy=False)

    def names(self, words: Indices | None = None) -> list[str]:
        """Of these words, or of all. Each distinct name is made once."""
        words = np.arange(len(self)) if words is None else words
        firsts, groups = _grouped(np.where(self._is_usual[words], self.keys[words], ~words.astype(np.uint64)))
        names = np.empty(len(firsts), object)
        for part, among, at in self._by_part(self._tokens[words[firsts]]):
            names[among] = part.names(at)
        found: list[str] = names[groups].tolist()
        return found

    def spans(self) -> list[list[Span]]:
        """Where each word is written."""
        spans: list[list[Span]] = [[] for _ in range(len(self))]
        skipped = np.array([len(item.body) - len(body_window(item.body)) for item in self.items], np.intp)
        for part in (self._subject, self._body):
            starts, ends = part.places()
            shifts = skipped[part.rows] * (starts >= BODY_START)
            words = self._of_tokens[self._edges[self._parts.index(part)] :][: len(starts)]
            for word, start, end in np.column_stack([words, starts + shifts, ends + shifts]).tolist():
                spans[word].append(Span("subject" if part is self._subject else "body", start, end))
        return spans

    def _holdings(self) -> tuple[Indices, Indices]:
        """Entries of `features`, each beside a token that it comes from."""
        packed, tokens, is_pair = [], [], []
        for part, first in zip(self._parts, self._edges.tolist(), strict=False):
            for some in part.mentions:
                packed.append(_packed(some.rows, some.keys))
                tokens.append(np.arange(first, first + len(part.keys))[some.words])
                is_pair.append(some.is_pair)
        _, entries = _grouped(np.concatenate(packed))
        pairs = np.flatnonzero(np.repeat(is_pair, list(map(len, packed))))
        holders = np.concatenate(tokens)
        return np.concatenate([entries, entries[pairs]]), np.concatenate([holders, holders[pairs] + 1])

    def _by_part(self, tokens: Indices) -> Iterator[tuple[Tokenised, Indices, Indices]]:
        """Each part with the positions of those tokens that are its own, and its numbers for them."""
        for part, first in zip(self._parts, self._edges.tolist(), strict=False):
            if len(among := np.flatnonzero((tokens >= first) & (tokens < first + len(part.keys)))):
                yield part, among, tokens[among] - first


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """The items in runs of the size that suits `Words`."""
    batch, messages = [], 0
    for item in items:
        batch.append(item)
        messages += not item.is_line
        if messages == _MESSAGES_AT_ONCE or len(batch) == ROWS_AT_ONCE:
            yield batch
            batch, messages = [], 0
    if batch:
        yield batch


def names_of(keys: Keys, items: Iterable[Item]) -> dict[int, str]:
    """By key, for those that are words of these items."""
    names: dict[int, str] = {}
    for words in map(Words, batches(items)):
        found = np.flatnonzero(np.isin(words.keys, keys))
        names.update(zip(words.keys[found].tolist(), words.names(found), strict=True))
    return names


def _packed(rows: Keys, keys: Keys) -> Keys:
    packed: Keys = rows << np.uint64(KEY_BITS) | keys
    return packed


def _grouped(values: Keys) -> tuple[Indices, Indices]:
    """The first place of each distinct value, and the rank of each value. `np.unique` takes a slower, stable sort."""
    order = np.argsort(values)
    ordered, is_new = values[order], np.ones(len(values), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    ranks = np.empty(len(values), np.intp)
    ranks[order] = np.cumsum(is_new) - 1
    return np.minimum.reduceat(order, np.flatnonzero(is_new)), ranks


def keys_of(word: str) -> Keys:
    """The features that an item must hold to hold a bar's word, or the words that were typed."""
    label, _, rest = word.partition(": ")
    if word == STYLE:
        return np.empty(0, np.uint64)
    if rest and label in _KINDS_OF_FACTS:
        return make_keys(_KINDS_OF_FACTS[label], hash_names([fold(word).lower().decode()]))
    if header := HEADER_TERM.fullmatch(word):
        name = hash_names([header[1]])
        return (
            header_keys(Kind.HEADER_WORD, name, hash_names([header[2]])) if header[2] else make_keys(Kind.HEADER, name)
        )
    return np.unique(Prose([rest if label == "punctuation" else word], is_body=False).keys)


class Reach:
    """The features that fall silent when some words are ignored."""

    def __init__(self, words: Iterable[str]) -> None:
        bases = [np.empty(0, np.uint64)]
        self._has_style = False
        for word in words:
            keys = keys_of(word)
            self._has_style |= word == STYLE
            if not len(keys):
                continue
            bases.append(keys)
            if (kinds_of(keys) <= Kind.SIGN).all():
                bases.append(make_keys(Kind.SUBJECT_WORD, keys << np.uint64(64 - HASH_BITS)))
            if (kinds_of(keys) == Kind.WORD).all():
                spelled = extract([Item(word)]).keys
                bases.append(spelled[kinds_of(spelled) == Kind.FRAGMENT])
            if (kinds_of(keys) == Kind.HEADER_WORD).any():
                bases.append(make_keys(Kind.HOST, hash_names([word.partition(": ")[2]])))
        self._bases = np.unique(np.concatenate(bases))

    def covers(self, keys: Keys) -> Flags:
        covered = built_on(keys, self._bases)
        return covered | (kinds_of(keys) == Kind.STYLE) if self._has_style else covered
