"""What a row is called, and by whom."""

from enum import IntEnum


class Verdict(IntEnum):
    OK = 0
    SPAM = 1
    UNSURE = 2


class Decider(IntEnum):
    """Who gave a verdict. Each beats those before it."""

    MODEL = 0
    RULE = 1
    USER = 2
