"""Thunderbird's profiles: where they are, and which of their files are mail."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.sources.collection import Collection
from engine.sources.folders import folder_named
from engine.sources.listing import Listed, list_folder
from engine.sources.source import Folder

_STORES = ("Mail", "ImapMail")
_HOMES = (
    ".thunderbird",
    ".mozilla-thunderbird",
    ".config/thunderbird",
    "Library/Thunderbird",
    "snap/thunderbird/common/.thunderbird",
    ".var/app/org.mozilla.Thunderbird/.thunderbird",
)


class ThunderbirdProfile(NamedTuple):
    name: str
    path: Path


class ProfileFolder(NamedTuple):
    folder: Folder
    path: Path
    """What to open for this folder alone."""
    size: int
    """In bytes."""


def find_thunderbird_profiles(home: Path | None = None) -> list[ThunderbirdProfile]:
    """The profiles on this computer that have a mail store."""
    import configparser

    roots = [(home or Path.home()) / place for place in _HOMES]
    if not home and (roaming := os.environ.get("APPDATA")):
        roots.append(Path(roaming) / "Thunderbird")
    found: dict[Path, ThunderbirdProfile] = {}
    for root in roots:
        index = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            index.read(root / "profiles.ini", encoding="utf-8-sig")
        except (configparser.Error, UnicodeDecodeError):
            continue
        for section in index.values():
            # Joining keeps an absolute path as it is, so IsRelative need not be asked.
            if "path" in section and _has_store(path := root / section["path"]):
                found.setdefault(path.resolve(), ThunderbirdProfile(section.get("name", path.name), path))
    return list(found.values())


def profile_folders(path: Path) -> list[ProfileFolder]:
    """A profile's folders that hold mail, each named `account/folder/subfolder`, without reading the mail."""
    return [ProfileFolder(folder_named(name), inside, size) for name, inside, size in Profile(path).mail_folders()]


def is_profile(path: Path) -> bool:
    return _has_store(path) and ((path / "prefs.js").exists() or (path / "Mail" / "Local Folders").exists())


def _has_store(path: Path) -> bool:
    return any(os.path.isdir(path / store) for store in _STORES)  # noqa: PTH112 (it never raises)


class Profile(Collection):
    @property
    def name(self) -> str:
        # A profile's directory is a random prefix, a dot and the profile's name.
        return f"Thunderbird ({super().name.split('.', 1)[-1]})"

    def _list(self) -> Iterator[Listed]:
        for store in _STORES:
            if (self.path / store).is_dir():
                yield from list_folder(self.path, store)

    def _folder_path(self, relative: str, in_maildir: bool = False) -> str:
        return super()._folder_path(relative, in_maildir).partition("/")[2]
