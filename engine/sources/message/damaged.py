"""Repairs for mail that breaks the rules: wrong charsets, broken encoded words, bad base64, lost boundaries."""

import binascii
import codecs
import re
from contextlib import suppress
from functools import lru_cache

# Senders name the narrow charset and then use its superset; the rest are names that Python does not know.
_CHARSETS = {
    "gb2312": "gb18030", "gbk": "gb18030", "x-gbk": "gb18030", "gb2312_charset": "gb18030",
    "big5": "cp950", "x-big5": "cp950", "chinesebig5": "cp950",
    "euc_kr": "cp949", "shift_jis": "cp932", "x-sjis": "cp932", "windows-31j": "cp932", "x-euc-jp": "euc_jp",
    "iso2022_jp": "iso2022_jp_ext", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874",
    "iso-8859-8-i": "iso8859-8", "x-mac-roman": "mac-roman", "x-mac-cyrillic": "mac-cyrillic",
}  # fmt: skip
_NOT_CHARSETS = {"ascii", "idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "charmap"}
_SEVEN_BIT = ("iso2022", "utf-7", "utf-16", "utf-32", "hz")
_ASCII = bytes(range(128))
_ENCODED_WORD = re.compile(rb"=\?([^?\s*]*+)[^?\s]*+\?([bq])\?([^?]*)\?=", re.IGNORECASE)
_BASE64_LINES = re.compile(rb"[A-Za-z0-9+/=\s]*(?:\n|\Z)")
_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]+")
_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:>?From (?![ \t]*:)[^\n]*\n)?")
_BOUNDARY_LINE = re.compile(rb"^--([!-~]{1,200})[ \t]*\r?\ncontent-", re.MULTILINE | re.IGNORECASE)


def tidy(raw: bytes) -> bytes:
    """The message from its first header on, with line feeds if it had only carriage returns."""
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    match = _ENVELOPE.match(raw)
    return raw[match.end() :] if match else raw


@lru_cache(maxsize=512)
def _codec(charset: str) -> str:
    """Python's name for a declared charset, or nothing if the name says nothing about bytes above 127."""
    try:
        name = codecs.lookup(_CHARSETS.get(charset) or re.sub(r"^windows-?", "cp", charset)).name
        if name not in _NOT_CHARSETS:
            b" ".decode(name, "replace")  # Refuses codecs that are not for text, such as zlib.
            return _CHARSETS.get(name, name)
    except (LookupError, ValueError):
        pass
    return ""


def decode_text(data: bytes, charset: str = "") -> str:
    """Text as its sender meant it, whether the charset is right, wrong or missing."""
    codec = _codec(charset.lower())
    if codec.startswith(_SEVEN_BIT) and (data.isascii() or codec.startswith("utf-")):
        # UTF-7 can spell half of a surrogate pair.
        return data.decode(codec, "replace").encode(errors="replace").decode()
    if data.isascii():
        return data.decode("iso2022_jp_ext", "replace") if b"\x1b" in data and b"\x1b$B" in data else data.decode()
    try:
        # Text in another charset is next to never valid UTF-8.
        return data.decode()
    except UnicodeDecodeError:
        if codec == "utf-8" and len(data.decode(errors="ignore").encode()) == len(data) - _count_high(data):
            codec = ""
    return data.decode(codec if codec and not codec.startswith(_SEVEN_BIT) else _guess(data), "replace")


def _count_high(data: bytes) -> int:
    return len(data.translate(None, _ASCII))


def _guess(data: bytes) -> str:
    # A few accents among ASCII are Western text, and asking chardet costs as much as reading many messages.
    run = _count_high(data) * 25 >= len(data) and re.search(rb"(?:[\xa1-\xff][\x40-\xff]){4}", data)
    if not run or len(set(run[0])) < 4:
        return "cp1252"
    import chardet

    found = chardet.detect(data[run.start() :][:1000], encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    codec = _codec((found or "").lower())
    return codec if codec and not codec.startswith(_SEVEN_BIT) else "cp1252"


def decode_header(value: bytes, charset: str = "") -> str:
    """A header's text. Raw bytes are read in `charset`, the body's; a character may span two encoded words."""
    runs: list[tuple[str, bytes]] = []
    end = 0
    for word in _ENCODED_WORD.finditer(value):
        between = value[end : word.start()]
        if between and not (end and between.isspace()):
            runs.append((charset, between))
        name = word[1].decode("latin-1").lower()
        data = decode_base64(word[3]) if word[2] in b"bB" else binascii.a2b_qp(word[3], header=True)
        if runs and runs[-1][0] == name and not name.startswith(("utf-16", "utf-7")):
            data = runs.pop()[1] + data
        runs.append((name, data))
        end = word.end()
    runs.append((charset, value[end:]))
    return "".join(decode_text(data, name) for name, data in runs)


def decode_base64(data: bytes) -> bytes:
    """Base64 that may be unpadded, padded in the middle, or followed by a mailing list's footer."""
    with suppress(binascii.Error):
        return binascii.a2b_base64(data.translate(None, b"\r\n"), strict_mode=True)
    match = _BASE64_LINES.match(data)
    end = match.end() if match and match[0].strip() else len(data)
    pieces = (b"".join(_BASE64_RUN.findall(piece)) for piece in data[:end].split(b"=", 10_000))
    decoded = b"".join(binascii.a2b_base64(piece[: -1 if len(piece) % 4 == 1 else None] + b"==") for piece in pieces)
    return decoded + b"\n" + data[end:] if end < len(data) else decoded


def decode_transfer(data: bytes, encoding: str) -> bytes:
    if "base64" in encoding:
        return decode_base64(data)
    return binascii.a2b_qp(data) if "quoted-printable" in encoding else data


def boundary_in_use(body: bytes) -> bytes | None:
    """The boundary that a body really has, for a multipart that declares another."""
    match = _BOUNDARY_LINE.search(body)
    return match[1] if match else None
