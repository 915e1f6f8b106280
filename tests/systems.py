"""What differs between the systems that the tests run on."""

import ctypes
import os
import signal
import sys
from contextlib import contextmanager
from importlib import import_module

import pytest

IS_WINDOWS = sys.platform == "win32"
INFO = ";2," if IS_WINDOWS else ":2,"
"""What comes before the flags in a Maildir's file name. Windows allows no colon there."""
KILLED = -signal.SIGTERM if IS_WINDOWS else -signal.SIGKILL
"""The exit code of a `multiprocessing` process that was killed."""


def lacking(reason):
    """Skip a test that needs a program, unless CI on Linux should have installed it."""
    (pytest.fail if os.environ.get("CI") == "true" and sys.platform == "linux" else pytest.skip)(reason)


def wine_cannot_load(module):
    """Wine 8 lacks a system library that modules written in Rust need. Anywhere else, a failed import is a fault."""
    if IS_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        try:
            import_module(module)
        except ImportError:
            return True
    return False


reads_workbooks = pytest.mark.skipif(wine_cannot_load("python_calamine"), reason="this Wine cannot load calamine")
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows treats files in this way")

SHARE_NOTHING, SHARE_READING, SHARE_ALL = 0, 1, 7


@contextmanager
def held(path, sharing):
    """Have a file open with every right to it, as another program on Windows may."""
    import _winapi

    everything = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE | (0x10000 if sharing == SHARE_ALL else 0)
    handle = _winapi.CreateFile(str(path), everything, sharing, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)
