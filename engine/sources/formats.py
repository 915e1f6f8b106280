"""The formats that SpamLens reads, and the recognition of a path as one of them by its content."""

import os
from importlib import import_module
from pathlib import Path

from engine.errors import SpamLensError
from engine.sources.files import file_at
from engine.sources.source import Options, Source, is_account
from engine.store.windows import extended, real_path

# Modules of this package, each with `recognise(file, head, options) -> Source | None`; the first to answer reads the
# file. They are named here and imported in turn, so that opening an mbox loads none of the others. Lists take any
# text, so they come last.
FORMATS = ("mailboxes.mbox", "mailboxes.eml", "mailboxes.outlook_pst", "mailboxes.zip_archive", "tabular.lists")


def full_location(location: str | Path) -> str:
    if isinstance(location, str) and is_account(location):
        from engine.sources.imap.address import parse_address

        return str(parse_address(location))
    return str(real_path(location))


def open_source(path: Path, options: Options = Options()) -> Source:  # noqa: B008 (it is frozen)
    """Recognise a file or folder. Little is read here: `parts()` may still refuse it, or raise Ambiguous."""
    path = extended(Path(os.path.abspath(path)))  # noqa: PTH100 (a link keeps its name, which may be a folder's role)
    if os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return _open_folder(path)
    file = file_at(path)
    head = file.head()
    if not head:
        raise SpamLensError(f"{file.name} is empty.")
    for name in FORMATS:
        source: Source | None = import_module(f"engine.sources.{name}").recognise(file, head, options)
        if source:
            return source
    raise SpamLensError(f"{file.name} is not mail or a list of subjects: it holds binary data.")


def _open_folder(path: Path) -> Source:
    from engine.sources.mailboxes import maildir, thunderbird
    from engine.sources.mailboxes.collection import Collection

    if path.name in ("cur", "new") and maildir.is_maildir(path.parent):
        path = path.parent
    return thunderbird.ThunderbirdSource(path) if thunderbird.is_profile(path) else Collection(path)
