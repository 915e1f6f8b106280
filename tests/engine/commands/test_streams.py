"""Commands in a process of their own, whose standard streams are missing, redirected or cut."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.mail import ROOT, made_up, message, write_mbox

SUBJECT = "Привет 你好 Grüße"
# Each part is worth a worker, however quickly it is read.
IN_PARALLEL = """
import sys, main
from engine.catalog import reader
reader._WORTH_WORKERS_SECONDS = reader._WORTH_FORKING_SECONDS = 0
sys.exit(main.main() or "engine.catalog.workers" not in sys.modules)
"""


def command(profile, verb, *words):
    return [sys.executable, ROOT / "main.py", verb, "--profile", profile, "--no-starter", *words]


def without_a_console(words):
    """The exit status of a process that has no standard streams at all."""
    if sys.platform == "win32":
        windowless = Path(sys.executable).with_name("pythonw.exe")
        return subprocess.call([windowless, *words[1:]], cwd=ROOT, creationflags=subprocess.DETACHED_PROCESS)
    return subprocess.call(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *words], cwd=ROOT)


def test_a_large_source_is_learned_without_a_console(spamlens, profile, tmp_path):
    mailbox = write_mbox(tmp_path / "large.mbox", made_up(3000, spam=True))
    words = command(profile, "learn", "--spam", mailbox)
    assert without_a_console([sys.executable, "-c", IN_PARALLEL, *words[2:]]) == 0
    assert "3,000" in spamlens("export", tmp_path / "all.jsonl").out


def test_filter_does_not_claim_to_have_passed_on_a_message_without_an_output(profile):
    assert without_a_console(command(profile, "filter", "--linger", "0")) == 75


def test_redirected_output_and_errors_keep_every_script(profile, tmp_path):
    mailbox = write_mbox(tmp_path / "mail.mbox", [message(SUBJECT)])
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONIOENCODING", "PYTHONUTF8")}
    for path, stream in ((mailbox, "stdout"), (tmp_path / SUBJECT, "stderr")):
        done = subprocess.run(command(profile, "score", path), capture_output=True, env=environment, check=False)
        assert SUBJECT in getattr(done, stream).decode()


def test_an_encoding_that_the_user_chose_is_kept(profile, tmp_path):
    mailbox = write_mbox(tmp_path / "mail.mbox", [message(SUBJECT)])
    printed = subprocess.check_output(
        command(profile, "score", mailbox), env=os.environ | {"PYTHONIOENCODING": "cp1251"}
    )
    assert "Привет ?? Gr??e" in printed.decode("cp1251")


@pytest.mark.parametrize("form", [(), ("--json",), ("--csv",)])
def test_a_reader_that_has_seen_enough_is_no_error(profile, mailbox, form):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        command(profile, "score", *form, mailbox), stdout=writing, stderr=subprocess.PIPE, check=False
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_nobody_is_asked_for_a_password_through_the_null_device(profile):
    environment = {name: value for name, value in os.environ.items() if name != "SPAMLENS_PASSWORD"}
    environment["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    words = command(profile, "score", "imaps://dana@127.0.0.1:1/")
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=120, check=False
    )
    assert (done.returncode, b"set SPAMLENS_PASSWORD" in done.stderr) == (1, True)
