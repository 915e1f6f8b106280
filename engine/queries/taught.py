"""Labelled items, from the text that the profile keeps of them. Their sources need not be open."""

import numpy as np
from numpy.typing import NDArray

from engine.item import Item
from engine.progress import Progress
from engine.teaching.learner import Learner
from engine.teaching.lessons import among, distinct, pick


def holding(learner: Learner, term: str, most: int, progress: Progress) -> list[tuple[Item, int]]:
    """Those that teach and hold a bar's term, latest first, with their labels."""
    lessons = pick(learner.lessons, ~learner.lessons["set_aside"])
    holds = np.zeros(len(lessons), bool)
    for at, rows in learner.taught_items.pieces(lessons, progress):
        holds[at] = learner.model.holding(rows, term)
    return with_ids(learner, lessons["id"][holds][-most:])[::-1]


def with_ids(learner: Learner, ids: NDArray[np.int64]) -> list[tuple[Item, int]]:
    """Those of these items that still have a label, oldest first, with their labels."""
    lessons = pick(learner.lessons, among(learner.ids, distinct(ids)))
    return list(zip(learner.taught_items.items(lessons), lessons["label"].tolist(), strict=True))
