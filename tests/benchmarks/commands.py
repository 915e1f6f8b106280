"""Times whole commands: beside bogofilter, then every format and verb, small and large. Then measures their memory.

    python -m tests.benchmarks.commands MAIL.mbox LABELS [--only peer|formats|verbs|memory] [--count N] [--work DIR]

LABELS has `spam` or `ok` on one line for each message. `growing_mail.py` makes enough mail from MAIL.mbox.
The comparison needs bogofilter on the PATH, and takes the median of three rounds.
"""

import argparse
import csv
import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack
from email.message import EmailMessage
from itertools import cycle
from pathlib import Path
from statistics import median

import openpyxl

from engine.sources.mailboxes.mbox import write_message
from engine.sources.message.parsing import parse_message
from tests.benchmarks import growing_mail, outlook_files
from tests.benchmarks.processes import megabytes_over_time
from tests.mail import ROOT

PEER_MESSAGES, PEER_TAUGHT = 30_000, 2000
SIZES = (200, 10_000)
LINES_FOR_A_MESSAGE = 10
MOST_TAUGHT, CATEGORIES, FEW_SCORED = 300_000, 50, 100
"""So few are read without workers, so the memory is that of the model."""


class Bench:
    def __init__(self, mbox, labels, work, peer_messages):
        self.peer_messages = peer_messages
        self.raws = growing_mail.read_mbox(mbox)
        self.labels = labels.read_text().split()
        self.work = work
        # An installed app starts from compiled bytecode, whatever this shell says about writing it.
        self.environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}

    def mail(self, count):
        """Distinct messages, each with its label."""
        return zip(growing_mail.messages(self.raws, count), cycle(self.labels))

    def mbox(self, name, raws):
        with (self.work / name).open("wb") as file:
            for raw in raws:
                write_message(file, raw)
        return self.work / name

    def by_label(self, name, mail):
        paths = {}
        with ExitStack() as stack:
            files = {}
            for raw, label in mail:
                if label not in files:
                    paths[label] = self.work / f"{name}-{label}"
                    files[label] = stack.enter_context(paths[label].open("wb"))
                write_message(files[label], raw)
        return paths

    def fresh(self, name):
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()
        return self.work / name

    def seconds(self, *command, statuses=(0,)):
        with (self.work / "output").open("wb") as output:
            start = time.perf_counter()
            done = subprocess.run([str(word) for word in command], cwd=ROOT, stdout=output, env=self.environment)
        if done.returncode not in statuses:
            raise SystemExit(f"{command} failed")
        return time.perf_counter() - start

    def spamlens(self, profile, verb, *words):
        return self.seconds(sys.executable, "main.py", verb, "--profile", profile, *words)

    def megabytes(self, profile, verb, *words):
        command = [sys.executable, "main.py", verb, "--profile", profile, *words]
        sizes = megabytes_over_time(command, cwd=ROOT, stdout=subprocess.DEVNULL, env=self.environment)
        return max(size for _, size in sizes)

    def bogofilter(self, folder, flag, path):
        # Its exit status is its last verdict.
        return self.seconds("bogofilter", "-C", "-d", folder, "-M", flag, "-I", path, statuses=(0, 1, 2))


def peer(bench):
    mail = list(bench.mail(bench.peer_messages))
    everything, some = bench.by_label("all", mail), bench.by_label("some", mail[:PEER_TAUGHT])
    unseen = bench.mbox("unseen", (raw for raw, _ in mail[PEER_TAUGHT:]))

    def learn(files):
        theirs, ours = bench.fresh("bogofilter"), bench.fresh("profile")
        their_seconds = bench.bogofilter(theirs, "-s", files["spam"]) + bench.bogofilter(theirs, "-n", files["ok"])
        return their_seconds, bench.spamlens(ours, "learn", "--spam", files["spam"], "--ok", files["ok"])

    rounds = {
        f"Learn {len(mail):,}": [],
        f"Score {len(mail) - PEER_TAUGHT:,} unseen": [],
        "Score them again": [],
        "Then explain them": [],
    }
    for _ in range(3):
        learning, scoring, again, explaining = rounds.values()
        learning.append(learn(everything))
        learn(some)
        theirs = bench.bogofilter(bench.work / "bogofilter", "-TT", unseen)
        for figures, options in ((scoring, []), (again, []), (explaining, ["--explain"])):
            figures.append((theirs, bench.spamlens(bench.work / "profile", "score", "--json", *options, unseen)))
    print("| Seconds | bogofilter | SpamLens | Times as fast |\n|---|---|---|---|")
    for name, pairs in rounds.items():
        theirs, ours = map(median, zip(*pairs, strict=True))
        print(f"| {name} | {theirs:.1f} | {ours:.2f} | {median(a / b for a, b in pairs):.1f} |")


def heavy(number, chance):
    """A newsletter of 60 kB of HTML; one in ten carries 2 MB more."""
    message = EmailMessage()
    message["From"], message["Subject"] = "news@example.com", f"Newsletter {number}"
    cell = (
        '<tr><td style="padding:8px;color:#333;font-size:14px"><a href="https://example.com/%d">Story</a> %s</td></tr>'
    )
    message.set_content("".join(cell % (n, "of the week " * 8) for n in range(300)), subtype="html")
    if number % 10 == 0:
        message.add_attachment(chance.randbytes(2 << 20), "application", "pdf", filename="report.pdf")
    return message.as_bytes()


def written_formats(bench, count):
    """Yield each format's name, how many rows it holds, and its path."""
    raws, folder = [raw for raw, _ in bench.mail(count)], bench.fresh(f"formats-{count}")
    mbox = bench.mbox(folder / "mail.mbox", raws)
    yield "mbox", count, mbox
    (folder / "mail.mbox.gz").write_bytes(gzip.compress(mbox.read_bytes(), 1))
    yield "mbox in .gz", count, folder / "mail.mbox.gz"
    with zipfile.ZipFile(folder / "mail.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(mbox, "mail.mbox")
    yield "mbox in .zip", count, folder / "mail.zip"
    for name, place, wrap in (
        ("Maildir", "Maildir/cur/{}.host:2,S", lambda raw: raw),
        (".eml folder", "eml/{}.eml", lambda raw: raw),
        (".emlx folder", "emlx/{}.emlx", lambda raw: b"%d\n%s" % (len(raw), raw)),
    ):
        (folder / place).parent.mkdir(parents=True)
        for number, raw in enumerate(raws):
            (folder / place.format(number)).write_bytes(wrap(raw))
        yield name, count, folder / place.partition("/")[0]
    (folder / "msg").mkdir()
    outlook = [outlook_files.properties_of(raw, as_rich_text=number % 2) for number, raw in enumerate(raws)]
    for number, properties in enumerate(outlook):
        (folder / f"msg/{number}.msg").write_bytes(outlook_files.msg_of(properties))
    yield ".msg folder", count, folder / "msg"
    with (folder / "mail.pst").open("wb") as file:
        outlook_files.write_pst(file, {"Inbox": outlook})
    yield ".pst", count, folder / "mail.pst"
    chance = random.Random(0)
    yield (
        "mbox of HTML and attachments",
        count // 10,
        bench.mbox(folder / "heavy.mbox", (heavy(n, chance) for n in range(count // 10))),
    )

    items = [parse_message(raw).item for raw in bench.raws]
    lines = growing_mail.lines(bench.raws, count * LINES_FOR_A_MESSAGE)
    rows = [(line, item.sender, "2026-11-02 09:00") for line, item in zip(lines, cycle(items))]
    header = ("subject", "sender", "date")
    (folder / "list.txt").write_text("".join(f"{row[0]}\n" for row in rows), encoding="utf-8")
    with (folder / "list.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    (folder / "list.jsonl").write_text("".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (header, *rows):
        sheet.append(row)
    book.save(folder / "list.xlsx")
    for ending in (".txt", ".csv", ".jsonl", ".xlsx"):
        yield f"{ending} list", len(rows), folder / f"list{ending}"


def formats(bench):
    cells = {}
    for count in SIZES:
        for name, rows, path in written_formats(bench, count):
            profile = bench.fresh("profile")
            first, again = (bench.spamlens(profile, "score", "--json", path) for _ in range(2))
            cells.setdefault(name, []).append(f"{rows:,} | {first:.2f} | {again:.2f}")
    print(f"| `score`, in seconds{' | Rows | First | Again' * len(SIZES)} |\n|---{'|---' * 3 * len(SIZES)}|")
    for name, figures in cells.items():
        print(f"| {name} | {' | '.join(figures)} |")


def verbs(bench):
    cells = {}
    for count in SIZES:
        mail, profile, out = list(bench.mail(2 * count)), bench.fresh("profile"), bench.fresh("out")
        files, unseen = bench.by_label("taught", mail[:count]), bench.mbox("unseen", (raw for raw, _ in mail[count:]))

        def timed(name, *words, profile=profile):
            cells.setdefault(name, []).append(f"{bench.spamlens(profile, *words):.2f}")

        timed("`learn`", "learn", "--spam", files["spam"], "--ok", files["ok"])
        bench.spamlens(profile, "score", "--json", unseen)
        timed("`review`", "review", "--json", unseen)
        timed(
            "`label`, one id",
            "label",
            "--as",
            "ok",
            json.loads((bench.work / "output").read_bytes().splitlines()[0])["id"],
        )
        timed("`score --explain`", "score", "--json", "--explain", unseen)
        timed("`evaluate`", "evaluate")
        timed("`cleanup`, preview", "cleanup", unseen)
        timed("`cleanup --apply`, to mbox", "cleanup", "--apply", "--output", out, unseen)
        timed("`cleanup --apply`, to CSV", "cleanup", "--apply", "--output", out, "--format", "csv", unseen)
        timed("`export`", "export", out / "labels.jsonl")
        timed("`import`", "import", out / "labels.jsonl", profile=bench.fresh("other"))
    sizes = " | ".join(f"{count:,} taught, {count:,} open" for count in SIZES)
    print(f"| Seconds | {sizes} |\n|---{'|---' * len(SIZES)}|")
    for name, figures in cells.items():
        print(f"| {name} | {' | '.join(figures)} |")


def memory(bench):
    files = bench.by_label("most", bench.mail(MOST_TAUGHT))
    size = bench.megabytes(bench.fresh("profile"), "learn", "--spam", files["spam"], "--ok", files["ok"])
    print(
        f"| Peak memory, all processes | MB | Target |\n|---|---|---|\n| Learn {MOST_TAUGHT:,} | {size:,.0f} | 1,000 |"
    )
    mail = list(bench.mail(PEER_MESSAGES + FEW_SCORED))
    taught, unseen = mail[:PEER_MESSAGES], bench.mbox("unseen", (raw for raw, _ in mail[PEER_MESSAGES:]))
    filed = [(raw, f"topic{n % CATEGORIES}" if label == "ok" else label) for n, (raw, label) in enumerate(taught)]
    for name, labelled in (("no", taught), (CATEGORIES, filed)):
        profile, files = bench.fresh("profile"), bench.by_label("taught", labelled)
        bench.spamlens(profile, "learn", *(word for pair in files.items() for word in ("--as", *pair)))
        size = bench.megabytes(profile, "score", "--json", unseen)
        print(f"| Score {FEW_SCORED} with {name} categories and {len(taught):,} labels | {size:,.0f} | 200 |")


def main():
    parts = {part.__name__: part for part in (peer, formats, verbs, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--count", type=int, default=PEER_MESSAGES, help="how many messages to compare on")
    parser.add_argument("--work", type=Path, help="keeps the files that are built, for the window's benchmark")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).absolute()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments.mbox, arguments.labels, work, arguments.count)
        # The first start writes the bytecode.
        bench.spamlens(bench.fresh("profile"), "score", bench.mbox("first", bench.raws[:50]))
        for name, part in parts.items():
            if arguments.only in (None, name):
                part(bench)
                print(flush=True)


if __name__ == "__main__":
    main()
