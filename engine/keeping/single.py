"""One message, as a delivery agent or a mail program hands it over, made into a source."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.catalog.block import VERSION, Block, write_block
from engine.catalog.catalog import OpenSource
from engine.catalog.remembered import Remembered
from engine.errors import SpamLensError
from engine.sources.mailboxes.eml import is_message
from engine.sources.message.parsing import parse_message
from engine.sources.source import Entry, Options
from engine.store.files import make_private_folder

_SEPARATOR = re.compile(rb"\AFrom (?![ \t]*:).*\n")


@contextmanager
def as_source(cache: Path, raw: bytes) -> Iterator[OpenSource]:
    """Its text is in the cache for as long as the block lasts."""
    raw = _SEPARATOR.sub(b"", raw)
    if not is_message(raw, expected=True):
        raise SpamLensError(f"Standard input {'holds no mail headers' if raw.strip() else 'is empty'}.")
    make_private_folder(cache)
    with TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as folder:
        write_block(path := Path(folder) / f"message-{VERSION}", [Entry(parse_message(raw).item)])
        block = Block.load(path, lambda: None)
        yield OpenSource(Remembered(-1, "-", "Standard input", Options(), False, 0), (block,) if block else ())
