"""Where Windows treats files differently. On other systems each function does the plain thing."""

import errno
import os
import re
import sys
import time
from collections.abc import Callable
from io import BufferedReader
from pathlib import Path

_EXTENDED, _EXTENDED_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
_DENIED, _SHARING_VIOLATION, _LOCK_VIOLATION = 5, 32, 33
# About two seconds in all: a reader of the cache, or a virus scanner, has let go by then.
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$')
_DEVICE = re.compile(r"^(CON|PRN|AUX|NUL|(?:COM|LPT)[0-9¹²³])(?= *(?:\.|$))", re.IGNORECASE)


def extended(path: Path) -> Path:
    """Spelled so that it, and what is below it, may be longer than the 260 characters that are Windows' default."""
    if sys.platform == "win32" and not (full := os.path.abspath(path)).startswith((_EXTENDED, "\\\\.\\")):  # noqa: PTH100
        return Path(_EXTENDED_SHARE + full[2:] if full.startswith("\\\\") else _EXTENDED + full)
    return path


def plain(path: object) -> str:
    """An extended path as people write it."""
    return re.sub(r"^\\\\\?\\(UNC\\)?", lambda found: "\\\\" if found[1] else "", str(path))


def real_path(path: str | Path) -> Path:
    """With links followed, unless the drive cannot tell where they lead, as RAM disks and cloud drives may not."""
    try:
        return Path(os.path.realpath(path))
    except OSError:
        return Path(os.path.abspath(path))  # noqa: PTH100


def allowed_name(name: str) -> str:
    """The nearest name that a file or folder can have."""
    return _DEVICE.sub(r"\1_", _FORBIDDEN.sub("_", name)) if sys.platform == "win32" else name


def is_in_use(error: OSError) -> bool:
    """Whether another program's hold on the file is the cause."""
    # A read of a locked range, as in Outlook's files, comes as a refusal that names no file.
    is_locked = sys.platform == "win32" and error.errno == errno.EACCES and not error.filename
    return is_locked or getattr(error, "winerror", None) in (_SHARING_VIOLATION, _LOCK_VIOLATION)


def cause_of(error: OSError) -> str:
    """Without a full stop."""
    return "It is in use by another program" if is_in_use(error) else (error.strerror or str(error)).rstrip(".")


def patiently(rename: Callable[[], object]) -> None:
    """Windows neither renames nor replaces a file while anyone has it open."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        try:
            rename()
            return
        except PermissionError:
            time.sleep(pause)
    rename()


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    _READ, _WRITE_DATA, _SHARE_ALL, _EXISTING, _FOLDERS_TOO = 0x80000000, 2, 7, 3, 0x02000000
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.argtypes = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE)
    _create_file.restype = ctypes.c_ssize_t

    def _open(path: str | Path, access: int, flags: int) -> int:
        if (handle := _create_file(os.fspath(path), access, _SHARE_ALL, None, _EXISTING, flags, None)) == -1:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code), os.fspath(path), code)
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

    def open_shared(path: str, _flags: int) -> int:
        """An opener for reading. Python's own would keep a mail program from renaming or deleting the file."""
        return _open(path, _READ, 0)

    def _refusal_to_write(path: Path) -> int:
        try:
            os.close(_open(path, _WRITE_DATA, _FOLDERS_TOO))
        except OSError as error:
            return error.winerror
        return 0

else:
    open_shared = os.open

    def _refusal_to_write(path: Path) -> int:
        return 0


def read_shared(path: Path) -> BufferedReader:
    return open(path, "rb", opener=open_shared)


def may_write(path: Path) -> bool:
    """On Windows, `os.access` does not look at the lists of rights."""
    return os.access(path, os.W_OK) and _refusal_to_write(path) != _DENIED


def is_held(path: Path) -> bool:
    """Whether another program keeps everyone else from writing to it."""
    return _refusal_to_write(path) == _SHARING_VIOLATION
