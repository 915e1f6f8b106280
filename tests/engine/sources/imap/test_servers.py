"""Servers that are unusual, limited or having a bad moment."""

import threading
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest

from engine.errors import Cancelled, SpamLensError
from engine.progress import Progress
from engine.sources.imap import download, watch
from engine.sources.imap.address import Busy, WrongPassword, parse_address
from engine.sources.imap.connection import Connection
from engine.sources.imap.mailboxes import list_mailboxes, select
from engine.sources.source import Mark, Role
from tests.imap.dovecot import HOST, PASSWORD
from tests.imap.personalities import Gmail, ICloud, Yahoo, edited, found, searched
from tests.mail import message, open_source, subjects


def numbered(count):
    return [message(f"Number {number}", "text") for number in range(count)]


def rows(triage):
    return [triage.snapshot.catalog.row(row) for row in range(len(triage.snapshot))]


def fetches(proxy):
    return [command for command in proxy.commands if command.startswith("UID FETCH")]


def connect(user, proxy):
    return Connection(parse_address(user.url(port=proxy.port)), {}, Progress())


def answering(proxy, verb, *lines):
    proxy.edit = lambda command, answer: [*lines, b"OK Done\r\n"] if command.startswith(verb) else answer


def test_folders_of_any_name_are_read(triage, user):
    names = ["007", "NIL", "[old", "a (b) [c", 'say "x"', "x]", "{3}"]
    for name in names:
        user.add(name, [message(name)])
    open_source(triage, user.url())
    assert [(row.subject, row.folders[0].name) for row in rows(triage)] == [(name, name) for name in names]


def test_a_name_in_a_literal_or_in_improper_utf7_is_sent_back_as_it_came(user, new_proxy):
    proxy = new_proxy(user)
    answering(proxy, "LIST", b"* LIST () NIL {3}\r\nR&D\r\n", '* LIST () "/" "Büro" ("X" (1))\r\n'.encode())
    proxy.instead = lambda command: command.startswith("STATUS") and "OK Done"
    with connect(user, proxy) as connection:
        for mailbox in list_mailboxes(connection).mailboxes:
            connection.call("look", lambda client, path=mailbox.path: client.status(path, ["MESSAGES"]))
    assert proxy.commands[-2:] == ['STATUS "Büro" (MESSAGES)', 'STATUS "R&D" (MESSAGES)']


def test_the_servers_word_on_a_role_beats_a_name(triage, user):
    for folder in ("Projects.Spam", "Bulk"):
        user.add(folder, numbered(1))
    assert {folder.role for folder in open_source(triage, user.url()).folders} == {Role.JUNK}
    user.add("Unwanted", numbered(1))
    assert [folder.name for folder in open_source(triage, user.url()).folders if folder.role == Role.JUNK] == [
        "Unwanted"
    ]


@pytest.mark.parametrize(
    ("namespaces", "shared"),
    [
        (b'(("INBOX." ".")) (("user." ".")) (("" "."))', ["News", "user", "user.kim"]),
        (b'(("" ".")) (("user." ".")) NIL', ["user", "user.kim"]),
        (b'(("" ".")) NIL (("" "."))', []),
    ],
)
def test_the_longest_namespace_says_whose_a_folder_is(user, new_proxy, namespaces, shared):
    for folder in ("INBOX.Work", "News", "user", "user.kim"):
        user.add(folder, [])
    answering(proxy := new_proxy(user), "NAMESPACE", b"* NAMESPACE %b\r\n" % namespaces)
    with connect(user, proxy) as connection:
        assert [mailbox.path for mailbox in list_mailboxes(connection).mailboxes if mailbox.is_shared] == shared


@pytest.mark.parametrize(
    "answer", [Gmail.TOO_MANY, Gmail.BANDWIDTH, Gmail.OVER_QUOTA, "NO [UNAVAILABLE] Maintenance", "NO [ALERT] Später"]
)
def test_a_login_that_is_put_off_keeps_the_password_and_gives_the_servers_words(triage, user, new_proxy, answer):
    proxy = new_proxy(user)
    proxy.instead = lambda command: command.startswith("AUTHENTICATE") and answer
    triage.accounts.use_password(parse_address(url := user.url(port=proxy.port)), PASSWORD)
    with pytest.raises(Busy) as refusal:
        open_source(triage, url)
    assert answer.removeprefix("NO ") in str(refusal.value)
    assert list(triage.sources.passwords.values()) == [PASSWORD]
    assert not any(command.startswith("LOGIN") for command in proxy.commands)


def test_an_alert_about_the_password_asks_for_another(triage, user, new_proxy):
    proxy = new_proxy(user)
    proxy.instead = lambda command: command.startswith("AUTHENTICATE") and Gmail.APP_PASSWORD
    with pytest.raises(WrongPassword, match="Application-specific password required"):
        open_source(triage, user.url(port=proxy.port))


def test_watching_tries_again_ever_more_slowly_after_an_alert(user, new_proxy, monkeypatch):
    proxy, pauses = new_proxy(user), []
    monkeypatch.setattr(watch, "pause", lambda seconds, progress: pauses.append(seconds))
    proxy.instead = lambda command: command.startswith("AUTHENTICATE") and len(pauses) < 3 and Gmail.TOO_MANY
    changes = watch.lasting_changes(parse_address(user.url(port=proxy.port)), {}, Progress())
    next(changes), next(changes)
    changes.close()
    assert pauses == [120, 240, 480]
    assert proxy.commands[-1].startswith("STATUS")


def test_a_wrong_password_is_still_wrong_where_plain_is_refused(triage, user, new_proxy, monkeypatch):
    monkeypatch.setenv("SPAMLENS_PASSWORD", "wrong")
    with pytest.raises(WrongPassword):
        open_source(triage, user.url(port=new_proxy(user, ICloud).port))


def test_exchanges_login_to_a_mailbox_without_imap_is_no_sign_in(triage, user, new_proxy):
    proxy = new_proxy(user)
    proxy.instead = lambda command: command.startswith("LIST") and "BAD User is authenticated but not connected."
    with pytest.raises(SpamLensError, match=r"folders: User is authenticated but not connected\.$"):
        triage.accounts.sign_in(parse_address(user.url(port=proxy.port)), PASSWORD, True, Progress())


@pytest.mark.parametrize("says_so", [True, False])
def test_a_folder_above_the_message_limit_is_read_whole(triage, user, new_proxy, says_so):
    user.fill(numbered(25))
    with user.client("INBOX") as client:
        client.add_flags([1], ["\\Flagged"])
    proxy = new_proxy(user, Yahoo)
    proxy.personality.limit = 10
    if not says_so:
        proxy.edit = lambda command, lines: edited(lines, rb"^OK \[MESSAGELIMIT.*\]", b"OK")
    open_source(triage, user.url(port=proxy.port))
    assert subjects(triage.snapshot) == [f"Number {number}" for number in reversed(range(25))]
    if says_so:
        assert rows(triage)[-1].marks == Mark.STARRED | Mark.UNREAD


@pytest.mark.parametrize(("is_counted", "says"), [(True, "10 of the 12"), (False, "10")])
def test_mail_that_the_server_does_not_list_is_reported(spamlens, user, new_proxy, is_counted, says):
    user.fill(numbered(12))
    proxy = new_proxy(user, Yahoo)
    proxy.personality.limit = proxy.personality.shown = 10
    proxy.personality.is_counted = is_counted
    assert f"lists only {says} messages in INBOX" in spamlens("score", user.url(port=proxy.port)).err


@pytest.mark.parametrize("refused", ['EXAMINE "Work"', "UID SEARCH FLAGGED"])
def test_a_passing_refusal_of_a_folder_keeps_its_local_copy(triage, user, new_proxy, refused):
    user.add("Work", numbered(2))
    url = user.url(port=(proxy := new_proxy(user)).port)
    open_source(triage, url)
    user.add("Work", [message("New")])
    proxy.instead = lambda command: command == refused and "NO [INUSE] Try later"
    open_source(triage, url)
    assert subjects(triage.snapshot) == ["Number 1", "Number 0", "Work"]
    assert "Try later" in rows(triage)[-1].problem
    proxy.instead = lambda command: None
    proxy.commands.clear()
    open_source(triage, url)
    assert (subjects(triage.snapshot), fetches(proxy)) == (
        ["New", "Number 1", "Number 0"],
        ["UID FETCH 3 (BODY.PEEK[])"],
    )


@pytest.mark.parametrize("answer", ["NO [LIMIT] Slow down", "BAD Request is throttled.", Gmail.OVER_QUOTA])
def test_a_server_that_limits_fetches_gets_pauses_and_then_peace(triage, user, new_proxy, monkeypatch, answer):
    user.fill(numbered(100))
    proxy, pauses = new_proxy(user), []
    monkeypatch.setattr(Connection, "pause", lambda self, seconds: pauses.append(seconds))
    proxy.instead = lambda command: command.startswith("UID FETCH") and answer
    with pytest.raises(Busy, match=answer.split()[-1].strip("().")):
        open_source(triage, user.url(port=proxy.port))
    assert (tuple(pauses), len(fetches(proxy))) == (download.PAUSES, len(download.PAUSES) + 1)

    proxy.commands.clear()
    proxy.instead = lambda command: command.startswith("UID FETCH") and len(fetches(proxy)) < 3 and answer
    source = open_source(triage, user.url(port=proxy.port))
    assert (len(source), source.problems, len(fetches(proxy))) == (100, 0, 4)


def test_a_server_that_refuses_every_fetch_is_not_asked_for_each_message(triage, user, new_proxy):
    user.fill(numbered(100))
    proxy = new_proxy(user)
    proxy.instead = lambda command: command.startswith("UID FETCH") and "NO [UNAVAILABLE] Server error"
    assert open_source(triage, user.url(port=proxy.port)).problems == 100
    assert len(fetches(proxy)) < 10


def test_a_search_may_be_answered_in_several_lines(triage, user, new_proxy):
    user.fill(numbered(3))
    proxy = new_proxy(user)
    proxy.edit = lambda command, lines: (
        [*(searched([uid])[0] for uid in found(lines)), lines[-1]] if command.startswith("UID SEARCH") else lines
    )
    assert len(open_source(triage, user.url(port=proxy.port))) == 3


def test_an_unasked_answer_without_a_uid_changes_no_messages_flags(user, new_proxy):
    user.fill(numbered(2))
    proxy = new_proxy(user)
    proxy.edit = lambda command, lines: (
        [*lines[:-1], b"* 2 FETCH (FLAGS (\\Deleted))\r\n", lines[-1]] if command.startswith("UID FETCH") else lines
    )
    with connect(user, proxy) as connection:
        select(connection, "INBOX")
        assert b"\\Deleted" not in connection.facts([1, 2], ["FLAGS"])[2][b"FLAGS"]


@pytest.mark.parametrize("position", [0, 1])
def test_news_just_before_or_after_the_go_ahead_for_idle_is_noticed(user, new_proxy, position):
    proxy, progress = new_proxy(user), Progress()
    news = [b"* OK Still here\r\n", b"* 1 EXISTS\r\n"]
    proxy.edit = lambda command, lines: (
        [*lines[:position], *news, *lines[position:]] if command == "IDLE" and lines[-1].startswith(b"+") else lines
    )
    changes = watch.changes(parse_address(user.url(port=proxy.port)), {}, progress)
    (patience := threading.Timer(20, progress.cancel)).start()
    next(changes), next(changes)
    patience.cancel()
    changes.close()
    assert proxy.commands.count("IDLE") == 1


def test_a_server_that_refuses_idle_is_asked_now_and_then(user, new_proxy, monkeypatch):
    proxy, progress = new_proxy(user), Progress()
    proxy.instead = lambda command: command == "IDLE" and "NO Not now"
    monkeypatch.setattr(watch, "pause", lambda seconds, progress: user.add("INBOX", numbered(1)))
    changes = watch.changes(parse_address(user.url(port=proxy.port)), {}, progress)
    next(changes), next(changes), next(changes)
    progress.cancel()
    with pytest.raises(Cancelled):
        next(changes)
    assert proxy.commands.count("IDLE") == 1


def home_made(folder):
    """An authority and a server's certificate as a short `openssl` recipe makes them, with no key identifiers."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    now, keys = datetime.now(UTC), {name: ec.generate_private_key(ec.SECP256R1()) for name in ("authority", "server")}
    names = {name: x509.Name.from_rfc4514_string(f"CN={name}") for name in keys}
    extensions = {
        "authority": x509.BasicConstraints(ca=True, path_length=None),
        "server": x509.SubjectAlternativeName([x509.IPAddress(ip_address(HOST))]),
    }
    for name, key in keys.items():
        dates = now - timedelta(days=1), now + timedelta(days=1)
        made = x509.CertificateBuilder(
            names["authority"], names[name], key.public_key(), x509.random_serial_number(), *dates
        )
        made = made.add_extension(extensions[name], critical=False).sign(keys["authority"], hashes.SHA256())
        (folder / f"{name}.pem").write_bytes(made.public_bytes(serialization.Encoding.PEM))
    private = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "both.pem").write_bytes(keys["server"].private_bytes(*private) + (folder / "server.pem").read_bytes())
    return folder / "both.pem"


@pytest.mark.parametrize("named", ["authority.pem", "server.pem"])
def test_a_home_made_authority_or_the_servers_own_certificate_can_be_named(
    triage, user, new_proxy, tmp_path, monkeypatch, named
):
    user.add("INBOX", numbered(1))
    (proxy := new_proxy(user)).context.load_cert_chain(home_made(tmp_path))
    with pytest.raises(SpamLensError, match="is not trusted"):
        open_source(triage, user.url(port=proxy.port))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / named))
    assert len(open_source(triage, user.url(port=proxy.port))) == 1


def test_a_chosen_certificate_counts_for_its_account_alone(triage, new_user, memory_keyring, monkeypatch, tmp_path):
    user, other = new_user(), new_user()
    monkeypatch.delenv("SSL_CERT_FILE")
    mine, theirs = (parse_address(f"imap://{one.name}@{HOST}:{one.server.plain_port}") for one in (user, other))
    (tmp_path / "notes.txt").write_text("No certificate")
    with pytest.raises(SpamLensError, match="holds no certificate"):
        triage.accounts.trust_certificate(mine, tmp_path / "notes.txt")
    triage.accounts.trust_certificate(mine, user.server.folder / "server.pem")
    assert "PRIVATE" not in "".join(memory_keyring.passwords.values())
    assert triage.accounts.sign_in(mine, PASSWORD, True, Progress())
    with pytest.raises(SpamLensError, match="is not trusted"):
        triage.accounts.sign_in(theirs, PASSWORD, True, Progress())
    triage.accounts.sign_out(mine)
    assert memory_keyring.passwords == {}
