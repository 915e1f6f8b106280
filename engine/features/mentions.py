"""Features where they occur, before repeats are dropped."""

from typing import NamedTuple

from engine.features.keys import Indices, Keys


class Mentions(NamedTuple):
    keys: Keys
    rows: Keys
    """The item that each is in."""
    words: Indices | slice | None = None
    """The word that each comes from, if it comes from one."""
    is_pair: bool = False
    """Whether each also comes from the next word."""
