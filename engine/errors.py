"""The errors that are meant for the user."""


class SpamLensError(Exception):
    """Something the user can act on. Its text is one plain sentence that names the cause."""


class Cancelled(Exception):
    """The user stopped a long task."""
