"""Outlook's MAPI properties, which .msg, .pst and winmail.dat all hold."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, Protocol

from engine.sources import limits
from engine.sources.message.content import LONG_TEXT, Text
from engine.sources.message.damaged import decode_text
from engine.sources.message.rtf import depends_on_font, read_rtf

UNICODE, BYTES = 0x001F, 0x0102
ATTACHMENT_NAMES = (0x3707, 0x3704)
PLAIN, MESSAGE_CODE_PAGE = 0x1000, 0x3FFD

_RTF, _HTML = 0x1009, 0x1013
_INTERNET_CODE_PAGE, _LOCALE = 0x3FDE, 0x3FF1
_FORMER_CODE_PAGES = {
    65001: "utf-8", 20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso-2022-jp", 51932: "euc-jp",
    51949: "euc-kr", 54936: "gb18030",
} | {28590 + n: f"iso-8859-{n}" for n in range(1, 16)}  # fmt: skip
_CODE_PAGES = _FORMER_CODE_PAGES | {
    1200: "utf-16-le", 1201: "utf-16-be", 10000: "mac-roman", 10006: "mac-greek", 10007: "mac-cyrillic",
    10029: "mac-latin2", 10079: "mac-iceland", 10081: "mac-turkish", 20932: "euc-jp", 20936: "gb2312",
    38598: "iso-8859-8", 50221: "iso-2022-jp", 50222: "iso-2022-jp", 50225: "iso-2022-kr", 51936: "gb2312",
    52936: "hz", 65000: "utf-7",
}  # fmt: skip
_LOCALE_CHARSETS = {0x0404: "cp950", 0x0C04: "cp950", 0x0804: "cp936", 0x0411: "cp932", 0x0412: "cp949"}


class Property(Protocol):
    @property
    def type(self) -> int: ...

    @property
    def data(self) -> bytes: ...


class Value(NamedTuple):
    type: int
    data: bytes


class Properties:
    def __init__(self, values: Mapping[int, Property], is_former: bool = False) -> None:
        self._values, self._is_former = values, is_former
        self._charset = self._code_page(MESSAGE_CODE_PAGE) or _LOCALE_CHARSETS.get(self.number(_LOCALE), "")

    def former(self) -> "Properties | None":
        """As the former reading takes them, if that may differ: it knows fewer code pages, and no font's."""
        pages = {self.number(MESSAGE_CODE_PAGE), self.number(_INTERNET_CODE_PAGE)}
        earlier = Properties(self._values, is_former=True)
        if not pages.isdisjoint(_CODE_PAGES.keys() - _FORMER_CODE_PAGES.keys()):
            return earlier
        with suppress(ValueError):
            if not self.data(_HTML) and depends_on_font(self.data(_RTF)) and earlier.body() != self.body():
                return earlier
        return None

    def _code_page(self, key: int) -> str:
        number = self.number(key)
        return (_FORMER_CODE_PAGES if self._is_former else _CODE_PAGES).get(number, f"cp{number}") if number else ""

    def data(self, key: int) -> bytes:
        return self._values[key].data if key in self._values else b""

    def number(self, key: int, size: int = 4) -> int:
        return int.from_bytes(self.data(key)[:size], "little")

    def text(self, *keys: int) -> str:
        """The first of these properties that has any."""
        for key in keys:
            if data := self.data(key)[: limits.TEXT_BYTES]:
                kind, internet = self._values[key].type, self._code_page(_INTERNET_CODE_PAGE)
                charset = "utf-16-le" if kind == UNICODE else internet if kind == BYTES else self._charset or internet
                # A Unicode message names 1200 as its code page even where its HTML is kept in single bytes.
                if kind != UNICODE and charset.startswith("utf-16") and b"\0" not in data.rstrip(b"\0"):
                    charset = ""
                if text := decode_text(data, charset).replace("\0", ""):
                    return text
        return ""

    def body(self) -> tuple[Text, str]:
        """The text that Outlook shows, and why it is not whole."""
        return self._body

    @cached_property
    def _body(self) -> tuple[Text, str]:
        if html := self.text(_HTML):
            return Text(html, is_html=True), self._cut(_HTML)
        plain = self.text(PLAIN)
        try:
            text, is_html, whole = read_rtf(self.data(_RTF), by_font=not self._is_former)
        except ValueError:
            return Text(plain), self._cut(PLAIN) if plain else "Its rich text is damaged."
        if plain and not is_html:
            return Text(plain), self._cut(PLAIN)
        return Text(text, is_html), "" if whole else "Its rich text is too long; only its start was read."

    def _cut(self, key: int) -> str:
        return LONG_TEXT if len(self.data(key)) > limits.TEXT_BYTES else ""
