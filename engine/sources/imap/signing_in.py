"""Tries a password that the user has typed, before it is used or kept."""

from engine.progress import Progress
from engine.sources.imap.address import Address
from engine.sources.imap.connection import Connection
from engine.sources.imap.passwords import drop_password, keep_password


def sign_in(address: Address, password: str, keep: bool, passwords: dict[str, str], progress: Progress) -> bool:
    """Afterwards `passwords` has it for this run. Returns whether the keyring has it too."""
    Connection(address, {address.account: password}, progress).close()
    passwords[address.account] = password
    if keep:
        return keep_password(address, password)
    drop_password(address)
    return False
