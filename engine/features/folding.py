"""Folds the many ways to write a letter into one, so that disguised words are still known."""

import re
import unicodedata
from functools import lru_cache

from engine.features.look_alikes import OTHER_SCRIPT, unmasked

# With its first character spelled out, the search is several times as fast.
_NOT_ASCII = re.compile(r"([^\x00-\x7f][^\x00-\x7f]*)")
_INVISIBLE = re.compile("[\u0300-\u036f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0\U0001f3fb-\U0001f3ff]")
# These scripts put no spaces between words. Each character counts as a word, and word pairs do the rest.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_STYLED_LETTER = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER) (\w)")
_PUNCTUATION = {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "。": ".", "、": ","}


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = folded = _fold_character(chr(code))
        return folded


_FOLDS = _Folds()


def _fold_character(character: str) -> str:
    if character.isascii():
        return character
    category = unicodedata.category(character)
    if category == "Cf" or _INVISIBLE.match(character):
        return ""
    if styled := _STYLED_LETTER.fullmatch(unicodedata.name(character, "")):
        return styled[1]
    plain = unicodedata.normalize("NFC", _INVISIBLE.sub("", unicodedata.normalize("NFKD", character)))
    if category[0] == "S" and len(plain) > 1:
        return f" {character} "  # "™" is a sign, not the end of the word before it
    if plain != character:
        return plain.translate(_FOLDS)
    if category[0] == "S" or UNSPACED.match(character):
        return f" {character} "
    if category[0] in "LMN":
        return _INVISIBLE.sub("", character.casefold())
    return _PUNCTUATION.get(character, " ")


@lru_cache(maxsize=1 << 12)
def _fold_run(run: str) -> str:
    return run.translate(_FOLDS)


def fold(text: str) -> bytes:
    """The text as UTF-8 without accents, styles, look-alikes or invisible characters. ASCII keeps its case."""
    if not text.isascii():
        parts = _NOT_ASCII.split(text)
        if OTHER_SCRIPT.search("".join(parts[1::2])):
            parts = _NOT_ASCII.split(unmasked(text))
        parts[1::2] = map(_fold_run, parts[1::2])
        text = "".join(parts)
    return text.encode().replace(b"\0", b" ")
