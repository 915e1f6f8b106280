"""The files in a folder or in a zip archive, and the mail folder that each one's path stands for."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import SpamLensError
from engine.sources import limits
from engine.sources.files import printable, unreadable, version

if TYPE_CHECKING:
    from zipfile import ZipFile

MAILDIR_HOLDERS = ("cur", "new")

_INDEXES = re.compile(
    r"\.(?:msf|dat|html|json|plist|sqlite|lock|ini|emlxpart)$|^(?:dovecot|courier|table_of_contents$|maildirfolder$)"
)
_NO_MAIL_INSIDE = re.compile(r"\.mozmsgs$|^(?:__MACOSX|MailData|\.git|\.notmuch|\.Spotlight-V100)$")
_APPLE_INTERNALS = re.compile(r"(?<=\.mbox)/[0-9A-Fa-f-]{36}/Data(?:/\d)*/Messages$|(?<=\.mbox)/Messages$")
_APPLE_ATTACHMENTS = re.compile(r"\.mbox/(?:[0-9A-Fa-f-]{36}/Data(?:/\d)*/)?Attachments(?:/|$)")
_CONTAINER_SUFFIX = re.compile(r"\.(?:sbd|mbox|mbx)$")
_UTF7_RUN = re.compile(r"&([A-Za-z0-9+,]*)-")
_DIGITS = re.compile(r"\d+")


class Listed(NamedTuple):
    directory: str
    """From the root, with `/` between levels."""
    name: str
    size: int
    version: str
    """Changes with the content. Empty in a Maildir, whose files are never edited."""
    problem: str = ""

    @property
    def relative(self) -> str:
        return f"{self.directory}/{self.name}" if self.directory else self.name


def in_maildir(directory: str) -> bool:
    return directory.rpartition("/")[2] in MAILDIR_HOLDERS


def list_folder(root: Path, directory: str = "", seen: set[str] | None = None) -> Iterator[Listed]:
    """Every file that may hold mail, in no order. A subfolder that cannot be read is listed as a problem."""
    seen = set() if seen is None else seen
    real = os.path.realpath(root / directory)
    if real in seen or directory.count("/") > limits.FOLDER_DEPTH:
        return
    seen.add(real)
    try:
        with os.scandir(root / directory) as scan:
            entries = list(scan)
    except OSError as error:
        if not directory:
            raise unreadable(str(root), error) from error
        yield Listed(directory, "", 0, "", str(unreadable(directory, error)))
        return
    subfolders = sorted(entry.name for entry in entries if _is_folder(entry))
    delivered = in_maildir(directory)
    for entry in entries:
        if _is_folder(entry) or not _may_hold_mail(entry.name, delivered):
            continue
        try:
            if delivered and entry.is_file():
                yield Listed(directory, entry.name, _stated_size(entry.name), "")
            elif (status := entry.stat()).st_size and entry.is_file():
                yield Listed(directory, entry.name, status.st_size, version(status))
            elif entry.name.lower().endswith(".eml") and entry.is_file():
                yield Listed(directory, entry.name, 0, version(status))
        except OSError as error:
            yield Listed(directory, entry.name, 0, "", str(unreadable(entry.name, error)))
    # With new/ before cur/, a message that moves between them meanwhile is seen twice and not missed.
    for name in reversed(subfolders):
        inner = f"{directory}/{name}" if directory else name
        if not (name == "tmp" and "cur" in subfolders) and _may_be_entered(inner):
            yield from list_folder(root, inner, seen)


def list_archive(archive: "ZipFile") -> Iterator[Listed]:
    members = archive.infolist()
    maildirs = {info.filename.rpartition("cur/")[0] for info in members if "/cur/" in f"/{info.filename}"}
    for info in members:
        directory, _, name = info.filename.rpartition("/")
        undelivered = f"/{directory}".endswith("/tmp") and directory.removesuffix("tmp") in maildirs
        if info.file_size and _may_hold_mail(name, in_maildir(directory)) and not undelivered:
            levels = directory.split("/")
            if all(_may_be_entered("/".join(levels[: n + 1])) for n in range(len(levels))):
                yield Listed(directory, name, info.file_size, f"{info.file_size}-{info.CRC}")


def bounded(files: Iterator[Listed], name: str) -> list[Listed]:
    listed = [file for _, file in zip(range(limits.FOLDER_FILES + 1), files, strict=False)]
    if len(listed) > limits.FOLDER_FILES:
        raise SpamLensError(f"{name} holds more than {limits.FOLDER_FILES:,} files; open a folder inside it.")
    return listed


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _stated_size(name: str) -> int:
    """Enough for a progress bar, without asking the disk about each file."""
    size = name.partition(",S=")[2].partition(",")[0].partition(":")[0]
    return int(size) if size.isdecimal() else 10_000


def _may_hold_mail(name: str, delivered: bool) -> bool:
    return not name.startswith(".") and (delivered or not _INDEXES.search(name))


def _may_be_entered(directory: str) -> bool:
    return not (_NO_MAIL_INSIDE.search(directory.rpartition("/")[2]) or _APPLE_ATTACHMENTS.search(directory))


def folder_path(directory: str, root_name: str = "") -> str:
    """The mail folder that a directory, or an mbox's path, stands for. Nothing means the root itself."""
    # The root's own name may be the `X.mbox` that Apple's internal directories hang from.
    directory = _APPLE_INTERNALS.sub("", f"{root_name}/{directory}")[len(root_name) + 1 :]
    levels = [level for level in printable(directory).split("/") if level]
    if levels and levels[-1] in MAILDIR_HOLDERS:
        levels.pop()
        if levels and levels[-1].startswith("."):
            levels[-1:] = [_UTF7_RUN.sub(_from_utf7, level) for level in levels[-1].split(".") if level]
    if levels and levels[-1] == "mbox" and [root_name, *levels][-2].endswith(".mbox"):
        levels.pop()
    return "/".join(_CONTAINER_SUFFIX.sub("", level) for level in levels)


def _from_utf7(run: re.Match[str]) -> str:
    return f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace") if run[1] else "&"


def natural_order(name: str) -> str:
    """A sort key that puts 2.eml before 10.eml."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name)
