"""HTML to the text that a reader sees."""

import re
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from urllib.parse import urljoin

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.sources.message.hidden_text import HiddenText
from engine.sources.message.html_source import LINE, PARAGRAPH, REPEATED_CHARACTERS, prepare
from engine.sources.message.sheet import Attributes

_CLICKABLE = frozenset(("a", "span", "area", "form"))
"""On a very large page, each `a` has been renamed `span`."""
_NOT_TEXT = ("script", "style", "title", "iframe", "noembed", "noframes", "xml")
# With less text than this, a page speaks through its pictures. In a longer one, their captions repeat the text.
_FEW_CHARACTERS = 300
_CAPTIONS = 100
_LINK_TEXT_CHARACTERS = 300
_COMMENT = re.compile(r"!(?<=<!)--([^<>{\[]*+)>")
"""It starts at the `!`, which is far rarer in a page than `<`."""
_attributes = attrgetter("attributes")


class HtmlText(msgspec.Struct, frozen=True, gc=False):
    text: str
    former_text: str
    """By the former reading."""
    links: Sequence[str] = ()
    named_links: Sequence[tuple[str, str]] = ()
    """The text and the target of each link whose text may name a site."""
    facts: Sequence[str] = ()
    whole: bool = True
    """False if some of the page was left out."""


def read_html(html: str, every_link: bool = False) -> HtmlText:
    """With `every_link`, only `named_links` is filled in: with all that can be clicked, hidden or not."""
    source, tags, whole, is_small = prepare(html)
    tree = LexborHTMLParser(source)
    root = tree.root
    if root is None:
        return HtmlText("", "")

    elements, attributes = _elements_of(tree)
    linked = [
        (node, some.get("href") or some.get("src") or some.get("action") or "")
        for node, some in zip(elements, attributes, strict=True)
        if some and ("href" in some or "src" in some or ("action" in some and node.tag == "form"))
    ]
    links = [link for _, link in linked]
    # In a drawing, `[href]` also finds `xlink:href`.
    if "base" in tags and (bases := [base.attributes for base in root.css("base[href]") if "href" in base.attributes]):
        linked = [(node, _under(bases[0]["href"] or "", link)) for node, link in linked]
    # Links can lie inside each other, each with the text of the whole page.
    anchors = [pair for pair in linked if pair[0].tag in _CLICKABLE][: REPEATED_CHARACTERS // (len(source) + 1)]
    if every_link:
        return HtmlText("", "", named_links=_link_texts(anchors, ""))
    not_text = {tag: tree.tags(tag) for tag in _NOT_TEXT if tag in tags}
    sheet = " ".join([node.text_lexbor() for node in not_text.get("style", ())])
    removed = [node for nodes in not_text.values() for node in nodes]
    for node in removed:
        node.decompose(recursive=False)
    if any(child.is_element_node for node in removed for child in node.iter()):
        # What `xml` holds has left the page with it, and hides nothing.
        elements, attributes = _elements_of(tree)
    facts = [f"tag {tag}" for tag in tags]
    hidden = HiddenText(tree, elements, attributes, sheet)
    hides = hidden.drop_plainly_hidden()
    preformatted = tree.css("pre:not(pre pre)") if "pre" in tags else []
    text = former_text = _text_of(root, preformatted)
    if hidden.drop_cunningly_hidden(tags, len(text), is_small):
        hides, text = True, _text_of(root, preformatted)
    if not former_text and "<!--" in (rest := html.rpartition("-->")[2]):
        # A comment that is never closed takes the whole page with it; older mail programs ended it at the next `>`.
        return read_html(html.removesuffix(rest) + re.sub("<!-+", "<!", rest))
    if hides or _hides_in_comments(html):
        facts.append("hidden text")
    named = _link_texts(anchors, ".") if "." in text else []
    if len(text) < _FEW_CHARACTERS and "img" in tags:
        images = [(image, alt) for image in tree.tags("img") if (alt := image.attributes.get("alt"))][:_CAPTIONS]
        captions = dict.fromkeys(" ".join(alt.split()) for image, alt in images if not text or hidden.shows(image))
        text = "\n".join(filter(None, [text, *(_lay_out(one) for one in captions if one not in text)]))
    return HtmlText(text, former_text, links, named, facts, whole)


def _elements_of(tree: LexborHTMLParser) -> tuple[list[LexborNode], list[Attributes]]:
    """One walk that fetches every element's attributes costs less than a search for links and another for styles."""
    elements = tree.tags("*")
    return elements, list(map(_attributes, elements))


def _text_of(root: LexborNode, preformatted: list[LexborNode]) -> str:
    texts = [node for block in preformatted for node in block.traverse(include_text=True) if node.is_text_node]
    for node in texts:
        if "\n" in (text := node.text_content or ""):
            node.replace_with(text.replace("\n", LINE))
    return _lay_out(root.text_lexbor())


def _under(base: str, link: str) -> str:
    with suppress(ValueError):
        return urljoin(base, link)
    return link


def _link_texts(anchors: list[tuple[LexborNode, str]], wanted: str) -> list[tuple[str, str]]:
    return [
        (text, link) for node, link in anchors if wanted in (text := node.text_lexbor().strip()[:_LINK_TEXT_CHARACTERS])
    ]


def _hides_in_comments(html: str) -> bool:
    """Whether a comment holds prose or splits a word. Those that only mark sections are in most honest mail."""
    return any(
        len(match[1].split()) > 12
        or (html[match.start() - 2 : match.start() - 1].isalpha() and html[match.end() : match.end() + 1].isalpha())
        for match in _COMMENT.finditer(html)
    )


def _lay_out(text: str) -> str:
    """Most of a page's text is the indenting of its source, which is stripped before the rest is split into words."""
    paragraphs = filter(None, map(str.strip, text.replace("\x01", LINE).split(PARAGRAPH)))
    lines = ["\x01".join(filter(None, map(str.strip, paragraph.split(LINE)))) for paragraph in paragraphs]
    return " ".join("\x01\x01".join(lines).split()).replace("\x01", "\n")
