"""The files in a folder or in a zip archive, and the mail folder that each one's path stands for."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import SpamLensError
from engine.sources import limits
from engine.sources.files import printable, unreadable, version
from engine.sources.folders import from_utf7
from engine.store.windows import real_path

if TYPE_CHECKING:
    from zipfile import ZipFile

MAILDIR_HOLDERS = ("cur", "new")

_INDEXES = re.compile(
    r"\.(?:dat|html|json|plist|sqlite|lock|ini|emlxpart)$"
    r"|^(?:dovecot(?:\.|-uid|-keywords|-acl)|courier(?:imap|pop)|table_of_contents$|maildirfolder$)"
)
_NO_MAIL_INSIDE = re.compile(r"(?:\.mozmsgs|(?:^|/)(?:__MACOSX|MailData|\.git|\.notmuch))(?:/|$)")
_APPLE_INTERNALS = re.compile(r"(?<=\.mbox)/[0-9A-Fa-f-]{36}/Data(?:/\d)*/Messages$|(?<=\.mbox)/Messages$")
_APPLE_ATTACHMENTS = re.compile(r"(?:\.mbox|[0-9A-Fa-f-]{36}/Data(?:/\d)*)/Attachments(?:/|$)")
_CONTAINER_SUFFIX = re.compile(r"\.(?:sbd|mbox|mbx|imapmbox)$")
_MAILDIR_NAME = re.compile(r"\d{9,10}\.\w+\.")
_DIGITS = re.compile(r"\d+")
# Good enough for a progress bar, and it spares asking the disk about each file in a Maildir.
_USUAL_SIZE = 10_000


class Listed(NamedTuple):
    directory: str
    """From the root, with `/` between levels."""
    name: str
    size: int
    version: str
    """Changes with the content. Empty in a Maildir, whose files are never edited."""
    in_maildir: bool = False
    problem: str = ""

    @property
    def relative(self) -> str:
        return f"{self.directory}/{self.name}" if self.directory else self.name


def list_folder(root: Path, directory: str = "", seen: set[str] | None = None, held: bool = False) -> Iterator[Listed]:
    """Every file that may hold mail, in no order. A subfolder that cannot be read is listed as a problem."""
    seen = set() if seen is None else seen
    real = str(real_path(root / directory))
    if real in seen or directory.count("/") > limits.FOLDER_DEPTH:
        return
    seen.add(real)
    try:
        with os.scandir(root / directory) as scan:
            entries = list(scan)
    except OSError as error:
        if not directory:
            raise unreadable(str(root), error) from error
        yield Listed(directory, "", 0, "", problem=str(unreadable(directory, error)))
        return
    subfolders = []
    for entry in entries:
        name = entry.name
        try:
            if entry.is_dir():
                subfolders.append(name)
            elif (held or _is_delivered(directory, name)) and name[0] != "." and entry.is_file():
                yield Listed(directory, name, _USUAL_SIZE, "", True)
            # Not `entry.stat`: on Windows, a folder's entry lags behind a file that a program still has open.
            elif _may_hold_mail(name) and S_ISREG((status := os.stat(entry.path)).st_mode):  # noqa: PTH116
                # An empty mbox is an empty folder, but an empty .eml is a message that was lost.
                is_wanted = status.st_size or name.lower().endswith(".eml")
                yield from [Listed(directory, name, status.st_size, version(status))] if is_wanted else ()
        except OSError as error:
            yield Listed(directory, name, 0, "", problem=str(unreadable(name, error)))
    is_maildir = "cur" in subfolders
    # With new/ before cur/, a message that moves between them meanwhile is seen twice and not missed.
    for name in sorted(subfolders, reverse=True):
        inner = f"{directory}/{name}" if directory else name
        if not (is_maildir and name == "tmp") and _may_be_entered(inner):
            yield from list_folder(root, inner, seen, is_maildir and name in MAILDIR_HOLDERS)


def list_archive(archive: "ZipFile") -> Iterator[Listed]:
    members = archive.infolist()
    directories = {info.filename.rpartition("/")[0] for info in members}
    for info in members:
        directory, _, name = info.filename.rpartition("/")
        above, slash, last = directory.rpartition("/")
        is_maildir = last in (*MAILDIR_HOLDERS, "tmp") and f"{above}{slash}cur" in directories
        is_maildir = is_maildir or _is_delivered(directory, name)
        if (
            info.file_size
            and _may_hold_mail(name)
            and _may_be_entered(directory)
            and not (is_maildir and last == "tmp")
        ):
            yield Listed(directory, name, info.file_size, f"{info.file_size}-{info.CRC}", is_maildir)


def bounded(files: Iterator[Listed], name: str) -> list[Listed]:
    listed = list(islice(files, limits.FOLDER_FILES + 1))
    if len(listed) > limits.FOLDER_FILES:
        raise SpamLensError(f"{name} holds more than {limits.FOLDER_FILES:,} files; open a folder inside it.")
    return listed


def _is_delivered(directory: str, name: str) -> bool:
    """Copying often drops empty folders, which leaves a Maildir of unread mail with only its new/."""
    return directory.rpartition("/")[2] == "new" and _MAILDIR_NAME.match(name) is not None


def _may_hold_mail(name: str) -> bool:
    return not (name.startswith(".") or _INDEXES.search(name))


def _may_be_entered(directory: str) -> bool:
    return not (_NO_MAIL_INSIDE.search(directory) or _APPLE_ATTACHMENTS.search(directory))


def folder_path(directory: str, root_name: str = "", in_maildir: bool = True) -> str:
    """The mail folder that a directory, or an mbox's path, stands for. Nothing means the root itself."""
    # The root's own name may be the `X.mbox` that Apple's internal directories hang from.
    directory = _APPLE_INTERNALS.sub("", f"{root_name}/{directory}")[len(root_name) + 1 :]
    levels = [level for level in printable(directory).split("/") if level]
    if in_maildir and levels and levels[-1] in MAILDIR_HOLDERS:
        levels.pop()
        if levels and levels[-1].startswith("."):
            levels[-1:] = [from_utf7(level).replace("&-", "&") for level in levels[-1].split(".") if level]
    if levels and levels[-1] == "mbox" and [root_name, *levels][-2].endswith(".mbox"):
        levels.pop()
    return "/".join(from_utf7(_CONTAINER_SUFFIX.sub("", level)) for level in levels)


def natural_order(name: str) -> str:
    """A sort key that puts 2.eml before 10.eml."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name)
