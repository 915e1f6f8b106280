"""The formats that SpamLens reads, and the recognition of a path as one of them by its content."""

import os
from collections.abc import Callable
from pathlib import Path

from engine.errors import SpamLensError
from engine.sources import eml, lists, mbox, outlook_pst, thunderbird, zip_archive
from engine.sources.collection import Collection
from engine.sources.files import File, file_at
from engine.sources.source import Options, Source

Recogniser = Callable[[File, bytes, Options], Source | None]

# Each is given a file and its first bytes, and the first to answer reads it. Lists take any text, so they come last.
FORMATS: tuple[Recogniser, ...] = (
    mbox.recognise,
    eml.recognise,
    outlook_pst.recognise,
    zip_archive.recognise,
    lists.recognise,
)


def open_source(path: Path, options: Options = Options()) -> Source:  # noqa: B008 (it is frozen)
    """Recognise a file or folder. Little is read here: `parts()` may still refuse it, or raise Ambiguous."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name, which may be a folder's role)
    if os.path.isdir(path):  # noqa: PTH112 (it never raises)
        if path.name in ("cur", "new") and (path.parent / "cur").is_dir() and (path.parent / "tmp").is_dir():
            path = path.parent
        return thunderbird.Profile(path) if thunderbird.is_profile(path) else Collection(path)
    file = file_at(path)
    head = file.head()
    if not head:
        raise SpamLensError(f"{file.name} is empty.")
    for recognise in FORMATS:
        if source := recognise(file, head, options):
            return source
    raise SpamLensError(f"{file.name} is not mail or a list of subjects: it holds binary data.")
