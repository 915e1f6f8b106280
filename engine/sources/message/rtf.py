"""Outlook's compressed rich text ([MS-OXRTFCP]) as plain text, or as the HTML that it wraps ([MS-OXRTFEX])."""

import re
from functools import lru_cache

import numpy as np

from engine.sources import limits
from engine.sources.message.damaged import decode_text

# The format fixes what the window holds before the first byte.
_PRESET = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans Serif"
    rb"SymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0" b"\r\n" rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)  # fmt: skip
_WINDOW = 4096
_PACKED_AT_ONCE = 16_384
"""Bytes. All at once, the working arrays for a text of 4 MB would take 250 MB."""
_BRACE, _BACKSLASH = b"{\\"
# A wrapped tag comes first, though the other patterns would read it too: as one token it takes a fifth of the time.
_TOKEN = re.compile(
    rb"\{\\\*\\htmltag\d{1,9} [^\\{}\r\n]*\}|[{}]|[^\\{}\r\n]+|\\(?:[a-zA-Z]+(?:-?\d{1,9})? ?|'[0-9a-fA-F]{2}|.)",
    re.DOTALL,
)
_CONTROL_WORD = re.compile(rb"\\([a-zA-Z]+)(-?\d+)?")
_BEYOND_ASCII = re.compile(rb"\\'(?:[89a-fA-F]|1[bB])")
_FONT = re.compile(rb"\\f(\d{1,9})[^;{}]{0,80}?\\fcharset(\d{1,3})")
_FONT_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256,
               186: 1257, 204: 1251, 222: 874, 238: 1250}  # fmt: skip
_NOT_TEXT = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"object", b"header", b"footer", b"pntext"}
_CHARACTERS = {
    b"par": "\n", b"line": "\n", b"row": "\n", b"tab": "\t", b"cell": " ", b"lquote": "‘", b"rquote": "’",
    b"ldblquote": "“", b"rdblquote": "”", b"bullet": "•", b"endash": "–", b"emdash": "—",
    b"~": " ", b"_": "-", b"\n": "\n", b"\r": "\n",
}  # fmt: skip


def read_rtf(packed: bytes, by_font: bool = True) -> tuple[str, bool, bool]:
    """The text, whether it is HTML, and whether it is whole. Raises ValueError for damaged data."""
    if not packed:
        return "", False, True
    rtf = _unpack(packed)
    is_html = b"\\fromhtml" in rtf[:200]
    return (
        _text_of(rtf, is_html, _font_charsets(rtf) if by_font else {}),
        is_html,
        len(rtf) < limits.TEXT_BYTES - len(_PRESET),
    )


def depends_on_font(packed: bytes) -> bool:
    """Whether `by_font` may change what is read. Raises ValueError for damaged data."""
    rtf = _unpack(packed)
    return bool(_font_charsets(rtf) and (not rtf.isascii() or b"\x1b" in rtf or _BEYOND_ASCII.search(rtf)))


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> bytes:
    kind, data = packed[8:12], packed[16:]
    if kind == b"MELA":
        return data[: limits.TEXT_BYTES]
    if kind != b"LZFu":
        raise ValueError("not compressed RTF")
    out, at = bytearray(_PRESET), 0
    while at < len(data) and len(out) < limits.TEXT_BYTES:
        # A byte of flags comes before each eight tokens, which are a byte as it is or two that refer to earlier ones.
        start, stop, flags = at, min(at + _PACKED_AT_ONCE, len(data)), bytearray()
        while at < stop:
            flags.append(data[at])
            at += 9 + data[at].bit_count()
        if not _expand(out, data[start:at], flags):
            break
    return bytes(out[len(_PRESET) :])


def _expand(out: bytearray, data: bytes, flags: bytearray) -> bool:
    """Adds what some groups of tokens stand for to `out`. False if the text ends among them."""
    is_reference = np.unpackbits(np.frombuffer(flags, np.uint8), bitorder="little").view(np.bool_)
    places = np.cumsum(is_reference + 1) - is_reference + np.arange(len(is_reference)) // 8
    source = np.frombuffer(data.ljust(int(places[-1]) + 2, b"\0"), np.uint8)
    references = source[places].astype(np.intp)
    references = np.where(places + 1 < len(data), references << 8 | source[places + 1], references)
    sizes = np.where(is_reference, (references & 15) + 2, places < len(data))
    starts = np.cumsum(sizes) - sizes + len(out)
    backs = (starts - (references >> 4)) % _WINDOW * is_reference
    is_end = (is_reference & ((backs == 0) | (backs > starts))) | np.repeat(starts[::8] >= limits.TEXT_BYTES, 8)
    count = int(np.append(is_end, True).argmax())
    # Each byte points at the one that it copies. Following all the pointers at once halves their chains each time.
    window = np.frombuffer(out[-_WINDOW:], np.uint8)
    origins = np.arange(len(window) + sizes[:count].sum())
    origins[len(window) :] -= np.repeat(backs[:count], sizes[:count])
    while not np.array_equal(origins, further := origins.take(origins)):
        origins = further
    written = np.concatenate([window, np.repeat(source[places[:count]], sizes[:count])])
    out += written.take(origins[len(window) :]).tobytes()
    return count == len(is_end)


def _font_charsets(rtf: bytes) -> dict[bytes, str]:
    """By a font's number. Bytes are in their font's code page, if it names one, and else in the document's."""
    return {font: f"cp{_FONT_PAGES[int(name)]}" for font, name in _FONT.findall(rtf) if int(name) in _FONT_PAGES}


def _text_of(rtf: bytes, is_html: bool, fonts: dict[bytes, str]) -> str:
    page = re.search(rb"\\ansicpg(\d+)", rtf[:200])
    usual = f"cp{int(page[1])}" if page else "cp1252"
    first_font = re.search(rb"\\deff(\d+)", rtf[:200])
    charset = pending_charset = plain = fonts.get(first_font[1], usual) if first_font else usual
    pieces: list[str] = []
    pending = bytearray()
    groups: list[tuple[bool, bool, int, str]] = []
    skipped = rtf_only = starred = False
    substitutes, to_skip = 1, 0
    for token in _TOKEN.findall(rtf):
        data, character, is_heard = b"", "", not (skipped or rtf_only)
        if token == b"{":
            groups.append((skipped, rtf_only, substitutes, charset))
        elif token == b"}" and groups:
            skipped, rtf_only, substitutes, charset = groups.pop()
        elif token[0] == _BRACE:
            data, is_heard = token.partition(b" ")[2][:-1], is_heard and is_html
        else:
            word, number, data, character = (
                _control(token) if token[0] == _BACKSLASH else (b"", b"", token.strip(b"}"), "")
            )
            if word in _NOT_TEXT or (starred and not (is_html and word == b"htmltag")):
                skipped, is_heard = True, False
            elif word == b"htmlrtf":
                rtf_only = number != b"0"
            elif word == b"f":
                charset = fonts.get(number, usual)
            elif word == b"plain":
                charset = plain
            elif word == b"uc":
                substitutes = max(int(number or 1), 0)
            elif word == b"u" and number:
                character, to_skip = chr(int(number) % 0x10000), substitutes
        starred = token == b"\\*"
        if to_skip and data:
            data, to_skip = data[to_skip:], max(to_skip - len(data), 0)
        if is_heard and data:
            if charset != pending_charset:
                pieces.append(decode_text(bytes(pending), pending_charset))
                pending, pending_charset = bytearray(), charset
            pending += data
        elif is_heard and character:
            pieces += (decode_text(bytes(pending), pending_charset) if pending else "", character)
            pending.clear()
    pieces.append(decode_text(bytes(pending), pending_charset))
    # Characters beyond the first plane come as two \u words.
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=1 << 12)
def _control(token: bytes) -> tuple[bytes, bytes, bytes, str]:
    """Its word and number, and the bytes or the character that it stands for."""
    if found := _CONTROL_WORD.match(token):
        return found[1], found[2] or b"", b"", _CHARACTERS.get(found[1], "")
    if len(token) == 4:
        return b"", b"", bytes.fromhex(token[2:].decode()), ""
    return b"", b"", token[1:] if token[1:] in b"\\{}" else b"", _CHARACTERS.get(token[1:], "")
