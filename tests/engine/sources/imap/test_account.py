import logging
import random
import shutil
import threading
import time
from base64 import b64encode
from email.message import EmailMessage
from email.policy import SMTP

import numpy as np
import pytest

from engine.errors import Cancelled, SpamLensError
from engine.progress import Progress
from engine.sources.imap import sync, watch
from engine.sources.imap.address import PasswordNeeded, WrongPassword, parse_address
from engine.sources.imap.passwords import keep_password, password_for
from engine.sources.message.parsing import parse_message
from engine.sources.source import Mark, Role
from engine.teaching.choices import LearningRequest
from engine.triage import Triage
from tests.imap.dovecot import HOST, PASSWORD, wire
from tests.mail import made_up, message, open_source, subjects
from tests.systems import IS_WINDOWS


def rows(triage):
    return [triage.snapshot.catalog.row(row) for row in range(len(triage.snapshot))]


def fetches(proxy):
    return [command for command in proxy.commands if command.startswith("UID FETCH")]


def numbered(count):
    return [message(f"Number {number}", "text") for number in range(count)]


def test_reading_an_account_changes_nothing_and_lists_the_newest_first(triage, user):
    user.add("INBOX", numbered(2))
    user.add("INBOX", [message("Starred")], ["\\Flagged", "\\Answered", "\\Seen"])
    user.add("INBOX", [message("Deleted elsewhere")], ["\\Deleted"])
    user.add("Entwürfe & Co.日本語", [message("Far away")])
    user.add("Unwanted", [message("Junk")])
    user.add("Everything", numbered(2))
    before = user.contents()
    open_source(triage, user.url())
    assert [(row.subject, row.folders[0].name, row.marks) for row in rows(triage)] == [
        ("Starred", "INBOX", Mark.STARRED | Mark.ANSWERED | Mark.READ),
        ("Number 1", "INBOX", Mark.UNREAD),
        ("Number 0", "INBOX", Mark.UNREAD),
        ("Junk", "Unwanted", Mark.UNREAD),
        ("Far away", "Entwürfe & Co/日本語", Mark.UNREAD),
    ]
    assert rows(triage)[3].folders[0].role == Role.JUNK
    assert user.contents() == before


def test_a_sender_cannot_choose_its_folder_or_star_itself(triage, user):
    user.add("INBOX", [message("Hello", headers="X-Gmail-Labels: Sent,Starred\nX-Mozilla-Status: 000c\n")])
    open_source(triage, user.url())
    assert [(row.folders[0].name, row.marks) for row in rows(triage)] == [("INBOX", Mark.UNREAD)]


def test_inbox_and_junk_teach(triage, user):
    user.add("INBOX", made_up(6, spam=False))
    user.add("Unwanted", made_up(4, spam=True))
    user.add("SpamLens Quarantine", made_up(3, spam=True, seed=1))
    triage.learn([LearningRequest(open_source(triage, user.url()).record.id)], Progress())
    assert triage.snapshot.overview.taught == {0: 6, 1: 4}


def test_one_folder_is_read_over_starttls(triage, user):
    user.add("INBOX", numbered(1))
    user.add("Entwürfe", [message("Draft")])
    open_source(triage, f"imap://{user.name}@{HOST}:{user.server.plain_port}/Entw%C3%BCrfe")
    assert subjects(triage.snapshot) == ["Draft"]
    with pytest.raises(SpamLensError, match="has no folder Nowhere; its folders include INBOX"):
        open_source(triage, user.url("Nowhere"))


@pytest.mark.parametrize("kind", ["full", "bare"])
def test_a_later_sync_fetches_only_new_mail_and_follows_flags_and_deletions(triage, new_user, new_proxy, kind):
    user = new_user(kind)
    user.fill(numbered(600))
    proxy = new_proxy(user)
    first = open_source(triage, user.url(port=proxy.port))
    proxy.commands.clear()
    assert open_source(triage, user.url(port=proxy.port)).blocks == first.blocks
    assert not fetches(proxy)

    with user.client("INBOX") as client:
        client.add_flags([1], ["\\Flagged"])
    assert open_source(triage, user.url(port=proxy.port)).blocks[:-1] == first.blocks[:-1] != ()
    assert rows(triage)[-1].marks == Mark.STARRED | Mark.UNREAD

    user.add("INBOX", [message("New")])
    with user.client("INBOX") as client:
        client.delete_messages([2])
        client.expunge()
    open_source(triage, user.url(port=proxy.port))
    assert fetches(proxy) == ["UID FETCH 601 (BODY.PEEK[])"]
    assert subjects(triage.snapshot) == ["New", *(f"Number {n}" for n in reversed(range(600)) if n != 1)]


def test_an_interrupted_first_sync_goes_on_where_it_stopped(triage, user, new_proxy, monkeypatch):
    monkeypatch.setattr(sync, "_BATCH", 100)
    user.fill(numbered(400))
    proxy = new_proxy(user)
    proxy.after = lambda command: len(fetches(proxy)) == 3
    with pytest.raises(SpamLensError, match="was lost"):
        open_source(triage, user.url(port=proxy.port))
    done, proxy.after = fetches(proxy)[:2], lambda command: False
    proxy.commands.clear()
    assert len(open_source(triage, user.url(port=proxy.port))) == 400
    assert not set(done) & set(fetches(proxy))


def test_synced_mail_is_there_offline(profile, user, new_proxy):
    user.add("INBOX", numbered(3))
    proxy = new_proxy(user)
    with Triage(profile, starter=False) as triage:
        open_source(triage, user.url(port=proxy.port))
    proxy.before = lambda command: True
    with Triage(profile, starter=False) as triage:
        triage.sources.restore(Progress())
        with pytest.raises(SpamLensError, match=r"Cannot connect|was lost"):
            triage.sources.refresh(triage.sources.remembered()[0].id, Progress())
        assert triage.label(triage.snapshot.catalog, np.array([0]), "spam", Progress()).taught == 1
        assert len(triage.snapshot) == 3


@pytest.mark.parametrize("harm", ["damaged", "missing"])
def test_a_harmed_mirror_is_fetched_again(triage, profile, user, harm):
    user.add("INBOX", numbered(3))
    source = open_source(triage, user.url())
    [mirror] = profile.glob("cache/*/mirror")
    assert IS_WINDOWS or {path.stat().st_mode & 0o077 for path in (mirror, *mirror.iterdir())} == {0}
    for file in mirror.iterdir():
        file.write_bytes(file.read_bytes()[:-9] + b"damaged!!")
    if harm == "missing":
        shutil.rmtree(mirror)
    user.add("INBOX", [message("New")])
    open_source(triage, user.url())
    assert subjects(triage.snapshot) == ["New", "Number 2", "Number 1", "Number 0"]
    triage.sources.forget(source.record.id)
    assert not mirror.exists()


def test_a_renumbered_folder_is_read_afresh(triage, user):
    user.add("Work", numbered(3))
    open_source(triage, user.url())
    user.renumber("Work")
    open_source(triage, user.url())
    assert subjects(triage.snapshot) == ["Number 0", "Number 1", "Number 2"]


def large_messages():
    def mail(subject):
        made = EmailMessage(SMTP)
        made["From"], made["Subject"] = "dana@example.org", subject
        made.set_content(f"Plain café {subject}")
        return made

    def attach(made, name):
        made.add_attachment(random.Random(name).randbytes(300_000), "application", "pdf", filename=name)
        return made

    rich = mail("Rich")
    rich.add_alternative("<p>Rich <a href='https://example.org/x'>café</a></p>", subtype="html")
    attach(rich, "Büro.pdf").add_attachment("line\n" * 60_000, filename="log.txt")
    forward = mail("Forward")
    forward.add_attachment(attach(mail("Inner"), "inner.zip"))
    forward.add_attachment(mail("Plain inner"))
    scan = mail("Scan")
    scan.set_content(random.Random(0).randbytes(300_000), "application", "pdf", filename="scan.pdf")
    return [bytes(made) for made in (attach(mail("Simple"), "a.pdf"), rich, forward, scan)]


def test_large_attachments_stay_on_the_server_and_the_items_are_the_same(triage, user, new_proxy):
    messages = large_messages()
    user.add("INBOX", messages)
    proxy = new_proxy(user)
    source = open_source(triage, user.url(port=proxy.port))
    assert proxy.received < 30_000
    assert list(triage.snapshot.catalog.items(np.arange(4))) == [parse_message(raw).item for raw in reversed(messages)]
    originals = triage.sources.source(source.record, Progress()).originals([row.place for row in rows(triage)])
    assert list(originals) == messages[::-1]


def test_a_large_invitation_and_a_small_attachment_are_fetched(triage, user):
    made = EmailMessage()
    made["From"], made["Subject"] = "dana@example.org", "Tea"
    event = b"SUMMARY:Tea at four\r\n" + b"ATTENDEE:mailto:li@example.org\r\n" * 5000
    for name, size in (("small.pdf", 9000), ("middling.pdf", 20_000)):
        made.add_attachment(random.Random(0).randbytes(size), "application", "pdf", filename=name)
    made.add_attachment(event, "application", "octet-stream", filename="tea.ics")
    user.add("INBOX", [bytes(made)])
    open_source(triage, user.url())
    [item] = triage.snapshot.catalog.items(np.arange(1))
    assert (item.body, item.id) == ("Tea at four", parse_message(bytes(made)).item.id)


def test_long_text_and_a_broken_structure_are_still_read(triage, user):
    broken = message("Broken", "words here\n" * 15_000, headers='Content-Type: multipart/mixed; boundary="absent"\n')
    mistyped = message("Mistyped", "words\n" * 25_000, headers="Content-Type: TEXT/PLAIN charset=US-ASCII\n")
    messages = [wire(message("Long", "many words\n" * 15_000)), wire(broken), wire(mistyped)]
    user.add("INBOX", messages)
    open_source(triage, user.url())
    assert [row.id for row in rows(triage)] == [parse_message(raw).item.id for raw in reversed(messages)]


def test_a_message_that_the_server_withholds_is_a_row_that_says_so_until_it_comes(triage, user, new_proxy):
    user.add("INBOX", numbered(3))
    proxy = new_proxy(user)
    proxy.instead = lambda command: command.startswith(("UID FETCH 1:3", "UID FETCH 2 ")) and "NO Cannot read it"
    open_source(triage, user.url(port=proxy.port))
    assert [row.problem for row in rows(triage)] == ["", "The server did not send it.", ""]
    proxy.instead = lambda command: None
    open_source(triage, user.url(port=proxy.port))
    assert subjects(triage.snapshot) == ["Number 2", "Number 1", "Number 0"]


def test_a_wrong_password_is_named_and_not_kept(triage, user):
    before = user.contents()
    triage.sources.passwords[parse_address(user.url()).account] = "wrong päss"
    with pytest.raises(WrongPassword, match=f"^127.0.0.1 did not accept the password for {user.name}.$"):
        open_source(triage, user.url())
    assert (triage.sources.passwords, triage.sources.remembered(), user.contents()) == ({}, [], before)


def test_an_untrusted_certificate_gets_no_password(spamlens, user, new_proxy, monkeypatch):
    proxy = new_proxy(user)
    monkeypatch.delenv("SSL_CERT_FILE")
    for url in (user.url(port=proxy.port), f"imap://{user.name}@{HOST}:{user.server.plain_port}"):
        result = spamlens("cleanup", url)
        assert (result.status, result.err.count("\n")) == (1, 1)
        assert "certificate of 127.0.0.1 is not trusted" in result.err
    assert proxy.commands == []


def test_a_server_without_encryption_gets_no_password(triage, new_user):
    user = new_user("no TLS")
    with pytest.raises(SpamLensError, match="offers no encryption"):
        open_source(triage, f"imap://{user.name}@{HOST}:{user.server.plain_port}")
    with pytest.raises(SpamLensError, match="does not speak TLS"):
        open_source(triage, user.url(port=user.server.plain_port))


def test_the_password_comes_from_the_keyring_and_reaches_no_file_or_log(triage, profile, user, monkeypatch, caplog):
    user.add("INBOX", numbered(1))
    monkeypatch.delenv("SPAMLENS_PASSWORD")
    with pytest.raises(PasswordNeeded):
        open_source(triage, user.url())
    assert keep_password(parse_address(user.url("INBOX")), PASSWORD)
    with caplog.at_level(logging.DEBUG):
        assert len(open_source(triage, user.url())) == 1
    written = caplog.text.encode() + b"".join(file.read_bytes() for file in profile.rglob("*") if file.is_file())
    assert b"battery" not in written
    assert b64encode(f"\0{user.name}\0{PASSWORD}".encode()) not in written


def test_the_password_in_the_environment_goes_to_one_server_only(monkeypatch):
    monkeypatch.setenv("SPAMLENS_PASSWORD", "secret")
    typed = {}
    assert password_for(parse_address("imaps://me@example.org"), typed) == "secret"
    with pytest.raises(PasswordNeeded):
        password_for(parse_address("imaps://me@example.net"), typed)


def test_a_command_asks_on_a_terminal_and_names_the_variable_elsewhere(spamlens, user, monkeypatch):
    user.add("INBOX", numbered(1))
    monkeypatch.delenv("SPAMLENS_PASSWORD")
    assert spamlens("score", user.url()).err == f"spamlens: {user.name} needs a password; set SPAMLENS_PASSWORD.\n"
    answers = iter(["wrong", PASSWORD])
    monkeypatch.setattr("engine.commands.password.is_terminal", lambda _: True)
    monkeypatch.setattr("engine.commands.password.getpass", lambda prompt: next(answers))
    result = spamlens("score", user.url())
    assert ("did not accept" in result.err, "Number 0" in result.out) == (True, True)


def test_a_keyring_that_writes_plain_files_is_not_used(memory_keyring):
    memory_keyring.priority = 0.5
    assert not keep_password(parse_address("imaps://me@example.org"), "secret")
    assert memory_keyring.passwords == {}


@pytest.mark.parametrize("stalled", ["AUTHENTICATE", "LIST", "UID FETCH"])
def test_cancel_does_not_wait_for_a_silent_server(triage, user, new_proxy, stalled):
    user.add("INBOX", numbered(1))
    proxy, progress, over, answered = new_proxy(user), Progress(), threading.Event(), []

    def stall(command):
        if command.startswith(stalled):
            progress.cancel()
            over.wait(20)
            answered.append(command)

    proxy.before = stall
    with pytest.raises(Cancelled):
        triage.sources.open(user.url(port=proxy.port), progress)
    assert not answered
    over.set()


@pytest.mark.parametrize(("kind", "seconds"), [("full", 60), ("bare", 0.1)])
def test_new_mail_is_noticed_with_and_without_idle(new_user, monkeypatch, kind, seconds):
    monkeypatch.setattr(watch, "POLL_SECONDS", seconds)
    user, progress = new_user(kind), Progress()
    changes = watch.changes(parse_address(user.url()), {}, progress)
    next(changes)
    added = []
    arrival = threading.Timer(0.3, lambda: (added.append(time.time()), user.add("INBOX", numbered(1))))
    patience = threading.Timer(20, progress.cancel)
    arrival.start()
    patience.start()
    next(changes)
    patience.cancel()
    assert added
    changes.close()
    arrival.join()
