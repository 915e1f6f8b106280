import shutil
import zipfile
from pathlib import Path

import pytest

from engine.errors import SpamLensError
from engine.sources import limits
from engine.sources.folders import QUARANTINE_FOLDER, role_of
from engine.sources.formats import open_source
from engine.sources.mailboxes import thunderbird
from engine.sources.mailboxes.maildir import Finder, is_maildir
from engine.sources.source import Mark, Role
from engine.store.windows import extended
from tests.engine.sources.reading import entries, filed, keys, maildir, mbox, message, originals, save, subjects
from tests.systems import IS_WINDOWS


def emlx(raw, flags=0, count=None):
    plist = f"<?xml version='1.0'?>\n<plist><dict><key>flags</key>\n<integer>{flags}</integer></dict></plist>\n"
    return b"%-10d\n%s%s" % (count or len(raw), raw, plist.encode())


@pytest.fixture
def account(tmp_path):
    root = maildir(tmp_path / "Maildir", one=message("in"))
    maildir(root / ".Junk", two=message("junk"))
    maildir(root / ".Work.Entw&APw-rfe", three=message("draft"))
    save(root / "tmp" / "four", message("half delivered"))
    save(root / "dovecot-uidlist", "3 V1 N2\n")
    return root


ACCOUNT = [
    ("in", ("Inbox", Role.INBOX)),
    ("junk", ("Junk", Role.JUNK)),
    ("draft", ("Work/Entwürfe", Role.DRAFTS)),
]


@pytest.mark.parametrize(
    ("name", "role"),
    [("INBOX", Role.INBOX), ("[Gmail]/Spam", Role.JUNK), ("INBOX.Junk", Role.JUNK), ("Courrier indésirable", Role.JUNK),
     ("Gesendete Elemente", Role.SENT), ("Papelera", Role.TRASH), ("Trash/Inbox", Role.TRASH),
     (QUARANTINE_FOLDER, Role.QUARANTINE), ("Inbox/Receipts", Role.OTHER), ("Spam research", Role.OTHER)],
)  # fmt: skip
def test_a_folder_has_a_role_by_its_name(name, role):
    assert role_of(name) is role


def test_a_maildir_with_subfolders_gives_folders(account):
    assert is_maildir(account)
    assert filed(account) == ACCOUNT
    assert filed(account / ".Junk") == [ACCOUNT[1]]
    assert originals(account) == [message("in"), message("junk"), message("draft")]


def test_a_maildir_place_survives_a_change_of_flags(account):
    source = open_source(account)
    part = next(source.parts())
    (before,), stamp = part.read(), source.stamp()
    renamed = (account / "new" / "one").rename(account / "cur" / "one;2,FRS")
    after = entries(account)[0]
    assert (after.place, after.marks) == (before.place, Mark.STARRED | Mark.ANSWERED | Mark.READ)
    assert part.read() == [before]
    assert Finder(account).path_of(before.place) == extended(renamed)
    assert source.stamp() != stamp
    renamed.unlink()
    assert Finder(account).path_of(before.place) is None
    for attempt in (part.read, lambda: list(source.originals([before.place]))):
        with pytest.raises(SpamLensError, match="has changed"):
            attempt()


def test_one_new_or_flagged_file_changes_one_part(tmp_path):
    root = maildir(tmp_path / "mail", **{f"{1700000000 + n}.host": b"Subject: x\n" for n in range(0, 3000, 2)})
    before = keys(root)
    save(root / "new" / "1700001001.host", message())
    added = keys(root)
    (root / "new" / "1700000002.host").rename(root / "cur" / "1700000002.host;2,F")
    assert len(before) > 2
    assert len(set(added) - set(before)) == len(set(keys(root)) - set(added)) == 1


def test_new_mail_is_watched_for_in_every_maildir_folder(account):
    maildir(account / ".Empty")
    assert {extended(account / name) for name in ("new", "cur", ".Empty/new")} <= set(open_source(account).watched())


def test_a_folder_of_files_is_read_in_natural_order_by_content(tmp_path):
    save(tmp_path / "10.eml", message("ten"))
    save(tmp_path / "2.txt", message("two"))
    save(tmp_path / "3", mbox(message("three")))
    save(tmp_path / "photo.png", b"\x89PNG\0\0")
    save(tmp_path / "notes.txt", "Remember the milk\n")
    assert filed(tmp_path) == [("two",), ("three",), ("ten",)]


def test_a_plain_folder_called_new_is_not_a_maildir(tmp_path):
    save(tmp_path / "new" / "old", mbox(message("a"), message("b")))
    assert filed(tmp_path) == [("a", ("new/old", Role.OTHER)), ("b", ("new/old", Role.OTHER))]


def test_a_bad_file_in_a_folder_is_a_row_with_a_reason(tmp_path):
    save(tmp_path / "a.eml", message())
    save(tmp_path / "b.eml", b"")
    save(tmp_path / "c.mbox.gz", b"\x1f\x8b\x08 not really")
    assert [entry.problem for entry in entries(tmp_path)] == ["", "It is empty.", "c.mbox.gz is damaged or cut short."]


def test_an_edited_file_is_never_taken_for_the_old_one(tmp_path):
    file = tmp_path / ("100%.eml" if IS_WINDOWS else "a|100%.eml")
    save(file, message("old"))
    source = open_source(tmp_path)
    (part,) = source.parts()
    place = part.read()[0].place
    assert list(source.originals([place])) == [message("old")]
    save(file, message("edited"))
    for attempt in (part.read, lambda: list(source.originals([place]))):
        with pytest.raises(SpamLensError, match="has changed"):
            attempt()


def test_a_thunderbird_profile_is_found_and_read_as_a_tree(tmp_path):
    profile = tmp_path / ".thunderbird" / "ab12.default"
    save(profile.parent / "profiles.ini", "[Profile0]\nName=work\nIsRelative=1\nPath=ab12.default\n[General]\nV=2\n")
    save(profile / "prefs.js", "//")
    local = profile / "Mail" / "Local Folders"
    save(local / "Inbox", mbox(message("in"), message("gone", top="X-Mozilla-Status: 0008\n")))
    save(local / "Inbox.msf", "// <!-- <mdb:mork:z v='1.4'/> -->")
    save(local / "Inbox.sbd" / "2024", mbox(message("filed")))
    save(local / "Inbox.mozmsgs" / "1.wdseml", message("search copy"))
    save(local / "Trash", b"")
    save(profile / "ImapMail" / "imap.example.com" / "Junk" / "cur" / "1.eml", message("junk"))
    [found] = thunderbird.find_thunderbird_profiles(tmp_path)
    assert (found.name, found.path) == ("work", profile)
    assert filed(profile) == [
        ("in", ("Local Folders/Inbox", Role.INBOX)),
        ("junk", ("imap.example.com/Junk", Role.JUNK)),
        ("filed", ("Local Folders/Inbox/2024", Role.OTHER)),
    ]
    assert [subjects(folder.path) for folder in found.folders] == [["junk"], ["in"], ["filed"]]
    assert extended(local / "Inbox") in open_source(profile).watched()


def test_apple_mail_exports_and_stores_give_their_folders(tmp_path):
    save(tmp_path / "Junk.mbox" / "mbox", mbox(message("exported")))
    save(tmp_path / "Junk.mbox" / "table_of_contents", b"\0\1")
    data = tmp_path / "INBOX.mbox" / "0A1B2C3D-0000-4000-8000-00AABBCCDDEE" / "Data" / "3"
    save(data / "Messages" / "1.emlx", emlx(message("live"), flags=(1 << 33) | 16))
    save(data / "Messages" / "2.emlx", emlx(message("deleted"), flags=2))
    save(data / "Attachments" / "1" / "2" / "forwarded.eml", message("attachment"))
    expected = [("live", ("INBOX", Role.INBOX)), ("exported", ("Junk", Role.JUNK))]
    assert filed(tmp_path) == expected
    assert filed(tmp_path / "INBOX.mbox") + filed(tmp_path / "Junk.mbox") == expected
    assert entries(tmp_path)[0].marks == Mark.STARRED | Mark.UNREAD


@pytest.mark.parametrize("count", [None, 60, 9000])
def test_an_emlx_gives_its_message_even_with_a_wrong_count(tmp_path, count):
    assert originals(save(tmp_path / "1.emlx", emlx(message(), count=count))) == [message()]


def test_a_zip_reads_like_the_folder_in_it(account, tmp_path):
    save(account / "Archive.mbox", mbox(message("old")))
    shutil.make_archive(str(tmp_path / "backup"), "zip", account)
    assert filed(tmp_path / "backup.zip") == filed(account)
    assert originals(tmp_path / "backup.zip") == originals(account)


def test_a_member_that_unpacks_without_end_is_refused_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", limits.MB)
    with zipfile.ZipFile(tmp_path / "mail.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.eml", message())
        archive.writestr("b.eml", message(body="x" * 4 * limits.MB))
    assert ["times its size" in entry.problem for entry in entries(tmp_path / "mail.zip")] == [False, True]


def test_a_mailbox_named_after_a_mail_server_is_not_taken_for_its_index(tmp_path):
    for name in ("dovecot", "courier"):
        save(tmp_path / "Mail" / name, mbox(message(name)))
    assert subjects(tmp_path / "Mail") == ["courier", "dovecot"]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_maildir_that_lost_its_empty_folders_keeps_its_inbox_and_junk(tmp_path, zipped):
    root = tmp_path / "Maildir"
    save(root / "new" / "1700000000.M1P2.host", message("Lunch"))
    save(root / ".Junk" / "new" / "1700000001.M1P2.host", message("Prize"))
    path = Path(shutil.make_archive(str(root), "zip", root)) if zipped else root
    assert [(subject, folder[1]) for subject, folder in filed(path)] == [("Lunch", Role.INBOX), ("Prize", Role.JUNK)]
    assert originals(path) == [message("Lunch"), message("Prize")]
