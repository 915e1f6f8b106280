"""A lock that threads get in turn."""

import threading


class FairLock:
    """A re-entrant lock that a busy thread cannot take straight back while another waits for it.

    With a plain lock, background work that locks block after block keeps a key press waiting until it ends.
    """

    def __init__(self) -> None:
        self._gate = threading.Lock()
        self._lock = threading.Lock()
        self._owner: int | None = None
        self._depth = 0

    def __enter__(self) -> None:
        if self._owner != threading.get_ident():
            with self._gate:
                self._lock.acquire()
            self._owner = threading.get_ident()
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._owner = None
            self._lock.release()
