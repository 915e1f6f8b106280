"""HTML to the text that a reader sees."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from engine.sources import limits
from engine.sources.hidden_text import drop_hidden

# Line breaks in HTML source mean nothing, so real ones are carried by characters that are not white space.
_LINE, _PARAGRAPH = "\x01", "\x02"
_BREAKS = (
    dict.fromkeys(("div", "tr", "li", "dt", "dd", "center", "form", "address", "section", "article"), _LINE)
    | dict.fromkeys(("header", "footer", "caption", "option", "table", "ul", "ol", "figure", "nav", "main"), _LINE)
    | dict.fromkeys(("p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr"), _PARAGRAPH)
    | dict.fromkeys(("td", "th"), " ")
)
_NOT_TEXT = ["script", "style", "title", "template", "iframe", "noembed", "noframes", "xml"]
_IMPLIED = {"html", "head", "body", "tbody", "-comment", None}
_COMMENT = re.compile(r"<!--([^<>{\[]*+)>")
_TAG_NAME = re.compile(r"[a-z][a-z0-9:]{0,15}")
_STYLING = re.compile(r"<(/?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.IGNORECASE)
_OPEN_STYLING_TAGS = 400


class Page(NamedTuple):
    text: str
    links: list[str]
    facts: list[str]


def read_html(html: str) -> Page:
    tree = LexborHTMLParser(_within_bounds(html))
    root = tree.root
    if root is None:
        return Page("", [], [])
    tags: dict[str | None, None] = {}
    links, styled, breaks = [], [], []
    for node in root.traverse():
        tag = node.tag
        tags[tag] = None
        if tag in _BREAKS or tag == "br":
            breaks.append((node, tag))
        if attributes := node.attributes:
            if link := attributes.get("href") or attributes.get("src") or attributes.get("action"):
                links.append(link)
            styled.append((node, attributes))
    facts = [f"tag {tag}" for tag in tags if tag not in _IMPLIED and _TAG_NAME.fullmatch(tag or "")]
    sheet = " ".join(node.text() for node in tree.tags("style")) if "style" in tags else ""

    for node, tag in breaks:
        if tag == "br":
            node.insert_before(_LINE)
            continue
        if tag == "pre":
            for piece in [piece for piece in node.traverse(include_text=True) if piece.is_text_node]:
                piece.replace_with((piece.text_content or "").replace("\n", _LINE))
        node.insert_before(_BREAKS[tag])
        if tag != "td":
            node.insert_after(_BREAKS[tag])
    if unwanted := [tag for tag in _NOT_TEXT if tag in tags]:
        for tag in unwanted:
            for node in tree.tags(tag):
                node.decompose(recursive=False)
    if drop_hidden(tree, styled, sheet) or _hides_in_comments(html):
        facts.append("hidden text")
    return Page(_lay_out(root.text()), links, facts)


def _within_bounds(html: str) -> str:
    """The parser's time grows with the square of the depth, and its memory with that of the unclosed styling."""
    count = html.count("<")
    if count > limits.HTML_TAGS:
        half = limits.HTML_TAGS // 2
        html = html[: -len(html.split("<", half)[-1]) - 1] + html[len(html.rsplit("<", half)[0]) :]
    if count > 1000:
        depth = 0
        for closing in _STYLING.findall(html):
            depth = max(depth - 1, 0) if closing else depth + 1
            if depth > _OPEN_STYLING_TAGS:
                return _STYLING.sub(r"<\1span", html)
    return html


def _hides_in_comments(html: str) -> bool:
    """Whether a comment holds prose or splits a word. Those that only mark sections are in most honest mail."""
    return any(
        len(match[1].split()) > 12
        or (html[match.start() - 1 : match.start()].isalpha() and html[match.end() : match.end() + 1].isalpha())
        for match in _COMMENT.finditer(html)
    )


def _lay_out(text: str) -> str:
    paragraphs = (
        "\n".join(filter(None, map(str.strip, paragraph.split(_LINE))))
        for paragraph in " ".join(text.split()).split(_PARAGRAPH)
    )
    return "\n\n".join(filter(None, paragraphs))
