"""The launcher for Linux desktops, which serves the applications menu and starting at login."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from resources import ICON, launch


def menu_file() -> Path:
    return platformdirs.user_data_path() / "applications" / "spamlens.desktop"


def write(file: Path, arguments: Sequence[str] = ()) -> None:
    """Without arguments, it opens the files that the desktop hands it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(os.fsencode(_text(arguments)))


def _text(arguments: Sequence[str]) -> str:
    command = [*launch.window_command(), *arguments]
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=SpamLens",
        "Comment=Sort spam from good mail, and see why",
        f"Exec={' '.join(map(_argument, command))}" + " %F" * (not arguments),
        # The desktop hides the entry once this file has gone.
        f"TryExec={command[0]}",
        f"Icon={ICON}",
        "Terminal=false",
        "Categories=Network;Email;",
        "Keywords=spam;junk;mail;filter;",
        "StartupWMClass=SpamLens",
    ]
    return "".join(line.replace("\\", "\\\\").replace("\n", "\\n") + "\n" for line in lines)


def _argument(text: str) -> str:
    """Quoted as the Desktop Entry Specification asks."""
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", text).replace("%", "%%") + '"'
