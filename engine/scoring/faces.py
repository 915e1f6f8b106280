"""A message whose parts differ is judged by the more spam-like of its two texts.

Read as one text, an innocent plain part would save two thirds of present-day spam.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.bayes.model import Judgement, Model
from engine.catalog.block import Block
from engine.features import extract
from engine.item import Item
from engine.teaching.learner import Learner


def judge_rows(learner: Learner, block: Block, at: NDArray[np.intp] | None = None) -> Judgement:
    """Of a block's rows: all, or these, which rise."""
    judgement = learner.model.judge(learner.taught_items.rows_of(block, at))
    places, others = block.two_faced, np.arange(len(block.two_faced))
    if at is not None and len(places):
        _, places, others = np.intersect1d(at, block.two_faced, assume_unique=True, return_indices=True)
    if len(places):
        _take_worse(judgement, places, learner.model.judge(learner.taught_items.other_rows_of(block, others)))
    return judgement


def judge_once(model: Model, block: Block) -> Judgement:
    """The same for a whole block that may never be judged again, so that nothing of it is kept."""
    judgement = model.judge(model.glance(block.features()))
    if len(block.two_faced):
        _take_worse(judgement, block.two_faced, model.judge(model.glance(block.other_features())))
    return judgement


def _take_worse(judgement: Judgement, places: NDArray[np.intp], second: Judgement) -> None:
    is_worse = second.log_odds > judgement.log_odds[places]
    for name, values in vars(judgement).items():
        values[places[is_worse]] = getattr(second, name)[is_worse]


def judged_faces(learner: Learner, items: Sequence[Item]) -> list[Item]:
    """Each item with the text that decides as its body."""
    judged = list(items)
    if two_faced := [at for at, item in enumerate(items) if item.other_body is not None]:
        faces = [face for at in two_faced for face in (items[at], items[at].other_face)]
        log_odds = learner.model.judge(learner.model.bind(extract(faces))).log_odds
        for pair in np.flatnonzero(log_odds[1::2] > log_odds[::2]).tolist():
            judged[two_faced[pair]] = faces[2 * pair + 1]
    return judged
