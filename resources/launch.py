"""How to start SpamLens again, from source or as the self-contained app."""

import sys
from pathlib import Path

from resources import FOLDER

READ_WORKBOOK = "--read-workbook"
"""The argument that makes SpamLens the process that reads a workbook."""
WINDOWED_NAME = "spamlens-window"
"""On Windows, the app's program that opens no console."""


def command() -> list[str]:
    """Arguments follow it. On Windows it has a console, and so standard streams."""
    if _is_app():
        return [str(Path(sys.executable).with_stem("spamlens")) if sys.platform == "win32" else sys.executable]
    return [sys.executable, str(program())]


def window_command() -> list[str]:
    first, *rest = command()
    if sys.platform == "win32":
        first = str(Path(first).with_stem(WINDOWED_NAME if _is_app() else "pythonw"))
    return [first, *rest]


def program() -> Path:
    """A file that an upgrade replaces. The app's modules are no files of their own."""
    return Path(sys.executable) if _is_app() else FOLDER.parent / "main.py"


def _is_app() -> bool:
    return hasattr(sys, "frozen")
