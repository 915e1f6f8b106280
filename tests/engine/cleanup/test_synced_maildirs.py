"""With the real mbsync, between a Maildir and the test's Dovecot."""

import os
import shutil
import subprocess
from collections import Counter

import pytest

from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.folders import QUARANTINE_FOLDER
from tests.imap.cleaning import GOOD, JUNK, apply, plan_for
from tests.imap.dovecot import HOST, PASSWORD
from tests.systems import lacking

_CONFIGURATION = """
IMAPStore far
Host {host}
Port {port}
User {user}
Pass "{password}"
SSLType None
AuthMechs LOGIN

MaildirStore near
{layout}

Channel mail
Far :far:
Near :near:
Expunge Both
{channel}
"""
LAYOUTS = {
    "side by side": "Path ~/Mail/\nInbox ~/Mail/INBOX\nSubFolders Verbatim",
    "Maildir++": "Inbox ~/Mail/Maildir\nSubFolders Maildir++",
}


@pytest.fixture
def mbsync(user, tmp_path, monkeypatch):
    """Syncs, and says how many messages each folder on the server then holds."""
    if not shutil.which("mbsync"):
        lacking("mbsync is not installed (Debian: isync)")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    (tmp_path / "Mail").mkdir()
    user.add("INBOX", [GOOD[0], JUNK[0]])
    password = PASSWORD.replace("\\", "\\\\").replace('"', '\\"')

    def sync(layout, channel):
        facts = {"host": HOST, "port": user.server.plain_port, "user": user.name, "password": password}
        (tmp_path / "rc").write_text(_CONFIGURATION.format(layout=LAYOUTS[layout], channel=channel, **facts))
        # mbsync waits for a folder that changed in this second.
        for folder in [*tmp_path.glob("Mail/**/cur"), *tmp_path.glob("Mail/**/new")]:
            os.utime(folder, (1_600_000_000, 1_600_000_000))
        subprocess.run(["mbsync", "-c", tmp_path / "rc", "-a"], capture_output=True, check=False, timeout=60)
        return Counter(folder for folder, *_ in user.contents().elements())

    return sync


@pytest.mark.parametrize(
    ("layout", "opened", "state"),
    [("side by side", "Mail/INBOX", "SyncState *"), ("side by side", "Mail", ""), ("Maildir++", "Mail/Maildir", "")],
)
def test_mail_moves_once_mbsync_keeps_the_quarantine_and_the_server_follows(
    triage, mbsync, tmp_path, layout, opened, state
):
    settings = layout, f"Patterns *\nCreate Both\n{state}"
    assert mbsync(*settings) == {"INBOX": 2}
    with pytest.raises(SpamLensError, match=r"mbsync would take this move for a deletion.*nothing was moved"):
        apply(triage, plan_for(triage, tmp_path / opened))
    mbsync(*settings)
    outcome = apply(triage, plan_for(triage, tmp_path / opened))
    assert mbsync(*settings) == {"INBOX": 1, QUARANTINE_FOLDER: 1}
    assert triage.cleanup.undo(outcome.batch, Progress()).returned == 1
    assert mbsync(*settings) == {"INBOX": 2}


@pytest.mark.parametrize("channel", ["Patterns *\nCreate Near", "Patterns INBOX\nCreate Both"])
def test_nothing_moves_to_a_folder_that_mbsync_does_not_upload(triage, mbsync, tmp_path, channel):
    for _ in range(2):
        assert mbsync("side by side", channel) == {"INBOX": 2}
        with pytest.raises(SpamLensError, match="deletion"):
            apply(triage, plan_for(triage, tmp_path / "Mail/INBOX"))
    assert mbsync("side by side", channel) == {"INBOX": 2}
