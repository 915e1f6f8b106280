"""Starts the window, or runs a command."""

import os
import sys

from resources.launch import READ_WORKBOOK


def main() -> int:
    # SpamLens does no large matrix products, and idle BLAS threads take time from the start and from the readers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:] == [READ_WORKBOOK]:
        from engine.sources.tabular.workbook_process import serve

        serve()
        return 0

    from engine import __version__
    from engine.commands.arguments import parse
    from engine.commands.streams import prepare_streams
    from engine.commands.terminal import reporting_errors

    prepare_streams()
    arguments = parse(sys.argv[1:], _show_failure)

    def run() -> int:
        if arguments.command:
            arguments.command(arguments)
            return 0
        from gui.app import run as run_window

        return run_window(arguments.paths, arguments.profile, not arguments.no_starter, __version__, arguments.tray)

    return reporting_errors(run, arguments.profile, None if arguments.command else _show_failure)


def _show_failure(cause: str) -> None:
    from gui.system_check import show_failure

    show_failure(cause)


if __name__ == "__main__":
    sys.exit(main())
