"""What the user can set about the model."""

from enum import StrEnum
from typing import Literal

import msgspec


class Caution(StrEnum):
    """How sure the model must be before it says Spam or OK."""

    CAUTIOUS = "cautious"
    BALANCED = "balanced"
    STRICT = "strict"


class WordEdit(StrEnum):
    IGNORE = "ignore"
    PIN_SPAM = "spam"
    PIN_OK = "ok"


class Settings(msgspec.Struct, frozen=True, omit_defaults=True):
    caution: Caution = Caution.BALANCED
    alpha: float | None = None
    """Smoothing; None for the default."""
    prior: Literal["learned", "uniform"] | float = "learned"
    """A number is the share of mail that is taken to be spam before it is read."""
