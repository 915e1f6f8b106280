"""Thunderbird's profiles: where they are, and which of their files are mail."""

import os
from collections.abc import Iterator
from pathlib import Path

from engine.sources.mailboxes.collection import Collection
from engine.sources.mailboxes.listing import Listed, list_folder
from engine.sources.source import FoundMailbox
from engine.store.windows import real_path

_STORES = ("Mail", "ImapMail")
_HOMES = (
    ".thunderbird",
    ".mozilla-thunderbird",
    ".icedove",
    ".config/thunderbird",
    "Library/Thunderbird",
    "snap/thunderbird/common/.thunderbird",
)
# Flatpak's name for Thunderbird has changed more than once, and differs between its release channels.
_FLATPAK_HOMES = (".var/app/*[Tt]hunderbird*/.thunderbird", ".var/app/*[Tt]hunderbird*/config/thunderbird")


def find_thunderbird_profiles(home: Path | None = None) -> list[FoundMailbox]:
    """The profiles on this computer that have a mail store."""
    import configparser

    roots = [(home or Path.home()) / place for place in _HOMES]
    roots += sorted(root for pattern in _FLATPAK_HOMES for root in (home or Path.home()).glob(pattern))
    if not home and (settings := os.environ.get("XDG_CONFIG_HOME")):
        roots.append(Path(settings) / "thunderbird")
    if not home and (roaming := os.environ.get("APPDATA")):
        roots.append(Path(roaming) / "Thunderbird")
    found: dict[Path, FoundMailbox] = {}
    for root in roots:
        index = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            index.read(root / "profiles.ini", encoding="utf-8-sig")
        except (configparser.Error, UnicodeDecodeError):
            continue
        for section in index.values():
            # Joining keeps an absolute path as it is, so IsRelative need not be asked.
            if "path" in section and _has_store(path := root / section["path"]):
                found.setdefault(real_path(path), _profile(section.get("name", path.name), path))
    return list(found.values())


def _profile(name: str, path: Path) -> FoundMailbox:
    """With its folders that hold mail, each named `account/folder/subfolder`. The mail is not read."""
    folders = tuple(FoundMailbox(*found) for found in ThunderbirdSource(path).mail_folders())
    return FoundMailbox(name, path, sum(folder.size for folder in folders), folders)


def is_profile(path: Path) -> bool:
    return _has_store(path) and ((path / "prefs.js").exists() or (path / "Mail" / "Local Folders").exists())


def _has_store(path: Path) -> bool:
    return any(os.path.isdir(path / store) for store in _STORES)  # noqa: PTH112 (it never raises)


class ThunderbirdSource(Collection):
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
