"""A real Dovecot on loopback, with its own configuration, certificate and mail."""

import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

from imapclient import IMAPClient

from tests.imap.configuration import OAUTH, configuration
from tests.imap.identity import Identity

if sys.platform != "win32":
    import grp
    import pwd

    import trustme

HOST = "127.0.0.1"
PASSWORD = 'correct "horse" \\ battery'
PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")


@cache
def version():
    return subprocess.run([PROGRAM, "--version"], capture_output=True, text=True, check=False).stdout.strip()


def why_unavailable():
    if sys.platform == "win32":
        return "Dovecot does not run on Windows"
    if not PROGRAM:
        return "Dovecot is not installed (Debian: dovecot-imapd)"
    return "" if version().startswith(("2.3", "2.4")) else f"the tests are for Dovecot 2.3 and 2.4, not {version()}"


class Dovecot:
    def __init__(self, kind="full"):
        # Not under pytest's folder, which only its owner may enter and whose path is too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.authority = trustme.CA()
        self.certificate = self.authority.issue_cert(HOST)
        self.trusted = self.folder / "authority.pem"
        self.authority.cert_pem.write_to_path(self.trusted)
        self.certificate.private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")
        self.trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.authority.configure_trust(self.trust)
        (self.folder / "passwords").write_text(f"everyone:{{PLAIN}}{PASSWORD}\n")
        # Dovecot will not touch mail as root, so root runs it as nobody.
        self._owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self._users = count(1)
        self.identity = Identity(self.certificate, self.trust) if kind == "OAuth" else None
        # Another process may take a free port before Dovecot does.
        if not any(self._start(kind) for _ in range(3)):
            raise RuntimeError(f"Dovecot did not start: {(self.folder / 'log').read_text()}")

    def new_user(self):
        return User(self, f"user{next(self._users)}@example.org")

    def give(self, folder):
        """Make files that a test wrote the server's own."""
        for path in (folder, *folder.rglob("*")):
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid if os.getuid() == 0 else -1)

    def stop(self):
        """With its whole process group, since an orderly stop takes seconds and the mail is thrown away."""
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        if self.identity:
            self.identity.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self, kind):
        with socket.create_server((HOST, 0)) as first, socket.create_server((HOST, 0)) as second:
            self.port, self.plain_port = first.getsockname()[1], second.getsockname()[1]
        owner, ports = self._owner, {"port": self.port, "plain_port": self.plain_port}
        names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
        facts = {"folder": self.folder, "host": HOST, "identity_port": self.identity and self.identity.plain_port}
        (self.folder / "dovecot.conf").write_text(configuration(version(), kind, **facts, **ports, **names))
        (self.folder / "oauth").write_text(OAUTH.format(**facts))
        (self.folder / "mail").mkdir(exist_ok=True)
        with (self.folder / "log").open("a") as log:
            self.give(self.folder)
            identity = {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
            command = [PROGRAM, "-F", "-c", self.folder / "dovecot.conf"]
            self._process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, process_group=0, **identity
            )
        # Dovecot writes this file once it holds its ports.
        while self._process.poll() is None and not (self.folder / "run" / "master.pid").exists():
            time.sleep(0.01)
        return self._process.poll() is None


class User:
    """An empty account, and another mail program's hands on it."""

    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.maildir = server.folder / "mail" / name.partition("@")[0] / "Maildir"
        self._dates = (datetime(2024, 3, 1, tzinfo=UTC) + timedelta(hours=hours) for hours in count())

    def url(self, folder="", port=None):
        return f"imaps://{self.name}@{HOST}:{port or self.server.port}/{folder}"

    @contextmanager
    def client(self, folder=None):
        with IMAPClient(HOST, self.server.port, ssl_context=self.server.trust, timeout=60) as client:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.normalise_times = False
            client.login(self.name, PASSWORD)
            if folder:
                client.select_folder(folder)
            yield client

    def add(self, folder, messages, flags=()):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for message in messages:
                client.append(folder, wire(message), flags, next(self._dates))

    def fill(self, messages):
        """Put mail straight into the inbox's files, which is quicker than APPEND."""
        for holder in ("cur", "new", "tmp"):
            (self.maildir / holder).mkdir(parents=True, exist_ok=True)
        for number, message in enumerate(messages):
            (self.maildir / "cur" / f"{1_700_000_000 + number}.test:2,").write_bytes(wire(message))
        self.server.give(self.maildir.parent)

    def contents(self):
        """Every message on the server, as counts of (folder, bytes, flags, arrival date)."""
        found = Counter()
        with self.client() as client:
            for attributes, _, folder in client.list_folders():
                if b"\\Noselect" not in attributes and client.select_folder(folder, readonly=True)[b"EXISTS"]:
                    for facts in client.fetch(client.search(), ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"]).values():
                        flags = frozenset(flag.decode() for flag in facts[b"FLAGS"]) - {"\\Recent"}
                        found[folder, facts[b"BODY[]"], flags, facts[b"INTERNALDATE"].timestamp()] += 1
        return found

    def renumber(self, folder):
        """Give a folder a new UIDVALIDITY and its messages new UIDs, in the opposite order."""
        with self.client(folder) as client:
            client.create_folder("Renumbered")
            for uid in reversed(client.search()):
                client.copy([uid], "Renumbered")
            client.select_folder("INBOX")
            client.delete_folder(folder)
            client.rename_folder("Renumbered", folder)


def wire(message):
    return message if isinstance(message, bytes) else message.replace("\n", "\r\n").encode()
