"""Mail text made safe to show on one line of a terminal or a widget."""

import re

_BREAKS = re.compile("[\t-\r\x85\u2028\u2029]+")
# Controls, the marks that override the direction of text, and halves of surrogate pairs.
_ACTIVE = "\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_ACTIVE_IN_TEXT = re.compile(f"[\x00-\x1f{_ACTIVE}]")
_ACTIVE_IN_JSON = re.compile(f"[\u2028\u2029{_ACTIVE}]")


def inert(text: str) -> str:
    return _ACTIVE_IN_TEXT.sub("\ufffd", _BREAKS.sub(" ", text))


def inert_json(json: str) -> str:
    """The same JSON, with escapes for the characters that a terminal would act on."""
    return _ACTIVE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", json)
