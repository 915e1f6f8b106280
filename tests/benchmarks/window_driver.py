"""The process that `window.py` times: it starts the app as `main.py` does, works it, and prints milliseconds as JSON.

Each time ends once the result has been painted. Where an action is repeated the figure is the median, and where it
has several kinds, such as the columns to sort by, the slowest kind's.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from gui.app import open_window

scenario, profile, source, launched = sys.argv[1:]
app, window = open_window([], Path(profile), starter=True)

import numpy as np  # noqa: E402
from PySide6.QtCore import QEventLoop, Qt, QTimer  # noqa: E402
from PySide6.QtGui import QKeySequence  # noqa: E402
from PySide6.QtTest import QTest  # noqa: E402

from engine.item import Likeness  # noqa: E402
from engine.verdict import SPAM  # noqa: E402
from gui.steering.rules import set_rules  # noqa: E402

sys.excepthook = sys.__excepthook__
window.session.failed.connect(lambda error: sys.exit(f"The window met an error: {error!r}"))
session, mail, table = window.session, window.mail, window.mail.table
STALL = "Longest stall of the event loop"
PATIENCE_SECONDS = 300
figures = {STALL: 0}


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: (condition() or time.monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    assert time.monotonic() < deadline, "the window never got there"
    app.processEvents()


def timed(act, *conditions):
    """Milliseconds from the action to each condition in turn."""
    if not window.isActiveWindow():
        window.activateWindow()
    until(lambda: session.is_settled() and window.isActiveWindow())
    start, times = time.perf_counter(), []
    act()
    for condition in conditions:
        until(condition)
        times.append(1000 * (time.perf_counter() - start))
    return times if len(times) > 1 else times[0]


def press(key):
    combination = QKeySequence(key)[0]
    QTest.keyClick(window.focusWidget(), combination.key(), combination.keyboardModifiers())


def is_idle(*names):
    return not any(lane.jobs for lane in session._lanes if lane.name in names)


def is_listed():
    return is_idle("listing", "groups") and not mail.listing.is_waiting


def is_rescored():
    return is_idle("verbs") and session.snapshot.complete


def has_no_job_but_chores():
    return is_idle(*(lane.name for lane in session._lanes if lane.name != "chores"))


def watch_for_stalls():
    last = time.perf_counter()

    def tick():
        nonlocal last
        before, last = last, time.perf_counter()
        figures[STALL] = max(figures[STALL], 1000 * (last - before))
        if last - before > 0.1:
            busy = [lane.name for lane in session._lanes if lane.jobs]
            print(f"Stalled {last - before:.2f} s after {list(figures)[-1]!r}, beside {busy}", file=sys.stderr)

    timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()


def since_launch():
    return 1000 * (time.time() - float(launched))


def new_source():
    figures["Launch to a usable window"] = since_launch()
    watch_for_stalls()
    opened = timed(lambda: window.sources.open(source), lambda: len(table.numbers))
    figures["Open a new source to first coloured rows"] = opened
    pause = time.monotonic() + 2
    until(lambda: time.monotonic() > pause)
    start = time.perf_counter()
    window.feedback.status.cancel.click()
    until(lambda: not window.sources.is_reading())
    figures["Cancel"] = 1000 * (time.perf_counter() - start)
    timed(window.sources.refresh_all, session.is_settled)


def interrupted():
    window.sources.open(source)
    pause = time.monotonic() + 2
    until(lambda: time.monotonic() > pause)


def known_source():
    watch_for_stalls()
    until(lambda: len(table.numbers) and is_listed())
    figures["Launch with a known source to the full list"] = since_launch()
    until(session.is_settled)
    count = len(table.numbers)

    table.select(count * 3 // 4)
    selections = [timed(lambda: press("Down"), lambda: is_idle("explaining")) for _ in range(40)]
    figures["Select a row to bars and preview"] = median(selections)
    keys = [timed(lambda key=key: press(key), lambda: is_idle("verbs", "explaining"), is_rescored) for key in "SO" * 15]
    figures["Relabel to visible rows and bars (95th percentile)"] = quantiles([key[0] for key in keys], n=20)[-1]
    figures["Relabel to every row and count"] = median(key[1] for key in keys)

    def slowest(act, kinds):
        return max(timed(lambda kind=kind: act(kind), is_listed) for kind in kinds)

    def sort(column):
        table.horizontalHeader().setSortIndicator(column, Qt.SortOrder.AscendingOrder)

    figures["Sort"] = slowest(sort, [0, 1, 2, 3, 4, -1])
    figures["Review queue"] = slowest(window.pages.sidebar.go, ["review"])
    figures["Change view"] = slowest(window.pages.sidebar.go, ["spam", "unsure", "ok", "misfiled", "changed", "all"])
    figures["Search keystroke"] = slowest(window.toolbar.search.insert, "free money")
    timed(lambda: press("Esc"), is_listed)
    figures["Select all"] = slowest(press, ["Ctrl+A"])
    assert len(table.selected()) == count
    grouped = slowest(window.pages.sidebar.go, ["groups"])
    figures["Group"] = max(
        grouped, slowest(window.pages.current.kinds.choose, list(window.pages.current.kinds.buttons))
    )

    timed(lambda: window.pages.sidebar.go("all"), is_listed)
    first = count - min(50_000, count // 2)
    table.select_many(np.arange(first, count), first)
    before = session.snapshot.overview.taught
    figures["Label 50,000 selected rows"] = timed(lambda: press("S"), is_rescored)
    assert session.snapshot.overview.taught != before
    figures["Undo that"] = timed(lambda: press("Ctrl+Z"), is_rescored)
    assert session.snapshot.overview.taught == before

    def add_rule():
        set_rules(session, Likeness.DOMAIN, ["example.com"], SPAM)

    def export():
        session.submit(partial(session.triage.export_to, Path(profile) / "export.jsonl"))

    figures["Add a rule"] = timed(add_rule, is_rescored)
    figures["export starts at"] = time.time()
    figures["Export"] = timed(export, lambda: is_idle("verbs"))
    figures["Model page, first figures"], figures["Model page"] = timed(
        lambda: window.pages.sidebar.go("model"), lambda: window.pages.current.evaluation, has_no_job_but_chores
    )
    timed(lambda: window.pages.sidebar.go("all"), is_listed)
    figures["Clean up preview"] = timed(lambda: press("Ctrl+K"), has_no_job_but_chores)
    app.activeModalWidget().reject()
    until(session.is_settled)


def whole_source():
    watch_for_stalls()

    def is_whole():
        return not window.sources.is_reading() and is_listed()

    times = timed(lambda: window.sources.open(source), lambda: len(table.numbers) or is_whole(), is_whole)
    figures["First rows"], figures["All rows"] = times
    figures["Rows"] = len(table.numbers)


until(lambda: window.windowHandle().isExposed())
{"new": new_source, "interrupted": interrupted, "known": known_source, "whole": whole_source}[scenario]()
print(json.dumps(figures | {"quit at": time.time()}), flush=True)
window.close()
