"""Asks for an account's password on a terminal."""

import sys
from collections.abc import Callable
from getpass import getpass
from typing import TypeVar

from engine.commands.terminal import warn
from engine.errors import SpamLensError
from engine.inert import inert
from engine.rows.library import Library
from engine.sources.imap.passwords import VARIABLE, PasswordNeeded, WrongPassword

T = TypeVar("T")

_TRIES = 3


def with_password(library: Library, work: Callable[[], T]) -> T:
    """Run `work`, and again with a typed password if it needs one. A command keeps no password."""
    tries = 0
    while True:
        try:
            return work()
        except PasswordNeeded as need:
            is_wrong = isinstance(need, WrongPassword)
            if tries == _TRIES or not (sys.stdin and sys.stdin.isatty()):
                if is_wrong:
                    raise
                raise SpamLensError(f"{need.address.name} needs a password; set {VARIABLE}.") from need
            if is_wrong:
                warn(str(need))
            try:
                library.passwords[need.address.account] = getpass(f"Password for {inert(need.address.name)}: ")
            except EOFError:
                raise need from None
            tries += 1
