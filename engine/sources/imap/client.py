"""IMAPClient, with our own reading of those lawful answers that version 4.1 fails on or misreads."""

import re
import select
import ssl
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from imapclient import IMAPClient, imap_utf7
from imapclient.exceptions import IMAPClientError
from imapclient.response_parser import parse_fetch_response

_QUOTED = rb'"(?:[^"\\]|\\.)*"'
_LISTED = re.compile(rb"\(([^)]*)\) +(NIL|%b) +(%b|.+)" % (_QUOTED, _QUOTED), re.IGNORECASE)
_UID = re.compile(rb"[( ]UID (\d+)", re.IGNORECASE)
_NEWS = ("EXISTS", "EXPUNGE", "FETCH", "VANISHED")

Response = list[Any]
"""One untagged response as imaplib cuts it: pairs of a line and the literal after it, then the last line."""


class ListedFolder(NamedTuple):
    flags: frozenset[bytes]
    """In lower case."""
    delimiter: str
    path: str


class Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, host: str, **options: Any) -> None:
        self._spellings: dict[str, bytes] = {}
        super().__init__(host, **options)
        # IMAPClient turns on imaplib's trace, which would hand mail and the encoded password to any debug log.
        self._imap.debug = 0
        # Dates keep their zones, since Windows has no local time for one such as 1970-01-01.
        self.normalise_times = False

    def folders(self) -> list[ListedFolder]:
        """IMAPClient fails on a name such as `[old` (its issue 583), and reads `007` as 7."""
        found = []
        for first, *_ in self._responses("LIST", "LIST", '""', '"*"'):
            line, literal = first if isinstance(first, tuple) else (first, None)
            if listed := _LISTED.match(line):
                spelling = literal or _unquoted(listed[3])
                self._spellings[path := _decoded(spelling)] = spelling
                delimiter = "" if listed[2].upper() == b"NIL" else _unquoted(listed[2]).decode(errors="replace")
                found.append(ListedFolder(frozenset(listed[1].lower().split()), delimiter, path))
        return found

    def status(self, path: str, facts: Sequence[str]) -> dict[bytes, int]:
        """Those of the facts that the server gives."""
        responses = self._responses("STATUS", "STATUS", self._normalise_folder(path), f"({' '.join(facts)})")
        pairs = re.findall(rb"(\w+) (\d+)", responses[-1][-1].rpartition(b"(")[2]) if responses else []
        return {name.upper(): int(value) for name, value in pairs}

    def message_limit(self) -> int | None:
        """How many messages one command may deal with (RFC 9738)."""
        limits = re.findall(rb"\b(?:MESSAGE|SAVE)LIMIT=([1-9]\d*)", b" ".join(self.capabilities()))
        return min(map(int, limits), default=None)

    def uids(self, *criteria: str | int) -> list[int]:
        """A search, whose answer may come in several lines. Where the server stops at its limit, it goes on below."""
        found: set[int] = set()
        below = None
        while below is None or below > 1:
            self._imap.untagged_responses.pop("MESSAGELIMIT", None)
            rest = ("UID", f"1:{below - 1}") if below else ()
            lines = self._responses("SEARCH", "UID", "SEARCH", *map(str, criteria), *rest)
            page = {int(uid) for [line] in lines for uid in re.findall(rb"\d+", line.partition(b"(")[0])}
            found |= page
            stop = self._imap.untagged_responses.pop("MESSAGELIMIT", None)
            if stop is None and len(page) != self.message_limit():
                break
            named = re.findall(rb"\d+", stop[-1] or b"")[1:] if stop else []
            lowest = int(named[0]) if named else min(page, default=0)
            if below and lowest >= below:
                break
            below = lowest
        return sorted(found)

    def facts(self, uids: Sequence[int], names: Sequence[str]) -> dict[int, dict[bytes, Any]]:
        """A fetch. IMAPClient takes the position in an unasked answer, which has no UID, for another message's UID."""
        found: dict[int, dict[bytes, Any]] = defaultdict(dict)
        wanted = set(uids)
        for response in self._responses("FETCH", "UID", "FETCH", uid_set(uids), f"({' '.join(names)})"):
            for answer in parse_fetch_response(response, uid_is_key=False).values():
                if answer.get(b"UID") in wanted:
                    found[answer[b"UID"]].update(answer)
        return dict(found)

    def messages(self, uids: Sequence[int], found: dict[int, bytes]) -> None:
        """Add whole messages to `found`, also those sent before a no. IMAPClient's parser is slower than a transfer."""
        responses = None
        try:
            responses = self._responses("FETCH", "UID", "FETCH", uid_set(uids), "(BODY.PEEK[])")
        finally:
            for first, *rest in responses or _cut(self._imap.untagged_responses.pop("FETCH", [])):
                if isinstance(first, tuple) and (uid := _UID.search(first[0]) or _UID.search(rest[-1])):
                    found[int(uid[1])] = first[1]

    def transfer(self, verb: str, uids: Sequence[int], path: str) -> None:
        """MOVE or COPY."""
        self._imap.untagged_responses.pop("COPYUID", None)
        self._responses(verb, "UID", verb, ",".join(map(str, uids)), self._normalise_folder(path))

    def receipt(self, uids: Sequence[int]) -> dict[int, tuple[int, int]] | None:
        """For those that the last transfer took, the new UIDVALIDITY and UID. None if the server did not say."""
        found = {}
        for line in filter(None, self._imap.untagged_responses.pop("COPYUID", [])):
            if said := re.fullmatch(rb"(\d+) ([\d:,]+) ([\d:,]+)", line.strip()):
                pairs = zip(uids, _numbers(said[2]), _numbers(said[3]), strict=False)
                found.update({old: (int(said[1]), new) for _, old, new in pairs})
        return found or None

    def start_idling(self) -> None:
        """IMAPClient fails if the server has news before it says to go ahead."""
        self._take_news()
        self._idle_tag = self._imap._command("IDLE")
        while self._imap._get_response() is not None:
            if answer := self._imap.tagged_commands[self._idle_tag]:
                raise IMAPClientError(answer[1][0].decode(errors="replace"))

    def listen(self, seconds: float) -> bool:
        """Whether there is news. IMAPClient overlooks a line that came in one packet with the line before."""
        if not self._has_news():
            self.socket().setblocking(False)
            try:
                self._imap._get_response()
            except (ssl.SSLWantReadError, BlockingIOError):
                select.select([self.socket()], [], [], seconds)
            finally:
                self._set_read_timeout()
            self._imap._check_bye()
        return self._has_news()

    def stop_idling(self) -> bool:
        """Whether there was news."""
        self._imap.send(b"DONE\r\n")
        self._imap._command_complete("IDLE", self._idle_tag)
        return self._take_news()

    def _has_news(self) -> bool:
        return any(name in self._imap.untagged_responses for name in _NEWS)

    def _take_news(self) -> bool:
        return any([self._imap.untagged_responses.pop(name, None) for name in _NEWS])  # noqa: C419

    def _responses(self, name: str, *command: str | bytes) -> list[Response]:
        self._imap.untagged_responses.pop(name, None)
        outcome, words = self._imap._simple_command(*command)
        if outcome != "OK":
            raise IMAPClientError(words[-1].decode(errors="replace"))
        return list(_cut(self._imap.untagged_responses.pop(name, [])))

    def _normalise_folder(self, folder_name: str) -> bytes:
        """As the server spelled it, since not every server's names are proper UTF-7."""
        spelling = self._spellings.get(folder_name) or imap_utf7.encode(folder_name)
        return b'"%b"' % re.sub(rb'(["\\])', rb"\\\1", spelling)


def uid_set(uids: Iterable[int]) -> str:
    runs = ([uid for _, uid in run] for _, run in groupby(enumerate(sorted(uids)), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}:{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _numbers(uids: bytes) -> Iterator[int]:
    for run in uids.split(b","):
        if ends := [int(end) for end in run.split(b":") if end]:
            yield from range(min(ends), max(ends) + 1)


def _cut(pieces: list[Any]) -> Iterator[Response]:
    response = []
    for piece in pieces:
        response.append(piece)
        if not isinstance(piece, tuple):
            yield response
            response = []


def _unquoted(name: bytes) -> bytes:
    return re.sub(rb"\\(.)", rb"\1", name[1:-1]) if name.startswith(b'"') else name.partition(b" (")[0].strip()


def _decoded(spelling: bytes) -> str:
    with suppress(ValueError):
        if imap_utf7.encode(name := str(imap_utf7.decode(spelling))) == spelling:
            return name
    return spelling.decode(errors="replace")
