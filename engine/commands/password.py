"""Asks for an account's password on a terminal, or signs in to it in the browser."""

import sys
import threading
from collections.abc import Callable
from getpass import getpass
from typing import TypeVar

from engine.commands.streams import is_terminal
from engine.commands.terminal import showing_progress, warn
from engine.errors import SpamLensError
from engine.sources.imap.address import Address, PasswordNeeded, SignInNeeded, WrongPassword
from engine.sources.imap.passwords import VARIABLE
from engine.triage import Triage
from engine.wording import inert

T = TypeVar("T")

_TRIES = 3


def with_password(triage: Triage, work: Callable[[], T]) -> T:
    """Run `work`, and again with a typed password if it needs one. A command keeps no password."""
    tries, has_terminal = 0, is_terminal(sys.stdin)
    while True:
        try:
            return work()
        except SignInNeeded as need:
            if tries:
                raise
            if not has_terminal:
                raise SpamLensError(f"{need.cause} Sign in from the window, or run this on a terminal.") from need
            warn(need.cause)
            _sign_in(triage, need.address)
            tries += 1
        except PasswordNeeded as need:
            is_wrong = isinstance(need, WrongPassword)
            if tries == _TRIES or not has_terminal:
                if is_wrong:
                    raise
                raise SpamLensError(f"{need.address.name} needs a password; set {VARIABLE}.") from need
            if is_wrong:
                warn(str(need))
            try:
                triage.accounts.use_password(need.address, getpass(f"Password for {inert(need.address.name)}: "))
            except EOFError:
                raise need from None
            tries += 1


def _sign_in(triage: Triage, address: Address) -> None:
    """The tokens go to the keyring, or no command could run without a browser."""
    import webbrowser

    def show(page: str) -> None:
        warn(f"Sign in at {page}")
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()

    registration = triage.accounts.registration(address)
    if not registration.client_id:
        warn("SpamLens needs the client ID of an app that you or your organisation registered; see docs/imap.md.")
        answers = _ask("Client ID"), _ask("Tenant, if the app is for one organisation only")
        registration = triage.accounts.parse_registration(*answers)
    with showing_progress() as progress:
        if not triage.accounts.sign_in_with_browser(address, registration, True, show, progress):
            warn("There is no keyring, so this sign-in lasts for this command only.")


def _ask(question: str) -> str:
    """On standard error, since standard output may be JSON."""
    print(f"{question}: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline()
