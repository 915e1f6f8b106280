"""Puts the largest pulls on an item into a sentence or two."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from engine.bayes.restraint import Restraint
from engine.features.meanings import Meaning
from engine.features.signs import Aspect
from engine.wording import inert

_MOST_REASONS, _MOST_QUOTED = 3, 3
_LEAST_SHARE, _LARGE = 0.35, 1.5
"""A reason is left out unless it has this share of the largest, or this pull."""
_LEAST_OBJECTION, _LEAST_PULL = 0.5, 0.05
_FEW_CARRY_IT = 0.5


class Reason(msgspec.Struct, frozen=True, gc=False):
    meaning: Meaning
    pull: float
    is_pinned: bool


class _Clause(NamedTuple):
    size: float
    text: str
    is_sign: bool = False


def summarise(
    reasons: Sequence[Reason], log_odds: float, prior: float, restraint: Restraint, domain: str, is_of_spam: bool
) -> str:
    """`is_of_spam` is False where one category is set against another."""
    side = 1 if log_odds > 0 else -1
    kinds = ("spam", "good mail")[::side] if is_of_spam else ("this category", "the next likeliest")
    toward = _clauses(reasons, side, kinds[0], domain)
    against = _clauses(reasons, -side, kinds[1], domain)
    if side * prior > _LEAST_PULL:
        toward = sorted([*toward, _Clause(side * prior, f"most mail is taken to be {kinds[0]}")], reverse=True)
    holding = f" It stays Unsure because {restraint.clause}." if restraint else ""
    if not toward:
        return f"Nothing in it pulls much either way.{holding}"
    least = min(_LEAST_SHARE * toward[0].size, _LARGE)
    chosen = [clause for clause in toward[:_MOST_REASONS] if clause.size >= least]
    # Wording is a sum of many words, so the signs come first if they outweigh it together.
    if sum(clause.size for clause in toward if clause.is_sign) >= toward[0].size:
        chosen.sort(key=lambda clause: not clause.is_sign)
    first = f"Mostly because {_joined([clause.text for clause in chosen], ', and ')}."
    if restraint:
        return inert(first + holding)
    if against and against[0].size >= max(least, _LEAST_OBJECTION):
        return inert(f"{first} Against that, {against[0].text}.")
    return inert(first)


def _clauses(reasons: Sequence[Reason], side: int, kind: str, domain: str) -> list[_Clause]:
    """What pulls to one side, largest first. What has no clause of its own counts as its part's net pull."""
    clauses, crowds = [], defaultdict(list)
    for reason in reasons:
        if reason.is_pinned:
            clauses.append(_Clause(side * reason.pull, f"you pinned “{reason.meaning.name}”"))
        elif reason.meaning.clause:
            text = reason.meaning.clause.replace("{domain}", domain or "its domain")
            clauses.append(_Clause(side * reason.pull, text, is_sign=True))
        else:
            crowds[reason.meaning.aspect].append(Reason(reason.meaning, side * reason.pull, False))
    for aspect, crowd in crowds.items():
        total = sum(reason.pull for reason in crowd)
        clauses.append(_Clause(total, _of_crowd(aspect, crowd, total, kind)))
    return sorted((clause for clause in clauses if clause.size > _LEAST_PULL), reverse=True)


def _of_crowd(aspect: Aspect, crowd: list[Reason], total: float, kind: str) -> str:
    telling = [reason for reason in crowd if reason.pull > 0 and not reason.meaning.is_minor]
    telling = sorted(telling, key=lambda reason: -reason.pull)[:_MOST_QUOTED]
    telling = [reason for reason in telling if reason.pull >= _LEAST_SHARE * telling[0].pull]
    if aspect is Aspect.SENDER:
        return f"its address, route and headers are like those of {kind}"
    if aspect is Aspect.LAYOUT:
        return f"it is laid out like {kind}"
    if aspect is Aspect.LINKS:
        return f"it links to the same places as {kind}"
    if not telling:
        return f"its small words and style are like those of {kind}"
    quoted = _joined([f"“{reason.meaning.name}”" for reason in telling], " and ")
    if sum(reason.pull for reason in telling) >= _FEW_CARRY_IT * total:
        return f"it says {quoted}"
    return f"many of its words are typical of {kind} (above all {quoted})"


def _joined(texts: Sequence[str], last: str) -> str:
    return last.join(filter(None, (", ".join(texts[:-1]), texts[-1])))
