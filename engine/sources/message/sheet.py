"""A page's style sheet, as far as it bears on what can be seen."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from operator import itemgetter

from engine.sources.message.styles import CSS_NOISE, NO_LOOKS, WHITE, Look, Looks, alike, read_rule

_FORMER_CHARACTERS, _CHARACTERS = 50_000, 1_000_000
_FORMER_SELECTORS, _SELECTORS, _NESTED_SELECTORS = 50, 300, 20
_RULES_OF_A_NAME = 20
_FORMER_SELECTOR = re.compile(r"[a-z]*[.#][a-z_][\w-]*", re.IGNORECASE | re.ASCII)
_COMPOUND = r"(?:[a-z][a-z0-9]*+|(?=[.#]))(?:[.#][a-z_][\w-]*+){0,3}+"
_SELECTOR = re.compile(rf"(?:({_COMPOUND})(?:\s*>\s*|\s+))?{_COMPOUND}", re.IGNORECASE | re.ASCII)
_LAST_NAME = re.compile(r"([.#]?[\w-]++)(?::(?:link|visited|not\([^()]*\))|\[[^\[\]]*\])*$|\*$")
_ATTRIBUTE_NAME = re.compile(r"""\[(class|id)\W?=["']?([\w-]+)["']?\]""")
_EVERY_SCREEN = re.compile(r"\s*@media\s+(?:only\s+)?(?:all|screen)\s*(?:,[^{]*)?", re.IGNORECASE)
_LONGEST_SELECTOR = 200
_KNOWN_ELEMENTS = 1000

Attributes = dict[str, str | None]


_Block = tuple[str, Looks, bool]
"""Selectors, what is declared for them, and whether that holds on every screen."""
_Rule = tuple[tuple[int, ...], Look, bool]
"""A rank, a look, and whether it holds on every screen."""


def _parse(text: str) -> tuple[list[_Block], list[str]]:
    """The blocks that bear on what is seen, and `Sheet.undisplayed`, which is part of the former reading."""
    blocks, hiding, showing = [], list[str](), ""
    depth, is_general = 0, False
    for block in CSS_NOISE.sub("", text).split("}"):
        before, opens, declarations = block.rpartition("{")
        if opens:
            outer, nests, selectors = before.rpartition("{")
            depth += 1
            if nests:
                depth += before.count("{")
                is_general = bool(_EVERY_SCREEN.fullmatch(outer.rpartition(";")[2]))
            if (looks := read_rule(declarations)) is not NO_LOOKS:
                blocks.append((selectors, looks, depth == 1 or (depth == 2 and is_general)))
            if "display" in declarations.lower():
                if not looks.former.gone:
                    showing += selectors
                elif depth == 1:
                    hiding += map(str.strip, selectors.split(","))
        depth -= depth > 0
    if len(text) > _FORMER_CHARACTERS:
        return blocks, _parse(text[:_FORMER_CHARACTERS])[1]
    return blocks, [one for one in hiding if _FORMER_SELECTOR.fullmatch(one) and one not in showing][:_FORMER_SELECTORS]


@lru_cache(maxsize=4096)
def _can_hide(look: Look) -> bool:
    return look.hides or alike(look.colour, look.background or WHITE)


class Sheet:
    def __init__(self, text: str) -> None:
        lowered = text.lower()
        self.names_fonts, self.names_backgrounds = "font" in lowered, "background" in lowered
        self.names_colours = self.names_backgrounds or "color" in lowered
        self._blocks, undisplayed = _parse(text[:_CHARACTERS])
        self._known: dict[tuple[object, ...], Look | None] = {}
        self.undisplayed = undisplayed if "none" in lowered else []
        """Selectors under a plain `display: none` that no other rule, such as one for phones, displays again."""
        hiding = (selectors for selectors, looks, always in self._blocks if always and _can_hide(looks.now))
        written = (one.rpartition(";")[2].strip() for selectors in hiding for one in selectors.split(","))
        found = [match for one in dict.fromkeys(written) if (match := _SELECTOR.fullmatch(one))]
        self.hiding = [match[0] for match in found if not match[1] and match[0] not in self.undisplayed][:_SELECTORS]
        """The other selectors under which text may be hidden."""
        self.hiding_nested = [match[0] for match in found if match[1]][:_NESTED_SELECTORS]
        """The same for those that name an ancestor, which cost more to match."""

    def look_of(self, tag: str | None, attributes: Attributes, matches_hiding: bool) -> Look | None:
        """Rules are found by the last name in their selector, so more are taken to show text than really do."""
        own_id = f"#{(attributes.get('id') or '').lower()}" if "id" in attributes else ""
        key = tag, attributes.get("class"), own_id if own_id in self._rules else "", matches_hiding
        if key not in self._known:
            if len(self._known) > _KNOWN_ELEMENTS:
                self._known.clear()
            classes = (key[1] or "")[:500].lower().split()[:10]
            names = ["*", tag or "", key[2], *(f".{name}" for name in classes)]
            look = None
            rules = [rule for name in names if name in self._rules for rule in self._rules[name][-_RULES_OF_A_NAME:]]
            for _, given, always in sorted(rules, key=itemgetter(0)):
                if (matches_hiding and always) or not _can_hide(given):
                    look = given.over(look) if look else given
            self._known[key] = look
            return look
        return self._known.get(key)

    @cached_property
    def _rules(self) -> dict[str, list[_Rule]]:
        """By the last name in their selector, each with its rank."""
        rules: dict[str, list[_Rule]] = defaultdict(list)
        for order, (selectors, looks, always) in enumerate(self._blocks):
            for name, ids, classes in _last_names(selectors):
                # What is shown on some screens counts as seen.
                rules[name].append(((not always, ids, classes, order), looks.now, always))
        return rules


@lru_cache(maxsize=8192)
def _last_names(selectors: str) -> list[tuple[str, int, int]]:
    """Each selector's last name, and how many ids and classes it has."""
    found = []
    for written in selectors.lower().split(","):
        selector = written.strip()[-_LONGEST_SELECTOR:]
        if "[" in selector:
            selector = _ATTRIBUTE_NAME.sub(lambda name: ("#" if name[1] == "id" else ".") + name[2], selector)
        if last := _LAST_NAME.search(selector, selector.rfind(" ") + 1):
            found.append((last[1] or "*", selector.count("#"), selector.count(".")))
    return found


_shared_sheet = lru_cache(maxsize=512)(Sheet)


def read_sheet(text: str) -> Sheet:
    """A sender's messages share one."""
    return _shared_sheet(text) if len(text) < _FORMER_CHARACTERS else Sheet(text)
