"""Short ways to set up a clean-up, to say what it should leave, and to run one in a process that can be killed."""

import multiprocessing
import os
import signal
import sys
from collections import Counter
from itertools import count

import main
from engine.cleanup.imap_store import ImapStore
from engine.item import Likeness
from engine.progress import Progress
from engine.sources.folders import QUARANTINE_FOLDER
from engine.verdict import SPAM
from tests.mail import message, open_source
from tests.systems import IS_WINDOWS

GOOD = [message(f"Minutes {number}", "agenda") for number in range(2)]
JUNK = [message(f"Prize {number}", "claim", "desk@deals.example") for number in range(3)]


def stock(user, folder="INBOX"):
    """Good mail and spam with various flags, two of it identical, and a message that another program has deleted."""
    user.add(folder, [GOOD[0], JUNK[0]], ["\\Seen", "$Later"])
    user.add(folder, [JUNK[1], JUNK[1], GOOD[1], JUNK[2]])
    user.add(folder, [message("Deleted elsewhere")], ["\\Deleted"])
    return user.contents()


def call_spam(triage):
    triage.steering.set_rules(Likeness.DOMAIN, ["deals.example"], SPAM)


def plan_for(triage, location, **options):
    call_spam(triage)
    return triage.cleanup.plan(open_source(triage, location).record.id, Progress(), **options)


def apply(triage, plan):
    return triage.cleanup.apply(plan, plan.ticked(), Progress())


def moved(contents, to=QUARANTINE_FOLDER, holding=b"Prize"):
    """A server's contents with the spam in another folder, and all else the same."""
    after = Counter()
    for (folder, raw, *rest), copies in contents.items():
        after[to if holding in raw else folder, raw, *rest] += copies
    return after


def marked(contents, folder=None):
    """The spam among these contents, marked as deleted."""
    return Counter(
        {
            (folder or home, raw, flags | {"\\Deleted"}, date): copies
            for (home, raw, flags, date), copies in contents.items()
            if b"Prize" in raw
        }
    )


def start_command(profile, *words, die_at_rename=None):
    """Where possible, forked from a process that has done the imports, since there are many to start."""
    context = multiprocessing.get_context("spawn" if IS_WINDOWS else "forkserver")
    context.set_forkserver_preload(
        [
            __name__,
            "engine.commands.cleanup",
            "engine.sources.imap.account",
            "engine.sources.message.parsing",
            "filelock",
            "pytest",
        ]
    )
    words = ["spamlens", "cleanup", "--profile", str(profile), "--no-starter", *map(str, words)]
    process = context.Process(target=_command, args=(words, dict(os.environ), ImapStore.chunk, die_at_rename))
    process.start()
    return process


def _command(words, environment, chunk, die_at_rename):
    os.environ.update(environment)
    sys.argv, ImapStore.chunk = words, chunk
    renames = count()

    def die(event, arguments):
        if event == "os.rename" and "Quarantine" in str(arguments) and next(renames) == die_at_rename:
            # On Windows the signal becomes the exit code, and this is the one that `multiprocessing` gives a kill.
            os.kill(os.getpid(), 0x10000 if IS_WINDOWS else signal.SIGKILL)

    sys.addaudithook(die)
    sys.exit(main.main())
