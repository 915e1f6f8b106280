"""All that a user of release 0.1.0 had, as that release left it. The archive is never made again.

It holds a made-up Maildir after `cleanup --apply --categories`, the lists that were learned, the whole profile folder,
an export, and under `printed/` what the release said of the mail and the table before the clean-up.
"""

import json
import os
import sqlite3
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from engine.bayes.settings import Caution, WordEdit
from engine.progress import Progress
from engine.triage import Triage
from tests.mail import settled
from tests.systems import INFO

MADE_IN = b"/tmp/dana/"


@pytest.fixture
def home(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "fixtures" / "release-0.1.0.zip") as archive:
        for member in archive.infolist():
            member.filename = member.filename.replace(":2,", INFO)
            archive.extract(member, tmp_path)
    for database in tmp_path.glob("profile/**/*.sqlite"):
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute("UPDATE sources SET used = ?", (int(time.time()),))
            for table in ("sources", "batches"):
                for number, location in connection.execute(f"SELECT id, location FROM {table}").fetchall():
                    here = os.fsencode(tmp_path / location.removeprefix(MADE_IN).decode())
                    connection.execute(f"UPDATE {table} SET location = ? WHERE id = ?", (here, number))
    return tmp_path


def printed(home, name):
    return [json.loads(line) for line in (home / "printed" / name).read_text(encoding="utf-8").splitlines()]


def assert_the_mail_is_judged_as_it_was(spamlens, home):
    """The model has changed, so only its side is the same. What a label or a rule decided stands."""
    now = {row["subject"]: row for row in spamlens("score", "--json", home / "Maildir").rows}
    before = printed(home, "score.jsonl")
    assert len(now) == len(before) == 24
    for old in before:
        new = now[old["subject"]]
        same = {"user": ("id", "verdict", "category"), "rule": ("verdict",), "model": ()}[old["decided_by"]]
        assert [new[field] for field in ("decided_by", *same)] == [old[field] for field in ("decided_by", *same)]
        assert old["verdict"] == "unsure" or {old["verdict"], new["verdict"]} != {"ok", "spam"}


def assert_the_choices_are_there(profile):
    with Triage(profile, starter=False) as triage:
        overview = settled(triage).overview
    choices = overview.choices
    taught = {choices.label_name(label): count for label, count in overview.taught.items()}
    assert taught == {"OK": 10, "Spam": 11, "Choir": 2, "Receipts": 1}
    assert {(rule.kind, rule.value, choices.label_name(rule.label)) for rule in choices.rules.values()} == {
        ("domain", "prizes.example", "Spam"),
        ("sender", "sam@example.net", "OK"),
        ("list", "offers.seeds.example", "OK"),
    }
    assert choices.words == {"today": WordEdit.IGNORE, "casino": WordEdit.PIN_SPAM, "rota": WordEdit.PIN_OK}
    assert {one.name: one.colour for one in choices.categories.values()} == {"Receipts": "#8a63d2", "Choir": "#1f9d8b"}
    assert choices.settings.caution == Caution.CAUTIOUS


def test_the_profile_opens_whole(spamlens, home, profile):
    assert_the_choices_are_there(profile)
    assert_the_mail_is_judged_as_it_was(spamlens, home)
    for new, old in zip(
        spamlens("score", "--json", home / "loans.csv").rows, printed(home, "table.jsonl"), strict=True
    ):
        assert new.pop("naive") == pytest.approx(old.pop("naive"))
        assert new == pytest.approx(old)


def test_the_export_is_imported_whole(spamlens, home, profile):
    profile.rename(home / "old profile")
    assert spamlens("import", home / "export.jsonl").status == 0
    assert_the_choices_are_there(profile)
    assert_the_mail_is_judged_as_it_was(spamlens, home)


def test_its_backup_restores_a_damaged_profile(spamlens, home, profile):
    (profile / "profile.sqlite").write_bytes(b"rubbish" * 1000)
    assert spamlens("restore").status == 0
    assert_the_choices_are_there(profile)


def test_its_clean_up_is_undone_to_the_same_files(spamlens, home):
    def files():
        return {path.relative_to(home / "Maildir").as_posix(): path.read_bytes() for path in home.rglob("*.host*")}

    moved = files()
    assert "13 messages  Maildir to Choir, SpamLens Quarantine  Moved" in spamlens("cleanup", "--history").out
    assert spamlens("cleanup", "--undo").status == 0
    names = json.loads((home / "printed" / "before-cleanup.json").read_text().replace(":2,", INFO))
    assert set(files()) == set(names) != set(moved)
    assert sorted(files().values()) == sorted(moved.values())


def test_its_steps_are_undone_and_redone(home, profile):
    with Triage(profile, starter=False) as triage:
        titles = [triage.undo(Progress()).title for _ in range(17)]
        assert titles[-1] == "Undone: Learned from 8 items"
        assert not settled(triage).overview.taught
        for _ in titles:
            triage.redo(Progress())
    assert_the_choices_are_there(profile)
