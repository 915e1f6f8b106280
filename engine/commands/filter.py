"""spamlens filter. This process only carries the message, and loads nothing that could crash with it."""

import errno
import math
import shutil
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import NoReturn

from engine.commands.asking import ask
from engine.commands.streams import is_terminal
from engine.commands.terminal import warn
from engine.errors import SpamLensError
from engine.keeping.stamp import stamped
from engine.verdict import Verdict

_STATUS = {Verdict.SPAM: 0, Verdict.OK: 1, Verdict.UNSURE: 2}
_ERROR = 3
_TRY_LATER = 75
"""EX_TEMPFAIL, on which delivery agents keep the message."""
# What follows is passed on unread.
_MOST_BYTES = 64 << 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--status", action="store_true", help="print nothing; exit with 0 for spam, 1 for OK, 2 for unsure, 3 on errors"
    )
    parser.add_argument(
        "--linger",
        type=int,
        default=300,
        metavar="SECONDS",
        help="how long the model stays loaded for the next message (default: %(default)s)",
    )


def on_usage_error(words: list[str]) -> NoReturn:
    """A slip in a recipe must not cost mail, and the usual status of 2 would mean unsure."""
    if is_terminal(sys.stdin):
        sys.exit(_ERROR)
    _finish(b"", _ERROR if "--status" in words else None)


def run(arguments: Namespace) -> None:
    raw, status = b"", _ERROR
    try:
        raw = sys.stdin.buffer.read(_MOST_BYTES)
    except OSError as error:
        warn(f"Cannot read the message: {error.strerror}.")
        sys.exit(_ERROR if arguments.status else _TRY_LATER)
    try:
        verdict, log_odds = ask(arguments.profile, not arguments.no_starter, arguments.linger, raw)
        probability = min(max(0.5 + 0.5 * math.tanh(log_odds / 2), 0.01), 0.99)
        raw, status = stamped(raw, f"{verdict.name.lower()}; probability={probability:.2f}"), _STATUS[verdict]
    except (Exception, KeyboardInterrupt) as error:
        with suppress(Exception):
            warn(str(error) if isinstance(error, SpamLensError) else f"Unexpected {type(error).__name__}.")
    _finish(raw, status if arguments.status else None)


def _finish(start: bytes, status: int | None) -> NoReturn:
    """Without a status, the message goes out."""
    try:
        if status is None:
            if sys.__stdout__ is None:
                raise OSError(errno.EBADF, "there is no standard output")
            # Python's own standard output may be unbuffered, and would then take part of a write for the whole.
            with open(sys.stdout.fileno(), "wb", closefd=False) as out:
                out.write(start)
                shutil.copyfileobj(sys.stdin.buffer, out)
        else:
            while sys.stdin.buffer.read(1 << 20):
                pass
    except OSError as error:
        warn(f"Cannot pass the message on: {error.strerror}.")
        sys.exit(_TRY_LATER if status is None else _ERROR)
    sys.exit(status or 0)
