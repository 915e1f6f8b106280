"""Fixtures for tests that need a mail server or a keyring. A conftest or a test module imports those it wants."""

import socket

import keyring
import pytest
from keyring.backend import KeyringBackend

from engine.cleanup.imap_store import ImapStore
from engine.sources.imap import providers
from tests.imap.dovecot import HOST, PASSWORD, Dovecot, why_unavailable
from tests.imap.personalities import Personality
from tests.imap.proxy import Proxy
from tests.systems import lacking

__all__ = ["memory_keyring", "microsoft", "new_proxy", "new_user", "servers", "user"]


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get((service, username))

    def set_password(self, service, username, password):
        if len(password) > 1280:
            raise OSError("More than Windows' keyring takes")
        self.passwords[service, username] = password

    def delete_password(self, service, username):
        del self.passwords[service, username]


@pytest.fixture(autouse=True)
def memory_keyring(monkeypatch):
    backend = MemoryKeyring()
    monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.delenv("SPAMLENS_PASSWORD", raising=False)
    return backend


@pytest.fixture(scope="session")
def servers():
    """Gives the Dovecot of a kind, started on first use."""
    if reason := why_unavailable():
        lacking(reason)
    running = {}

    def server(kind):
        if kind not in running:
            running[kind] = Dovecot(kind)
        return running[kind]

    yield server
    for started in running.values():
        started.stop()


@pytest.fixture
def new_user(servers, memory_keyring, monkeypatch):
    """Makes an account whose certificate is trusted and whose password is in the environment."""
    # The proxy passes a command on at once or never, so there is nothing to wait for after a cut.
    monkeypatch.setattr(ImapStore, "lag", 0)

    def make(kind="full"):
        server = servers(kind)
        monkeypatch.setenv("SSL_CERT_FILE", str(server.trusted))
        monkeypatch.setenv("SPAMLENS_PASSWORD", PASSWORD)
        return server.new_user()

    return make


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def microsoft(new_user, monkeypatch):
    """An account whose server and sign-in service stand in for Microsoft's. No name but loopback's can be looked up."""
    user, look_up = new_user("OAuth"), socket.getaddrinfo
    user.server.identity.reset()
    real = providers.provider_for("someone@outlook.com")
    stand_in = real._replace(host=HOST, port=user.server.port, authority=user.server.identity.url)
    monkeypatch.setattr(providers, "PROVIDERS", (stand_in,))
    monkeypatch.setenv("no_proxy", HOST)
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.setenv(variable, str(user.server.trusted))

    def loopback_only(host, *arguments, **options):
        assert host == HOST
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    return user


@pytest.fixture
def new_proxy():
    proxies = []

    def make(user, personality=Personality):
        proxies.append(Proxy(user, personality))
        return proxies[-1]

    yield make
    for proxy in proxies:
        proxy.close()
