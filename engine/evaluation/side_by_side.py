"""Runs the models of an evaluation two at a time."""

from collections.abc import Callable, Iterable
from typing import TypeVar

_Result = TypeVar("_Result")


def side_by_side(jobs: Iterable[Callable[[], _Result]]) -> list[_Result]:
    """The results in order. Jobs are drawn as they are needed, by one thread at a time."""
    # Provisional figures need no joblib, and would wait 60 ms for it.
    from joblib import Parallel, delayed

    # Threads share the trial, and end with the process that Cancel kills.
    results: list[_Result] = Parallel(2, prefer="threads", pre_dispatch="n_jobs")(delayed(job)() for job in jobs)
    return results
