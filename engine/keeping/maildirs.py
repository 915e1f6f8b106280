"""Whether a folder on disk is a whole mailbox. A part lacks Junk and Sent, which learning and the guards need."""

from contextlib import suppress
from pathlib import Path

from engine.sources.folders import role_of
from engine.sources.mailboxes.maildir import is_maildir
from engine.sources.source import Role
from engine.store.windows import extended


def has_inbox(root: Path) -> bool:
    """Also if it is empty."""
    return is_maildir(root) or _holds(root, Role.INBOX)


def is_part(root: Path) -> bool:
    """Whether it is one folder of a Maildir, or of a tree of them that has Sent."""
    return is_maildir(root) and (is_maildir(root.parent) or _holds(root.parent, Role.SENT))


def _holds(folder: Path, role: Role) -> bool:
    with suppress(OSError):
        return any(role_of(one.name) == role and is_maildir(one) for one in extended(folder).iterdir())
    return False
