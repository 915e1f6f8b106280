"""spamlens desktop-entry"""

import re
import sys
from argparse import ArgumentParser, Namespace

import platformdirs

from engine.commands.terminal import say
from engine.errors import SpamLensError
from engine.store.files import replacing
from resources import FOLDER, ICON


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out of the menu again")


def run(arguments: Namespace) -> None:
    if sys.platform in ("win32", "darwin"):
        raise SpamLensError("Desktop entries are for Linux; here, make a shortcut to spamlens-window.")
    entry = platformdirs.user_data_path() / "applications" / "spamlens.desktop"
    if arguments.remove:
        entry.unlink(missing_ok=True)
        say(f"Removed {entry}")
        return
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=SpamLens",
        "Comment=Sort spam from good mail, and see why",
        f"Exec={_argument(sys.executable)} {_argument(str(FOLDER.parent / 'main.py'))} %F",
        f"Icon={ICON}",
        "Terminal=false",
        "Categories=Network;Email;",
        "Keywords=spam;junk;mail;filter;",
        "StartupWMClass=SpamLens",
    ]
    entry.parent.mkdir(parents=True, exist_ok=True)
    with replacing(entry) as draft:
        draft.write_text("".join(line.replace("\\", "\\\\") + "\n" for line in lines), encoding="utf-8")
    say(f"Added SpamLens to the applications menu: {entry}")


def _argument(text: str) -> str:
    """Quoted as the Desktop Entry Specification asks."""
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", text).replace("%", "%%") + '"'
