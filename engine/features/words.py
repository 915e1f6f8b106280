"""Gives features the names and places that a person sees."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from engine.features.folding import fold, origins
from engine.features.keys import Keys, Kind, fact_keys, make_keys
from engine.features.reading import BODY_START, FACTS, PROSE, SUBJECT_CHARACTERS, Reading, body_window
from engine.features.tokens import Tokens
from engine.item import Item

Place = tuple[Literal["subject", "body"], int, int]


@dataclass
class Word:
    """Something readable in an item, with the features that are shown as part of it."""

    key: int
    """The feature that an item holds if it holds the word."""
    places: list[Place] = field(default_factory=list)
    shares: dict[int, float] = field(default_factory=dict)
    """By key. The shares of each feature add up to 1 over the item's words."""


def words_of(item: Item) -> dict[str, Word]:
    reading = Reading([item])
    words: dict[str, Word] = {}
    owners: dict[Tokens, list[Word]] = {}
    for tokens, places in ((reading.subjects, _subject_places), (reading.bodies, _body_places)):
        owners[tokens] = []
        keys = make_keys(Kind.WORD, tokens.hashes).tolist()
        for index, place in enumerate(places(item, tokens)):
            word = words.setdefault(tokens.word(index), Word(keys[index]))
            word.places.append(place)
            owners[tokens].append(word)
    tokens, labels = reading.facts, reading.labels()
    owners[tokens] = []
    label_keys = make_keys(Kind.LABEL, tokens.hashes).tolist()
    keys = fact_keys(tokens.hashes[labels], tokens.hashes).tolist()
    for index, label in enumerate(labels.tolist()):
        if index == label:
            name, key = f"has: {tokens.word(label)}", label_keys[index]
        else:
            name, key = f"{tokens.word(label)}: {tokens.word(index)}".replace("\x1f", " "), keys[index]
        owners[tokens].append(words.setdefault(name, Word(key)))

    holders: dict[int, list[Word]] = {}
    for mentions in reading.mentions():
        for which in (mentions.first, mentions.second):
            if which is not None:
                indices = np.arange(len(mentions.tokens))[which].tolist()
                for key, index in zip(mentions.keys.tolist(), indices, strict=True):
                    holders.setdefault(key, []).append(owners[mentions.tokens][index])
    for key, sharers in holders.items():
        for word in sharers:
            word.shares[key] = word.shares.get(key, 0) + 1 / len(sharers)
    return words


def keys_of(word: str) -> Keys:
    """The features that an item must hold to hold a bar's word, or words that were typed."""
    label, colon, rest = word.partition(": ")
    if not colon:
        return make_keys(Kind.WORD, Tokens([fold(word)], PROSE).hashes)
    hashes = Tokens([fold(label), fold(rest.replace(" ", "\x1f"))], FACTS).hashes
    return make_keys(Kind.LABEL, hashes[1:]) if label == "has" else fact_keys(hashes[:1], hashes[1:])


def keys_within(word: str) -> Keys:
    """The features that a word brings by itself."""
    if ": " in word:
        return keys_of(word)
    reading = Reading([Item(word), Item(word, body=" ")])
    return np.concatenate([mentions.keys for mentions in reading.mentions()])


def _spans(text: str, tokens: Tokens) -> Iterator[tuple[int, int]]:
    characters = origins(text)
    starts, ends = characters[tokens.starts - 1], characters[tokens.starts + tokens.lengths - 2] + 1
    return zip(starts.tolist(), ends.tolist(), strict=True)


def _subject_places(item: Item, tokens: Tokens) -> Iterator[Place]:
    for start, end in _spans(item.subject[:SUBJECT_CHARACTERS], tokens):
        yield "subject", start, end


def _body_places(item: Item, tokens: Tokens) -> Iterator[Place]:
    window = body_window(item.body)
    for start, end in _spans(window, tokens):
        skipped = len(item.body) - len(window) if start >= BODY_START else 0
        yield "body", start + skipped, end + skipped
