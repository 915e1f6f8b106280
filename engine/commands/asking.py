"""Gets a verdict for `spamlens filter` from another process, so that a crash there costs no mail."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.commands.judge import PATIENCE_SECONDS, Judge
from engine.errors import SpamLensError
from engine.store.location import default_folder
from engine.verdict import Verdict

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


def ask(profile: Path | None, starter: bool, linger: int, raw: bytes) -> tuple[Verdict, float]:
    """A message's verdict and log odds."""
    folder = (profile or default_folder()).absolute()
    try:
        if sys.platform == "win32":
            answer = _ask_once(folder, starter, raw)
        else:
            from engine.commands.lingering import ask_lingering

            answer = ask_lingering(folder, starter, linger, raw)
    except TimeoutError:
        raise SpamLensError(f"No verdict came in {PATIENCE_SECONDS} seconds; is the profile locked?") from None
    found = json.loads(answer or b'"The process that judges mail ended without a verdict."')
    if isinstance(found, str):
        raise SpamLensError(found)
    return Verdict(found[0]), found[1]


def _ask_once(folder: Path, starter: bool, raw: bytes) -> bytes:
    """Nothing if the process that judges has crashed."""
    import multiprocessing
    from multiprocessing.connection import wait

    near, far = multiprocessing.Pipe()
    judge = multiprocessing.Process(target=_answer_once, args=(far, folder, starter), daemon=True)
    judge.start()
    far.close()

    def receive() -> bytes:
        if not wait([near, judge.sentinel], PATIENCE_SECONDS):
            raise TimeoutError
        if not near.poll():
            raise EOFError
        return near.recv_bytes()

    with suppress(EOFError, ConnectionError), near:
        # Until the judge has taken its end of the pipe, its death does not break the pipe, and a write would never end.
        receive()
        near.send_bytes(raw)
        return receive()
    return b""


def _answer_once(line: "Connection[bytes, bytes]", folder: Path, starter: bool) -> None:
    line.send_bytes(b"ready")
    judge = Judge(folder, starter)
    answer = judge.answer(line.recv_bytes())
    judge.close()
    line.send_bytes(answer)
