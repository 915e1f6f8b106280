"""Everything that a command writes. Mail text goes through here, so it cannot act on the terminal."""

import codecs
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from engine.commands.streams import is_terminal, writing_output
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.store.windows import cause_of, plain
from engine.wording import inert, inert_json

_INTERRUPTED = 130


@writing_output()
def say(*lines: str) -> None:
    text = "".join(f"{inert(line)}\n" for line in lines)
    sys.stdout.write(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


@writing_output()
def say_json(records: Iterable[object]) -> None:
    """JSON Lines, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(inert_json(msgspec.json.Encoder().encode_lines(records)))


@writing_output()
def say_csv(rows: Iterable[Iterable[object]]) -> None:
    """In UTF-8 whatever the locale."""
    from engine.store.spreadsheet import row_writer

    sys.stdout.flush()
    write_row = row_writer(codecs.getwriter("utf-8")(sys.stdout.buffer, "replace"))
    for row in rows:
        write_row(row)


@writing_output()
def flush() -> None:
    sys.stdout.flush()


def warn(text: str, command: str = "spamlens") -> None:
    """It never fails."""
    try:
        print(f"{command}: {inert(text)}", file=sys.stderr)
    except OSError:
        # Python would try again at exit, and then change the exit status.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Progress goes to standard error, on a terminal only."""
    width = 0

    def show(text: str) -> None:
        nonlocal width
        print(f"\r{text:{width}}\r", end="", file=sys.stderr, flush=True)
        width = len(text)

    try:
        yield Progress((lambda doing, share: show(f"{inert(doing)}… {share:.0%}")) if is_terminal(sys.stderr) else None)
    finally:
        if width:
            show("")


def reporting_errors(run: Callable[[], int], profile: Path | None, show: Callable[[str], None] | None = None) -> int:
    """Run, and turn any failure into one line and an exit status. `show` gets that line too."""
    try:
        status = run()
        flush()
        return status
    except SpamLensError as error:
        cause = str(error)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        cause = f"{cause_of(error)}: {plain(error.filename)}." if error.filename else f"{cause_of(error)}."
    except Exception as error:
        from engine.crash import write_log
        from engine.store.location import default_folder

        log = write_log(profile or default_folder(), error)
        cause = f"Unexpected {type(error).__name__}" + (f"; the details are in {log}." if log else ".")
    warn(cause)
    if show:
        show(cause)
    return 1
