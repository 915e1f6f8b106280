"""What is counted in an item."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.features.folding import fold
from engine.features.keys import Indices, Keys, Kind, fact_keys, make_keys, pair_keys, scramble
from engine.features.tokens import Alphabet, Tokens, read
from engine.item import Item

SUBJECT_CHARACTERS = 300
BODY_START = 2400
BODY_END = 600

PROSE = Alphabet("", "!$%?")
FACTS = Alphabet(".-_\x1f")
_HOST = re.compile(r"://([\w.-]{1,80})")


class Mentions(NamedTuple):
    """Features of one kind where they occur, repeats included."""

    keys: Keys
    tokens: Tokens
    first: Indices | slice
    """The word that each comes from."""
    second: Indices | None = None


class Reading:
    """The words of some items, and the features that come from them."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.is_line = np.array([item.is_line for item in items], np.bool_)
        self.subjects = Tokens([fold(item.subject[:SUBJECT_CHARACTERS]) for item in items], PROSE)
        self.bodies = Tokens([fold(body_window(item.body)) for item in items], PROSE)
        self.facts = Tokens([fold(_facts(item)) for item in items], FACTS)

    def mentions(self) -> Iterator[Mentions]:
        everything = slice(None)
        for tokens in (self.subjects, self.bodies):
            yield Mentions(make_keys(Kind.WORD, tokens.hashes), tokens, everything)
            first = np.flatnonzero(tokens.texts[1:] == tokens.texts[:-1])
            yield Mentions(pair_keys(tokens.hashes[first], tokens.hashes[first + 1]), tokens, first, first + 1)
        tokens = self.subjects
        in_line = self.is_line[tokens.texts]
        words = np.flatnonzero(~in_line)
        yield Mentions(make_keys(Kind.SUBJECT_WORD, tokens.hashes[words]), tokens, words)
        words = np.flatnonzero(in_line)
        for size in (3, 4):
            counts = np.maximum(tokens.lengths[words] + 3 - size, 0)
            owners = np.repeat(words, counts)
            places = np.repeat(tokens.starts[words] - 1 - (np.cumsum(counts) - counts), counts) + np.arange(len(owners))
            yield Mentions(make_keys(Kind.FRAGMENT, scramble(read(tokens.lower, places, size))), tokens, owners)
        tokens = self.facts
        labels = self.labels()
        is_label = labels == np.arange(len(tokens))
        words = np.flatnonzero(is_label)
        yield Mentions(make_keys(Kind.LABEL, tokens.hashes[words]), tokens, words)
        words = np.flatnonzero(~is_label)
        yield Mentions(fact_keys(tokens.hashes[labels[words]], tokens.hashes[words]), tokens, words)

    def labels(self) -> Indices:
        """For each word of the facts, the first word of its line."""
        opens_line = np.frombuffer(self.facts.lower, np.uint8)[self.facts.starts - 1] == ord("\n")
        return np.maximum.accumulate(np.where(opens_line, np.arange(len(self.facts)), 0))


def body_window(body: str) -> str:
    """The start and the end: padding put at either one leaves the other."""
    return body if len(body) <= BODY_START + BODY_END else f"{body[:BODY_START]}\n{body[-BODY_END:]}"


def _facts(item: Item) -> str:
    if item.is_line and not item.sender:
        return ""
    lines = [item.headers[:3000]]
    if item.sender:
        lines.append(f"sender: {item.sender} .{item.sender.rpartition('.')[2]} {item.sender_name}")
    if hosts := _HOST.findall(item.links[:5000] + body_window(item.body)):
        lines.append("link: " + " ".join(hosts))
    if item.markup:
        lines.append("layout: " + item.markup.replace(" ", "\x1f").replace("/", "\x1f").replace("\n", " "))
    return "\n".join(lines)
