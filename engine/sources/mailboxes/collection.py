"""A folder or zip archive of mail: Maildirs, Thunderbird's and Apple Mail's stores, mboxes and message files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_64_hexdigest

from engine.errors import SpamLensError
from engine.sources import limits
from engine.sources.files import (
    HEAD_BYTES,
    File,
    FileSource,
    changed,
    check_unpacked_size,
    digest,
    file_at,
    narrowed,
    printable,
    unreadable,
)
from engine.sources.folders import folder_named, own_folders, role_of
from engine.sources.mailboxes import eml, maildir, mbox, message_files
from engine.sources.mailboxes.listing import Listed, bounded, folder_path, list_archive, list_folder, natural_order
from engine.sources.mailboxes.mbox_splitter import Splitter, first_separator
from engine.sources.mailboxes.summary import SUFFIX, Summary, read_summary, summary_of_mbox
from engine.sources.message import emlx
from engine.sources.source import Entry, Folder, Part, Role
from engine.store.windows import plain, read_shared

if TYPE_CHECKING:
    from zipfile import ZipFile

Opener = Callable[[str], File]

_SERIAL_NUMBER = re.compile(r"\D*(?!(?:19|20)\d\d(?:-\d\d)?$)\d")  # A year is the name of an archive folder.
_SMALL_FILE = 4 * HEAD_BYTES
_MAILBOX, _MESSAGE, _OTHER = "mailbox", "message", "other"


class Collection:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def name(self) -> str:
        return printable(self.path.name or plain(self.path))

    def stamp(self) -> str:
        with self._opened() as (files, _):
            lines = sorted(f"{file.directory}/{file.name}/{file.version}/{file.problem}" for file in files)
        return digest(self.name, "\0".join(lines).encode(errors="surrogatepass"))

    def parts(self) -> Iterator[Part]:
        with self._opened() as (files, opener):
            total, done = max(sum(file.size for file in files if not file.name.endswith(SUFFIX)), 1), 0
            mailboxes, messages = self._by_folder(files, opener)
            names = sorted({*mailboxes, *messages}, key=lambda name: (_rank(name), natural_order(name.lower()), name))
            if not names and not maildir.is_maildir(self.path):
                raise SpamLensError(
                    f"{self.name} holds no mail: no mbox, Maildir, .eml, .emlx or .msg was found in it."
                )
            accounts = {name.rpartition("/")[0] for name in names if role_of(name) is Role.INBOX}
            summaries = {file.relative for file in files if file.name.endswith(SUFFIX)}
            for name in names:
                example = [*mailboxes[name], *messages[name]][0]
                named = self._folders(name, len(names) == 1, example, name.rpartition("/")[0] in accounts)
                for file in sorted(mailboxes[name]):
                    for part in _mailbox_parts(file, opener, name, named):
                        yield replace(part, reach=(done + part.reach * file.size) / total)
                    done += file.size
                index = example.directory.rpartition("/")[0] + SUFFIX
                summary = Summary()
                if example.in_maildir and (index in summaries or index == SUFFIX):
                    summary = read_summary(opener(index) if index in summaries else File(Path(f"{self.path}{SUFFIX}")))
                folders = _told(name or self.name, named, summary)
                for run in message_files.runs(messages[name], summary):
                    done += sum(file.listed.size for file in run)
                    facts = [(f.place, f.listed.version, f.marks, f.deleted, bool(f.listed.problem)) for f in run]
                    yield Part(digest("files", facts, folders), self._reader(run, opener, folders), done / total)

    def originals(self, places: Sequence[str]) -> Iterator[bytes | None]:
        finder = maildir.Finder(self.path)
        with self._opener() as opener:
            for path, group in groupby(places, key=lambda place: place.partition("|")[0]):
                details = [place.partition("|")[2] for place in group]
                if not path:
                    yield from (None for _ in details)
                elif ":" in details[0]:
                    yield from mbox.originals_of(_mailbox(opener, maildir.place_to_path(path))[0], details)
                else:
                    current = None if details[0] else finder.path_of(path)
                    if not (details[0] or current):
                        raise changed(self.name)
                    file = File(current) if current else opener(maildir.place_to_path(path))
                    data = eml.read_bounded(file)
                    for expected in details:
                        if expected and expected != xxh3_64_hexdigest(data):
                            raise changed(self.name)
                        yield eml.original_in(data, file)

    def watched(self) -> list[Path]:
        paths = {self.path}
        with self._opened() as (files, _):
            for directory, in_maildir in {(file.directory, file.in_maildir) for file in files}:
                folder = self.path / directory
                paths.update((folder.with_name("cur"), folder.with_name("new")) if in_maildir else [folder])
            # A folder does not report writes to the files in it on every system, and an mbox grows in place.
            growing = (file for file in files if file.version and not file.name.lower().endswith(eml.SUFFIXES))
            paths.update(self.path / file.relative for file in sorted(growing, key=lambda file: -file.size)[:200])
        paths.update(*map(self.path.glob, ("new", "cur", "*/new", "*/cur")))
        return sorted(path for path in paths if path.exists())

    def mail_folders(self) -> Iterator[tuple[str, Path, int]]:
        """The name, path and size of each mail folder inside, without reading its mail."""
        with self._opened() as (files, opener):
            mailboxes, messages = self._by_folder(files, opener)
        for name in sorted({*mailboxes, *messages}, key=str.lower):
            if mailboxes[name]:
                path = self.path / mailboxes[name][0].relative
            else:
                example = messages[name][0]
                path = (self.path / example.directory).parent if example.in_maildir else self.path / example.directory
            yield name, path, sum(file.size for file in (*mailboxes[name], *messages[name]))

    def _list(self) -> Iterator[Listed]:
        return list_folder(self.path)

    @contextmanager
    def _opener(self) -> Iterator[Opener]:
        yield lambda relative: file_at(self.path / relative)

    @contextmanager
    def _opened(self) -> Iterator[tuple[list[Listed], Opener]]:
        with self._opener() as opener:
            yield bounded(self._list(), self.name), opener

    def _reader(
        self, run: list[message_files.Stored], opener: Opener, folders: tuple[Folder, ...]
    ) -> Callable[[], list[Entry]]:
        return partial(message_files.read_from_disk, self.path, run, folders)

    def _folder_path(self, relative: str, in_maildir: bool = False) -> str:
        return folder_path(relative, self.path.name, in_maildir)

    def _by_folder(
        self, files: list[Listed], opener: Opener
    ) -> tuple[dict[str, list[Listed]], dict[str, list[Listed]]]:
        mailboxes: dict[str, list[Listed]] = defaultdict(list)
        messages: dict[str, list[Listed]] = defaultdict(list)
        for (directory, in_maildir), group in groupby(files, key=attrgetter("directory", "in_maildir")):
            name = self._folder_path(directory, in_maildir)
            for file in group:
                kind = _MESSAGE if in_maildir else _kind_of(file, opener)
                if kind == _MAILBOX:
                    mailboxes[self._folder_path(file.relative.removesuffix(".gz").removesuffix(".xz"))].append(file)
                elif kind == _MESSAGE:
                    messages[name].append(file)
        return mailboxes, messages

    def _folders(self, name: str, alone: bool, example: Listed, beside_inbox: bool) -> tuple[Folder, ...]:
        if name:
            # A Maildir++ keeps its inbox at its root, whatever that is called.
            is_root = example.in_maildir and name.rpartition("/")[2].lower() == "maildir"
            return (Folder(name, Role.INBOX) if is_root else folder_named(name, beside_inbox),)
        own = folder_path(f"{self.name}/cur").rpartition("/")[2]
        if example.in_maildir and role_of(own) is Role.OTHER and not self.name.startswith("."):
            return own_folders(own) if alone and not any(self.path.glob(".*/cur")) else (Folder("Inbox", Role.INBOX),)
        return own_folders(own) if alone else (folder_named(own),)


class Archive(Collection):
    def stamp(self) -> str:
        return FileSource(File(self.path)).stamp()

    def watched(self) -> list[Path]:
        return [self.path]

    @contextmanager
    def _opener(self) -> Iterator[Opener]:
        with open_archive(self.path) as archive:
            yield lambda relative: File(self.path, "zip", relative, archive)

    @contextmanager
    def _opened(self) -> Iterator[tuple[list[Listed], Opener]]:
        with open_archive(self.path) as archive:
            yield bounded(list_archive(archive), self.name), lambda relative: File(self.path, "zip", relative, archive)

    def _reader(
        self, run: list[message_files.Stored], opener: Opener, folders: tuple[Folder, ...]
    ) -> Callable[[], list[Entry]]:
        # Each worker would otherwise read the archive's whole index again for each part.
        contents = [(file, message_files.content_or_problem(opener(file.listed.relative))) for file in run]
        return partial(message_files.entries_of, contents, folders)


@contextmanager
def open_archive(path: Path) -> Iterator["ZipFile"]:
    import zipfile

    with ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(read_shared(path))))
        except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise unreadable(path.name, error) from error
        # A single member that is too large is refused alone, when it is opened.
        unpacked = sum(min(info.file_size, limits.MESSAGE_BYTES) for info in archive.infolist())
        check_unpacked_size(path.name, unpacked, path.stat().st_size)
        yield archive


def _rank(name: str) -> int:
    return 0 if not name or role_of(name) is Role.INBOX else 1


def _kind_of(listed: Listed, opener: Opener) -> str:
    name = listed.name.lower()
    if name.endswith(SUFFIX):
        return _OTHER
    if listed.problem or name.endswith(eml.SUFFIXES):
        return _MESSAGE
    if name.endswith((".pst", ".ost")):
        return _MAILBOX
    try:
        file = opener(listed.relative)
        head = narrowed(file.head(_SMALL_FILE))
    except SpamLensError:
        return _MAILBOX  # Reading it fails again, which makes a row that names the cause.
    is_named_mailbox = mbox.is_named_mbox(file)
    start = first_separator(head, is_named_mailbox)
    if start is None:
        is_message = emlx.is_emlx(head) or eml.is_message(head, expected=True)
        return _MESSAGE if is_message else _MAILBOX if is_named_mailbox else _OTHER
    # Some collections keep a separator line on top of each single message, in files named by number.
    is_numbered = not is_named_mailbox and _SERIAL_NUMBER.match(name) and len(head) < _SMALL_FILE
    return _MESSAGE if is_numbered and len(next(iter(Splitter(iter([head[start:]])))).ends) == 1 else _MAILBOX


def _mailbox(opener: Opener, relative: str) -> tuple[File, bytes]:
    file = opener(relative)
    return mbox.as_mail(file, file.head())


def _told(name: str, named: tuple[Folder, ...], summary: Summary) -> tuple[Folder, ...]:
    """Thunderbird's word on a folder beats its name, but for what has been deleted or quarantined."""
    is_put_away = any(folder.role in (Role.TRASH, Role.QUARANTINE) for folder in named)
    return (Folder(name, summary.role),) if summary.role and not is_put_away else named


def _mailbox_parts(listed: Listed, opener: Opener, name: str, folders: tuple[Folder, ...]) -> Iterator[Part]:
    try:
        file, head = _mailbox(opener, listed.relative)
        if first_separator(head, expected=True) is None:
            raise SpamLensError(f"{file.name} is not an mbox; try opening it on its own.")
        summary = summary_of_mbox(file)
        prefix = f"{maildir.path_to_place(listed.relative)}|"
        yield from mbox.parts_of(file, _told(name, folders, summary), summary, prefix)
    except SpamLensError as error:
        yield mbox.problem_part(listed.relative, error, folders, 1.0)
