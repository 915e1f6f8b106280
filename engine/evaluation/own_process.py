"""Runs an evaluation in a process of its own, where it cannot hold up the window and can be stopped at once."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol, TypeVar, cast

from engine.errors import SpamLensError
from engine.evaluation.report import Sweep
from engine.evaluation.trial import Trial
from engine.memory import reuse_freed_memory
from engine.progress import Progress

_POLL_SECONDS = 0.05
_Trial = TypeVar("_Trial", bound=Trial)
_Result = TypeVar("_Result")


def sweep(trial: Trial, progress: Progress) -> Sweep:
    """It loads SciPy only in the process that runs it."""
    from engine.evaluation import smoothing

    return smoothing.sweep(trial, progress)


class Runner(Protocol):
    def __call__(self, work: Callable[[_Trial, Progress], _Result], trial: _Trial, progress: Progress) -> _Result: ...


def run_here(work: Callable[[_Trial, Progress], _Result], trial: _Trial, progress: Progress) -> _Result:
    return work(trial, progress)


@contextmanager
def own_process() -> Iterator[Runner]:
    """It starts at once, so that it has loaded by the time that its first trial has been gathered."""
    # A fork would copy the window's threads' locks in whatever state they are in.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()

    def receive(progress: Progress) -> Any:
        while True:
            progress.check()
            was_alive = process.is_alive()
            if ours.poll(_POLL_SECONDS):
                return ours.recv()
            if not was_alive:
                raise EOFError

    def run(work: Callable[[_Trial, Progress], _Result], trial: _Trial, progress: Progress) -> _Result:
        try:
            # It says when it is ready. On Windows, a write to one that died while starting would never end.
            receive(progress)
            ours.send((work, trial))
            while True:
                match receive(progress):
                    case (doing, share):
                        progress.reach(doing, share)
                    case Exception() as error:
                        raise error
                    case result:
                        return cast(_Result, result)
        except (EOFError, ConnectionError) as error:
            raise SpamLensError("The test of the model stopped early, perhaps for lack of memory.") from error

    try:
        yield run
    finally:
        process.kill()
        process.join()
        ours.close()


def _serve(connection: "Connection[Any, Any]") -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    reuse_freed_memory()
    # The connection breaks when the window has gone.
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            connection.send("ready")
            work, trial = connection.recv()
            try:
                connection.send(work(trial, Progress(lambda doing, share: connection.send((doing, share)))))
            except Exception as error:
                connection.send(error)
