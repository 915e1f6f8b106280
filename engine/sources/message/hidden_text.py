"""Removes the text in an HTML page that a reader cannot see. When in doubt, text counts as visible."""

import re
from collections.abc import Callable, Container, Iterable
from functools import cached_property, lru_cache, partial
from itertools import compress
from operator import attrgetter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.sources.message.sheet import Attributes, read_sheet
from engine.sources.message.styles import (
    UNKNOWN,
    WHITE,
    Colour,
    Look,
    Looks,
    alike,
    any_colour,
    plain_colour,
    read_style,
)

_UNSHOWN_TAGS = ("dialog", "datalist", "details", "rp", "video", "audio", "desc", "metadata", "defs")

_WORD = re.compile(r"[^\W\d_]")
_BACKGROUNDS = 50
_HARMLESS_SHARE = 0.05
_ANCESTORS = 100
_LOOK_ATTRIBUTES = frozenset(("color", "text", "background", "bgcolor", "hidden", "size"))
_STYLING_ATTRIBUTES = frozenset(("style", "color", "background", "bgcolor", "hidden"))
_address = attrgetter("mem_id")

_over = lru_cache(maxsize=4096)(Look.over)

Test = Callable[[LexborNode], bool]


class HiddenText:
    """Two passes, each of which says whether it removed any words. The first is part of the former reading."""

    def __init__(
        self, tree: LexborHTMLParser, elements: list[LexborNode], attributes: list[Attributes], sheet: str
    ) -> None:
        self._tree, self._sheet = tree, read_sheet(sheet)
        self._elements, self._attributes = elements, attributes
        is_plain = _LOOK_ATTRIBUTES.isdisjoint
        self._looks = [read_style(some.get("style")) if is_plain(some) else _looks_in(some) for some in attributes]
        self._distinct = set(self._looks)
        self._doubted: list[LexborNode] = []
        """What the first pass spared, since the style sheet might show it."""
        self._matched: set[int] = set()
        self._backgrounds: dict[int, Colour] = {}

    def drop_plainly_hidden(self) -> bool:
        """By an element's own style, and by `display: none` in the sheet."""
        hidden = []
        undisplayed = self._select(self._sheet.undisplayed)
        is_undisplayed = {node.mem_id for node in undisplayed}
        for node in undisplayed:
            if not self._own(node).displayed:
                hidden += _text_under(node, lambda child: child.mem_id in is_undisplayed)
        for node, looks in self._having(_suspects({looks: looks.former for looks in self._distinct})):
            look = looks.former
            if look.gone:
                hidden += _text_under(node, lambda child: self._own(child).gone)
            elif look.invisible:
                hidden += _text_under(node, lambda child: self._own(child).invisible is not None)
            elif look.tiny:
                hidden += _text_under(node, partial(self._may_resize, top=node))
            elif look.colour and alike(look.colour, self._own_background(node)):
                hidden += _text_under(node, partial(self._may_recolour, top=node))
        return _remove(hidden)

    def drop_cunningly_hidden(self, tags: Container[str], characters: int, is_small: bool) -> bool:
        """By any other style, by the sheet's other rules, and in elements that are not shown.

        `characters` is the length of the page's text. Work that grows with the square of its depth needs `is_small`.
        """
        nested = self._sheet.hiding_nested if is_small else []
        matched = self._select(self._sheet.hiding + nested)
        self._matched = {node.mem_id for node in matched}
        candidates = list({node.mem_id: node for node in matched + self._doubted}.values())
        # Mostly these are spacers and the white labels of buttons, for which it does not pay to work out the sheet.
        if is_small and sum(len(node.text_lexbor().strip()) for node in candidates) <= _HARMLESS_SHARE * characters:
            candidates = []
        if changed := {
            looks for looks in self._distinct if looks.former is not looks.now and looks.former != looks.now
        }:
            suspect = _suspects({looks: looks.now for looks in self._distinct})
            is_repainted = any(looks.former.background != looks.now.background for looks in changed)
            candidates += [node for node, _ in self._having(suspect if is_repainted else suspect & changed)]
        hidden = []
        for node in {node.mem_id: node for node in candidates}.values():
            look = self._look(node)
            if look.gone:
                hidden += _text_under(node, lambda child: self._look(child).gone)
            elif look.invisible:
                hidden += _text_under(node, self._shows_again)
            elif look.tiny:
                hidden += _text_under(node, lambda child: child.tag == "table" or self._look(child).tiny is not None)
            elif look.colour and alike(look.colour, self._background(node)):
                hidden += _text_under(node, self._recolours)
        for node in (node for tag in _UNSHOWN_TAGS if tag in tags for node in self._tree.tags(tag)):
            if "open" not in node.attributes:
                hidden += _text_under(node, lambda child: child.tag == "summary" or child.tag in _UNSHOWN_TAGS)
        return _remove(hidden)

    def shows(self, image: LexborNode) -> bool:
        """Whether a picture's place can be seen, and with it the text that stands in for the picture."""
        attributes = image.attributes
        if any((attributes.get(name) or "").removesuffix("px") in ("0", "1", "2") for name in ("width", "height")):
            return False
        return not any(look.gone or look.invisible for look in map(self._look, _lineage(image)))

    @cached_property
    def _numbers(self) -> dict[int, int]:
        """Each element's place in the lists, by its address."""
        return dict(zip(map(_address, self._elements), range(len(self._elements)), strict=True))

    def _having(self, wanted: set[Looks]) -> list[tuple[LexborNode, Looks]]:
        found = compress(range(len(self._looks)), map(wanted.__contains__, self._looks)) if wanted else ()
        return [
            (node, self._looks[at])
            for at in found
            if (node := self._elements[at]).parent is not None
            and (not _STYLING_ATTRIBUTES.isdisjoint(self._attributes[at]) or node.tag == "body")
        ]

    def _select(self, selectors: list[str]) -> list[LexborNode]:
        return self._tree.css(",".join(selectors)) if selectors else []

    def _own(self, node: LexborNode) -> Look:
        return self._looks[self._numbers[node.mem_id]].former

    def _own_background(self, top: LexborNode) -> Colour:
        node: LexborNode | None = top
        by_sheet, numbers, looks = self._sheet.names_backgrounds, self._numbers, self._looks
        for _ in range(_ANCESTORS):
            if node is None and not by_sheet:
                return WHITE
            if node is None:
                break
            if (at := numbers.get(node.mem_id)) is not None:
                if background := looks[at].former.background:
                    return background
                if by_sheet and ("class" in self._attributes[at] or "id" in self._attributes[at]):
                    break
            node = node.parent
        self._doubted.append(top)
        return UNKNOWN

    def _may_resize(self, node: LexborNode, top: LexborNode) -> bool:
        if self._own(node).tiny is not None:
            return True
        if self._sheet.names_fonts and ("class" in node.attrs or node.tag not in ("span", "b", "i", "font")):
            # A table does not inherit its size in most mail programs.
            self._doubted += [] if node.tag == "table" else [top]
            return True
        return False

    def _may_recolour(self, node: LexborNode, top: LexborNode) -> bool:
        look = self._own(node)
        if look.colour or look.background or "href" in node.attrs:
            return True
        if self._sheet.names_colours and "class" in node.attrs:
            self._doubted.append(top)
            return True
        return False

    def _look(self, node: LexborNode) -> Look:
        """With the sheet's rules."""
        at = self._numbers[address := node.mem_id]
        look = self._looks[at].now
        by_sheet = self._sheet.look_of(node.tag, self._attributes[at], address in self._matched)
        return _over(look, by_sheet) if by_sheet else look

    def _background(self, top: LexborNode) -> Colour:
        passed, found = [], None
        for node in _lineage(top):
            if found := self._backgrounds.get(node.mem_id) or self._look(node).background:
                break
            passed.append(node.mem_id)
        self._backgrounds.update(dict.fromkeys(passed, found or WHITE))
        return found or WHITE

    def _shows_again(self, node: LexborNode) -> bool:
        look = self._look(node)
        return look.invisible is not None or look.colour is not None

    def _recolours(self, node: LexborNode) -> bool:
        look = self._look(node)
        return bool(look.colour or look.background or "href" in node.attrs)


def _lineage(node: LexborNode | None) -> Iterable[LexborNode]:
    for _ in range(_ANCESTORS):
        if node is None or not node.is_element_node:
            return
        yield node
        node = node.parent


def _suspects(looks: dict[Looks, Look]) -> set[Looks]:
    painted = sorted({look.background for look in looks.values() if look.background})
    backgrounds = frozenset((WHITE, *painted[:_BACKGROUNDS]))
    return {
        key
        for key, (gone, _, invisible, tiny, colour, _) in looks.items()
        if gone or invisible or tiny or (colour and _among(colour, backgrounds))
    }


@lru_cache(maxsize=4096)
def _among(colour: Colour, backgrounds: frozenset[Colour]) -> bool:
    return any(alike(colour, background) for background in backgrounds)


def _text_under(top: LexborNode, overrides: Test) -> list[LexborNode]:
    found, pending = [], [top]
    while pending:
        for child in pending.pop().iter(include_text=True):
            if child.is_text_node:
                found.append(child)
            elif child.is_element_node and not overrides(child):
                pending.append(child)
    return found


def _remove(texts: list[LexborNode]) -> bool:
    with_words = {node.mem_id: node for node in texts if _WORD.search(node.text_content or "")}
    for node in with_words.values():
        node.decompose(recursive=False)
    return bool(with_words)


def _looks_in(attributes: Attributes) -> Looks:
    get = attributes.get
    looks = read_style(get("style"))
    background = "url" if get("background") else get("bgcolor")
    return _with_attributes(
        looks, get("color") or get("text"), background, "hidden" in attributes, "size" in attributes
    )


@lru_cache(maxsize=4096)
def _with_attributes(looks: Looks, colour: str | None, background: str | None, hidden: bool, sized: bool) -> Looks:
    former, look = looks.former, looks.now
    tiny = False if sized else None
    return Looks(
        former.over(Look(hidden, False, None, tiny, plain_colour(colour or ""), plain_colour(background or ""))),
        look.over(Look(hidden, False, None, tiny, any_colour(colour or ""), plain_colour(background or ""))),
    )
