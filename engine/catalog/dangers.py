"""Plain warnings about a message. They come from the model's signs, and only from those that honest mail lacks."""

from collections.abc import Sequence
from enum import IntFlag
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.catalog.forgery import Forged, forged_claims
from engine.features import Features
from engine.features.inspection import disguises_in, signs_of
from engine.features.sender_signs import sender_signs
from engine.features.signs import Sign
from engine.features.words import keys_of
from engine.item import Item
from engine.wording import listed

_TELLING = (
    Sign.PROVED,
    Sign.KNOWN_FORGED,
    Sign.DISGUISED_LINK,
    Sign.REPLY_ELSEWHERE,
    Sign.REPLY_TO_FREE_PROVIDER,
    Sign.RISKY_ATTACHMENT,
)


class Danger(IntFlag):
    FORGED_SENDER = 1
    DISGUISED_LINK = 2
    OTHER_REPLY_ADDRESS = 4
    LOOK_ALIKE_NAME = 8
    RISKY_ATTACHMENT = 16


def dangers_of(item: Item) -> Danger:
    if item.is_line:
        return Danger(0)
    return Danger(_dangers(signs_of(item), forged_claims(item), _is_look_alike(item)))


def dangers_of_all(items: Sequence[Item], features: Features, forged: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The features hold each item's signs, which spares a second inspection."""
    bit_of_key = np.zeros(len(features.keys), np.uint8)
    for bit, key in enumerate(_keys()):
        bit_of_key[features.keys == key] = 1 << bit
    bits = bit_of_key.take(features.entries)
    places = np.flatnonzero(bits)
    held = np.bincount(np.searchsorted(features.starts, places, "right") - 1, bits[places], len(items)).astype(int)
    found = map(_dangers, map(_signs_in, held.tolist()), forged.tolist(), map(_is_look_alike, items))
    return np.fromiter(found, np.uint8, len(items)) * ~features.is_line


@cache
def _signs_in(bits: int) -> frozenset[Sign]:
    return frozenset(sign for bit, sign in enumerate(_TELLING) if bits >> bit & 1)


@lru_cache(maxsize=1 << 10)
def _dangers(signs: frozenset[Sign], forged: int, is_look_alike: bool) -> int:
    found = {
        # A list breaks its posters' signatures, and answers for them itself.
        Danger.FORGED_SENDER: forged & Forged.LIST or Sign.KNOWN_FORGED in signs,
        Danger.DISGUISED_LINK: Sign.DISGUISED_LINK in signs,
        # A sender that has proved who it is may well have its help desk elsewhere.
        Danger.OTHER_REPLY_ADDRESS: Sign.REPLY_TO_FREE_PROVIDER in signs
        or (Sign.REPLY_ELSEWHERE in signs and Sign.PROVED not in signs),
        Danger.LOOK_ALIKE_NAME: is_look_alike,
        Danger.RISKY_ATTACHMENT: Sign.RISKY_ATTACHMENT in signs,
    }
    return sum(danger for danger, is_there in found.items() if is_there)


@cache
def danger_names(dangers: int) -> list[str]:
    """As the JSON has them."""
    return [str(danger.name).lower().replace("_", "-") for danger in Danger(dangers)]


def warnings_of(item: Item) -> tuple[str, ...]:
    domain = item.sender.rpartition("@")[2][-100:] or "its sender"
    sentences = {
        Danger.FORGED_SENDER: f"The sender may be forged: it could not prove that it comes from {domain}.",
        Danger.DISGUISED_LINK: "A link names one site and leads to another. The Links tab shows where.",
        Danger.OTHER_REPLY_ADDRESS: f"A reply would not go to the sender, but to {_reply_addresses(item)}.",
        Danger.LOOK_ALIKE_NAME: f"The name “{item.sender_name[:100]}” may be an imitation. It writes from {domain}.",
        Danger.RISKY_ATTACHMENT: "An attachment is of a kind that can run a program or pose as a sign-in page.",
    }
    return tuple(sentences[danger] for danger in dangers_of(item))


def _is_look_alike(item: Item) -> bool:
    """Anyone can write a mailing list's headers, so only the "via" of a list that rewrites senders excuses a name."""
    name = item.sender_name[:100]
    signs = (*sender_signs(item.sender[-200:], name), *disguises_in(name))
    return Sign.DISGUISED_LETTERS in signs or (Sign.BORROWED_NAME in signs and " via " not in name)


def _reply_addresses(item: Item) -> str:
    """Without their names, in which the sender could finish the warning's sentence."""
    from email.utils import getaddresses

    addresses = [address for _, address in getaddresses([item.header("reply-to")]) if "@" in address]
    return listed(addresses, 3) or "another address"


@cache
def _keys() -> NDArray[np.uint64]:
    return np.concatenate([keys_of(sign.value) for sign in _TELLING])
