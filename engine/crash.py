"""The log of unexpected errors. It says where an error happened, never what it said: that may quote mail."""

import platform
import traceback
from datetime import datetime
from pathlib import Path

from engine import __version__
from engine.store.files import make_private_folder


def write_log(profile_folder: Path, error: BaseException) -> Path | None:
    """Returns the log's path, or None if it cannot be written."""
    lines = [
        f"{datetime.now():%Y-%m-%d %H:%M:%S} SpamLens {__version__}, Python {platform.python_version()},"
        f" {platform.platform()}\n"
    ]
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        seen.append(cause)
        lines += [f"{type(cause).__module__}.{type(cause).__qualname__}\n", *traceback.format_tb(cause.__traceback__)]
        cause = cause.__cause__ or cause.__context__
    log = profile_folder / "errors.log"
    try:
        make_private_folder(profile_folder)
        log.touch(mode=0o600)
        with log.open("a", encoding="utf-8", errors="replace") as file:
            file.writelines([*lines, "\n"])
    except OSError:
        return None
    return log
