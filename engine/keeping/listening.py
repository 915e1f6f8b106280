"""Waits for a source to change, without Qt."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from engine.catalog.remembered import Remembered
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.scoring.open_sources import OpenSources
from engine.sources.source import state_of

_LOOK_SECONDS = 1.0


def file_changes(sources: OpenSources, record: Remembered, progress: Progress) -> Iterator[None]:
    """Yield at once, and after each change. A look at each folder's date works on network disks too."""
    paths = [Path(record.location)]
    while True:
        with suppress(SpamLensError, OSError):
            paths = sources.source(record, progress).watched()
        last = list(map(state_of, paths))
        yield
        while list(map(state_of, paths)) == last:
            progress.check()
            time.sleep(_LOOK_SECONDS)
