import tempfile
import weakref

import numpy as np
import pytest

from engine import shelf
from engine.bayes.model import Model
from engine.bayes.stored_rows import StoredRows
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.teaching import learner
from engine.triage import Triage
from engine.verdict import OK, SPAM
from tests.mail import label, open_source, settled


def teach(triage, mailbox):
    open_source(triage, mailbox)
    label(triage, range(28), OK)
    label(triage, range(30, 58), SPAM)


def test_the_saved_counts_are_let_go_before_the_lessons_are_read(profile, mailbox, monkeypatch):
    with Triage(profile) as triage:
        teach(triage, mailbox)
    load, in_force, loaded, held = learner.load_arrays, learner.in_force, [], []

    def watched_load(path):
        arrays = load(path)
        loaded.extend(weakref.ref(arrays[name]) for name in ("keys", f"cells{OK}", f"cells{SPAM}"))
        return arrays

    def watched_in_force(lessons):
        held.extend(array() is not None for array in loaded)
        return in_force(lessons)

    monkeypatch.setattr(learner, "load_arrays", watched_load)
    monkeypatch.setattr(learner, "in_force", watched_in_force)
    with Triage(profile) as triage:
        triage.rescore(Progress())
    assert held == [False] * 3


def test_a_disk_error_while_weighing_leaves_the_scores_as_they_were(profile, mailbox, monkeypatch):
    def fail(*_):
        raise SpamLensError("Cannot read a temporary file.")

    with Triage(profile) as triage:
        teach(triage, mailbox)
        before = settled(triage).log_odds
        monkeypatch.setattr(Model, "weigh", lambda *_: monkeypatch.setattr(StoredRows, "whole", fail))
        with pytest.raises(SpamLensError, match="temporary"):
            label(triage, range(10), SPAM)
        monkeypatch.undo()
        label(triage, [59], SPAM)
        triage.undo(Progress())
        assert np.array_equal(settled(triage).log_odds, before)


def test_the_counts_of_earlier_versions_are_removed(profile, mailbox):
    with Triage(profile) as triage:
        teach(triage, mailbox)
        practice = f"counts-practice-{learner._COUNTS_VERSION}"
        for name in ("counts-3", "counts-mail-3", practice):
            (profile / "cache" / name).write_bytes(b"counts")
    assert {path.name for path in profile.glob("cache/counts-*")} == {practice, practice.replace("practice", "mail")}


@pytest.mark.parametrize("verb", ["forget", "reset", ""])
def test_no_temporary_file_outlasts_its_mail_or_the_profile(profile, mailbox, monkeypatch, verb):
    files, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(shelf, "_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **named: files.append(make(**named)) or files[-1])
    with Triage(profile) as triage:
        teach(triage, mailbox)
        assert not all(file.closed for file in files)
        [source] = triage.snapshot.catalog.sources
        if verb:
            triage.reset() if verb == "reset" else triage.sources.forget(source.record.id)
            assert all(file.closed for file in files)
    assert all(file.closed for file in files)
