"""An item's body, links and markup, from a message's content."""

import re
from collections.abc import Iterable

import msgspec

from engine.sources import limits
from engine.sources.message.content import ENCRYPTED, Content, Text
from engine.sources.message.disguised_links import is_disguised
from engine.sources.message.html_text import HtmlText, read_html
from engine.sources.text import body_text, if_cut

_INVISIBLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u2800\u3164\ufeff\uffa0]"
)
# One alone stays: it joins emoji and Persian letters, and inside a Latin word it is a sign of spam.
_PADDING = re.compile(rf"{_INVISIBLE}(?:\s*+{_INVISIBLE})++(\s*+)")
_MARKUP = re.compile(r"<(?:html|body|div|table|br|p|a href)[\s=>/]", re.IGNORECASE)
_COMPARED_TEXTS, _COMPARED_CHARACTERS, _COMPARED_WORDS = 20, 20_000, 50
_NEW_WORDS, _NEW_SHARE = 12, 0.4
_STUB_CHARACTERS = 100
"""A text shorter than this only points to the other, which is then shown too."""
_KEPT_FIRST = ("hidden text", "disguised link", "parts differ")


class Fields(msgspec.Struct, frozen=True, gc=False):
    body: str = ""
    links: str = ""
    markup: str = ""
    other_body: str | None = None


class Description(msgspec.Struct, frozen=True, gc=False):
    fields: Fields = Fields()
    former: Fields = Fields()
    """By the former reading. Of its markup, only the attachments."""
    own: Fields = Fields()
    """Without attached messages. Only filled in if there are some, and without markup."""
    problem: str = ""
    whole_text: str = ""
    """Only where the body lacks its middle."""


def describe(content: Content, sender: str) -> Description:
    pages, is_whole = _read_all(content.texts)
    shown = [(text, page) for text, page in pages if text.is_shown]
    former = [page for text, page in shown if text.is_former]
    body = _without_padding("\n\n".join(page.text for _, page in shown))
    used, facts = [page for _, page in shown], content.facts + content.inner_facts
    other_body = None
    unshown = [page for text, page in pages if not text.is_shown][:_COMPARED_TEXTS]
    others = [(page, more) for page in unshown if (more := _what_else(page.text, body))]
    if others:
        other_body = body_text("\n\n".join(more for _, more in others))
        facts += ["parts differ"] * bool(body.strip())
        if len(body) < _STUB_CHARACTERS:
            # A message that is nothing but an invitation or a winmail.dat has no second face.
            has_face = any(text.is_html for text, _ in shown) or body.strip()
            body, other_body = f"{body}\n\n{other_body}", body_text(body) if has_face else None
            used += [page for page, _ in others]
    for page in used:
        facts += page.facts
        if any(is_disguised(*link, sender) for link in page.named_links):
            facts.append("disguised link")
    if len(facts) > limits.MARKUP_FACTS:
        facts.sort(key=lambda fact: fact not in _KEPT_FIRST)
    markup = "\n".join([*dict.fromkeys(facts)][: limits.MARKUP_FACTS])
    fields = Fields(body_text(body), _link_lines(used), markup, other_body)
    former_body = "\n\n".join([page.former_text for page in former])
    former_fields = Fields(
        fields.body if former_body == body else body_text(former_body),
        fields.links if len(former) == len(used) else _link_lines(former),
        "\n".join(dict.fromkeys(content.facts)),
    )
    own_fields = Fields()
    if content.enclosed or any(text.is_enclosed for text in content.texts):
        telling = used + [page for page, _ in others]
        own = [page for text, page in pages if not text.is_enclosed and page in telling]
        own_fields = Fields(body_text("\n\n".join(page.text for page in own)), _link_lines(own))
    problem = content.problem or ("" if is_whole else "Its HTML has too many tags; some of it was not read.")
    if not problem and fields.body.startswith("-----BEGIN PGP MESSAGE-----"):
        problem = ENCRYPTED
    return Description(fields, former_fields, own_fields, problem, if_cut(body))


def _read_all(texts: list[Text]) -> tuple[list[tuple[Text, HtmlText]], bool]:
    """Each text with its page, and whether all were read whole. They share one limit, of which the former go first."""
    pages, tags, is_whole = {}, 0, True
    for number, text in sorted(enumerate(texts), key=lambda pair: not pair[1].is_former):
        page = HtmlText(text.text, text.text, whole=not text.is_html)
        # Some programs put their HTML into the plain part too.
        if tags < limits.HTML_TAGS and (text.is_html or (not text.is_shown and _MARKUP.search(text.text, 0, 2000))):
            tags += text.text.count("<") if len(texts) > 1 else 0
            page = read_html(text.text)
        pages[number] = page
        is_whole &= page.whole or not text.is_shown
    return [(text, pages[number]) for number, text in enumerate(texts)], is_whole


def _without_padding(text: str) -> str:
    text, runs = (text, 0) if text.isascii() else _PADDING.subn(_in_place_of_padding, text)
    return text.replace(" \n", "\n") if runs else text


def _in_place_of_padding(run: re.Match[str]) -> str:
    before = run.string[run.start() - 1 : run.start()]
    if not before or before == "\n":
        return ""
    if "\n" in run[0]:
        return "\n" * min(run[0].count("\n"), 2)
    return "" if before.isspace() else " " if len(run[0].split()) > 1 or run[1] else run[0][0]


def _what_else(other: str, body: str) -> str:
    """The paragraphs of another text that the body lacks; nothing if it says much the same."""
    seen = body[:_COMPARED_CHARACTERS].lower()
    if not seen.strip():
        return _without_padding(other)
    other = body_text(other)
    words = list(filter(str.isalpha, other.split()))
    sample = set(map(str.lower, words[:: 1 + len(words) // _COMPARED_WORDS]))
    new = len(sample) - sum(map(seen.__contains__, sample))
    if new < _NEW_SHARE * len(sample) or new < min(_NEW_WORDS, len(seen.split(None, _NEW_WORDS))):
        return ""
    return _without_padding("\n\n".join(one for one in other.split("\n\n") if one.strip() and one.lower() not in seen))


def _link_lines(pages: Iterable[HtmlText]) -> str:
    links = [link[: limits.HEADER_CHARACTERS] for page in pages for link in page.links]
    if not links:
        return ""
    tidied = dict.fromkeys(map("".join, map(str.split, dict.fromkeys(links))))
    return "\n".join([link for link in tidied if link and not link.startswith(("data:", "#"))][: limits.LINKS])
