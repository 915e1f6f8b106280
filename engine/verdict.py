"""What a row is called, and by whom."""

import math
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


def percent(log_odds: float) -> str:
    """The probability that log odds stand for. It never reads 0% or 100%, since the model is never certain."""
    return f"{min(max(round(50 + 50 * math.tanh(log_odds / 2)), 1), 99)}%"
