"""Turns labels on rows into a step. Each function needs `Learner.writing`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.bayes.lesson import LESSON, Lessons, Strength, teaches_spam
from engine.bayes.rows import Pieces, Rows
from engine.catalog.catalog import Catalog, RowNumbers
from engine.change import Change
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.source import Role
from engine.store.history import Edits
from engine.teaching.choices import Category, LearningRequest
from engine.teaching.folders import labelled_rows
from engine.teaching.learner import Learner
from engine.teaching.lessons import IdIndex, among, distinct, join, pick
from engine.teaching.origins import origin_key
from engine.verdict import FIRST_CATEGORY, NO_LABEL, OK, SPAM, Verdict
from engine.wording import counted, listed


def _lessons(catalog: Catalog, rows: RowNumbers, label: int, strength: int | NDArray[np.uint8]) -> Lessons:
    """One for each row, still to be saved and weighed."""
    lessons = np.zeros(len(rows), LESSON)
    lessons["id"], lessons["label"], lessons["strength"] = catalog.ids[rows], label, strength
    return lessons


def label_rows(
    learner: Learner, catalog: Catalog, rows: RowNumbers, label: int | str, as_group: bool, progress: Progress
) -> Change:
    """Give rows a person's label. See `Triage.label`."""
    if not isinstance(label, str) and label not in (OK, SPAM, *learner.choices.categories):
        raise SpamLensError("That category no longer exists.")
    name = label if isinstance(label, str) else learner.choices.label_name(label)
    [number], edits = learner.choices.labels_for([name])
    wanted = rows[~_is_contrary(learner, catalog.ids[rows], number)] if as_group else rows
    title = "Labelled {} " + (f"{name} (a new category)" if edits else learner.choices.label_name(number))
    change = _teach(
        learner, catalog, wanted, _lessons(catalog, wanted, number, Strength.PERSON), edits, title, progress
    )
    return replace(change, spared=len(rows) - len(wanted))


def learn(
    learner: Learner,
    catalog: Catalog,
    verdicts: NDArray[np.int8],
    requests: Sequence[LearningRequest],
    progress: Progress,
) -> Change:
    """Learn from sources' folders and from the labels that they hold."""

    def is_spam(name: str) -> bool:
        return learner.choices.find_label(name) == SPAM

    found = [one for request in requests for one in labelled_rows(catalog, verdicts, request, is_spam, progress)]
    if not (found := [one for one in found if len(one.rows)]):
        return Change()
    numbers, edits = learner.choices.labels_for([one.name for one in found])
    lessons = [_lessons(catalog, one.rows, number, one.strengths) for one, number in zip(found, numbers, strict=True)]
    for one, some in zip(found, lessons, strict=True):
        if one.location:
            some["source"], some["folder"] = origin_key(one.location), origin_key(one.folder)
    rows = np.concatenate([one.rows for one in found])
    change = _teach(learner, catalog, rows, join(*lessons), edits, "Learned from {}", progress)
    made = [category.name for category in edits.values() if isinstance(category, Category)]
    if not (made and change.title):
        return change
    return replace(change, notes=(f"new {'categories' if made[1:] else 'category'} of good mail: {listed(made)}",))


def _teach(
    learner: Learner, catalog: Catalog, rows: RowNumbers, lessons: Lessons, edits: Edits, title: str, progress: Progress
) -> Change:
    """Give each row its lesson. `title` has a place, `{}`, for how many items that teaches."""
    rows, lessons, conflicting = _news(learner, rows, lessons)
    if not len(rows):
        return Change(conflicting=conflicting)
    teaches = lessons["label"] != NO_LABEL
    new = pick(lessons, teaches)
    title = title.replace("{}", counted(len(new)), 1) if len(new) else f"Removed {counted(len(lessons), 'label')}"
    step = learner.history.begin(title, edits)
    done = 0
    for block, places in catalog.split(rows[teaches]):
        for held, bundle in block.bundles(places):
            kept = new[done : done + len(held)]
            kept["bundle"] = learner.history.add_bundle(step, bundle, learner.taught_items.name_of(block), held)
            kept["slot"] = np.arange(len(held))
            kept["is_line"] = block.is_line[held]
            done += len(held)
        progress.reach("Saving labels", done / len(new))

    def pieces() -> Iterator[tuple[RowNumbers, Rows]]:
        first = 0
        for block, places in catalog.split(rows[teaches]):
            progress.check()
            yield np.arange(first, first := first + len(places)), learner.taught_items.rows_of(block, places)

    if not len(new):
        weighed = new
    elif (new["label"] >= FIRST_CATEGORY).all():
        weighed = _weigh_categories(learner, pieces, new, lessons["id"], progress)
    else:
        weighed = learner.weigh(pieces(), new, progress, lessons["id"])
    learner.history.add_lessons(step, join(pick(lessons, ~teaches), weighed))
    change = Change(title, len(new), int(weighed["set_aside"][len(weighed) - len(new) :].sum()), conflicting)
    return replace(change, finding=_finding(weighed, catalog)) if (new["strength"] < Strength.PERSON).any() else change


def unteach(learner: Learner, ids: NDArray[np.int64]) -> Change:
    lessons = pick(learner.lessons, among(learner.ids, distinct(ids)))
    if not len(lessons):
        return Change()
    lessons["label"] = NO_LABEL
    title = f"Removed {counted(len(lessons), 'label')}"
    learner.history.add_lessons(learner.history.begin(title, {}), lessons)
    return Change(title)


def mend(learner: Learner, progress: Progress, token: str) -> Change:
    """Look for spam among folder labels that were believed when they were taught. It is a step if there is some."""
    nothing = learner.lessons[:0]
    if not (learner.lessons["strength"] == Strength.FOLDER).any():
        return Change()
    weighed = learner.weigh([], nothing, progress, nothing["id"], refit=True)
    if not (finding := _finding(weighed, Catalog(), "are no longer")):
        return Change()
    title = "Set aside the spam that had been learned as good"
    learner.history.add_lessons(learner.history.begin(title, {}, token), weighed)
    return Change(title, finding=finding)


def _is_contrary(learner: Learner, ids: NDArray[np.int64], label: int) -> NDArray[np.bool_]:
    """Which items have a person's label that this one would overturn. A category only refines OK."""
    old = learner.lessons["label"]
    is_refined = (old == OK) & (label >= FIRST_CATEGORY)
    return among(ids, learner.ids[(learner.lessons["strength"] == Strength.PERSON) & (old != label) & ~is_refined])


def _news(learner: Learner, rows: RowNumbers, lessons: Lessons) -> tuple[RowNumbers, Lessons, int]:
    """The rows, rising, and lessons that change something; and how many items were given conflicting labels."""
    # Among the rows of one item, the strongest label comes first. Only a person's settles a conflict.
    order = np.lexsort((rows, -lessons["strength"].astype(int), lessons["id"]))
    rows, lessons = rows[order], pick(lessons, order)
    ids, first, item = np.unique(lessons["id"], return_index=True, return_inverse=True)
    labels, is_final = lessons["label"], lessons["strength"] == Strength.PERSON
    conflicting = np.bincount(item, (labels != labels[first][item]) & (is_final == is_final[first][item])) > 0
    rows, lessons, is_final = rows[first], pick(lessons, first), is_final[first]
    lessons["label"][conflicting] = NO_LABEL

    is_news = ~conflicting
    known, at = IdIndex(ids).find(learner.ids)
    before, now = pick(learner.lessons, known), pick(lessons, at)
    differs = (now["label"] != before["label"]) | (now["strength"] > before["strength"])
    is_news[at] = differs & ((is_final[at] & ~conflicting[at]) | (before["strength"] != Strength.PERSON))
    news = np.flatnonzero(is_news)
    news = news[np.argsort(rows[news])]
    return rows[news], pick(lessons, news), int(conflicting.sum())


def _weigh_categories(
    learner: Learner, pieces: Callable[[], Pieces], new: Lessons, going: NDArray[np.int64], progress: Progress
) -> Lessons:
    """Filing mail that is already taken to be good says nothing new about spam, so it keeps the weight that it had."""
    is_good = np.concatenate([learner.model.judge(rows).verdict for _, rows in pieces()]) == Verdict.OK.value
    weighed = learner.weigh(pieces(), new, progress, going, refit=False)
    before = np.zeros(len(new), LESSON)
    before["margin"] = np.nan
    known, at = IdIndex(new["id"]).find(learner.ids)
    before[at] = pick(learner.lessons, known)
    is_good[at] = ~teaches_spam(before[at]) & (is_good[at] | (before["weight"][at] > 0))
    for field in ("weight", "margin"):
        weighed[field][is_good] = before[field][is_good]
    return weighed


def _finding(lessons: Lessons, catalog: Catalog, were_not: str = "were not") -> str:
    suspects = lessons["id"][(lessons["doubt"] > 0.5) & lessons["set_aside"]]
    if not len(suspects):
        return ""
    inbox = catalog.ids[catalog.in_role(Role.INBOX)]
    if among(suspects, distinct(inbox)).mean() >= 0.9:
        place = f"the Inbox's {len(inbox):,}"
    else:
        place = f"the {np.count_nonzero(lessons['doubt']):,} that were given as good mail"
    rounded = int(float(f"{len(suspects):.2g}"))
    return f"About {rounded:,} of {place} look like spam and {were_not} learned as good."
