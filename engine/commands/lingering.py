"""The process that stays to judge for `spamlens filter`. Windows has neither the fork nor the sockets for it.

Loading the model takes far longer than a verdict, and mail comes in bursts. So the process stays for a while, and
answers later filters on a socket in the profile. It ends as soon as the profile changes.
"""

import fcntl
import os
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from engine.commands.judge import PATIENCE_SECONDS, Judge

assert sys.platform != "win32"

_GLANCE_SECONDS = 1


def ask_lingering(folder: Path, starter: bool, linger: int, raw: bytes) -> bytes:
    """The judge's answer, from a new process if none has stayed. Nothing if that has crashed."""
    address = folder / f"filter-{int(starter)}.socket"
    with suppress(ConnectionError, FileNotFoundError), socket.socket(socket.AF_UNIX) as line:
        line.settimeout(PATIENCE_SECONDS)
        if _connect(line, address) and (answer := _exchange(line, raw)):
            return answer
    near, far = socket.socketpair()
    if not os.fork():
        near.close()
        _serve(far, address, starter, linger)
    far.close()
    with suppress(ConnectionError), near:
        near.settimeout(PATIENCE_SECONDS)
        return _exchange(near, raw)
    return b""


def _connect(line: socket.socket, address: Path) -> bool:
    with suppress(OSError):
        if address.stat().st_uid == os.getuid():
            line.connect(str(address))
            return True
    return False


def _exchange(line: socket.socket, raw: bytes) -> bytes:
    line.sendall(raw)
    line.shutdown(socket.SHUT_WR)
    with line.makefile("rb") as answer:
        return answer.read()


def _serve(first: socket.socket, address: Path, starter: bool, linger: int) -> NoReturn:
    try:
        _detach(first.fileno())
        judge = Judge(address.parent, starter)
        _answer(judge, first)
        if judge.is_open and linger > 0:
            _linger(judge, address, linger)
        judge.close()
    finally:
        os._exit(0)


def _answer(judge: Judge, line: socket.socket) -> None:
    with suppress(OSError), line, line.makefile("rb") as request:
        line.settimeout(PATIENCE_SECONDS)
        line.sendall(judge.answer(request.read()))


def _detach(kept: int) -> None:
    """A delivery agent waits until its pipes are closed."""
    os.setsid()
    os.chdir("/")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    os.closerange(3, kept)
    os.closerange(kept + 1, 1024)


def _linger(judge: Judge, address: Path, seconds: int) -> None:
    """One process a profile stays. Where there can be no socket, as in a very long path, none does."""
    os.umask(0o077)
    with suppress(OSError), address.with_suffix(".lock").open("w") as lock, socket.socket(socket.AF_UNIX) as door:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        address.unlink(missing_ok=True)
        door.bind(str(address))
        try:
            door.listen()
            door.settimeout(_GLANCE_SECONDS)
            last = time.monotonic()
            while time.monotonic() - last < seconds and not judge.is_stale():
                with suppress(TimeoutError), door.accept()[0] as line:
                    if not judge.is_stale():
                        _answer(judge, line)
                        last = time.monotonic()
        finally:
            address.unlink(missing_ok=True)
