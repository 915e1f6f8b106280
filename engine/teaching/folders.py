"""Which rows of a source teach which label."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.bayes.lesson import Strength
from engine.rows.block import Block
from engine.rows.catalog import Catalog, Mask, OpenSource, RowNumbers
from engine.sources.source import Folder, Role

_NEVER_BY_DEFAULT = (Role.TRASH, Role.DRAFTS, Role.QUARANTINE)


@dataclass(frozen=True)
class Course:
    """What to learn from one source. Labels are given by name: `spam`, `ok` or a category."""

    source_id: int
    folders: Mapping[Folder, str] | None = None
    """What each folder counts as; those left out teach nothing. None for `suggested_labels`."""
    whole: str | None = None
    """One folder label for the whole source, in place of its folders and of the labels that it holds."""


class LabelledRows(NamedTuple):
    rows: RowNumbers
    name: str
    strength: Strength


def suggested_labels(source: OpenSource) -> dict[Folder, str]:
    names = {Role.INBOX: "ok", Role.JUNK: "spam"}
    return {
        folder: names.get(folder.role, "ok")
        for folder in source.folders
        if folder.role in names or (folder.role == Role.OTHER and _is_named_ok(folder))
    }


def _is_named_ok(folder: Folder) -> bool:
    """Mail that is sorted for a filter lies in `ham` or `OK`, beside `spam`."""
    return folder.name.rpartition("/")[2].lower() in ("ham", "ok", "not spam", "notspam", "not junk")


def _speaks_against(folder: Folder, spam: bool) -> bool:
    is_good = folder.role in (Role.INBOX, Role.SENT) or _is_named_ok(folder)
    return folder.role in _NEVER_BY_DEFAULT or (is_good if spam else folder.role == Role.JUNK)


def can_teach(source: OpenSource) -> bool:
    """Whether to offer learning from it."""
    return bool(source.held_labels or suggested_labels(source))


def labelled_rows(catalog: Catalog, course: Course, is_spam: Callable[[str], bool]) -> Iterator[LabelledRows]:
    source = next(source for source in catalog.sources if source.record.id == course.source_id)
    own, start = Catalog([source]), catalog.span(course.source_id).start

    def where(mask: Mask) -> RowNumbers:
        return np.arange(start, start + len(mask))[mask]

    def in_folders(folders: set[Folder]) -> Mask:
        return own.column(lambda block: block.in_folders(folders.__contains__))

    if course.whole is not None:
        # A mailbox that is called good still has its Junk and Trash folders; a folder named by itself is meant.
        left_out = {
            folder
            for folder in source.folders
            if folder.role == Role.QUARANTINE
            or (_speaks_against(folder, is_spam(course.whole)) and not in_folders({folder}).all())
        }
        yield LabelledRows(where(~in_folders(left_out)), course.whole, Strength.FOLDER)
        return
    for name in source.held_labels:
        yield LabelledRows(where(own.column(partial(Block.holds_label, name=name))), name, Strength.PERSON)
    labels = suggested_labels(source) if course.folders is None else course.folders
    # Where folders are labels, a deleted message may still carry Inbox.
    barred = {
        f for f in source.folders if f.role == Role.QUARANTINE or (f.role in _NEVER_BY_DEFAULT and f not in labels)
    }
    for name in sorted(set(labels.values())):
        chosen = {folder for folder, label in labels.items() if label == name}
        yield LabelledRows(where(in_folders(chosen) & ~in_folders(barred)), name, Strength.FOLDER)
