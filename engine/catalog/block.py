"""A block: one part of a source as the cache holds it, with the columns in memory and the text on disk."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine import features
from engine.catalog.dangers import dangers_of_all
from engine.catalog.forgery import Forged, forged_claims
from engine.catalog.inheritance import Inheritance
from engine.catalog.likeness import domain_of, likeness_keys, mailing_list_of
from engine.catalog.texts import Texts
from engine.errors import SpamLensError
from engine.features import Features
from engine.item import Item, Likeness
from engine.sources.source import Entry, Folder
from engine.store import bundles
from engine.store.cache import Arrays, as_array, load_arrays, save_arrays
from engine.store.files import replacing

# Raise the first number when a reader's results or this file's layout change, so that old blocks are not used.
VERSION = f"v6-{features.VERSION}"

_OTHER = "other face: "

T = TypeVar("T")


def write_block(path: Path, entries: Sequence[Entry]) -> None:
    items = [entry.item for entry in entries]
    envelopes = [item.wrapper or item for item in items]
    subjects, senders = [item.subject for item in envelopes], [item.sender for item in envelopes]
    lists = [mailing_list_of(item) for item in envelopes]
    packed = list(bundles.pack(items))
    cut_rows = [row for row, entry in enumerate(entries) if entry.whole_text]
    wholes = [bundles.compress(entries[row].whole_text.encode(errors="replace")) for row in cut_rows]
    folder_sets: dict[tuple[Folder, ...], int] = {}
    labels: dict[str, int] = {}
    columns: Arrays = {
        "ids": np.array([item.id for item in items], np.int64),
        "dates": np.array([item.date for item in envelopes], np.int64),
        "is_line": np.array([item.is_line for item in items], bool),
        "marks": np.array([entry.marks for entry in entries], np.uint8),
        "folder_set": np.array([folder_sets.setdefault(e.folders, len(folder_sets)) for e in entries], np.uint16),
        "folder_sets": as_array(list(folder_sets)),
        "held_label": np.array([labels.setdefault(entry.label, len(labels)) for entry in entries], np.uint16),
        "held_labels": as_array(list(labels)),
        "subjects": Texts.of(subjects).data,
        "senders": Texts.of(senders).data,
        "sender_names": Texts.of(item.sender_name for item in envelopes).data,
        "lists": Texts.of(lists).data,
        "places": Texts.of(entry.place for entry in entries).data,
        "problems": Texts.of(entry.problem for entry in entries).data,
        "bundle_rows": np.array([0, *(end for end, _ in packed)]),
        "bundle_bytes": np.cumsum([0, *(len(bundle) for _, bundle in packed)]),
        "cut_rows": np.array(cut_rows, np.int32),
        "whole_bytes": np.cumsum([sum(len(bundle) for _, bundle in packed), *map(len, wholes)]),
        "attachment_rows": np.array([row for row, entry in enumerate(entries) if entry.has_attachment], np.int32),
    }
    extracted = features.extract(items)
    if not columns["is_line"].all():
        columns["former_ids"] = np.array([item.former_id for item in items], np.int64)
        columns["former_texts"] = np.array([item.former_text for item in items], np.int64)
        columns["forged"] = np.array([forged_claims(item) for item in items], np.uint8)
        columns["dangers"] = dangers_of_all(items, extracted, columns["forged"])
    if two_faced := [row for row, item in enumerate(items) if item.other_body is not None]:
        others = features.extract([items[row].other_face for row in two_faced]).to_arrays()
        columns |= {"two_faced": np.array(two_faced), **{_OTHER + name: array for name, array in others.items()}}
    columns |= {kind: keys for kind, keys in likeness_keys(subjects, senders, lists).items() if keys.any()}
    save_arrays(path.with_suffix(".words"), extracted.to_arrays())
    with replacing(path.with_suffix(".text"), durable=False) as draft:
        draft.write_bytes(b"".join([*(bundle for _, bundle in packed), *wholes]))
    save_arrays(path.with_suffix(".rows"), columns)


def is_written(path: Path) -> bool:
    return path.with_suffix(".rows").exists()


def load_features(path: Path) -> Features | None:
    arrays = load_arrays(path.with_suffix(".words")) if path.name.endswith(VERSION) else None
    return None if arrays is None else Features.from_arrays(arrays)


class Block:
    def __init__(self, path: Path, columns: Arrays, rewrite: Callable[[], None]) -> None:
        """`rewrite` reads the block's part from its source again, for when the cache loses a file."""
        self.path = path
        columns = {name: _unless_blank(array) for name, array in columns.items()}
        self._columns: Arrays = columns
        self._rewrite = rewrite
        self.ids: NDArray[np.int64] = columns["ids"]
        """Each row's `Item.id`, or its former id if it has inherited that."""
        self.former_ids: NDArray[np.int64] = columns.get("former_ids", self.ids)
        self.two_faced: NDArray[np.intp] = columns.get("two_faced", np.empty(0, np.intp))
        """The rows that have an `Item.other_body`."""
        self.dangers: NDArray[np.uint8] = columns.get("dangers", np.zeros(len(self.ids), np.uint8))
        self._inheritance: Inheritance | None = None
        self.dates: NDArray[np.int64] = columns["dates"]
        self.is_line: NDArray[np.bool_] = columns["is_line"]
        self.marks: NDArray[np.uint8] = columns["marks"]
        self.subjects = Texts(columns["subjects"])
        self.senders = Texts(columns["senders"])
        self.sender_names = Texts(columns["sender_names"])
        self.places = Texts(columns["places"])
        self.problems = Texts(columns["problems"])
        self._lists = Texts(columns["lists"])
        self.folder_set: NDArray[np.uint16] = columns["folder_set"]
        """Each row's index into `folder_sets`."""
        self.folder_sets = msgspec.json.decode(columns["folder_sets"].data, type=list[tuple[Folder, ...]])
        self.held_label: NDArray[np.uint16] = columns["held_label"]
        """Each row's index into `held_labels`, the labels that the file itself holds."""
        self.held_labels = msgspec.json.decode(columns["held_labels"].data, type=list[str])

    @classmethod
    def load(cls, path: Path, rewrite: Callable[[], None]) -> "Block | None":
        columns = load_arrays(path.with_suffix(".rows"))
        return None if columns is None else cls(path, columns, rewrite)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def has_problem(self) -> NDArray[np.bool_]:
        return self.problems.filled()

    def inherit(self, inheritance: Inheritance) -> None:
        if inheritance is not self._inheritance and "former_texts" in self._columns:
            is_heir = inheritance.covers(self._columns["former_texts"])
            self.ids, self._inheritance = np.where(is_heir, self.former_ids, self._columns["ids"]), inheritance

    def is_forged(self, kind: Likeness) -> NDArray[np.bool_]:
        """Which rows failed the check of the sender, domain or mailing list that they name."""
        claim = Forged.LIST if kind == Likeness.LIST else Forged.SENDER
        return (self._columns.get("forged", np.zeros(len(self), np.uint8)) & claim.value).astype(bool)

    @cached_property
    def has_attachment(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self)), self._columns["attachment_rows"])

    def likeness_keys(self, kind: Likeness) -> NDArray[np.uint64]:
        return self._columns[kind] if kind in self._columns else np.zeros(len(self), np.uint64)

    def likeness(self, kind: Likeness, row: int) -> str:
        """A row's sender, domain, mailing list or subject."""
        if kind == Likeness.DOMAIN:
            return domain_of(self.senders[row])
        return {Likeness.SENDER: self.senders, Likeness.LIST: self._lists, Likeness.SUBJECT: self.subjects}[kind][row]

    def in_folders(self, wanted: Callable[[Folder], bool]) -> NDArray[np.bool_]:
        found = np.array([any(map(wanted, folders)) for folders in self.folder_sets], bool)
        return found.repeat(len(self)) if len(found) == 1 else found[self.folder_set]

    def holds_label(self, name: str) -> NDArray[np.bool_]:
        return np.array([label == name for label in self.held_labels], bool)[self.held_label]

    def features(self) -> Features:
        return self._mended(lambda: load_features(self.path))

    def other_features(self) -> Features:
        """Those of the other faces of the rows in `two_faced`, of which there must be some."""
        arrays = {name.removeprefix(_OTHER): array for name, array in self._columns.items() if name.startswith(_OTHER)}
        return Features.from_arrays(arrays)

    def items(self, rows: NDArray[np.intp]) -> Iterator[Item]:
        """The items at these rows, which rise."""
        for _, items in self._from_bundles(rows, lambda bundle, slots: _pick(bundles.unpack(bundle), slots)):
            yield from items

    def whole_texts(self, rows: NDArray[np.intp]) -> Iterator[str]:
        """The bodies at these rows, which rise, with the middle that `Item.body` leaves out of a long one."""
        cut = dict(
            zip(self._columns["cut_rows"].tolist(), pairwise(self._columns["whole_bytes"].tolist()), strict=True)
        )

        def read(start: int, end: int) -> bytes | None:
            with suppress(OSError, *bundles.DAMAGE), self.path.with_suffix(".text").open("rb") as file:
                file.seek(start)
                return bundles.decompress(file.read(end - start))
            return None

        for row, item in zip(rows.tolist(), self.items(rows), strict=True):
            if row in cut:
                yield self._mended(partial(read, *cut[row])).decode()
            else:
                yield f"{item.wrapper.body}\n\n{item.body}" if item.wrapper else item.body

    def bundles(self, rows: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], bytes]]:
        """Bundles of the items at these rows, which rise, each with the rows that it holds."""
        return self._from_bundles(rows, bundles.select)

    def _from_bundles(
        self, rows: NDArray[np.intp], take: Callable[[bytes, list[int]], T]
    ) -> Iterator[tuple[NDArray[np.intp], T]]:
        first_rows, offsets = self._columns["bundle_rows"], self._columns["bundle_bytes"]
        edges = np.searchsorted(rows, first_rows)
        for number in np.flatnonzero(np.diff(edges)).tolist():
            held = rows[edges[number] : edges[number + 1]]

            def read(number: int = number, held: NDArray[np.intp] = held) -> T | None:
                with suppress(OSError, *bundles.DAMAGE), self.path.with_suffix(".text").open("rb") as file:
                    file.seek(offsets[number])
                    return take(file.read(offsets[number + 1] - offsets[number]), (held - first_rows[number]).tolist())
                return None

            yield held, self._mended(read)

    def _mended(self, load: Callable[[], T | None]) -> T:
        if (found := load()) is None:
            self._rewrite()
            if (found := load()) is None:
                raise SpamLensError("This mail has changed since it was read; refresh its source.")
        return found


def _unless_blank(array: NDArray[Any]) -> NDArray[Any]:
    """A list of lines leaves most columns at zero, which then take no memory."""
    return array if array.any() else np.broadcast_to(np.zeros((), array.dtype), array.shape)


def _pick(items: list[Item], slots: list[int]) -> list[Item]:
    return [items[slot] for slot in slots]
