import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from engine.sources.folders import QUARANTINE_FOLDER as QUARANTINE
from tests.imap.inboxes import MaildirInbox, good, spam
from tests.mail import ROOT, made_up


@contextmanager
def watching(profile, *words):
    command = [sys.executable, ROOT / "main.py", "watch", "--profile", profile, "--no-starter", *words]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        (timer := threading.Timer(100, process.kill)).start()
        try:
            assert process.stderr.readline().startswith("Watching ")
            yield process
            process.terminate()
            assert process.wait() == 0 or os.name == "nt"
        finally:
            timer.cancel()
            process.kill()


def test_new_mail_gets_a_line_spam_is_quarantined_and_a_rescue_is_learned(trained, inbox):
    with watching(trained, "--apply", "--json", inbox.location) as process:
        inbox.deliver(good("Wanted"), spam("Fresh"))
        lines = [json.loads(process.stdout.readline()) for _ in range(2)]
        assert sorted((line["verdict"], line["moved"]) for line in lines) == [("ok", False), ("spam", True)]
        inbox.move("Fresh", QUARANTINE, "INBOX")
        assert "as OK. You moved it to" in process.stderr.readline()
    assert inbox.folders_of("Fresh") == ["INBOX"]


def test_without_apply_nothing_moves_and_subjects_are_inert(trained, tmp_path):
    inbox = MaildirInbox(tmp_path / "Maildir")
    with watching(trained, inbox.location) as process:
        inbox.deliver(spam("Fresh =?utf-8?q?=1B[2J?="))
        line = process.stdout.readline()
    assert (line.split()[1], "\x1b" in line, inbox.folders_of("Fresh")) == ("spam", False, ["INBOX"])


def test_a_pause_says_how_to_go_on(trained, tmp_path, spamlens):
    inbox = MaildirInbox(tmp_path / "Maildir")
    assert spamlens("watch", "--resume", inbox.location).status == 0
    inbox.deliver(*made_up(45, spam=True, seed=9))
    with watching(trained, "--apply", inbox.location) as process:
        assert all("[left: paused]" in process.stdout.readline() for _ in range(45))
        assert "watch --resume" in process.stderr.readline()
        assert set(inbox.folders_of("deals")) == {"INBOX"}
        assert spamlens("watch", "--resume", inbox.location).out.count("[quarantined]") == 45


@pytest.mark.parametrize(("password", "words"), [("", "needs a password"), ("wrong", "password")])
def test_it_says_when_it_needs_a_password(trained, user, spamlens, monkeypatch, password, words):
    monkeypatch.setenv("SPAMLENS_PASSWORD", password)
    done = spamlens("watch", user.url())
    assert (done.status, words in done.err) == (1, True)


def test_a_path_that_is_not_there_is_refused(spamlens, tmp_path):
    done = spamlens("watch", tmp_path / "nowhere")
    assert (done.status, "nowhere" in done.err) == (1, True)


def test_mail_that_the_provider_files_as_junk_is_seen_in_time_for_a_quick_rescue(trained, inbox):
    with watching(trained, "--apply", inbox.location) as process:
        inbox.deliver(spam("Code"), to="Junk")
        assert "[Junk]" in process.stdout.readline()
        inbox.move("Code", "Junk", "INBOX")
        assert "as OK" in process.stderr.readline()
    assert inbox.folders_of("Code") == ["INBOX"]
