"""Where folder labels came from, and taking back what one source or folder taught."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from engine.bayes.lesson import Lessons, Strength
from engine.catalog.catalog import Catalog
from engine.change import Change
from engine.progress import Progress
from engine.sources.source import Folder
from engine.teaching.learner import Learner
from engine.teaching.lessons import among, distinct, in_force, join, pick
from engine.verdict import NO_LABEL, OK, SPAM
from engine.wording import counted


def origin_key(name: str) -> int:
    """What a lesson keeps of a source's location or of a folder's name."""
    return xxh3_64_intdigest(os.fsencode(name)) >> 32 or 1


def forget(
    learner: Learner, catalog: Catalog, location: str, folder: Folder | None, known: Sequence[str], progress: Progress
) -> Change:
    """Take back the folder labels from a source, or from one of its folders. It needs `Learner.writing`.

    The source need not exist any more. `known` are the locations of other sources, which may lie in it or around it. If
    it is open, the labels of its mail go too where they came from a source around it, or their origin is not known.
    """
    own = Catalog([source for source in catalog.sources if source.record.location == location])
    items = own.ids if folder is None else own.ids[own.in_folders({folder})]
    sources = [origin_key(one) for one in (location, *([] if folder else known)) if Path(one).is_relative_to(location)]
    parents = [origin_key(one) for one in known if one != location and Path(location).is_relative_to(one)]
    name = folder.name if folder else own.sources[0].record.name if own.sources else Path(location).name

    def is_meant(lessons: Lessons) -> NDArray[np.bool_]:
        is_ours, is_there = np.isin(lessons["source"], sources), among(lessons["id"], distinct(items))
        if folder is not None:
            is_ours &= (lessons["folder"] == origin_key(folder.name)) | ((lessons["folder"] == 0) & is_there)
        is_ours |= np.isin(lessons["source"], [0, *parents]) & is_there
        meant: NDArray[np.bool_] = is_ours & (lessons["strength"] != Strength.PERSON) & (lessons["label"] != NO_LABEL)
        return meant

    written = learner.history.lessons(0, learner.head.id)
    going, meant = pick(learner.lessons, is_meant(learner.lessons)), is_meant(written)
    # Also those that another folder's label has overruled, since they could come back.
    live = in_force(pick(written, meant | (written["label"] == NO_LABEL)))["id"]
    ending = pick(learner.lessons, among(learner.ids, live) & (learner.lessons["strength"] != Strength.PERSON))
    if not len(ending):
        return Change()
    # Where this origin overruled another, that one's label comes back.
    earlier = in_force(pick(written, ~meant & among(written["id"], going["id"])))
    earlier["label"][~np.isin(earlier["label"], [SPAM, *learner.choices.categories])] = OK
    earlier["set_aside"] = earlier["doubt"] = earlier["weight"] = earlier["category_weight"] = 0
    # The labels that stay are written again after these, with their new weights.
    ending["label"] = NO_LABEL
    weighed = learner.weigh(learner.taught_items.pieces(earlier, progress), earlier, progress, going["id"], refit=True)
    title = f"Forgot {counted(len(ending), 'label')} from {name}"
    learner.history.add_lessons(learner.history.begin(title, {}), join(ending, weighed))
    return Change(title)
