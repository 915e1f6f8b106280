"""Runs jobs on several cores, a few ahead of the one that is being waited for."""

import gc
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from multiprocessing import get_context
from typing import TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from engine.errors import SpamLensError
from engine.memory import reuse_freed_memory
from engine.progress import Progress

T = TypeVar("T")

_MOST_WORKERS = 4
# Workers whose parent was killed end by themselves after this long.
_IDLE_SECONDS = 10
_CANCEL_POLL_SECONDS = 0.05


def in_parallel(jobs: Iterator[tuple[T, Callable[[], None] | None]], progress: Progress) -> Iterator[T]:
    """Yield each value, in order, once the job that came with it, if any, is done. Jobs must pickle."""
    count = min(cpu_count(), _MOST_WORKERS)
    # A forked worker has nothing to import, which saves half a second. Forking is safe only without other threads.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = get_context("fork") if can_fork else None
    workers = ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, context=context, initializer=_prepare_worker)
    waiting: deque[tuple[T, Future[None] | None]] = deque()

    def finished(keep: int) -> Iterator[T]:
        while waiting and (len(waiting) > keep or not waiting[0][1] or waiting[0][1].done()):
            value, future = waiting.popleft()
            while future and wait([future], _CANCEL_POLL_SECONDS).not_done:
                progress.check()
            if future:
                future.result()
            yield value

    is_done = False
    try:
        for value, job in jobs:
            waiting.append((value, workers.submit(job) if job else None))
            yield from finished(keep=2 * count)
        yield from finished(keep=0)
        is_done = True
    except BrokenExecutor as error:
        raise SpamLensError("A process that was reading mail was ended, perhaps for lack of memory.") from error
    finally:
        workers.shutdown(kill_workers=not is_done)


def _prepare_worker() -> None:
    reuse_freed_memory()
    # Parsing makes millions of short-lived objects and next to no cycles.
    gc.set_threshold(100_000)
