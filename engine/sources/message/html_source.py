"""An HTML page's source, made ready for the parser: with its breaks marked, and without what would stall it."""

import re
from typing import NamedTuple

from engine.sources import limits

# Line ends in HTML source mean nothing, so real breaks are carried by control characters. They are put into the
# source, which costs a third of putting them into the tree. Form feed is white space to the parser and so stays
# where it is between the rows of a table.
LINE, PARAGRAPH = "\f", "\x02"
_BREAKS = (
    dict.fromkeys(("br", "div", "tr", "li", "dt", "dd", "center", "form", "address", "section", "article"), LINE)
    | dict.fromkeys(("header", "footer", "caption", "option", "table", "ul", "ol", "figure", "nav", "main"), LINE)
    | dict.fromkeys(("p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr"), PARAGRAPH)
    | dict.fromkeys(("td", "th"), " ")
)
_STYLING = frozenset(b"a b big code em font i nobr s small strike strong tt u".split())
_REPEATED_TAGS = 500_000
REPEATED_CHARACTERS = 200 * limits.MB
_SMALL_PAGE = 60_000
_USUAL_TAGS, _USUAL_CHARACTERS = 3000, 200_000
_ROOT_CHARACTERS = 20_000
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]{0,199}+\s*+(?:=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
# Tags of these two shapes have too few attributes to count. Nearly all do, and they are far quicker to match.
_SHORT_TAG = r"""(?:[^<>"'=]{1,40}+(?:="[^<>"=]{0,80}+")?+){1,8}+>"""
_TIDY_TAG = r"""[/\w:]{1,40}+(?:\s{1,200}+[\w:-]{1,40}+(?:="[^<>"]*+")?+){0,20}+[\s/]{0,200}+>"""
_LONG_TAG = re.compile(
    rf"<(?:(?P<root>(?i:html|body))(?=[\s/])|(?!{_TIDY_TAG}|{_SHORT_TAG})/?[a-zA-Z][^\s/>]{{0,100}}+)"
    rf"(?:{_ATTRIBUTE}){{0,499}}+(?:(?P<crowded>{_ATTRIBUTE})|[\s/]*+)".encode()
)
_TAG = re.compile(rb"<(/?+[a-zA-Z][a-zA-Z0-9:]{0,15}+)")


class Prepared(NamedTuple):
    source: bytes
    tags: dict[str, None]
    """The names of its opening tags, in lower case and in order."""
    whole: bool
    """False if some of the page was left out."""
    is_small: bool
    """Whether work that grows with the square of its depth is safe."""


def prepare(html: str) -> Prepared:
    # Bytes are split and joined faster than text that holds an emoji, and the parser wants bytes anyway.
    pieces = _TAG.split(html.encode(errors="ignore").replace(b"\f", b" "))
    whole = len(pieces) <= 2 * limits.HTML_TAGS + 1
    if not whole:
        # The parser's time grows with the square of the depth.
        del pieces[limits.HTML_TAGS : -limits.HTML_TAGS - 1]
    written = pieces[1::2]
    distinct = dict.fromkeys(written)
    pieces[1::2] = map(_unstyled if _could_multiply(written, distinct, len(html)) else _opening, written)
    source = b"".join(pieces)
    if len(source) > _SMALL_PAGE:
        source, to_the_end = _uncrowded(source)
        whole &= to_the_end
    tags = dict.fromkeys([name for name in b" ".join(distinct).decode().lower().split() if name[0] != "/"])
    return Prepared(source, tags, whole, len(written) <= _USUAL_TAGS and len(html) <= _USUAL_CHARACTERS)


def _uncrowded(source: bytes) -> tuple[bytes, bool]:
    """The parser's time grows with the square of one element's attributes. Also says whether the end was reached."""
    kept: list[bytes] = []
    start = at = on_root = 0
    # What looks like a tag may be in a comment, so those inside it are looked at too, which needs its own bound.
    allowance = 4 * len(source)
    while tag := _LONG_TAG.search(source, at):
        begin, end = tag.span()
        allowance -= end - begin
        if allowance < 0:
            return b"".join([*kept, source[start:begin]]), False
        at = begin + 1
        if tag.lastgroup == "root":
            # Each further <html> or <body> adds its attributes to the first.
            on_root += end - begin
        if tag.lastgroup == "crowded" or (tag.lastgroup and on_root > _ROOT_CHARACTERS):
            kept += (source[start:begin], b"<span>" if tag["crowded"] else b"<%s " % tag["root"])
            start = at = end
    return b"".join([*kept, source[start:]]), True


class _Openings(dict[bytes, bytes]):
    """Each tag's name as written, to what stands for its start."""

    def __missing__(self, written: bytes) -> bytes:
        if len(self) > 10_000:
            self.clear()
        opening = self[written] = _BREAKS.get(written.decode().lower().lstrip("/"), "").encode() + b"<" + written
        return opening


_opening = _Openings().__getitem__


def _unstyled(written: bytes) -> bytes:
    name = written.lstrip(b"/")
    return b"<%sspan" % written.removesuffix(name) if name.lower() in _STYLING else _opening(written)


def _could_multiply(written: list[bytes], distinct: dict[bytes, None], size: int) -> bool:
    """The parser repeats each unclosed styling tag in each later paragraph, which could take gigabytes."""
    count = len(written)
    if count * size > REPEATED_CHARACTERS:
        return True
    if count * count <= _REPEATED_TAGS:
        return False
    styling = {name for name in distinct if name.lower() in _STYLING}
    return count * sum(map(styling.__contains__, written)) > _REPEATED_TAGS
