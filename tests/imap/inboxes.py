"""An account and a Maildir behind the same verbs: those of a mail server and of another mail program."""

import time
from collections import Counter
from itertools import count

import pytest

from engine.sources.folders import QUARANTINE_FOLDER
from engine.triage import Triage
from engine.verdict import OK, SPAM
from tests.imap.dovecot import wire
from tests.mail import GOOD_WORDS, SPAM_WORDS, label, message, open_source
from tests.systems import INFO

FOLDERS = ("Junk", "Trash", "Sent", "Work", QUARANTINE_FOLDER)


class ServerInbox:
    def __init__(self, user):
        self.user, self.location = user, user.url()
        for folder in FOLDERS:
            user.add(folder, [])

    def deliver(self, *messages, to="INBOX", is_read=False):
        self.user.add(to, messages, ["\\Seen"] * is_read)

    def move(self, text, origin, target, keeps_original=False):
        """Every message of a folder that holds the text. Without a target, it is erased."""
        with self.user.client(origin) as client:
            uids = client.search(["TEXT", text])
            assert uids
            if target:
                client.copy(uids, target)
            if not keeps_original:
                client.delete_messages(uids)
                client.uid_expunge(uids)

    def folders_of(self, text):
        found = Counter()
        for (folder, raw, *_), copies in self.user.contents().items():
            found[folder] += copies * (text.encode() in raw)
        return sorted(found.elements())


class MaildirInbox:
    def __init__(self, root):
        self.root, self.location, self._numbers = root, str(root), count()
        for folder in ("INBOX", *FOLDERS):
            for holder in ("cur", "new", "tmp"):
                (self._path(folder) / holder).mkdir(parents=True)

    def deliver(self, *messages, to="INBOX", is_read=False):
        for text in messages:
            name = f"{int(time.time())}.{next(self._numbers)}.test"
            (draft := self._path(to) / "tmp" / name).write_bytes(wire(text))
            draft.rename(self._path(to) / (f"cur/{name}{INFO}S" if is_read else f"new/{name}"))

    def move(self, text, origin, target, keeps_original=False):
        files = self._holding(text, origin)
        assert files
        for file in files:
            if target:
                (self._path(target) / "cur" / file.name).hardlink_to(file)
            if not keeps_original:
                file.unlink()

    def folders_of(self, text):
        return sorted(folder for folder in ("INBOX", *FOLDERS) for _ in self._holding(text, folder))

    def _holding(self, text, folder):
        files = [*self._path(folder).glob("new/*"), *self._path(folder).glob("cur/*")]
        return [file for file in files if text.encode() in file.read_bytes()]

    def _path(self, folder):
        return self.root if folder == "INBOX" else self.root / f".{folder}"


@pytest.fixture(params=["account", "maildir"])
def inbox(request, tmp_path):
    if request.param == "account":
        return ServerInbox(request.getfixturevalue("user"))
    return MaildirInbox(tmp_path / "Maildir")


def spam(name, sender="desk@deals.example"):
    return message(f"{name} prize claim", " ".join(SPAM_WORDS), sender)


def good(name):
    return message(f"{name} agenda", " ".join(GOOD_WORDS))


@pytest.fixture
def trained(profile, mailbox):
    """A profile with thirty labels of each kind, and no source."""
    with Triage(profile, starter=False) as triage:
        source = open_source(triage, mailbox)
        label(triage, range(30), OK)
        label(triage, range(30, 60), SPAM)
        triage.sources.forget(source.record.id)
    return profile
