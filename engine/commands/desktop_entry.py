"""spamlens desktop-entry"""

import sys
from argparse import ArgumentParser, Namespace

from engine.commands.terminal import say
from engine.errors import SpamLensError
from resources import desktop_entry


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out of the menu again")


def run(arguments: Namespace) -> None:
    if sys.platform in ("win32", "darwin"):
        instead = "make a shortcut to spamlens-window" if sys.platform == "win32" else "put the app in Applications"
        raise SpamLensError(f"Desktop entries are for Linux; here, {instead}.")
    entry = desktop_entry.menu_file()
    if arguments.remove:
        entry.unlink(missing_ok=True)
        say(f"Removed {entry}")
        return
    desktop_entry.write(entry)
    say(f"Added SpamLens to the applications menu: {entry}")
