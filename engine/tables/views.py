"""Which rows of a table to list, and in what order."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.trial import Positions
from engine.tables.dataset import NOTHING, Levels, natural_order
from engine.tables.setup import Kind
from engine.tables.table import State


class View(Enum):
    ALL = auto()
    UNLABELLED = auto()
    DISPUTED = auto()
    YOURS = auto()
    CHANGED = auto()


class Sort(Enum):
    POSITION = auto()
    CLASS = auto()
    """By class, and within it from the least sure."""


Scope = View | int | str | Positions
"""A number is a class, a string one file's part, and an array the rows themselves."""


@dataclass(frozen=True)
class Query:
    view: Scope = View.ALL
    search: str = ""
    sort: Sort | str = Sort.POSITION
    """A string is a column."""
    descending: bool = False


def in_view(state: State, view: Scope) -> NDArray[np.bool_]:
    scores, labels = state.scores, state.scores.contents.labels
    found = np.full(len(scores.contents), view is View.ALL)
    match view:
        case np.ndarray():
            found[view[view < len(found)]] = True
        case View.UNLABELLED:
            found = (labels.given == NOTHING) & (labels.own == NOTHING)
        case View.DISPUTED:
            found = scores.disputed
        case View.YOURS:
            found = labels.own != NOTHING
        case View.CHANGED:
            found = state.changed
        case int():
            found = scores.category == view
        case str():
            span = scores.contents.spans.get(view, range(0))
            found[span.start : span.stop] = True
    return found


def find(state: State, query: Query) -> Positions:
    scores, contents = state.scores, state.scores.contents
    found = in_view(state, query.view)
    for word in query.search.casefold().split():
        found = found & np.any([_holding(state, field.name, word) for field in contents.setup.fields], axis=0)
    rows = np.flatnonzero(found)
    if query.sort == Sort.CLASS:
        rows = rows[np.lexsort((scores.log_odds[rows], scores.category[rows]))]
    elif isinstance(query.sort, str):
        rows = rows[np.argsort(_ranks(state, query.sort)[rows], kind="stable")]
    return rows[::-1] if query.descending else rows


def _holding(state: State, name: str, word: str) -> NDArray[np.bool_]:
    columns = state.scores.contents.columns(name)
    return np.concatenate([column.read(lambda cell, _: word in cell.casefold(), bool) for column in columns])


def _ranks(state: State, name: str) -> NDArray[np.generic]:
    contents = state.scores.contents
    if any(field.name == name and field.kind == Kind.NUMBER for field in contents.setup.fields):
        return np.concatenate([column.numbers for column in contents.columns(name)])
    levels = Levels.of(contents.columns(name))
    order = sorted(range(len(levels.names)), key=lambda code: natural_order(levels.names[code]))
    return np.argsort([*order, len(order)])[levels.codes]
