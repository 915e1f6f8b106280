import json
import sys
from types import SimpleNamespace

import pytest

import main
from engine.triage import Triage
from tests.mail import made_up, write_mbox


@pytest.fixture
def profile(tmp_path):
    return tmp_path / "profile"


@pytest.fixture
def triage(profile):
    with Triage(profile, starter=False) as opened:
        yield opened


@pytest.fixture
def mailbox(tmp_path):
    """Thirty good messages, then thirty spam."""
    return write_mbox(tmp_path / "mail.mbox", made_up(30, spam=False) + made_up(30, spam=True))


@pytest.fixture
def spamlens(profile, monkeypatch, capsys):
    """Runs a command on the test's profile, without the starter model."""

    def run(verb, *words):
        monkeypatch.setattr(
            sys, "argv", ["spamlens", verb, "--profile", str(profile), "--no-starter", *map(str, words)]
        )
        try:
            status = main.main()
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        rows = [json.loads(line) for line in out.split("\n") if line] if "--json" in words else None
        return SimpleNamespace(status=status, out=out, err=err, rows=rows)

    return run
