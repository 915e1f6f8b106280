"""spamlens watch"""

import signal
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue

from engine.catalog.remembered import Remembered
from engine.cleanup.outcome import Arrival, Deed, DeedKind, Round
from engine.commands.opening import open_profile
from engine.commands.password import with_password
from engine.commands.terminal import flush, say, say_json, showing_progress, warn
from engine.commands.values import source_argument
from engine.errors import Cancelled, DamagedProfile, SpamLensError
from engine.item import format_id
from engine.keeping.listening import file_changes
from engine.memory import return_freed_memory
from engine.progress import Progress
from engine.sources.imap.address import PasswordNeeded, parse_address
from engine.sources.source import is_account
from engine.triage import Triage
from engine.verdict import Decider, Verdict
from engine.wording import counted, inert, percent

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 1.0, 300.0
_DEAF_SECONDS = 30
_TIDY_SECONDS = 3600


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", type=source_argument, nargs="+", metavar="PATH", help="an account or a mailbox")
    parser.add_argument("--apply", action="store_true", help="quarantine new spam in the Inbox")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("--resume", action="store_true", help="end a pause: quarantine the mail that waits, and exit")


def run(arguments: Namespace) -> None:
    with suppress(Cancelled), open_profile(arguments) as triage:
        watch = _Watch(triage, arguments.apply or arguments.resume, arguments.json)
        try:
            for path in arguments.paths:
                watch.begin(path, arguments.resume)
            if not arguments.resume:
                watch.go_on()
        finally:
            watch.stopping.cancel()


def _stop(*_: object) -> None:
    """As Ctrl+C does, but with exit status 0. The journal has whatever was under way."""
    raise SystemExit(0)


def _needs_user(error: SpamLensError) -> bool:
    """More tries with a bad password would lock the account."""
    return isinstance(error, PasswordNeeded | DamagedProfile) or isinstance(error.__cause__, PasswordNeeded)


class _Watch:
    def __init__(self, triage: Triage, moves: bool, as_json: bool) -> None:
        self._triage, self._moves, self._as_json = triage, moves, as_json
        self.stopping = Progress()
        self._records: dict[int, Remembered] = {}
        self._listeners: set[tuple[int, bool]] = set()
        self._changed: SimpleQueue[int] = SimpleQueue()
        self._due: dict[int, float] = {}
        self._patience: dict[int, float] = {}
        self._troubles: dict[int, str] = {}
        self._first_rounds: list[tuple[Remembered, Round]] = []

    def begin(self, path: str, resumes: bool) -> None:
        """A mistake ends the command here. An account that has been read before may be out of reach, as at boot."""
        triage, known = self._triage, {record.id for record in self._triage.sources.remembered()}
        record = triage.keeping.adopt(path, self.stopping)
        self._records[record.id] = record
        try:
            with showing_progress() as progress:
                first = partial(triage.keeping.tend, record.id, self._moves, progress, resumes or None)
                done = with_password(triage, first)
        except SpamLensError as error:
            if record.id not in known:
                triage.sources.forget(record.id)
            if resumes or record.id not in known or not is_account(record.location) or _needs_user(error):
                raise
            self._put_off(record.id, error)
            return
        if resumes:
            self._report(record, done)
        else:
            self._first_rounds.append((record, done))

    def go_on(self) -> None:
        signal.signal(signal.SIGTERM, _stop)
        names = ", ".join(record.name for record in self._records.values())
        doing = "new spam goes to quarantine" if self._moves else "nothing is moved without --apply"
        print(f"Watching {inert(names)}; {doing}", file=sys.stderr, flush=True)
        while self._first_rounds:
            self._report(*self._first_rounds.pop(0))
        for source_id in self._records:
            self._listen(source_id)
        tidied = time.monotonic()
        while True:
            return_freed_memory()
            self._wait()
            for source_id in [number for number, due in self._due.items() if due <= time.monotonic()]:
                del self._due[source_id]
                self._tend(source_id)
            if time.monotonic() - tidied > _TIDY_SECONDS:
                self._triage.tidy()
                tidied = time.monotonic()

    def _wait(self) -> None:
        """Until a round is due. On Windows, Ctrl+C cannot end a wait, so each is short."""
        while not any(due <= time.monotonic() for due in self._due.values()) or not self._changed.empty():
            with suppress(Empty):
                self._due[self._changed.get(timeout=1)] = 0

    def _tend(self, source_id: int) -> None:
        record = self._records[source_id]
        try:
            done = with_password(self._triage, partial(self._round, source_id))
        except SpamLensError as error:
            if _needs_user(error) or record.id not in {one.id for one in self._triage.sources.remembered()}:
                raise
            self._put_off(source_id, error)
            return
        if self._patience.pop(source_id, None):
            self._tell(source_id, "working again.")
        self._report(record, done)
        self._listen(source_id)

    def _round(self, source_id: int) -> Round:
        return self._triage.keeping.tend(source_id, self._moves, self.stopping)

    def _put_off(self, source_id: int, error: SpamLensError) -> None:
        patience = self._patience.get(source_id, _FIRST_RETRY_SECONDS / 2)
        self._patience[source_id] = patience = min(2 * patience, _LAST_RETRY_SECONDS)
        self._due[source_id] = time.monotonic() + patience
        self._tell(source_id, f"{error} SpamLens keeps trying.")

    def _tell(self, source_id: int, trouble: str) -> None:
        if self._troubles.get(source_id) != trouble:
            self._troubles[source_id] = trouble
            warn(f"{self._records[source_id].name}: {trouble}")

    def _listen(self, source_id: int) -> None:
        """Mail that is rescued from Junk before it was seen there would pass for new, so Junk has a listener too."""
        record = self._records[source_id]
        for in_junk in (False, True) if is_account(record.location) else (False,):
            if (source_id, in_junk) not in self._listeners:
                self._listeners.add((source_id, in_junk))
                threading.Thread(target=self._hear, args=(record, in_junk), name="watch", daemon=True).start()

    def _hear(self, record: Remembered, in_junk: bool) -> None:
        if is_account(record.location):
            changes = self._triage.accounts.changes(parse_address(record.location), self.stopping, in_junk)
        else:
            changes = file_changes(self._triage.sources, record, self.stopping)
        try:
            with suppress(Cancelled):
                for _ in changes:
                    self._changed.put(record.id)
        finally:
            # The round that follows says why, or listens anew.
            time.sleep(_DEAF_SECONDS)
            self._listeners.remove((record.id, in_junk))
            self._changed.put(record.id)

    def _report(self, record: Remembered, done: Round) -> None:
        for deed in done.learned:
            warn(_lesson(deed))
        for arrival in done.arrivals:
            facts = _facts(record, arrival)
            if self._as_json:
                say_json([facts])
            else:
                say(_line(arrival, facts))
        flush()
        if done.paused:
            self._tell(
                record.id,
                f"paused, since far more mail than usual looks like spam ({counted(done.paused, 'message')} so far)."
                f" `spamlens cleanup {record.location}` lists it, and `spamlens watch --resume {record.location}`"
                " quarantines it and goes on.",
            )


def _lesson(deed: Deed) -> str:
    label = "Spam" if deed.kind == DeedKind.LEARNED_SPAM else "OK"
    return f"Learned {format_id(deed.item)} as {label}. {deed.why}."


def _facts(record: Remembered, arrival: Arrival) -> dict[str, object]:
    snapshot, row = arrival.snapshot, arrival.snapshot.catalog.row(arrival.row)
    return {
        "id": format_id(row.id),
        "subject": row.subject,
        "sender": row.sender,
        "verdict": Verdict(snapshot.verdict[arrival.row]).name.lower(),
        "decided_by": Decider(snapshot.decided_by[arrival.row]).name.lower(),
        "log_odds": float(snapshot.log_odds[arrival.row]),
        "source": record.name,
        "folder": ", ".join(folder.name for folder in row.folders),
        "moved": arrival.is_moved,
        "left_out": arrival.left_out or None,
    }


def _line(arrival: Arrival, facts: dict[str, object]) -> str:
    decider, log_odds = Decider(arrival.snapshot.decided_by[arrival.row]), arrival.snapshot.log_odds[arrival.row]
    by = {Decider.USER: "you", Decider.RULE: "rule"}.get(decider) or percent(log_odds)
    fate = "quarantined" if arrival.is_moved else arrival.left_out and f"left: {arrival.left_out.lower()}"
    note, sender = fate or facts["folder"], facts["sender"]
    return f"{facts['id']}  {facts['verdict']:6} {by:>4}  {f'[{note}]  ' if note else ''}{facts['subject']}" + (
        f"  <{sender}>" if sender else ""
    )
