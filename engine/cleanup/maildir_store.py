"""Moves mail between Maildir folders by renaming, which keeps a file's date and cannot happen by halves."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from string import ascii_lowercase

from imapclient.imap_utf7 import encode as to_utf7
from xxhash import xxh3_128_hexdigest

from engine.cleanup.journal import Move, MoveState
from engine.cleanup.mail_store import Declined, Held, Receipt, Spot
from engine.cleanup.synced import SYNCED_UID, is_uploaded, sync_tool
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.files import File, packing_of
from engine.sources.mailboxes.eml import parse_file, read_bounded
from engine.sources.mailboxes.listing import MAILDIR_HOLDERS, folder_path
from engine.sources.mailboxes.maildir import DELETED, is_maildir, marks_of, path_to_place, place_to_path, split_name
from engine.store.files import flush_folder, replacing
from engine.store.windows import allowed_name, cause_of, extended, is_in_use, patiently, plain, read_shared

_HOLDERS = ("tmp", "new", "cur")
_KEYWORDS = "dovecot-keywords"


class MaildirStore:
    """A folder is its directory from the root. A key or a landing is the unique part of a file's name."""

    chunk = 2000
    lag = 0.0
    leaves_originals = copies = False

    def __init__(self, root: Path, progress: Progress) -> None:
        self._root = extended(root)
        if not self._root.is_dir():
            raise SpamLensError(f"{root} is not there; if it is on another disk, connect that first.")
        self._progress = progress
        self._renamed: dict[str, str] = {}

    def spot(self, place: str, item: int) -> Spot:
        folder, _, key = place.rpartition("/")
        return Spot(folder, key, str(item))

    def folder_for(self, name: str, home: str) -> str:
        top, is_dotted = _top(self._directory(home), is_root=not home)
        if is_dotted and name.upper() == "INBOX":
            found = top
        elif is_dotted:
            # In Maildir++ a dot separates levels.
            wanted = allowed_name("." + to_utf7(name.replace(".", "_").replace("/", ".")).decode())
            known = (path.parent for path in top.glob(".*/cur"))
            found = next((p for p in known if folder_path(f"{p.name}/cur").casefold() == name.casefold()), top / wanted)
        else:
            found = top
            for level in name.replace(":", "_").split("/"):
                # A folder called `new` would be taken for part of its parent.
                found = _as_listed(found / allowed_name(level + "_" * (level.lower() in _HOLDERS)))
        return "" if found == self._root else path_to_place(Path(os.path.relpath(found, self._root)).as_posix())

    def one_each(self, moves: Sequence[Move]) -> list[Move]:
        return list(moves)

    def put_by_user(self, folder: str, keys: Sequence[str]) -> set[str]:
        """Delivery is to new/ and unread. A file's dates tell nothing, since sync tools set them."""
        files = self._files(folder)
        return {key for key in keys if key in files and "S" in split_name(files[key].name)[1]}

    def is_renumbered(self, folder: str, keys: Sequence[str]) -> bool:
        return False

    def look(self, folder: str, keys: Sequence[str] | None) -> dict[str, Held]:
        found: dict[str, Held] = {}
        # A listing can miss a file that is being renamed, so what is missing is looked for twice.
        for _ in range(2):
            files = self._files(folder)
            for key in files if keys is None else keys:
                self._progress.check()
                if key in files and key not in found and DELETED not in (flags := split_name(files[key].name)[1]):
                    with _explained(), suppress(FileNotFoundError), read_shared(files[key]) as file:
                        data = file.read()
                        unpacked = read_bounded(File(files[key])) if packing_of(data) else data
                        identity = str(parse_file(unpacked).item.former_id)
                        found[key] = Held(identity, f"{identity}:{xxh3_128_hexdigest(data)}", marks_of(flags))
            if keys is not None and len(found) == len(keys):
                break
        return found

    def prepare(self, origin: str, target: str, moves: Sequence[Move]) -> list[str]:
        with _explained(Declined):
            self._make(folder := self._directory(target), like=self._directory(origin))
            if (
                moves[0].state == MoveState.LEAVING
                and (tool := sync_tool(self._directory(origin)))
                and not is_uploaded(folder)
            ):
                raise Declined(
                    f"{tool} would take this move for a deletion, since it does not yet keep the folder"
                    f" {plain(folder)}. Run {tool}, so that it takes up that folder, and clean up again. If it does"
                    f" not, put a message in {moves[0].away_name} on the server first, or clean up the account"
                    " itself."
                )
        taken, landings = set(self._files(target)), []
        for move in moves:
            name = SYNCED_UID.sub("", place_to_path(move.key))
            if path_to_place(name) in taken:
                stem, comma, facts = name.partition(",")
                name = f"{stem}.R{os.urandom(8).hex()}{comma}{facts}"
            landings.append(path_to_place(name))
            taken.add(landings[-1])
        return landings

    def send(self, origin: str, target: str, moves: Sequence[Move]) -> None:
        files, source, destination = self._files(origin), self._directory(origin), self._directory(target)
        self._renamed = {}
        held: OSError | None = None
        with _explained(Declined):
            paths = {move: files[move.key] for move in moves if move.key in files}
            letters = _carry_keywords(source, destination, "".join(split_name(p.name)[1] for p in paths.values()))
            for move, path in paths.items():
                unique, flags = split_name(path.name)
                marker = path.name[len(unique) : len(path.name) - len(flags)]
                name = place_to_path(move.landing) + marker + "".join(sorted(flags.translate(letters)))
                rename = partial(path.rename, destination / path.parent.name / name)
                try:
                    # A message that is open in another program holds up no others, and only the first is waited for.
                    if held:
                        rename()
                    else:
                        patiently(rename)
                    self._renamed[move.key] = move.landing
                except FileNotFoundError:
                    continue
                except OSError as error:
                    if not is_in_use(error):
                        raise
                    held = error
            for holder in MAILDIR_HOLDERS:
                flush_folder(destination / holder)
                flush_folder(source / holder)
            if held:
                raise held

    def receipt(self, moves: Sequence[Move]) -> Receipt:
        return self._renamed

    def welcome(self, target: str, arrived: dict[str, Move]) -> None:
        pass

    def arrivals(self, target: str, moves: Sequence[Move]) -> dict[str, Held]:
        return self.look(target, [move.landing for move in moves])

    def discard(self, folder: str, keys: Sequence[str]) -> None:
        """Needed only where a power cut has left a renamed file under both its names."""
        files = self._files(folder)
        with _explained(Declined):
            for key in files.keys() & set(keys):
                files[key].unlink(missing_ok=True)

    def purge(self, folder: str, keys: Sequence[str]) -> None:
        pass

    def close(self) -> None:
        pass

    def _directory(self, folder: str) -> Path:
        return Path(os.path.normpath(self._root / place_to_path(folder)))

    def _files(self, folder: str) -> dict[str, Path]:
        files = {}
        # With new/ before cur/, a file that moves between them meanwhile is not missed.
        for holder in reversed(MAILDIR_HOLDERS):
            with _explained(), suppress(FileNotFoundError):
                for path in (self._directory(folder) / holder).iterdir():
                    files[path_to_place(split_name(path.name)[0])] = path
        return files

    @staticmethod
    def _make(folder: Path, like: Path) -> None:
        status = like.stat()
        for path in (*reversed(folder.parents), folder, *(folder / name for name in _HOLDERS)):
            if not path.is_dir():
                path.mkdir(mode=status.st_mode & 0o777)
                _give(path, status)
                flush_folder(path.parent)
                if path == folder and folder.name.startswith("."):
                    (folder / "maildirfolder").touch(mode=0o600)
                    _give(folder / "maildirfolder", status)


def _top(directory: Path, is_root: bool) -> tuple[Path, bool]:
    """Where a folder's fellows are, and whether their names start with a dot, as in Maildir++."""
    if directory.name.startswith(".") and is_maildir(directory.parent):
        return directory.parent, True
    if not sync_tool(directory):
        is_dotted = is_root or directory.name == "Maildir" or any(directory.glob(".*/cur"))
        return (directory, True) if is_dotted else (directory.parent, False)
    if directory.name == "Maildir" or any(sync_tool(path.parent) for path in directory.glob(".*/cur")):
        return directory, True
    # A sync tool's folders lie beside its inbox, wherever the user opened them.
    for above in directory.parents[:3]:
        if any(is_maildir(above / name) for name in ("INBOX", "Inbox", "inbox")):
            return above, False
    has_fellows = any(path.parent != directory and sync_tool(path.parent) for path in directory.parent.glob("*/cur"))
    return (directory.parent, False) if has_fellows else (directory, True)


def _as_listed(path: Path) -> Path:
    """Spelled as on the disk, where another case may name the same folder."""
    with suppress(OSError):
        spellings = {one.name.casefold(): one for one in path.parent.iterdir()}
        if (listed := spellings.get(path.name.casefold())) and listed.samefile(path):
            return listed
    return path


def _carry_keywords(source: Path, destination: Path, flags: str) -> dict[int, int]:
    """Dovecot spells keywords as letters, with a table in each folder. Returns the letters' translation."""
    used = {letter: word for letter, word in _keywords(source).items() if letter in flags}
    table = _keywords(destination)
    new = [word for word in used.values() if word not in table.values()]
    free = [letter for letter in ascii_lowercase if letter not in table]
    if len(new) > len(free):
        raise Declined(f"{plain(destination)} has no room for these messages' keywords.")
    if new:
        table.update(zip(free, new, strict=False))
        with replacing(destination / _KEYWORDS) as draft:
            draft.write_bytes(b"".join(b"%d %s\n" % (ascii_lowercase.index(k), word) for k, word in table.items()))
            draft.chmod((source / _KEYWORDS).stat().st_mode & 0o777)
            _give(draft, destination.stat())
    letters = {word: letter for letter, word in table.items()}
    return {ord(letter): ord(letters[word]) for letter, word in used.items()}


def _keywords(folder: Path) -> dict[str, bytes]:
    try:
        lines = re.findall(rb"^(\d+) (.+)$", (folder / _KEYWORDS).read_bytes(), re.MULTILINE)
    except FileNotFoundError:
        return {}
    return {ascii_lowercase[int(number)]: word for number, word in lines if int(number) < len(ascii_lowercase)}


def _give(path: Path, like: os.stat_result) -> None:
    """What root makes in a user's Maildir must belong to that user."""
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(path, like.st_uid, like.st_gid)


@contextmanager
def _explained(kind: type[SpamLensError] = SpamLensError) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise kind(f"Cannot use {plain(error.filename)}: {cause_of(error)}.") from error
