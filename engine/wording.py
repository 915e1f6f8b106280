"""Puts mail text and figures into words that a terminal or a widget can show."""

import math
import re
from collections.abc import Sequence

_BREAKS = re.compile("[\t-\r\x85\u2028\u2029]+")
# Controls, the marks that override the direction of text, and halves of surrogate pairs.
_ACTIVE = "\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_ACTIVE_IN_TEXT = re.compile(f"[\x00-\x1f{_ACTIVE}]")
_ACTIVE_IN_JSON = re.compile(f"[\u2028\u2029{_ACTIVE}]")
# Spreadsheets skip leading space, and some take the full-width signs for the plain ones.
_SIGNS = "=+\\-@＝＋－＠"
_FORMULA = re.compile(f"[\t\r]|[\\s\ufeff]*[{_SIGNS}]")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_WITHIN_A_LINE = re.compile(r"[^\t\r\n]+|(?<!^)\r(?!\n)")


def inert(text: str) -> str:
    """The text on one line, without any character that a terminal or a widget would act on."""
    return _ACTIVE_IN_TEXT.sub("\ufffd", _BREAKS.sub(" ", text))


def inert_json(json: bytes) -> bytes:
    """The same JSON, in UTF-8, with escapes for the characters that a terminal would act on."""
    # Searching only what is not plain ASCII is ten times as fast.
    for character in set(_ACTIVE_IN_JSON.findall(json.translate(None, bytes(range(0x7F))).decode())):
        json = json.replace(character.encode(), b"\\u%04x" % ord(character))
    return json


def as_text(cell: str) -> str:
    """With an apostrophe in front if it could be taken for a formula, and nothing that a terminal would act on."""
    if not cell.replace("\n", " ").isprintable():
        cell = _WITHIN_A_LINE.sub(lambda text: inert(text[0]), cell.replace("\0", ""))
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def counted(count: int, noun: str = "item") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def quoted(name: str) -> str:
    """A class's name, fit to stand in a sentence among figures."""
    return name if name[:1].isalpha() else f"“{name}”"


def chance(probability: float) -> str:
    """It never reads 0% or 100%, since the model is never certain."""
    return f"{min(max(probability, 0.01), 0.99):.0%}"


def percent(log_odds: float) -> str:
    """The probability that log odds stand for."""
    return chance(0.5 + 0.5 * math.tanh(log_odds / 2))


def size_in_words(size: int) -> str:
    if size < 1000:
        return counted(size, "byte")
    return f"{size / 1000:g} kB" if size < 1_000_000 else f"{size / 1_000_000:g} MB"
