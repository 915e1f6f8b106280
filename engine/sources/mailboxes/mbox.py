"""An mbox file in any dialect, Gmail's Takeout included, and the writing of one."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO

from xxhash import xxh3_64_hexdigest

from engine.errors import SpamLensError
from engine.item import Item
from engine.sources.files import File, FileSource, changed, check_packed_rows, digest, narrowed, printable
from engine.sources.folders import own_folders
from engine.sources.mailboxes.mbox_splitter import MessageRun, Splitter, first_separator, has_bare_returns
from engine.sources.mailboxes.summary import GONE, Summary, summary_file, summary_of_mbox
from engine.sources.source import Entry, Folder, Options, Part

_SUFFIXES = (".mbox", ".mbx")
_QUOTED_FROM = re.compile(rb"\n>(>*From )")
_MAY_BE_QUOTED = re.compile(rb"From (?<=>From )")  # Far faster than `in` on HTML, which is full of ">".
_MAIL_HEADER = re.compile(rb"(?i)[\r\n](?:from|to|date|subject|received|message-id|return-path|x-mozilla-status):")
_FROM = re.compile(rb"^(>*From )", re.MULTILINE)
# Mailman's archives write "dana at example.org", with the "at" in the list's language.
_SPELLED_ADDRESS = re.compile(rb"From (([^\s@]+) [^\s@]{1,12} ([^\s@]+\.[^\s@]+)) ")
_ROWS_A_MESSAGE = 10
"""A message costs about as much to read as this many rows of a list."""


def recognise(file: File, head: bytes, options: Options) -> "Mbox | None":
    named = is_named_mbox(file)
    file, head = as_mail(file, head)
    # Subject lines such as "From me", "Re: a" and "Fwd: b" have the shape of a separator and two headers.
    return Mbox(file) if first_separator(head, named) is not None and (named or _MAIL_HEADER.search(head)) else None


def as_mail(file: File, head: bytes) -> tuple[File, bytes]:
    """The file and its start, seen through UTF-16 if it was saved so."""
    narrow = narrowed(head)
    return replace(file, is_wide=narrow != head), narrow


def is_named_mbox(file: File) -> bool:
    return file.plain_name.suffix.lower() in _SUFFIXES


class Mbox(FileSource):
    def stamp(self) -> str:
        return digest(*(FileSource(File(path)).stamp() for path in self.watched()))

    def watched(self) -> list[Path]:
        index = summary_file(self.file).path
        return [self.file.path, index] if os.path.isfile(index) else [self.file.path]  # noqa: PTH113 (it never raises)

    def parts(self) -> Iterator[Part]:
        name, summary = self.file.plain_name, summary_of_mbox(self.file)
        folders = own_folders(printable(name.stem if is_named_mbox(self.file) else name.name), summary.role)
        return parts_of(self.file, folders, summary)

    def originals(self, places: Sequence[str]) -> Iterator[bytes | None]:
        return originals_of(self.file, places)


def parts_of(file: File, folders: tuple[Folder, ...], summary: Summary, prefix: str = "") -> Iterator[Part]:
    """The parts of one mbox. A place is `prefix`, then the message's offset, length and digest."""
    head, size = file.head(), file.size()
    start = first_separator(head, expected=True)
    if start is None:
        raise changed(file.name)
    chunks = file.chunks(start)
    bare_returns = has_bare_returns(head)
    if bare_returns:
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    count = 0
    try:
        for batch in Splitter(chunks, start):
            check_packed_rows(file, count * _ROWS_A_MESSAGE)
            content = xxh3_64_hexdigest(batch.data)
            marks = [summary.marks_at(batch.offset + at) for at in (0, *batch.ends[:-1])]
            key = digest("mbox", content, batch.offset, batch.ends, batch.cut, folders, prefix, marks)
            reach = min((batch.offset + len(batch.data)) / max(size, 1), 1.0)
            if file.packing or file.is_wide or bare_returns:
                yield Part(key, partial(_entries, batch, folders, prefix, marks), reach)
            else:
                # A worker reads a plain file faster than the bytes could be sent to it.
                span = batch._replace(data=b"")
                yield Part(key, partial(_read_again, file, span, content, folders, prefix, marks), reach)
            count += len(batch.ends)
    except SpamLensError as error:
        if not (file.packing and count):
            raise
        yield problem_part(f"The rest of {printable(file.name)}", error, folders, 1.0)


def problem_part(subject: str, error: SpamLensError, folders: tuple[Folder, ...], reach: float) -> Part:
    """One row that stands for mail that could not be read."""
    entry = Entry(Item(printable(subject)), folders=folders, problem=printable(str(error)))
    return Part(digest("problem", entry), partial(list, [entry]), reach)


def _read_again(
    file: File, span: MessageRun, content: str, folders: tuple[Folder, ...], prefix: str, marks: list[int]
) -> list[Entry]:
    with file.open() as stream:
        stream.seek(span.offset)
        data = stream.read(span.ends[-1])
    if xxh3_64_hexdigest(data) != content:
        raise changed(file.name)
    return _entries(span._replace(data=data), folders, prefix, marks)


def _entries(batch: MessageRun, folders: tuple[Folder, ...], prefix: str, marks: list[int]) -> list[Entry]:
    from engine.sources.message.parsing import TOO_LARGE, parse_message

    entries = []
    for (start, end), marked in zip(pairwise([0, *batch.ends]), marks, strict=True):
        if marked == GONE:
            continue
        stored = batch.data[start:end]
        parsed = parse_message(_with_plain_sender(_unwrap(stored), stored))
        if parsed.expunged:
            continue
        if batch.cut:
            entries.append(parsed.entry("", folders, marked, problem=TOO_LARGE))
        else:
            place = f"{prefix}{batch.offset + start}:{end - start}:{xxh3_64_hexdigest(stored)}"
            entries.append(parsed.entry(place, folders, marked))
    return entries


def _with_plain_sender(message: bytes, stored: bytes) -> bytes:
    if spelled := _SPELLED_ADDRESS.match(stored):
        return message.replace(b"From: " + spelled[1], b"From: %s@%s" % (spelled[2], spelled[3]), 1)
    return message


def _unwrap(stored: bytes) -> bytes:
    """A message without what the mbox added: the separator, the blank line after it, and the quoting."""
    start = stored.find(b"\n") + 1 if stored.startswith(b"From ") else 0
    blank = b"\r\n" if stored.endswith(b"\r\n", 0, start) else b"\n"
    message = stored[start : -len(blank) if stored.endswith(b"\n" + blank) else None]
    # One unquoted "From " line shows that the writer did not quote, so any ">From " is the sender's own.
    if _MAY_BE_QUOTED.search(message) and b"\nFrom " not in message:
        return _QUOTED_FROM.sub(rb"\n\1", message)
    return message


def originals_of(file: File, places: Sequence[str]) -> Iterator[bytes | None]:
    bare_returns = has_bare_returns(file.head())
    with file.open() as stream:
        for place in places:
            if not place:
                yield None
                continue
            offset, length, expected = place.split(":")
            stream.seek(int(offset))
            stored = stream.read(int(length))
            if bare_returns:
                stored = stored.replace(b"\r", b"\n")
            if xxh3_64_hexdigest(stored) != expected:
                raise changed(file.name)
            yield _unwrap(stored)


def write_message(stream: IO[bytes], raw: bytes, date: int = 0) -> None:
    """Append a message to an mboxrd stream. It reads back byte for byte, but for a missing last line end."""
    if raw.startswith(b"From ") and first_separator(raw[:65_536]) == 0:
        raw = raw.partition(b"\n")[2]
    stream.write(f"From MAILER-DAEMON {time.asctime(time.gmtime(max(date, 0)))}\n".encode())
    stream.write(_FROM.sub(rb">\1", raw))
    stream.write(b"\n" if raw.endswith(b"\n") else b"\n\n")
