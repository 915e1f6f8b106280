"""Takes only the plug-ins that a desktop window uses. The others would bring QML, PDF and image libraries along."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_WANTED = re.compile(
    r"platforms/(lib)?q(windows|cocoa|xcb|wayland|offscreen)|platformthemes/|wayland-(shell|decoration)"
    r"|platforminputcontexts/lib(compose|ibus)|(iconengines|imageformats)/(lib)?qsvg"
)

hiddenimports, _plugins, _ = add_qt6_dependencies(__file__)
binaries = [(file, folder) for file, folder in _plugins if _WANTED.search(Path(file).as_posix())]
