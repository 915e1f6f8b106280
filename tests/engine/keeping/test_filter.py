import math
import os
import shlex
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.keeping.stamp import stamped
from tests.imap.inboxes import good, spam
from tests.mail import ROOT, message

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
SPAM, GOOD = spam("First").encode(), good("Second").encode()
ODD = message("Odd", "zebra quartz", "who@elsewhere.test").encode()


def words(profile, verb="filter", linger=0):
    lingering = ["--linger", str(linger)] * (verb == "filter")
    return [sys.executable, str(ROOT / "main.py"), verb, "--profile", str(profile), "--no-starter", *lingering]


def run(profile, raw, *more, **options):
    return subprocess.run([*words(profile, **options), *more], input=raw, capture_output=True, check=False)


@pytest.mark.parametrize(
    ("raw", "wanted"),
    [
        (b"A: b\n\nX-SpamLens: text\n", b"X-SpamLens: v\nA: b\n\nX-SpamLens: text\n"),
        (b"A: b\r\nx-spamlens : ok;\r\n\tmore\r\nC: d\r\n\r\n\xff", b"X-SpamLens: v\r\nA: b\r\nC: d\r\n\r\n\xff"),
        (b"From a@b Mon\nX-SpamLens: ok\nA: b", b"From a@b Mon\nX-SpamLens: v\nA: b"),
        (b"From : a@b\nX-SpamLens-Other: 1\n\n", b"X-SpamLens: v\nFrom : a@b\nX-SpamLens-Other: 1\n\n"),
        (b" stray\nA: b\n\n", b" stray\nX-SpamLens: v\nA: b\n\n"),
    ],
)
def test_the_header_replaces_any_that_the_sender_wrote(raw, wanted):
    assert stamped(raw, "v") == wanted


@given(st.lists(st.sampled_from([b"From ", b"\n", b"\r\n", b" ", b"A: b", b"\0", b"\xff", b"\r"])).map(b"".join))
def test_no_other_byte_changes(raw):
    assert raw in [stamped(raw, "v").replace(b"X-SpamLens: v" + end, b"", 1) for end in (b"\n", b"\r\n")]


def test_the_verdict_is_that_of_score(trained, spamlens, tmp_path):
    (tmp_path / "one.eml").write_bytes(ODD)
    [row] = spamlens("score", "--json", tmp_path / "one.eml").rows
    done = run(trained, ODD)
    chance = min(max(1 / (1 + math.exp(-row["log_odds"])), 0.01), 0.99)
    header = f"X-SpamLens: {row['verdict']}; probability={chance:.2f}\n"
    assert (done.returncode, done.stdout, done.stderr) == (0, header.encode() + ODD, b"")


def test_the_status_is_bogofilters(trained):
    done = [run(trained, raw, "--status") for raw in (SPAM, GOOD, ODD, b"")]
    assert [(one.returncode, one.stdout) for one in done] == [(0, b""), (1, b""), (2, b""), (3, b"")]


@pytest.mark.parametrize("fault", ["damaged profile", "no place for a profile", "unknown option", "not mail"])
def test_on_any_failure_the_message_passes_unchanged(trained, fault):
    profile, raw, more = trained, b"X-SpamLens: ok\n" + SPAM, []
    if fault == "damaged profile":
        (trained / "profile.sqlite").write_bytes(b"rubbish" * 1000)
    elif fault == "no place for a profile":
        profile = trained / "profile.sqlite" / "below"
    elif fault == "unknown option":
        more = ["--frobnicate"]
    else:
        raw = bytes(range(256))
    done = run(profile, raw, *more)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (0, raw, 1)
    assert run(profile, raw, "--status", *more).returncode == 3


@posix
@pytest.mark.parametrize("log", ["2>&-", "2</dev/null"])
@pytest.mark.parametrize("more", [[], ["--frobnicate"]])
def test_a_complaint_that_cannot_be_written_leaves_the_message_alone(tmp_path, log, more):
    (tmp_path / "file").touch()
    command = f"exec {shlex.join([*words(tmp_path / 'file' / 'below'), *more])} {log}"
    done = subprocess.run(["sh", "-c", command], input=SPAM, stdout=subprocess.PIPE, check=False)
    assert (done.returncode, done.stdout) == (0, SPAM)


CRASHING = f"""
import os, sys
sys.path.insert(0, {str(ROOT)!r})
import main, engine.keeping.keeper
engine.keeping.keeper.Keeper.judge_message = lambda *_: os._exit(139)
if __name__ == "__main__":
    sys.exit(main.main())
"""


def test_a_crash_while_judging_costs_no_mail(trained, tmp_path):
    # A file, which a spawned process imports too.
    (script := tmp_path / "crashing.py").write_text(CRASHING, encoding="utf-8")
    done = subprocess.run([sys.executable, script, *words(trained)[2:]], input=SPAM, capture_output=True, check=False)
    assert (done.returncode, done.stdout, b"ended without a verdict" in done.stderr) == (0, SPAM, True)


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the process that judges is forked, and has no start")
def test_a_judge_that_cannot_start_costs_no_mail(trained, tmp_path):
    (script := tmp_path / "crashing.py").write_text(CRASHING + "os._exit(139)", encoding="utf-8")
    raw, command = SPAM + b"more than a pipe holds\n" * 10_000, [sys.executable, script, *words(trained)[2:]]
    done = subprocess.run(command, input=raw, capture_output=True, timeout=40, check=False)
    assert (done.returncode, done.stdout == raw, b"ended without a verdict" in done.stderr) == (0, True, True)


def test_line_ends_and_control_bytes_pass_as_they_are(trained):
    raw = SPAM.replace(b"\n", b"\r\n") + b"bare\nend\r\x1aafter the old end of file\xff\x00" * 50_000
    header, _, rest = run(trained, raw).stdout.partition(b"\r\n")
    assert (header[:11], rest == raw) == (b"X-SpamLens:", True)


def test_a_message_that_cannot_be_written_is_left_with_the_delivery_agent(trained):
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run(words(trained), input=SPAM, stdout=writing, check=False).returncode == 75
    os.close(writing)


@pytest.mark.skipif(sys.platform == "win32", reason="no process stays loaded on Windows")
def test_a_label_from_standard_input_decides_at_once_though_the_model_stayed_loaded(trained, tmp_path_factory):
    # A socket's path must be short.
    profile = shutil.copytree(trained, tmp_path_factory.mktemp("p") / "p")
    door = profile / "filter-0.socket"
    stamped_copy = run(profile, b"From desk@deals.example Mon Nov  2 09:00:00 2026\n" + SPAM, linger=60).stdout
    wait_until(door.exists)
    made = door.stat().st_ctime_ns
    assert (run(profile, GOOD, "--status", linger=60).returncode, door.stat().st_ctime_ns) == (1, made)
    assert b"Labelled 1 item OK" in run(profile, stamped_copy, "--ok", "-", verb="learn").stdout
    assert run(profile, SPAM, "--status").returncode == 1
    wait_until(lambda: not door.exists())
    run(profile, SPAM, "--spam", "-", verb="learn")
    assert run(profile, SPAM, "--status").returncode == 0
    assert b"is empty" in run(profile, b"", "--spam", "-", verb="learn").stderr


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


RECIPES = {
    "procmail": ":0fw\n| {filter}\n:0\n* ^X-SpamLens: spam\n{mail}/junk/\n:0\n{mail}/inbox/\n",
    "maildrop": 'exception {{\nxfilter "{filter}"\n}}\n'
    'if (/^X-SpamLens: spam/)\nto "{mail}/junk/"\nto "{mail}/inbox/"\n',
}


@pytest.mark.parametrize("agent", RECIPES)
def test_a_real_delivery_agent_sorts_by_the_header(trained, tmp_path, agent):
    if not shutil.which(agent):
        pytest.skip(f"{agent} is not installed")
    for folder in ("junk", "inbox"):
        for holder in ("cur", "new", "tmp"):
            (tmp_path / folder / holder).mkdir(parents=True)
    recipe = tmp_path / "recipe"
    recipe.write_text(RECIPES[agent].format(filter=shlex.join(words(trained)), mail=tmp_path))
    recipe.chmod(0o600)

    def deliver(raw, folder):
        subprocess.run([agent, *["-m"] * (agent == "procmail"), recipe], input=raw, check=True, timeout=120)
        [file] = (tmp_path / folder / "new").iterdir()
        # procmail ends what it hands a filter with an empty line.
        delivered = file.read_bytes().removesuffix(b"\n" * (agent == "procmail"))
        file.unlink()
        return delivered

    assert deliver(b"X-SpamLens: ok\n" + SPAM, "junk").partition(b"\n")[2] == SPAM
    assert deliver(GOOD, "inbox").partition(b"\n")[2] == GOOD
    (trained / "profile.sqlite").write_bytes(b"rubbish" * 1000)
    assert deliver(SPAM, "inbox") == SPAM
