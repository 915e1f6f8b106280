"""Finds out why the window cannot start, and says so in a sentence. Left to itself, Qt would abort the process."""

import ctypes
import os
import re
import sys
from pathlib import Path

from engine.errors import SpamLensError
from engine.wording import inert

# Most Debian packages are named for their library's file; these are not.
_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0", "libz.so.1": "zlib1g"}
_USUAL = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0"
    " libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_TITLE = "SpamLens cannot start"
_WINDOWS_ERROR_BOX = 0x10010  # MB_ICONERROR | MB_SETFOREGROUND


def check_qt() -> None:
    try:
        from PySide6 import QtCore, QtSvg, QtWidgets  # noqa: F401
    except ImportError as error:
        raise missing_library(error) from error
    if sys.platform in ("win32", "darwin"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if not platform and not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        raise SpamLensError("There is no display to open the window on; `spamlens --help` lists the commands.")
    if platform == "xcb" or not (platform or os.environ.get("WAYLAND_DISPLAY")):
        plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
        if (plugin := plugins / "platforms" / "libqxcb.so").exists():
            try:
                ctypes.CDLL(str(plugin))
            except OSError as error:
                raise missing_library(error) from error
            _check_x_server()


def show_failure(cause: str) -> None:
    """For those who started SpamLens with a click, and so never see standard error."""
    widgets = sys.modules.get("PySide6.QtWidgets")
    if widgets and widgets.QApplication.instance() and widgets.QApplication.platformName() != "offscreen":
        from gui.widgets.dialogs import tell

        tell(None, _TITLE, cause).exec()
    elif sys.platform == "win32" and sys.__stderr__ is None:
        ctypes.windll.user32.MessageBoxW(None, inert(cause), _TITLE, _WINDOWS_ERROR_BOX)


def missing_library(error: Exception) -> SpamLensError:
    found = re.search(r"(lib[\w.+-]+?)\.so\.(\d+): cannot open", str(error))
    if not found:
        return SpamLensError(f"The window cannot start, because Qt did not load: {error}.")
    name, version = found.groups()
    library = f"{name}.so.{version}"
    package = _PACKAGES.get(library, f"{name.lower()}{'-' if name[-1].isdigit() else ''}{version}")
    others = " ".join(usual for usual in _USUAL.split() if usual != package)
    return SpamLensError(
        f"The window needs the system library {library}, which is in the package {package} on Debian and Ubuntu;"
        f" to get it with the others that Qt uses, run: sudo apt install {package} {others}"
    )


def _check_x_server() -> None:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    has_failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    if has_failed:
        raise SpamLensError(
            f"The display {os.environ.get('DISPLAY', '')!r} does not answer, so the window cannot open."
        )
