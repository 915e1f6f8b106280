"""Everything that a command writes. Mail text goes through here, so it cannot act on the terminal."""

import codecs
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from engine.errors import SpamLensError
from engine.progress import Progress
from engine.wording import inert, inert_json

_INTERRUPTED = 130


def say(*lines: str) -> None:
    text = "".join(f"{inert(line)}\n" for line in lines)
    sys.stdout.write(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def say_json(records: Iterable[object]) -> None:
    """JSON Lines, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(inert_json(msgspec.json.Encoder().encode_lines(records)))


def say_csv(rows: Iterable[Iterable[object]]) -> None:
    """In UTF-8 whatever the locale."""
    from engine.store.spreadsheet import row_writer

    sys.stdout.flush()
    write_row = row_writer(codecs.getwriter("utf-8")(sys.stdout.buffer, "replace"))
    for row in rows:
        write_row(row)


def warn(text: str, command: str = "spamlens") -> None:
    """It never fails. With standard error closed, `print` would write into the command's output."""
    if sys.stderr:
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
        yield Progress((lambda doing, share: show(f"{inert(doing)}… {share:.0%}")) if sys.stderr.isatty() else None)
    finally:
        if width:
            show("")


def reporting_errors(run: Callable[[], int], profile: Path | None) -> int:
    """Run, and turn any failure into one line and an exit status."""
    try:
        status = run()
        if sys.stdout:
            sys.stdout.flush()
        return status
    except SpamLensError as error:
        warn(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        warn(f"{error.strerror or error}: {error.filename}." if error.filename else f"{error.strerror or error}.")
    except Exception as error:
        from engine.crash import write_log
        from engine.store.location import default_folder

        log = write_log(profile or default_folder(), error)
        warn(f"Unexpected {type(error).__name__}" + (f"; the details are in {log}." if log else "."))
    return 1
