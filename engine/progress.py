"""How a long task tells how far it is, and hears that it should stop."""

from collections.abc import Callable

from engine.errors import Cancelled


class Progress:
    """Passed to long tasks. `report` runs on the task's thread; `cancel` may be called from any thread."""

    def __init__(self, report: Callable[[str, float], None] | None = None) -> None:
        self._report = report
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def past_cancelling(self) -> "Progress":
        """For the rest of a task whose result is already committed: it reports, and runs to its end."""
        return Progress(self._report)

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def reach(self, doing: str, share: float) -> None:
        """Say that a share of the work, from 0 to 1, is done. Raises Cancelled if the task should stop."""
        self.check()
        if self._report:
            self._report(doing, min(share, 1.0))
