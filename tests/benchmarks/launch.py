"""Times the start of the built app beside the checkout's: the median of several runs, taken in turn.

    python -m tests.benchmarks.launch dist/SpamLens/spamlens [--runs 9]

The window counts as started once its event loop answers. It needs a display: use `xvfb-run` where there is none.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from resources import SAMPLE_MAILBOX, launch
from resources.app.check import opened_window

TARGET_RATIO = 1.5


def window(command, profile, settings):
    start = time.perf_counter()
    with opened_window(command, profile, settings):
        return time.perf_counter() - start


def running(*words):
    def seconds(command, profile, settings):
        start = time.perf_counter()
        line = [*command, *words, "--profile", profile]
        subprocess.run(line, input=b"Subject: Hello\n\n", env=settings, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    return seconds


CASES = {
    "The window": window,
    "score, on the sample": running("score", SAMPLE_MAILBOX),
    "filter, with its process waiting": running("filter", "--linger", "5"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    commands = {"app": [arguments.program.absolute()], "checkout": launch.command()}
    print(f"{'Milliseconds':34}{'app':>7}{'checkout':>10}{'ratio':>7}  (target {TARGET_RATIO})")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # A checkout starts from compiled bytecode, whatever this shell says about writing it.
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(folder, "bytecode"))}
        for case, seconds in CASES.items():
            runs = [
                [seconds(command, Path(folder, name), settings) for name, command in commands.items()]
                for _ in range(1 + arguments.runs)
            ]
            # The first run makes the profile and fills the caches.
            app, checkout = map(median, zip(*runs[1:], strict=True))
            print(f"{case:34}{1000 * app:7.0f}{1000 * checkout:10.0f}{app / checkout:7.2f}", flush=True)


if __name__ == "__main__":
    main()
