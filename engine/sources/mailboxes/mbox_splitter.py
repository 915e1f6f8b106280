"""Finds where the messages of an mbox start, in any dialect, holding little more than one batch in memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.errors import SpamLensError
from engine.sources import limits

BATCH_MESSAGES, BATCH_BYTES = 1000, 5 * limits.MB
_FIRST_SHARE = 0.2
"""The first batch is small, so that rows show soon and the workers start soon."""
_LOOKAHEAD = 65_536
# A writer that relies on lengths gives every message one; the rest allows for a few edits by hand.
_SHARE_OF_RIGHT_LENGTHS = 0.9

_NAME = rb"[!-9;-~]{1,100}+ ?:"
_TWO_HEADERS = _NAME + rb"[^\n]*+\n(?:[ \t][^\n]*+\n)*+" + _NAME
_NO_PROSE = rb"[^\s]*+[ \t]*+\r?\n"
_WITH_TIME = rb"(?=[^\n]{0,400}\d:\d\d[^\n]{0,20}\d\d)[^\n]*+\n"
_ASCTIME = rb"\S++ +\w\w\w \w\w\w +\d\d? \d\d:\d\d:\d\d (?:\S+ )?\d{4}\r?\n"
# Bodies hold unescaped "From " lines, so the less a line looks like a separator, the more must follow it.
_SEPARATOR = re.compile(
    rb"From (?![ \t]*:)(?:"
    rb"(?:(?<=\n\nFrom )|(?<=\n\r\nFrom )|(?<=\AFrom ))" + _ASCTIME
    + rb"|(?:" + _WITH_TIME + rb"|" + _NO_PROSE + rb")(?:>From [^\n]*+\n)?" + _TWO_HEADERS
    + rb"|(?:-?[ \t]*\r?\n|" + _ASCTIME + rb")(?i:subject|from|date|to|received|message-id):"
    + rb"|[^\n]*+\n(?=(?i:return-path|received|delivered-to|x-mozilla-status):)" + _TWO_HEADERS
    + rb")"
)  # fmt: skip
_FROM_LINE = re.compile(rb"\nFrom ")
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LENGTH_OR_BLANK_LINE = re.compile(rb"\n(?:\n|\r\n|Content-[Ll]ength: *(\d{1,9})\s)")
_LINE_ENDS = re.compile(rb"[\r\n]{0,4}")


class MessageRun(NamedTuple):
    offset: int
    data: bytes
    ends: list[int]
    """Where each message ends in `data`; the next starts there."""
    cut: bool = False
    """Whether this is the start of one message that is too large to read."""


def has_bare_returns(head: bytes) -> bool:
    return b"\n" not in head and b"\r" in head


def first_separator(head: bytes, expected: bool = False) -> int | None:
    """Where the first message starts, or None if this is not the start of an mbox.

    If the first message is damaged, a later separator will do, provided that there is reason to expect an mbox.
    """
    if has_bare_returns(head):
        head = head.replace(b"\r", b"\n")
    preamble = _PREAMBLE.match(head)
    start = preamble.end() if preamble else 0
    candidates = [start]
    if expected or head.startswith(b"From ", start):
        candidates += (line.start() + 1 for line in _FROM_LINE.finditer(head))
    return start if any(_SEPARATOR.match(head[at:]) for at in candidates) else None


class Splitter:
    """Cuts a stream that starts at a separator. If it breaks off, what came before is yielded and then it raises."""

    def __init__(self, chunks: Iterator[bytes], offset: int = 0) -> None:
        self._chunks, self._offset = chunks, offset
        self._buffer = bytearray()
        self._ended = False
        self._failure: SpamLensError | None = None
        self._messages = self._right_lengths = 0

    def __iter__(self) -> Iterator[MessageRun]:
        share = _FIRST_SHARE
        while self._holds(1):
            ends: list[int] = []
            start = 0
            while len(ends) < share * BATCH_MESSAGES and start < share * BATCH_BYTES and self._holds(start + 1):
                end = self._end_of_message(start)
                if end is None:
                    break
                ends.append(start := end)
            if ends:
                yield MessageRun(self._offset, self._take(start), ends)
            else:
                yield MessageRun(
                    self._offset, bytes(self._buffer[: limits.HEADER_BYTES]), [limits.HEADER_BYTES], cut=True
                )
                self._skip_message()
            share = 1
        if self._failure:
            raise self._failure

    def _holds(self, size: int) -> bool:
        while len(self._buffer) < size and not self._ended:
            try:
                self._buffer += next(self._chunks)
            except StopIteration:
                self._ended = True
            except SpamLensError as error:
                self._ended, self._failure = True, error
        return len(self._buffer) >= size

    def _take(self, size: int) -> bytes:
        with memoryview(self._buffer) as view:
            data = bytes(view[:size])
        self._drop(size)
        return data

    def _drop(self, size: int) -> None:
        del self._buffer[:size]
        self._offset += size

    def _end_of_message(self, start: int) -> int | None:
        end = self._next_separator(start)
        if end is None or end == len(self._buffer):
            return end
        # Checking a wrong length can mean reading far ahead, which is pointless once the writer is known to be wrong.
        may_keep_lengths = self._right_lengths + 1 >= _SHARE_OF_RIGHT_LENGTHS * self._messages
        stated = self._stated_end(start, limits.MESSAGE_BYTES if may_keep_lengths else end - start)
        if stated and stated > end and self._keeps_lengths(stated) and not self._is_mailbox(end, stated):
            end = stated
        self._messages += 1
        self._right_lengths += stated == end
        return end

    def _stated_end(self, start: int, longest: int = limits.MESSAGE_BYTES) -> int | None:
        """Where a message's Content-Length says that it ends, if a separator or the end of the file is there."""
        stated = _LENGTH_OR_BLANK_LINE.search(self._buffer, start, start + _LOOKAHEAD)
        blank = stated and stated[1] and _BLANK_LINE.search(self._buffer, stated.start(), start + _LOOKAHEAD)
        if not (stated and blank) or (after := blank.end() + int(stated[1])) > start + longest:
            return None
        self._holds(after + _LOOKAHEAD)
        if after > len(self._buffer) or not (gap := _LINE_ENDS.match(self._buffer, after)):
            return None
        at_separator = self._buffer[gap.end() - 1] == ord("\n") and _SEPARATOR.match(self._buffer, gap.end())
        return gap.end() if at_separator or gap.end() == len(self._buffer) else None

    def _keeps_lengths(self, following: int) -> bool:
        """Whether the other messages show a writer that keeps lengths right. A sender can write one too."""
        has_next = following < len(self._buffer)
        right = self._right_lengths + (has_next and self._stated_end(following) is not None)
        return right > 0 and right >= _SHARE_OF_RIGHT_LENGTHS * (self._messages + has_next)

    def _is_mailbox(self, start: int, end: int) -> bool:
        """Whether what a length would swallow is whole messages with right lengths of their own."""
        at: int | None = start
        while at is not None and at < end:
            at = self._stated_end(at)
        return at == end

    def _next_separator(self, start: int) -> int | None:
        """Where the next message starts or the stream ends, or None if that is too far away."""
        buffer, position = self._buffer, start
        while position - start <= limits.MESSAGE_BYTES:
            if found := _FROM_LINE.search(buffer, position):
                position = found.start() + 1
                self._holds(position + _LOOKAHEAD)
                if _SEPARATOR.match(buffer, position, position + _LOOKAHEAD):
                    return position
            else:
                position = max(position, len(buffer) - len(b"From "))
                if not self._holds(len(buffer) + 1):
                    return len(buffer)
        return None

    def _skip_message(self) -> None:
        while (end := self._next_separator(0)) is None:
            self._drop(limits.MESSAGE_BYTES - _LOOKAHEAD)
        self._drop(end)
