"""Look-ups in big tables mostly wait for memory, and NumPy lets a second thread run meanwhile."""

from collections.abc import Callable, Sequence
from typing import TypeVar

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")


def on_two_threads(work: Callable[[_Piece], _Result], pieces: Sequence[_Piece]) -> list[_Result]:
    """The results in order. A few pieces are not worth a thread."""
    if len(pieces) < 4:
        return list(map(work, pieces))
    from concurrent.futures import ThreadPoolExecutor

    half = len(pieces) // 2
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(lambda: list(map(work, pieces[half:])))
        return [*map(work, pieces[:half]), *second.result()]
