"""What every format provides: a source is cut into parts, and each part is read into entries."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntFlag, StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec

from engine.errors import SpamLensError
from engine.item import Item


class Role(StrEnum):
    """What a folder is for."""

    INBOX = "inbox"
    JUNK = "junk"
    SENT = "sent"
    DRAFTS = "drafts"
    TRASH = "trash"
    QUARANTINE = "quarantine"
    OTHER = "other"


class Mark(IntFlag):
    """What the user did to a message in their mail program."""

    STARRED = 1
    ANSWERED = 2
    READ = 4
    UNREAD = 8
    """With neither of the two, the store does not tell."""


CARED_FOR = (Mark.STARRED | Mark.ANSWERED).value
"""The marks that hold a message back from a move. The journal records only these."""
READ_STATE = (Mark.READ | Mark.UNREAD).value


def read_mark(is_read: object) -> int:
    return Mark.READ.value if is_read else Mark.UNREAD.value


class Folder(msgspec.Struct, frozen=True, array_like=True):
    name: str
    """The path from the source's root, with `/` between levels."""
    role: Role = Role.OTHER


class Entry(msgspec.Struct, frozen=True, gc=False):
    """One occurrence of an item, which becomes one row."""

    item: Item
    place: str = ""
    """Where it sits, in whatever form its source needs to find it again."""
    folders: tuple[Folder, ...] = ()
    """Empty in a source without folders; several where folders are labels, as in Gmail."""
    label: str = ""
    """The label that a list gives it: `spam`, `ok`, a category's name, or nothing."""
    marks: int = 0
    problem: str = ""
    """Why it could not be read in full, in words for the user."""
    whole_text: str = ""
    """Only where the item's body lacks its middle."""
    has_attachment: bool = False


@dataclass(frozen=True)
class Part:
    """A run of entries that is read, cached and replaced as one."""

    key: str
    """Hex digits that change whenever the entries would, so that a part with a known key is not read again."""
    read: Callable[[], list[Entry]]
    """Runs in another process, so it must pickle: a `functools.partial` of a module's function."""
    reach: float
    """The share of the source, from 0 to 1, that has been read once this part has."""


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    """The user's answers on how to read a list. Columns are given by name, or by number counting from 1."""

    text_column: str | None = None
    label_column: str | None = None
    """The empty string says that there is none."""
    header: bool | None = None
    day_first: bool | None = None
    sheet: str | None = None


_ADVICE = {
    "text_column": "choose with --text-column",
    "label_column": "choose with --label-column",
    "header": "say which with --header or --no-header",
    "day_first": "say which with --day-first or --month-first",
    "sheet": "choose one with --sheet",
}


class FoundMailbox(NamedTuple):
    """A mail program's profile, or a folder in one, that could be opened."""

    name: str
    path: Path
    size: int
    """In bytes."""
    folders: tuple["FoundMailbox", ...] = ()
    """Each named by its levels, with `/` between them."""


class Ambiguous(SpamLensError):
    """A list can be read in more than one way. The text names the cause and the option that settles it."""

    def __init__(self, cause: str, option: str, preview: Sequence[Sequence[str]], guess: Options) -> None:
        super().__init__(f"{cause}; {_ADVICE[option]}.")
        self.cause = cause
        self.option = option
        """The field of `Options` that is in doubt."""
        self.preview = preview
        self.guess = guess


class Source(Protocol):
    @property
    def name(self) -> str:
        """What to call it in the window."""

    def stamp(self) -> str | None:
        """A cheap signature: while it stays the same, so do the parts. None if there is no cheap way to tell."""

    def parts(self) -> Iterator[Part]:
        """The parts in source order, lazily. New mail leaves the keys of the other parts as they were."""

    def originals(self, places: Sequence[str]) -> Iterator[bytes | None]:
        """Each message as it was delivered, byte for byte, or None where the source does not hold that.

        Raises SpamLensError if a place no longer holds the message that it held.
        """

    def watched(self) -> list[Path]:
        """The files and folders that change when mail arrives."""


FileState = tuple[int, int] | None


def state_of(path: str | Path) -> FileState:
    """The date and size of a path that is watched, or None while it is not there."""
    try:
        return (status := Path(path).stat()).st_mtime_ns, status.st_size
    except OSError:
        return None


def is_account(location: str) -> bool:
    return location.lstrip().lower().startswith(("imaps://", "imap://"))
