"""Turns items into features: numbered words, word pairs and facts, each counted once an item."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.features.batch import Features, starts_of
from engine.features.envelope import Headers, read_facts
from engine.features.keys import EMPHASIS, FIRST_OF_ENVELOPE, HASH_BITS, KEY_BITS, Flags, Keys, Kind
from engine.features.mentions import Mentions
from engine.features.prose import Prose, body_window, subject_window
from engine.item import Item

__all__ = ["ROWS_AT_ONCE", "SIGN_SCALE", "VERSION", "Features", "extract", "features_of"]

VERSION = 5
"""Raised whenever an item's features change, which voids the caches. The starter model must then be built again."""

SIGN_SCALE = 0.2
"""A sign counts the same however many headers came with it. At 0.25, more newsletters in a neglected Inbox are
called Spam."""

_ROW_BITS = 64 - KEY_BITS
ROWS_AT_ONCE = 1 << _ROW_BITS
_MESSAGES_AT_ONCE = 256
"""At 1,024, each reading process needs 25 MB more and is no quicker."""
_PART_SHARE = 0.7
"""A message's text and envelope each get this share of a line's scale, so that the three are alike in size."""
_LEAST_ENVELOPE = 10
"""Added to an envelope's size, so that one with a single fact in it does not count as much as a full one."""


def extract(items: Sequence[Item]) -> Features:
    step = ROWS_AT_ONCE if all(item.is_line for item in items) else _MESSAGES_AT_ONCE
    return Features.concatenate([_extract(items[first : first + step]) for first in range(0, len(items), step)])


def _extract(items: Sequence[Item]) -> Features:
    is_line = np.array([item.is_line for item in items], np.bool_)
    bodies = [body_window(item.body) for item in items]
    mentions = [
        *Prose([subject_window(item.subject) for item in items], is_body=False).subject_mentions(is_line),
        *(facts.mentions() for facts in read_facts(items, bodies)),
    ]
    if not is_line.all():
        mentions += [*Prose(bodies, is_body=True).body_mentions(), *Headers(items).mentions()]
    return features_of(mentions, is_line)


def features_of(mentions: Sequence[Mentions], is_line: Flags) -> Features:
    """Of at most `ROWS_AT_ONCE` items."""
    # With the row below the key, one sort drops repeats within an item and lists the distinct keys.
    packed: Keys = np.concatenate([some.keys << _ROW_BITS | some.rows for some in mentions])
    packed.sort()
    packed = packed.compress(_differs_from_previous(packed))
    keys = packed >> np.uint64(_ROW_BITS)
    is_new = _differs_from_previous(keys)
    keys = keys.compress(is_new)

    rows = packed.astype(np.uint16) & np.uint16(ROWS_AT_ONCE - 1)
    kind_starts = np.searchsorted(packed, np.arange(len(EMPHASIS), dtype=np.uint64) << (HASH_BITS + _ROW_BITS))
    counts = np.array([np.bincount(some, minlength=len(is_line)) for some in np.split(rows, kind_starts[1:])])
    # A second sort puts the entries in rows. Narrow numbers sort twice as fast.
    by_row: NDArray[Any] = rows.astype(np.uint32 if len(keys) < 1 << (32 - _ROW_BITS) else np.uint64)
    index_bits = 8 * by_row.itemsize - _ROW_BITS
    by_row <<= index_bits
    by_row += np.cumsum(is_new, dtype=by_row.dtype) - 1
    by_row.sort()
    by_row &= (1 << index_bits) - 1
    part_sizes = np.column_stack([counts[: Kind.TRAIT].sum(axis=0), counts[Kind.TRAIT]]).astype(np.int32)
    starts = starts_of(counts.sum(axis=0))
    return Features(keys, by_row.astype(np.int32), starts, part_sizes, _scales(counts, is_line), is_line)


def _scales(counts: NDArray[np.int64], is_line: Flags) -> NDArray[np.float32]:
    """Text and envelope are each divided by the root of their own size, so a long text cannot drown its envelope."""
    squares = counts * EMPHASIS[:, None] ** 2
    text, envelope = squares[: Kind.TRAIT].sum(axis=0), squares[FIRST_OF_ENVELOPE:].sum(axis=0)
    text_scale = np.where(is_line, 1, _PART_SHARE) / np.sqrt(np.maximum(text, 1))
    sign_scale = np.full(len(is_line), SIGN_SCALE)
    return np.column_stack([text_scale, sign_scale, _PART_SHARE / np.sqrt(envelope + _LEAST_ENVELOPE)]).astype(
        np.float32
    )


def _differs_from_previous(values: Keys) -> Flags:
    differs = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
