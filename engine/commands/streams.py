"""Makes the standard streams behave alike on every system."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


def prepare_streams() -> None:
    """Without a console a stream is None. `sys.__stdout__` and its fellows still tell that afterwards."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
        elif sys.platform == "win32" and mode == "w" and isinstance(stream, io.TextIOWrapper):
            # Redirected output would get the system's code page, which holds one script at most.
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            stream.reconfigure(encoding=encoding, errors=stream.errors)


def is_terminal(stream: TextIO) -> bool:
    if sys.platform == "win32" and stream.isatty():
        import ctypes
        import msvcrt

        # There `isatty` is also true of NUL, where nobody would ever type the password.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return stream.isatty()


@contextmanager
def writing_output() -> Iterator[None]:
    """Windows calls a write to a pipe that its reader has closed an invalid argument."""
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            raise BrokenPipeError from error
        raise
