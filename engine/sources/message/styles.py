"""What CSS declarations say about whether text can be seen."""

import colorsys
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, int, int]

WHITE = (255, 255, 255)
UNKNOWN = (-999, -999, -999)
CSS_NOISE = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)

_CLEAR = (-500, -500, -500)
_NAMED = {
    "white": WHITE, "black": (0, 0, 0), "red": (255, 0, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0),
    "green": (0, 128, 0), "gray": (128, 128, 128), "grey": (128, 128, 128), "silver": (192, 192, 192),
    "snow": (255, 250, 250), "ghostwhite": (248, 248, 255),
}  # fmt: skip
_NEAR_WHITE = frozenset(("ivory", "azure", "mintcream", "floralwhite", "seashell", "aliceblue", "whitesmoke", "canvas"))
# Summed over red, green and blue. Pale grey small print, such as #eee on white, is 51 away and stays.
_SAME_COLOUR = 24
_KEPT_CHARACTERS = 1000
_FAINT = 0.1
_TINY_PIXELS = 3
_FAR_PIXELS = 900
_PIXELS = {"": 1, "px": 1, "pt": 1.33, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "em": 16, "rem": 16, "ex": 8, "ch": 8,
           "vw": 10, "vh": 10}  # fmt: skip

_HEX = re.compile(r"#?([0-9a-f]{6})|#([0-9a-f]{3})")
_RGB = re.compile(r"rgb\((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3}) *\)")
_HEX_WITH_ALPHA = re.compile(r"(#[0-9a-f]{6})([0-9a-f]{2})|(#[0-9a-f]{3})([0-9a-f])")
_COLOUR_FUNCTION = re.compile(r"(rgb|hsl)a?\(([^()]*)\)")
_QUANTITY = re.compile(r"(?<![\w.])([-+]?(?:\d+\.?\d*|\.\d+))([a-z%]*)", re.ASCII)
_ONE_PIXEL = re.compile(r"0*\.?0+[a-z%]*|0*(?:1|\.\d+)(?:px|pt)")
_USUAL_SIZE = re.compile(r"[1-9]\dp[xt]")
_LARGE_NUMBER = re.compile(r"-|\d\d\d")
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_FOUR_DIGITS_LEFT = re.compile(r"-\d{4,}[a-z]*")
_ESCAPE = re.compile(r"\\(?:0{0,4}([2-7][0-9a-f])\s?)?")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)[^()]*\)")
_DISPLAYS = re.compile(r"none|block|inline|flex|grid|table|list-item|contents|flow|inherit|initial|unset|revert|-")
_CALL = re.compile(r"(scale|translate|opacity|alpha)\w*\(([^()]*)\)")
_EXTENTS = ("height", "max-height", "width", "max-width")
_OVERFLOWS = ("overflow", "overflow-x", "overflow-y")
_OFFSETS = ("left", "right", "top", "bottom", "inset")
_SHIFTS = ("text-indent", "margin", "margin-left", "margin-top", "translate")
_PROPERTIES = frozenset(
    ("display", "visibility", "content-visibility", "opacity", "filter", "font", "font-size", "color", "background",
     "background-color", "background-image", "-webkit-text-fill-color", "position", "transform", "scale", "zoom",
     "clip", "clip-path", *_OVERFLOWS, *_OFFSETS, *_SHIFTS)
)  # fmt: skip
_USUAL = frozenset(("display", "font-size", "color", "background", "background-color"))
_RARE = frozenset(
    ("content-visibility", "opacity", "filter", "position", "transform", "scale", "zoom", "clip-path", *_OVERFLOWS,
     *_SHIFTS)
)  # fmt: skip


class Look(NamedTuple):
    """What an element says about itself; None where it inherits."""

    gone: bool = False
    displayed: bool = False
    invisible: bool | None = None
    tiny: bool | None = None
    colour: Colour | None = None
    background: Colour | None = None

    @property
    def hides(self) -> bool:
        return bool(self.gone or self.invisible or self.tiny)

    def over(self, weaker: "Look") -> "Look":
        return Look(
            self.gone or (weaker.gone and not self.displayed),
            self.displayed,
            weaker.invisible if self.invisible is None else self.invisible,
            weaker.tiny if self.tiny is None else self.tiny,
            self.colour or weaker.colour,
            self.background or weaker.background,
        )


@dataclass(frozen=True, eq=False, slots=True)
class Looks:
    """Styles that are alike share one, so it is compared by identity, which is quick."""

    former: Look
    """As the former reading takes a style."""
    now: Look


NO_LOOKS = Looks(Look(), Look())

_Declaration = tuple[str, str, bool]
"""A property, its value, and whether it is important."""


class _Declarations(dict[str, _Declaration | None]):
    """Each as written, to its parts if it bears on what is seen. Mail repeats a few thousand of them."""

    def __init__(self, properties: frozenset[str]) -> None:
        self._properties = properties

    def __missing__(self, written: str) -> _Declaration | None:
        if len(self) > 50_000:
            self.clear()
        name, _, value = written.partition(":")
        found = None
        if (name := name.strip()) in self._properties:
            value, important, _ = value.partition("!")
            value = value.strip()[:60]
            # The fewer the values, the more styles share a look.
            if name == "font-size" and _USUAL_SIZE.fullmatch(value):
                value = "16px"
            if not name.startswith("margin") or (_LARGE_NUMBER.search(value) and _is_far(value)):
                found = name, value, bool(important)
        if len(written) < _KEPT_CHARACTERS:
            self[written] = found
        return found


_declarations = _Declarations(_PROPERTIES)
_with_extents = _Declarations(_PROPERTIES | {*_EXTENTS, "line-height"})


class _Styles(dict[str | None, Looks]):
    def __init__(self, former_characters: int | None) -> None:
        """`former_characters` is as much of a style as the former reading takes."""
        self._former_characters = former_characters

    def __missing__(self, style: str | None) -> Looks:
        if len(self) > 30_000:
            self.clear()
        text = style or ""
        looks = _read_style(text)
        if len(text) < _KEPT_CHARACTERS:
            self[style] = looks
        elif (start := text[: self._former_characters]) != text:
            looks = Looks(_read_style(start).former, looks.now)
        return looks


read_style, read_rule = _Styles(2000).__getitem__, _Styles(None).__getitem__
"""For an element's own style, and for the declarations of a rule in a sheet."""


def _read_style(style: str) -> Looks:
    style = style.lower()
    if "/*" in style or "--" in style:
        style = CSS_NOISE.sub("", style)
    if "\\" not in style and "var(" not in style:
        return _looks(style)
    variables = {name.strip(): value for name, _, value in (one.partition(":") for one in style.split(";"))}
    spelled = _VARIABLE.sub(lambda use: variables.get(use[1], use[0])[:60], style)
    spelled = _ESCAPE.sub(lambda code: chr(int(code[1], 16)) if code[1] else "", spelled)
    return Looks(_looks(style).former, _looks(spelled).now)


def _looks(style: str) -> Looks:
    declarations = _with_extents if "overflow" in style else _declarations
    return _looks_of(tuple(filter(None, map(declarations.__getitem__, style.split(";")))))


@lru_cache(maxsize=8192)
def _looks_of(declarations: tuple[_Declaration, ...]) -> Looks:
    rules = {name: value for name, value, _ in declarations}
    former = _plain_look(rules)
    if len(rules) == len(declarations):
        return Looks(former, _with_tricks(former, rules)) if rules else NO_LOOKS
    # Of two for one property, a mail program takes the last that is valid, unless the other is marked important.
    valid = [one for one in declarations if one[0] != "display" or _DISPLAYS.match(one[1])]
    rules = {name: value for name, value, _ in sorted(valid, key=lambda one: one[2])}
    return Looks(former, _with_tricks(_plain_look(rules), rules))


def _plain_look(rules: dict[str, str]) -> Look:
    """Part of the former reading, so it must not change."""
    get = rules.get
    gone = (
        get("display") == "none"
        or ("opacity" in rules and bool(_ZERO.fullmatch(rules["opacity"])))
        or (get("overflow") == "hidden" and any(_ZERO.fullmatch(get(name, "")) for name in _EXTENTS))
        or ("text-indent" in rules and bool(_FOUR_DIGITS_LEFT.fullmatch(rules["text-indent"])))
    )
    size = get("font-size") or get("font", "").partition(" ")[0].partition("/")[0]
    visibility = get("visibility")
    return Look(
        gone,
        get("display", "none") != "none",
        True if get("color") == "transparent" else visibility == "hidden" if visibility else None,
        bool(_ONE_PIXEL.fullmatch(size)) if size and size != "inherit" else None,
        plain_colour(get("color", "")),
        plain_colour(_background(rules)),
    )


def _background(rules: dict[str, str]) -> str:
    get = rules.get
    return get("background-image", "none").replace("none", "") or get("background-color") or get("background", "")


def _with_tricks(look: Look, rules: dict[str, str]) -> Look:
    get = rules.get
    is_usual = rules.keys() <= _USUAL and get("font-size", "16px") == "16px"
    if is_usual and UNKNOWN not in (look.colour, look.background) and "transparent" not in rules.values():
        return look
    gone = look.gone or (not _RARE.isdisjoint(rules) and (_is_moved(rules) or _is_clipped(rules) or _is_faded(rules)))
    colour, background = any_colour(get("-webkit-text-fill-color") or get("color", "")), any_colour(_background(rules))
    if background == _CLEAR:
        background = None
    # Clear letters over a gradient are a way to colour a heading.
    is_clear = colour == _CLEAR and background != UNKNOWN
    size = get("font-size") or get("font")
    return Look(
        gone,
        look.displayed,
        True if is_clear or get("visibility") == "collapse" else look.invisible,
        True if size and _is_tiny(size, "font-size" in rules) else look.tiny,
        colour,
        background,
    )


@lru_cache(maxsize=1024)
def _is_tiny(size: str, is_alone: bool) -> bool:
    """In the `font` shorthand, a number without a unit is the weight. In a formula, the largest part counts."""
    sizes = [
        float(number) * (0.16 if unit == "%" else _PIXELS.get(unit, 100))
        for number, unit in _QUANTITY.findall(size.partition("/")[0])
        if unit or is_alone or float(number) == 0
    ]
    # A browser ignores a size such as `14`, and a mail program may take it for pixels.
    return bool(sizes) and 0 <= max(sizes) < _TINY_PIXELS and not (size.isdigit() and max(sizes))


def _lengths(value: str) -> list[float]:
    return [float(number) * (6 if unit == "%" else _PIXELS.get(unit, 1)) for number, unit in _QUANTITY.findall(value)]


def _shares(value: str) -> list[float]:
    return [abs(float(number)) / (100 if unit == "%" else 1) for number, unit in _QUANTITY.findall(value)]


@lru_cache(maxsize=1024)
def _is_far(value: str) -> bool:
    """Text that is pushed to the right can be scrolled to, but nobody goes as far as several screens."""
    return any(length <= -_FAR_PIXELS / 2 or length >= 3 * _FAR_PIXELS for length in _lengths(value))


def _is_moved(rules: dict[str, str]) -> bool:
    names = _SHIFTS if rules.get("position", "static") == "static" else _SHIFTS + _OFFSETS
    moves = [values for name, values in _CALL.findall(rules.get("transform", "")) if name == "translate"]
    return any(map(_is_far, [*moves, *filter(None, map(rules.get, names))]))


def _is_clipped(rules: dict[str, str]) -> bool:
    get = rules.get
    if any(get(name, "visible") != "visible" for name in _OVERFLOWS):
        extents = [length for name in (*_EXTENTS, "line-height") for length in _lengths(get(name, ""))[:1]]
        # A line height without a unit is a factor.
        if get("line-height", "").replace(".", "").isdigit() and extents[-1:] != [0]:
            extents = extents[:-1]
        if any(0 <= extent < _TINY_PIXELS for extent in extents) or get("text-indent") == "100%":
            return True
    box, path = _lengths(get("clip", "")), get("clip-path", "")
    if len(box) == 4 and get("position") in ("absolute", "fixed") and min(box[2] - box[0], box[1] - box[3]) < 2:
        return True
    if path.startswith("inset"):
        return "%" in path and "px" not in path and any(share >= 0.5 for share in _shares(path.partition("round")[0]))
    return path.startswith(("circle", "ellipse", "polygon")) and set(_shares(path.partition("at")[0])) == {0}


def _is_faded(rules: dict[str, str]) -> bool:
    calls = _CALL.findall(rules.get("transform", "") + rules.get("filter", ""))
    values = [*filter(None, map(rules.get, ("opacity", "scale", "zoom"))), *(v for n, v in calls if n != "translate")]
    is_faint = any(share < _FAINT for value in values for share in _shares(value))
    return is_faint or rules.get("content-visibility") == "hidden"


@lru_cache(maxsize=1024)
def plain_colour(text: str) -> Colour | None:
    """Part of the former reading, so it must not change."""
    text = text.strip().lower()
    if text in ("", "transparent", "inherit", "none"):
        return None
    if match := _HEX.fullmatch(text):
        red, green, blue = bytes.fromhex(match[1] or "".join(digit * 2 for digit in match[2]))
        return red, green, blue
    if match := _RGB.fullmatch(text):
        return int(match[1]), int(match[2]), int(match[3])
    return _NAMED.get(text, UNKNOWN)


@lru_cache(maxsize=1024)
def any_colour(text: str) -> Colour | None:
    text = text.strip().lower()[:60]
    if text == "transparent":
        return _CLEAR
    if text in _NEAR_WHITE:
        return WHITE
    if match := _HEX_WITH_ALPHA.fullmatch(text):
        return _seen(plain_colour(match[1] or match[3]), int(match[2] or 2 * match[4], 16) / 255)
    if (match := _COLOUR_FUNCTION.fullmatch(text)) and len(parts := _QUANTITY.findall(match[2])) in (3, 4):
        shares = _shares(match[2])
        if match[1] == "hsl":
            lightness, saturation = (min(abs(float(parts[at][0])) / 100, 1) for at in (2, 1))
            levels = [255 * level for level in colorsys.hls_to_rgb(shares[0] / 360 % 1, lightness, saturation)]
        else:
            levels = [share * (255 if unit == "%" else 1) for share, (_, unit) in zip(shares, parts, strict=True)]
        red, green, blue = (round(min(level, 255)) for level in levels[:3])
        return _seen((red, green, blue), shares[3] if len(shares) == 4 else 1)
    return plain_colour(text)


def _seen(colour: Colour | None, opacity: float) -> Colour | None:
    return _CLEAR if opacity < _FAINT else colour


def alike(one: Colour | None, other: Colour) -> bool:
    if one is None or one[0] < 0:
        return False
    return abs(one[0] - other[0]) + abs(one[1] - other[1]) + abs(one[2] - other[2]) <= _SAME_COLOUR
