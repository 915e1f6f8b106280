"""Maildir's file names: the part that identifies a message, the flags after it, and finding a file again."""

import os
import re
from functools import lru_cache
from pathlib import Path

from engine.sources.mailboxes.listing import MAILDIR_HOLDERS
from engine.sources.source import Mark
from engine.store.windows import extended

DELETED, SEEN = "T", "S"
# File systems that forbid the colon get one of the others. The last is how Windows sees a colon of WSL's or Cygwin's.
_INFO = re.compile(r"[:;!\uf03a]2,([A-Za-z]*)$")


def is_maildir(path: Path) -> bool:
    """Whether mail can be delivered here. Thunderbird's look-alike has no new/, and only Thunderbird may change it."""
    return all(extended(path / name).is_dir() for name in MAILDIR_HOLDERS)


def split_name(name: str) -> tuple[str, str]:
    """The unique part of a file's name, and its flags."""
    match = _INFO.search(name)
    return (name[: match.start()], match[1]) if match else (name, "")


@lru_cache(maxsize=256)
def marks_of(flags: str) -> int:
    return ("F" in flags) * Mark.STARRED.value | ("R" in flags) * Mark.ANSWERED.value


class Finder:
    """The current files for places in a Maildir. Each folder is listed once, and again if a file has been renamed."""

    def __init__(self, root: Path) -> None:
        self._root = extended(root)
        self._folders: dict[str, dict[str, str]] = {}

    def path_of(self, place: str) -> Path | None:
        """None if the message has left its folder. A place is `<folder's directory>/<unique name>`."""
        directory, _, unique = place_to_path(place).rpartition("/")
        known = self._folders.get(directory, {}).get(unique)
        if known is None or not Path(known).exists():
            self._folders[directory] = self._list(self._root / directory)
            known = self._folders[directory].get(unique)
        return Path(known) if known else None

    @staticmethod
    def _list(folder: Path) -> dict[str, str]:
        found: dict[str, str] = {}
        for holder in reversed(MAILDIR_HOLDERS):
            try:
                with os.scandir(folder / holder) as scan:
                    found.update((split_name(entry.name)[0], entry.path) for entry in scan)
            except OSError:
                continue
        return found


def path_to_place(relative: str) -> str:
    """A path as plain text: file names may hold bytes that are not valid text, and places are stored."""
    if relative.isascii() and "%" not in relative and "|" not in relative:
        return relative
    from urllib.parse import quote

    return quote(os.fsencode(relative), safe="/ ,=:")


def place_to_path(place: str) -> str:
    if "%" not in place:
        return place
    from urllib.parse import unquote_to_bytes

    return os.fsdecode(unquote_to_bytes(place))
