"""Turns labels on rows into a step. Each function needs `Learner.writing`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import LESSON, NO_LABEL, Strength
from engine.bayes.rows import Rows
from engine.progress import Progress
from engine.rows.catalog import Catalog, RowNumbers
from engine.store.history import Edits
from engine.teaching.learner import Learner
from engine.teaching.lessons import IdIndex, among, distinct, pick


@dataclass(frozen=True)
class Change:
    """What an action did. Which other rows it flipped is in `Sheet.changed` after the next rescore."""

    title: str = ""
    """The action's name, as Undo shows it. Empty if there was nothing to do."""
    taught: int = 0
    set_aside: int = 0
    """Folder labels that the rest of the mail contradicts."""
    conflicting: int = 0
    """Items that were given two different labels at once, and so teach nothing."""

    def __str__(self) -> str:
        notes = [self.title or "Nothing new to learn"]
        if self.set_aside:
            notes.append(f"{self.set_aside:,} set aside as likely misfiled")
        if self.conflicting:
            notes.append(f"{counted(self.conflicting)} with conflicting labels left out")
        return " · ".join(notes)


def counted(count: int, noun: str = "item") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def teach(
    learner: Learner,
    catalog: Catalog,
    rows: RowNumbers,
    labels: NDArray[np.int16],
    strengths: NDArray[np.uint8],
    edits: Edits,
    title: str,
    progress: Progress,
) -> Change:
    """Give each row its label. `title` has a place, `{}`, for how many items that teaches."""
    # Among the rows of one item, a person's label comes first and beats a folder's.
    order = np.lexsort((rows, -strengths.astype(int), catalog.ids[rows]))
    rows, labels, strengths = rows[order], labels[order], strengths[order]
    ids, first, item = np.unique(catalog.ids[rows], return_index=True, return_inverse=True)
    disagrees = (labels != labels[first][item]) & (strengths == strengths[first][item])
    conflicting = np.bincount(item, disagrees, len(ids)) > 0
    rows, labels, strengths = rows[first], np.where(conflicting, NO_LABEL, labels[first]), strengths[first]

    is_news = labels != NO_LABEL
    at, known = IdIndex(ids).find(learner.ids)[::-1]
    before = pick(learner.lessons, known)
    is_news[at] = np.where(
        conflicting[at],
        before["strength"] == Strength.FOLDER,
        (strengths[at] > before["strength"])
        | ((strengths[at] == before["strength"]) & (labels[at] != before["label"])),
    )
    news = np.flatnonzero(is_news)
    news = news[np.argsort(rows[news])]
    if not len(news):
        return Change(conflicting=int(conflicting.sum()))

    lessons = np.zeros(len(news), LESSON)
    lessons["id"], lessons["label"], lessons["strength"] = ids[news], labels[news], strengths[news]
    teaches = lessons["label"] != NO_LABEL
    new = pick(lessons, teaches)
    title = title.replace("{}", counted(len(new)), 1) if len(new) else f"Removed {counted(len(lessons), 'label')}"
    step = learner.history.begin(title, edits)
    pieces, done = [], 0
    for block, places in catalog.split(rows[news][teaches]):
        pieces.append(learner.recall.rows_of(block).take(places))
        for held, bundle in block.bundles(places):
            kept = new[done : done + len(held)]
            kept["bundle"] = learner.history.add_bundle(step, bundle, learner.recall.name_of(block), held)
            kept["slot"] = np.arange(len(held))
            kept["is_line"] = block.is_line[held]
            done += len(held)
        progress.reach("Saving labels", done / len(new))
    weighed = learner.weigh(Rows.concatenate(pieces), new, progress) if pieces else new
    learner.history.add_lessons(step, np.concatenate([pick(lessons, ~teaches), weighed]))
    set_aside = weighed["set_aside"][len(weighed) - len(new) :]
    return Change(title, len(new), int(set_aside.sum()), int(conflicting.sum()))


def unteach(learner: Learner, ids: NDArray[np.int64]) -> Change:
    lessons = pick(learner.lessons, among(learner.ids, distinct(ids)))
    if not len(lessons):
        return Change()
    lessons["label"] = NO_LABEL
    title = f"Removed {counted(len(lessons), 'label')}"
    learner.history.add_lessons(learner.history.begin(title, {}), lessons)
    return Change(title)
