"""A quick check of a built app: `python -m resources.app.check PROGRAM`.

Each step needs a module, a data file or a process that freezing could lose. The app runs with nothing on its PATH,
and its commands must print what the checkout's print.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import openpyxl
import psutil
from PySide6.QtNetwork import QLocalSocket

from resources import SAMPLE_MAILBOX, launch

_PATIENCE_SECONDS = 180
_MESSAGE = b"From: a@example.org\nSubject: Minutes of the meeting\n\nThe minutes are attached.\n"
_SUBJECTS = ("Вы выиграли приз, получите деньги сегодня", "Протокол собрания в четверг", "Frее рrizе for you")
# Workers start only for a source that takes seconds to read.
_LARGE_BYTES = 100_000_000


class CheckFailed(Exception):
    pass


def run(program: Path) -> int:
    has_failed = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, step in _steps(program.absolute(), Path(scratch)).items():
            try:
                step()
                print(f"ok      {name}", flush=True)
            except (CheckFailed, subprocess.TimeoutExpired) as error:
                print(f"FAILED  {name}: {error}", flush=True)
                has_failed = True
    return int(has_failed)


@contextmanager
def opened_window(command: Sequence[str | Path], profile: Path, settings: Mapping[str, str]) -> Iterator[psutil.Popen]:
    """Enters once the window answers as it answers a second launch, which it does from its event loop."""

    def answers() -> bool:
        line = QLocalSocket()
        for lock in profile.glob("spamlens-*.lock"):
            line.connectToServer(lock.stem)
        return line.waitForConnected(100) and line.write(b"null\n") > 0 and line.waitForReadyRead(30_000)

    with tempfile.TemporaryFile("w+", errors="replace") as said:
        window = psutil.Popen([*map(str, command), "--profile", str(profile)], env=settings, stderr=said)
        try:
            _wait_for("window", answers, window)
            yield window
        except CheckFailed as error:
            said.seek(0)
            raise CheckFailed(f"{error}\n{said.read()}") from None
        finally:
            with suppress(psutil.NoSuchProcess):
                window.kill()
            window.wait()


def _steps(program: Path, folder: Path) -> dict[str, Callable[[], object]]:
    (folder / "list.txt").write_text("\n".join(_SUBJECTS[:2] * 5), encoding="cp1251")
    (folder / "table.csv").write_text("size,kind\n" + "".join(f"{n % 7}.5,{'ab'[n % 7 > 3]}\n" for n in range(60)))
    (folder / "cut.pst").write_bytes(b"!BDN" + bytes(600))
    book = openpyxl.Workbook()
    for subject in ("Subject", *_SUBJECTS):
        book.active.append([subject])
    book.save(folder / "list.xlsx")
    same = partial(_same, program, folder)
    return {
        "the sample, with the starter model": lambda: same("score", "--json", "--explain", SAMPLE_MAILBOX),
        "a list in an old encoding": lambda: same("score", "--json", "list.txt"),
        "a spreadsheet": lambda: same("score", "--json", "list.xlsx"),
        "Outlook's library": lambda: same("score", "cut.pst", status=1),
        "a table": lambda: same("learn", "--target", "kind", "table.csv"),
        "filter, after a label": lambda: (
            same("filter", "--linger", "10"),
            same("learn", "--spam", "-"),
            same("filter", "--linger", "0"),
        ),
        "the Model page's figures": lambda: (same("learn", _labelled(folder)), same("evaluate", "--json")),
        "the window, reading in parallel": lambda: _window(program, folder),
    }


def _labelled(folder: Path) -> Path:
    rows = (f"{words} {n},{label}\n" for n in range(60) for words, label in (("Free prize", "spam"), ("Agenda", "ok")))
    (folder / "labelled.csv").write_text("subject,label\n" + "".join(rows))
    return folder / "labelled.csv"


def _same(program: Path, folder: Path, *words: str | Path, status: int = 0) -> None:
    def outcome(command: Sequence[str | Path], profile: str, settings: Mapping[str, str]) -> tuple[int, bytes]:
        line = [*command, *words, "--profile", profile]
        done = subprocess.run(
            line, input=_MESSAGE, capture_output=True, cwd=folder, env=settings, timeout=_PATIENCE_SECONDS, check=False
        )
        return done.returncode, done.stderr + done.stdout

    app, checkout = outcome([program], "app", _bare()), outcome(launch.command(), "checkout", os.environ)
    if app != checkout or app[0] != status:
        raise CheckFailed(f"the app gave {str(app)[:400]}, and the checkout {str(checkout)[:400]}")


def _window(program: Path, folder: Path) -> None:
    sample, large, profile = SAMPLE_MAILBOX.read_bytes(), folder / "large.mbox", folder / "window"
    with large.open("wb") as file:
        for copy in range(_LARGE_BYTES // len(sample)):
            file.write(sample.replace(b"\nSubject: ", b"\nSubject: %d " % copy))

    def has_worker() -> bool:
        with suppress(psutil.Error):
            return bool(window.children())
        return False

    def blocks() -> int:
        return len(list(profile.rglob("*.rows")))

    windowed = program.with_stem(launch.WINDOWED_NAME) if sys.platform == "win32" else program
    with opened_window([windowed, large], profile, _bare() | {"QT_QPA_PLATFORM": "offscreen"}) as window:
        _wait_for("worker", has_worker, window)
        before = blocks()
        _wait_for("mail read by the workers", lambda: blocks() > before + 1, window)
    if (log := profile / "errors.log").exists():
        raise CheckFailed(log.read_text(encoding="utf-8"))


def _bare() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "LD_", "QT_"))}
    return kept | {"PATH": ""}


def _wait_for(what: str, condition: Callable[[], bool], window: psutil.Popen) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if window.poll() is not None or time.monotonic() > deadline:
            raise CheckFailed(f"there was no {what}")
        time.sleep(0.005)


if __name__ == "__main__":
    sys.exit(run(Path(sys.argv[1])))
