"""Signing in to Microsoft, with msal, Dovecot's XOAUTH2 and a stand-in for the sign-in service."""

import io
import logging
import socket
import threading
from urllib.parse import parse_qsl, urlsplit

import pytest

from engine.errors import Cancelled, SpamLensError, Unreachable
from engine.progress import Progress
from engine.sources.imap import registration, vault
from engine.sources.imap.address import Registration, SignInNeeded, parse_address
from engine.sources.imap.registration import parse_registration
from engine.triage import Triage
from tests.imap.cleaning import apply, moved, plan_for, stock
from tests.imap.identity import CLIENT_ID, HOST, post
from tests.mail import message, open_source


@pytest.fixture
def identity(microsoft):
    microsoft.add("INBOX", [message("Hello")])
    return microsoft.server.identity


def sign_in(triage, user, keep=True, show=None, progress=None, tenant=""):
    address, show = parse_address(user.url()), show or user.server.identity.browse
    return triage.accounts.sign_in_with_browser(
        address, Registration(CLIENT_ID, tenant), keep, show, progress or Progress()
    )


def return_port(page):
    return urlsplit(dict(parse_qsl(urlsplit(page).query))["redirect_uri"]).port


def test_one_sign_in_serves_later_runs_and_its_tokens_are_only_in_the_keyring(
    profile, microsoft, identity, memory_keyring, caplog
):
    before = stock(microsoft)
    with Triage(profile, starter=False) as triage, caplog.at_level(logging.DEBUG):
        with pytest.raises(SignInNeeded):
            open_source(triage, microsoft.url())
        assert sign_in(triage, microsoft)
    with Triage(profile, starter=False) as triage:
        apply(triage, plan_for(triage, microsoft.url()))
        assert (microsoft.contents(), identity.grants) == (moved(before), ["authorization_code"])
        written = caplog.text.encode() + b"".join(file.read_bytes() for file in profile.rglob("*") if file.is_file())
        assert not any(token[:40].encode() in written for token in (*identity.access, *identity.refresh))
        assert len(memory_keyring.passwords) > 3
        triage.accounts.sign_out(parse_address(microsoft.url()))
    assert memory_keyring.passwords == {}


def test_a_token_that_runs_out_is_renewed_in_silence_with_the_latest_refresh_token(triage, microsoft, identity):
    identity.lifetime = 60
    sign_in(triage, microsoft)
    for _ in range(2):
        assert len(open_source(triage, microsoft.url())) == 1
        identity.refresh = dict([identity.refresh.popitem()])
    assert identity.grants[-2:] == ["refresh_token"] * 2


def test_a_token_that_the_server_refuses_early_is_renewed(triage, microsoft, identity):
    sign_in(triage, microsoft)
    identity.access.clear()
    assert len(open_source(triage, microsoft.url())) == 1


def test_a_revoked_sign_in_asks_for_a_new_one_with_the_same_app(triage, microsoft, identity):
    identity.lifetime = 60
    sign_in(triage, microsoft, tenant="example.org")
    identity.refresh.clear()
    with pytest.raises(SignInNeeded, match=r"was withdrawn \(AADSTS50173.*Sign in again"):
        open_source(triage, microsoft.url())
    assert triage.accounts.registration(parse_address(microsoft.url())) == Registration(CLIENT_ID, "example.org")
    sign_in(triage, microsoft)
    assert len(open_source(triage, microsoft.url())) == 1


def test_a_renewal_that_ends_after_signing_out_keeps_nothing(triage, microsoft, identity, memory_keyring, monkeypatch):
    identity.lifetime, token = 60, identity.token
    sign_in(triage, microsoft)
    monkeypatch.setattr(
        identity, "token", lambda form: triage.accounts.sign_out(parse_address(microsoft.url())) or token(form)
    )
    open_source(triage, microsoft.url())
    assert (memory_keyring.passwords, triage.sources.passwords) == ({}, {})


def test_an_outage_of_the_sign_in_service_costs_no_sign_in(triage, microsoft, identity, memory_keyring):
    identity.lifetime = 60
    sign_in(triage, microsoft)
    kept, identity.outage = dict(memory_keyring.passwords), True
    with pytest.raises(Unreachable):
        open_source(triage, microsoft.url())
    assert memory_keyring.passwords == kept


@pytest.mark.parametrize(("keep", "priority"), [(False, 1), (True, 0.5)])
def test_tokens_that_are_not_kept_last_for_the_run(triage, microsoft, identity, memory_keyring, keep, priority):
    memory_keyring.priority, identity.lifetime = priority, 60
    assert not sign_in(triage, microsoft, keep)
    assert (len(open_source(triage, microsoft.url())), memory_keyring.passwords) == (1, {})


@pytest.mark.parametrize(
    ("setting", "value", "says"),
    [
        ("consents", False, r"did not sign you in: The user said no\.$"),
        ("signs_in_as", "kim@example.org", "as that user"),
    ],
)
def test_a_refusal_or_another_users_sign_in_is_named_and_not_kept(
    triage, microsoft, identity, memory_keyring, setting, value, says
):
    setattr(identity, setting, value)
    with pytest.raises(SpamLensError, match=says):
        sign_in(triage, microsoft)
    assert (memory_keyring.passwords, triage.sources.passwords) == ({}, {})


def test_cancel_ends_the_wait_for_the_browser_and_frees_the_port(triage, microsoft):
    pages, progress = [], Progress(lambda doing, share: progress.cancel())
    with pytest.raises(Cancelled):
        sign_in(triage, microsoft, show=pages.append, progress=progress)
    socket.create_server((HOST, return_port(pages[0]))).close()
    assert len(pages) == 1


def test_the_page_of_an_earlier_sign_in_is_turned_away(triage, microsoft, identity):
    statuses = []

    def stale_first(page):
        statuses.append(post(return_port(page), {"code": "old", "state": "old"}))
        identity.browse(page)

    assert sign_in(triage, microsoft, show=lambda page: threading.Thread(target=stale_first, args=(page,)).start())
    assert statuses == [400]


def test_a_command_signs_in_on_a_terminal_and_says_how_elsewhere(spamlens, microsoft, identity, monkeypatch):
    assert "Sign in from the window, or run this on a terminal" in spamlens("score", microsoft.url()).err
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{CLIENT_ID}\n\n"))
    monkeypatch.setattr("engine.commands.password.is_terminal", lambda _: True)
    monkeypatch.setattr("webbrowser.open", identity.browse)
    assert [row["subject"] for row in spamlens("score", "--json", microsoft.url()).rows] == ["Hello"]


def test_reset_erases_the_tokens_of_an_account_that_only_a_command_has_read(
    triage, microsoft, identity, memory_keyring
):
    sign_in(triage, microsoft)
    triage.sources.open(microsoft.url(), Progress(), shown=False)
    assert memory_keyring.passwords
    triage.reset()
    assert memory_keyring.passwords == {}


def test_a_distributors_client_id_is_offered(triage, monkeypatch):
    assert triage.accounts.registration().client_id == registration.DISTRIBUTOR_CLIENT_ID
    monkeypatch.setattr(registration, "DISTRIBUTOR_CLIENT_ID", CLIENT_ID)
    assert triage.accounts.registration(parse_address("imaps://me@example.org")) == Registration(CLIENT_ID)


@pytest.mark.parametrize(("client_id", "tenant"), [("", ""), ("SpamLens", ""), (CLIENT_ID, "../x"), (CLIENT_ID, "a b")])
def test_a_mistyped_client_id_or_tenant_is_refused(client_id, tenant):
    with pytest.raises(SpamLensError, match=r"client ID|tenant"):
        parse_registration(client_id, tenant)


def test_a_keyring_that_fails_midway_keeps_the_earlier_tokens_whole(memory_keyring, monkeypatch):
    address, write = parse_address("imaps://me@example.org"), memory_keyring.set_password
    assert vault.store(vault.TOKENS, address, {}, "old" * 2000, keep=True)
    monkeypatch.setattr(
        memory_keyring, "set_password", lambda *entry: write(*entry[:2], entry[2] * (1 + entry[1].endswith("2")))
    )
    typed = {}
    assert not vault.store(vault.TOKENS, address, typed, "new" * 2000, keep=True)
    assert (vault.recall(vault.TOKENS, address, {}), vault.recall(vault.TOKENS, address, typed)) == (
        "old" * 2000,
        "new" * 2000,
    )
    vault.erase(vault.TOKENS, address, typed)
    assert (memory_keyring.passwords, typed) == ({}, {})
