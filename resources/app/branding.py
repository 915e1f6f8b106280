"""The icon and name that Windows and macOS show for the app."""

import sys
from pathlib import Path

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from engine import __version__
from resources import ICON


def icon(folder: Path) -> Path:
    """PyInstaller, with Pillow, makes each system's format and sizes from it."""
    file, image = folder / "spamlens.png", QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    if not image.save(str(file)):
        raise SystemExit(f"Qt could not write {file}.")
    return file


def facts() -> object:
    """Windows names a program by these in its notifications and in the Task Manager."""
    if sys.platform != "win32":
        return None
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")[:3]), 0)
    words = {"FileDescription": "SpamLens", "ProductName": "SpamLens", "ProductVersion": __version__}
    # The numbers stand for American English, in Unicode.
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in words.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 0x04B0])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])
