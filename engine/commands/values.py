"""The kinds of value that options take."""

import sys
from argparse import ArgumentTypeError
from pathlib import Path


def source_argument(text: str) -> str:
    # A variable that a script forgot to set must not stand for the whole working folder.
    if not text:
        raise ArgumentTypeError("it is empty")
    # No shell of Windows' expands a tilde for a program.
    return str(Path(text).expanduser()) if sys.platform == "win32" and text.startswith(("~/", "~\\")) else text


def path_argument(text: str) -> Path:
    """Shells leave the tilde of `--profile=~/Mail` alone."""
    try:
        return Path(source_argument(text)).expanduser()
    except RuntimeError:
        return Path(text)


def text_argument(text: str) -> str:
    """A name that is stored, as opposed to a path, which may hold any bytes."""
    return text.encode(errors="replace").decode()
