"""Reads a workbook in a process of its own, which is ended if it grows too large.

Calamine lays every sheet out in full, with a copy of a shared or repeated text in each cell, and aborts if it cannot.
So a few hundred bytes can ask for gigabytes, in more ways than a look at the file could rule out.
"""

import io
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from threading import Event, Thread
from typing import TYPE_CHECKING

import msgspec

from engine.sources import limits
from resources import launch

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Sheets = dict[str, list[bytes]]
"""By name, each sheet's rows in runs of MessagePack."""

_TOO_MUCH = "unpacks to far more than its size; delete any stray far cells, or save it as CSV"
_UNREADABLE = "is not mail or a workbook that can be read"
_CELLS_AT_A_TIME = 20_000
_CELLS_WORTH_A_ROW = 10
_LOOK_SECONDS = 0.01


def read_apart(data: bytes) -> Sheets | str:
    """The visible sheets that hold anything, or the rest of a sentence on why they cannot be read."""
    command = [*launch.command(), launch.READ_WORKBOOK]
    pipe, done, outgrown = subprocess.PIPE, Event(), Event()
    no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, creationflags=no_window
    ) as child:
        most = limits.WORKBOOK_MEMORY + limits.WORKBOOK_GROWTH * len(data)
        guard = Thread(target=_guard, args=(child, most, done, outgrown))
        guard.start()
        try:
            answer, _ = child.communicate(data)
        finally:
            done.set()
            guard.join()
            child.kill()
    if child.returncode:
        # Calamine aborts when it is refused memory; status 1 is an error of Python's.
        return _TOO_MUCH if outgrown.is_set() or child.returncode != 1 else _UNREADABLE
    found: Sheets | str = msgspec.msgpack.decode(answer)
    return found


def _guard(child: "subprocess.Popen[bytes]", most: int, done: Event, outgrown: Event) -> None:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(child.pid)
        while not done.wait(_LOOK_SECONDS):
            # On Windows, a virtual environment's Python only launches the real one.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            if sum(member.memory_info().rss for member in family) > most:
                outgrown.set()
                child.kill()
                return


def serve() -> None:
    sys.stdout.buffer.write(msgspec.msgpack.encode(_read(sys.stdin.buffer.read())))


def _read(data: bytes) -> Sheets | str:
    import python_calamine as calamine

    sheets: Sheets = {}
    bytes_left, rows_left = limits.WORKBOOK_TEXT + limits.WORKBOOK_GROWTH * len(data), limits.PACKED_ROWS + len(data)
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for about in book.sheets_metadata:
                if about.typ != calamine.SheetTypeEnum.WorkSheet or about.visible != calamine.SheetVisibleEnum.Visible:
                    continue
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                rows = _rows(sheet)
                while sheet.height and (run := list(islice(rows, _CELLS_AT_A_TIME // sheet.width + 1))):
                    sheets.setdefault(about.name, []).append(packed := msgspec.msgpack.encode(run))
                    bytes_left -= len(packed)
                    rows_left -= sum(1 + len(row) // _CELLS_WORTH_A_ROW for row in run if row)
                    if min(bytes_left, rows_left) < 0:
                        return _TOO_MUCH
    except calamine.PasswordError:
        return "is protected by a password; save a copy without one"
    except calamine.CalamineError as error:
        return (
            "has cells too far apart to read; delete the stray ones" if "limit exceeded" in str(error) else _UNREADABLE
        )
    return sheets


def _rows(sheet: "CalamineSheet") -> Iterator[list[str]]:
    for row in sheet.iter_rows():
        yield [cell if isinstance(cell, str) else _text(cell) for cell in row] if row.count("") < len(row) else []


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)
