"""Outlook's .pst and .ost, through the optional libpff."""

import multiprocessing
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial, reduce
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import SpamLensError
from engine.item import Item
from engine.sources import limits
from engine.sources.files import File, FileSource, changed, digest
from engine.sources.folders import folder_named
from engine.sources.source import Entry, Folder, Options, Part

if TYPE_CHECKING:
    from engine.sources.message.outlook import Properties

_FIRST_PART_MESSAGES = 100
_PART_MESSAGES = 500
_MESSAGE_CLASS, _ATTACHMENT_SIZE = 0x001A, 0x0E20
# Outlook and its add-ins keep many other things in folders, under classes that nobody can list.
_MAIL_CLASS = re.compile(
    r"(?:ipm)?$|report\.|ipm\.(?:note|post|schedule\.meeting|taskrequest|sharing|outlook\.recall)", re.IGNORECASE
)

Route = tuple[int, ...]
"""The index of each subfolder on the way from the root."""


def recognise(file: File, head: bytes, options: Options) -> "Pst | None":
    if not (head.startswith(b"!BDN") and b"\0" in head):
        return None
    if file.packing:
        raise SpamLensError(f"{file.name} is a compressed Outlook data file; unpack it first.")
    if find_spec("pypff") is None:
        raise SpamLensError(f"{file.name} is an Outlook data file; to read it, install SpamLens with its pst extra.")
    return Pst(file)


class Pst(FileSource):
    def parts(self) -> Iterator[Part]:
        stamp = self.stamp()
        with _opened(self.file, stamp) as store:
            yield from self._parts(store, stamp)

    def _parts(self, store: "_Store", stamp: str) -> Iterator[Part]:
        found = list(_mail_folders(store.root, (), ()))
        if not any(_holds_mail(store.folder(route), count) for route, _, count in found):
            raise SpamLensError(f"{self.name} holds no mail.")
        # Everything a user sees hangs under one folder with a name like "Top of Outlook data file".
        under_one = len({route[:1] for route, _, _ in found}) == 1
        total, done = sum(count for _, _, count in found), 0
        for route, names, count in found:
            name = "/".join(names[1:] if under_one and len(names) > 1 else names)
            start = 0
            while start < count:
                end = min(start + (_PART_MESSAGES if done else _FIRST_PART_MESSAGES), count)
                done += end - start
                read = partial(_entries, self.file, stamp, route, range(start, end), folder_named(name))
                yield Part(digest("pst", stamp, route, start, end), read, done / total)
                start = end

    def originals(self, places: Sequence[str]) -> Iterator[bytes | None]:
        return (None for _ in places)


class _Store:
    def __init__(self, file: File) -> None:
        import pypff

        with ExitStack() as closing:
            store = pypff.file()
            store.open_file_object(closing.enter_context(file.open()))
            closing.callback(store.close)
            self.root = self._folder = store.get_root_folder()
            self.closing, self.users = closing.pop_all(), 0
        self._route: Route = ()

    def folder(self, route: Route) -> Any:
        """The latest is kept, since libpff reads the whole list of a folder's messages to find one."""
        if route != self._route:
            # Letting go of the last one first keeps two such lists from being in memory at once.
            self._route, self._folder = (), self.root
            self._folder = reduce(lambda folder, index: folder.get_sub_folder(index), route, self.root)
            self._route = route
        return self._folder


_stores: dict[tuple[int, int, Path, str], _Store] = {}
"""Those that are open, by process and thread: none may be shared."""


@contextmanager
def _opened(file: File, stamp: str) -> Iterator[_Store]:
    """libpff takes 6 seconds to open a file of 50,000 messages, so all the parts that a thread reads share that.

    It stays open while its parts are being listed, and in a worker until that ends with the reading.
    """
    key = os.getpid(), threading.get_ident(), file.path, stamp
    store = _stores[key] = _stores.get(key) or _Store(file)
    store.users += 1
    try:
        # An OSError from libpff that passes through `open` becomes an error that names the file.
        with file.open():
            yield store
    finally:
        store.users -= 1
        if not (store.users or multiprocessing.parent_process()):
            _stores.pop(key).closing.close()


def _mail_folders(folder: Any, route: Route, names: tuple[str, ...]) -> Iterator[tuple[Route, tuple[str, ...], int]]:
    if route and folder.number_of_sub_messages:
        yield route, names, folder.number_of_sub_messages
    for index in range(folder.number_of_sub_folders if len(route) < limits.FOLDER_DEPTH else 0):
        inner = folder.get_sub_folder(index)
        yield from _mail_folders(inner, (*route, index), (*names, (inner.name or "").replace("/", "-")))


def _holds_mail(folder: Any, count: int) -> bool:
    try:
        return any(_is_mail(folder.get_sub_message(index)) for index in range(count))
    except OSError:  # A damaged message becomes a row.
        return True


def _is_mail(item: Any) -> bool:
    return _MAIL_CLASS.match(_properties(item, [_MESSAGE_CLASS]).text(_MESSAGE_CLASS)) is not None


def _entries(file: File, stamp: str, route: Route, indexes: range, folder: Folder) -> list[Entry]:
    from engine.sources.message.outlook import ATTACHMENT_NAMES, Attached, parse_properties

    entries = []
    with _opened(file, stamp) as store:
        holder = store.folder(route)
        for index in indexes:
            try:
                message = holder.get_sub_message(index)
                if _is_mail(message):
                    properties = _properties(message)
                    files = [_properties(one, (*ATTACHMENT_NAMES, _ATTACHMENT_SIZE)) for one in _attachments(message)]
                    names = [one.text(*ATTACHMENT_NAMES) for one in files]
                    attached = [Attached(size=one.number(_ATTACHMENT_SIZE)) for one in files]
                    entries.append(
                        parse_properties(properties, names, attached).entry(str(message.identifier), (folder,))
                    )
            except OSError:
                entries.append(Entry(Item(""), folders=(folder,), problem="It is a damaged Outlook message."))
    if FileSource(file).stamp() != stamp:
        raise changed(file.name)
    return entries


def _attachments(message: Any) -> list[Any]:
    try:
        # libpff gives an item of a class that it does not know no list of attachments.
        return list(getattr(message, "attachments", ()))
    except OSError:  # The text is still worth reading.
        return []


def _properties(holder: Any, only: Sequence[int] = ()) -> "Properties":
    from engine.sources.message.outlook import Properties, Value

    records = (record for record_set in holder.record_sets for record in record_set.entries)
    wanted = (record for record in records if not only or record.entry_type in only)
    return Properties({record.entry_type: Value(record.value_type, record.data or b"") for record in wanted})
