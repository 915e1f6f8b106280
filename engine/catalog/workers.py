"""Runs jobs on several cores, a few ahead of the one that is being waited for."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from functools import partial
from multiprocessing import connection
from typing import Any, TypeVar

from engine.errors import SpamLensError
from engine.memory import return_freed_memory, reuse_freed_memory
from engine.progress import Progress

T = TypeVar("T")

_MOST_WORKERS = 4
_CANCEL_POLL_SECONDS = 0.05


def in_parallel(jobs: Iterator[tuple[T, Callable[[], None] | None]], forks: bool, progress: Progress) -> Iterator[T]:
    """Yield each value, in order, once the job that came with it, if any, is done. Jobs must pickle."""
    count = min(_cores(), _MOST_WORKERS)
    context = multiprocessing.get_context("fork" if forks else "spawn")
    # What this process has freed makes room for them.
    return_freed_memory()
    stopped, stop = context.Pipe(duplex=False)
    workers = ProcessPoolExecutor(count, context, _prepare_worker, (stopped,))
    waiting: deque[tuple[T, Future[None] | None]] = deque()

    def finished(keep: int) -> Iterator[T]:
        while waiting and (len(waiting) > keep or not waiting[0][1] or waiting[0][1].done()):
            value, future = waiting.popleft()
            while future and wait([future], _CANCEL_POLL_SECONDS).not_done:
                progress.check()
            if future:
                future.result()
            yield value

    try:
        for value, job in jobs:
            waiting.append((value, workers.submit(job if forks else partial(_then_shrink, job)) if job else None))
            yield from finished(keep=2 * count)
        yield from finished(keep=0)
    except BrokenExecutor as error:
        raise SpamLensError("A process that was reading mail was ended, perhaps for lack of memory.") from error
    finally:
        stop.send(None)
        workers.shutdown()


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _then_shrink(job: Callable[[], None]) -> None:
    job()
    # Beside a window, memory counts for more: this saves 30 MB a worker, and costs 3% of its time.
    return_freed_memory()


def _prepare_worker(stopped: Any) -> None:
    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        connection.wait([stopped, parent.sentinel])
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reuse_freed_memory()
    # Parsing makes millions of short-lived objects and next to no cycles.
    gc.freeze()
    gc.set_threshold(100_000)
