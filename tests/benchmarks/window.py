"""Times the real window on 100,000 whole messages and on 1,000,000 subject lines, with half of each taught.

    python -m tests.benchmarks.window MAIL.mbox [--labels FILE] [--scale 0.1] [--only messages] [--work DIR]
    python -m tests.benchmarks.window --open PATH...

`growing_mail.py` makes enough mail from MAIL.mbox. FILE has `spam` or
`ok` on one line for each message; without it, the starter model's lean stands in for the labels. It needs a display:
use `xvfb-run` where there is none. Each window is a process of its own, driven by key events.
With --open, it only times opening each PATH in a new profile.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from math import inf
from pathlib import Path

import numpy as np

from engine.catalog.block import VERSION
from engine.progress import Progress
from engine.sources.mailboxes.mbox import write_message
from engine.triage import Triage
from engine.verdict import OK, SPAM
from tests.benchmarks import growing_mail
from tests.benchmarks.processes import megabytes_over_time

SIZES = {"messages": 100_000, "lines": 1_000_000}
TARGETS = {
    "Launch to a usable window": 800,
    "Open a new source to first coloured rows": 1000,
    "Cancel": 500,
    "Launch with a known source to the full list": 2000,
    "Relabel to visible rows and bars (95th percentile)": 50,
    "Relabel to every row and count": 300,
    "Select a row to bars and preview": 30,
    "Sort": 200,
    "Change view": 200,
    "Review queue": 200,
    "Search keystroke": 200,
    "Select all": 200,
    "Group": 200,
    "Label 50,000 selected rows": 3000,
    "Undo that": 3000,
    "Add a rule": 300,
    "Export": None,
    "Model page, first figures": None,
    "Model page": None,
    "Clean up preview": None,
    "Quit": 500,
    "Longest stall of the event loop": 100,
    "Peak memory, all processes (MB)": {"messages": 500, "lines": 600},
    "The same, with Export and the Model page": 800,
}


def build(kind, raws, count, path):
    with path.open("wb") as file:
        if kind == "lines":
            file.writelines(f"{line}\n".encode() for line in growing_mail.lines(raws, count))
        else:
            for raw in growing_mail.messages(raws, count):
                write_message(file, raw)


def teach_half(source, profile, labels):
    with Triage(profile) as triage:
        triage.sources.open(source, Progress())
        snapshot = triage.snapshot
        rows = np.arange(0, len(snapshot) // 2)
        is_spam = np.array(labels)[rows % len(labels)] == "spam" if labels else snapshot.log_odds[rows] > 0
        # Both kinds in turn, as a user's labels come.
        for some in np.array_split(rows, 10):
            for label, chosen in ((OK, ~is_spam[some]), (SPAM, is_spam[some])):
                triage.label(snapshot.catalog, some[chosen], label, Progress())
        triage.rescore(Progress())


def drive(scenario, profile, source, figures):
    # As the main module, the driver would run again in each worker process that the app spawns.
    command = [
        sys.executable,
        "-c",
        "import tests.benchmarks.window_driver",
        scenario,
        profile,
        source,
        str(time.time()),
    ]
    # An installed app starts from compiled bytecode, whatever this shell says about writing it.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(profile.parent / "bytecode")}
    with tempfile.TemporaryFile() as output:
        sizes = megabytes_over_time(command, stdout=output, env=environment)
        ended = time.time()
        output.seek(0)
        found = json.load(output)
    found["Quit"] = 1000 * (ended - found.pop("quit at"))
    export_start = found.pop("export starts at", inf)
    found["Peak memory, all processes (MB)"] = max(size for when, size in sizes if when < export_start)
    found["The same, with Export and the Model page"] = max(size for _, size in sizes)
    for name, value in found.items():
        figures[name] = max(value, figures.get(name, 0))


def measure(kind, arguments, work):
    count = round(SIZES[kind] * arguments.scale)
    source = work / f"{kind}-{count}.{'txt' if kind == 'lines' else 'mbox'}"
    taught, scratch = work / f"{kind}-{count}-taught-{VERSION}", work / "scratch"
    if not source.exists():
        build(kind, growing_mail.read_mbox(arguments.mbox), count, source)
    if not taught.exists():
        teach_half(source, taught, arguments.labels.read_text().split() if arguments.labels else None)
    figures = {}
    shutil.rmtree(scratch, ignore_errors=True)
    # The first run only writes the bytecode.
    for scenario, kept in (("interrupted", {}), ("new", figures), ("interrupted", figures)):
        drive(scenario, scratch, source, kept)
        shutil.rmtree(scratch)
    shutil.copytree(taught, scratch)
    # Otherwise the first label would wait for the copy to reach the disk.
    getattr(os, "sync", lambda: None)()
    drive("known", scratch, source, figures)
    return figures


def time_opening(paths, work):
    names = ("Rows", "First rows", "All rows", "Longest stall of the event loop", "Peak memory, all processes (MB)")
    print(f"| Source (times in milliseconds) | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    # The first run only writes the bytecode.
    for number, path in enumerate([paths[0], *paths]):
        figures = {}
        shutil.rmtree(work / "scratch", ignore_errors=True)
        drive("whole", work / "scratch", path, figures)
        if number:
            print(f"| {path.name} | {' | '.join(f'{figures[name]:,.0f}' for name in names)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("mbox", type=Path, nargs="?")
    what.add_argument("--open", type=Path, nargs="+", metavar="PATH")
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", choices=SIZES)
    parser.add_argument("--work", type=Path, help="keeps the built mail and the taught profiles for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.work or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        if arguments.open:
            time_opening(arguments.open, work)
            return
        results = {kind: measure(kind, arguments, work) for kind in SIZES if arguments.only in (None, kind)}
    sizes = " | ".join(f"{round(SIZES[kind] * arguments.scale):,} {kind}" for kind in results)
    print(f"| Milliseconds | Target | {sizes} |\n|---|---|{'---|' * len(results)}")
    for name, target in TARGETS.items():
        targets = {kind: target[kind] if isinstance(target, dict) else target for kind in results}
        cells = (
            f"{found[name]:,.0f}{' (missed)' * (found[name] > (targets[kind] or inf))}"
            for kind, found in results.items()
        )
        wanted = "; ".join(dict.fromkeys(f"{one:,}" if one else "none" for one in targets.values()))
        print(f"| {name} | {wanted} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
