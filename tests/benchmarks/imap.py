"""Times an account's sync against a bare IMAPClient fetch of the same bytes, from a Dovecot on loopback.

    python -m tests.benchmarks.imap MAIL.mbox [--count 20000] [--rounds 3]

`growing_mail.py` makes enough mail from MAIL.mbox. Messages above the size at which
SpamLens leaves attachments out are skipped, so that both sides fetch the same bytes. Each figure is a median.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from engine.progress import Progress
from engine.sources.imap.account import Account
from engine.sources.imap.mailboxes import LARGE_BYTES
from engine.triage import Triage
from tests.benchmarks import growing_mail
from tests.imap.dovecot import PASSWORD, Dovecot
from tests.mail import ROOT

BARE = "Bare IMAPClient fetch, 1,000 messages a command"
_BARE_BATCH = 1000


def grown(path, count):
    def as_sent(raw):
        return raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")

    # Respelling makes some messages a little longer.
    small = [raw for raw in growing_mail.read_mbox(path) if len(as_sent(raw)) < 0.9 * LARGE_BYTES]
    return list(map(as_sent, growing_mail.messages(small, count)))


def bare_fetch(user):
    with user.client() as client:
        client.select_folder("INBOX", readonly=True)
        uids = client.search()
        batches = (uids[start : start + _BARE_BATCH] for start in range(0, len(uids), _BARE_BATCH))
        return sum(len(facts[b"BODY[]"]) for some in batches for facts in client.fetch(some, ["BODY.PEEK[]"]).values())


def one_round(user, count, folder, timed):
    url, profile = user.url(), folder / "profile"
    timed(BARE, bare_fetch, user)
    account = Account(url, folder / "alone", {}, Progress(), lambda key: False)
    timed("First sync: download into the local copy", lambda: list(account.parts()))
    with Triage(profile) as triage:
        source = timed("First sync, with every message parsed and scored", triage.sources.open, url, Progress())
        assert len(source) == count
        timed("Sync with nothing new", triage.sources.refresh, source.record.id, Progress())
    command = [sys.executable, ROOT / "main.py", "review", "--count", "1", "--profile", profile, url]
    timed(
        "A whole `spamlens review` with nothing new", lambda: subprocess.run(command, check=True, capture_output=True)
    )
    with Triage(profile) as triage:
        cleaner, source = triage.cleanup, triage.sources.open(url, Progress())
        triage.label(triage.snapshot.catalog, np.arange(1000), "spam", Progress())
        plan = cleaner.plan(source.record.id, Progress())
        ticked = np.arange(len(plan)) >= len(plan) - 1000
        outcome = timed("Move 1,000 messages", cleaner.apply, plan, ticked, Progress())
        assert timed("Undo that", cleaner.undo, outcome.batch, Progress()).returned == 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mail", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    seconds = defaultdict(list)

    def timed(name, work, *values):
        start = time.perf_counter()
        result = work(*values)
        seconds[name].append(time.perf_counter() - start)
        return result

    server = Dovecot()
    try:
        os.environ.update(SSL_CERT_FILE=str(server.trusted), SPAMLENS_PASSWORD=PASSWORD)
        user = server.new_user()
        user.fill(grown(arguments.mail, arguments.count))
        # This first fetch is not timed: the server builds its index during it.
        print(f"{arguments.count:,} messages, {bare_fetch(user) / 1e6:.0f} MB")
        for _ in range(arguments.rounds):
            with tempfile.TemporaryDirectory() as folder:
                one_round(user, arguments.count, Path(folder), timed)
    finally:
        server.stop()
    for name, times in seconds.items():
        ratio = statistics.median(times) / statistics.median(seconds[BARE])
        print(f"{name:52}{statistics.median(times):7.2f} s" + f"{ratio:7.2f}x" * name.startswith("First"))


if __name__ == "__main__":
    main()
