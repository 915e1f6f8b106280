import shutil

import numpy as np
import pytest

from engine import shelf
from engine.bayes import pulls
from engine.catalog import reader
from engine.errors import Cancelled, SpamLensError
from engine.progress import Progress
from engine.triage import Triage
from engine.verdict import NO_LABEL, OK, SPAM
from tests.mail import label, made_up, open_source, settled, subjects, write_mbox


@pytest.fixture
def long_mailbox(tmp_path):
    return write_mbox(tmp_path / "long.mbox", made_up(2500, spam=False))


def test_open_sources_and_their_labels_are_back_after_a_restart(profile, mailbox):
    with Triage(profile) as triage:
        open_source(triage, mailbox)
        label(triage, [3], SPAM)
        before = settled(triage)
    with Triage(profile) as triage:
        triage.sources.restore(Progress())
        assert subjects(triage.snapshot) == subjects(before)
        assert np.array_equal(triage.snapshot.label, before.label)
        assert np.array_equal(triage.snapshot.log_odds, before.log_odds)


def test_rescoring_many_blocks_from_disk_gives_what_a_fresh_start_gives(profile, tmp_path, monkeypatch):
    for module, name in ((shelf, "_BYTES_IN_MEMORY"), (pulls, "_WORTH_SCIPY"), (pulls, "_LEAST_FOR_SCIPY")):
        monkeypatch.setattr(module, name, 0)
    mail = made_up(100, spam=False) + made_up(100, spam=True)
    (tmp_path / "lines.txt").write_text("".join(f"free money for meeting {n}\n" for n in range(30)))
    with Triage(profile) as triage:
        for number in range(10):
            open_source(triage, write_mbox(tmp_path / f"{number}.mbox", mail[number::10]))
        open_source(triage, tmp_path / "lines.txt")
        label(triage, [0, 21, 42], OK)
        label(triage, [15, 36, 210], SPAM)
        sight = np.array([1, 3, 77, 205])
        triage.rescore_rows(triage.snapshot.catalog, sight)
        early, before = triage.snapshot, settled(triage)
        assert np.array_equal(early.log_odds[sight], before.log_odds[sight])
        assert np.array_equal(early.outcome[sight], before.outcome[sight])
    for scores in profile.rglob("*.scores"):
        scores.unlink()
    with Triage(profile) as triage:
        triage.sources.restore(Progress())
        assert np.array_equal(triage.snapshot.log_odds, before.log_odds)
        assert np.array_equal(triage.snapshot.outcome, before.outcome)


@pytest.mark.parametrize("content", [None, b"", bytes(range(256)) * 40], ids=["missing", "empty", "binary"])
def test_a_file_without_mail_is_refused_by_name_and_changes_nothing(triage, tmp_path, content):
    path = tmp_path / "odd.txt"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(SpamLensError, match=r"odd\.txt"):
        open_source(triage, path)
    assert triage.sources.remembered() == []
    assert triage.snapshot.catalog.sources == ()


def test_rows_appear_while_reading_and_cancel_keeps_them(triage, long_mailbox):
    progress = Progress()
    triage.on_change = lambda: len(triage.snapshot) and progress.cancel()
    with pytest.raises(Cancelled):
        triage.sources.open(long_mailbox, progress)
    assert 0 < len(triage.snapshot) < 2500
    triage.sources.refresh(triage.snapshot.catalog.sources[0].record.id, Progress())
    assert (len(triage.snapshot), triage.snapshot.catalog.sources[0].error) == (2500, "")


def test_refresh_reads_only_the_part_with_the_new_mail(triage, long_mailbox):
    before = open_source(triage, long_mailbox)
    write_mbox(long_mailbox, made_up(2, spam=True), mode="a")
    triage.sources.refresh(before.record.id, Progress())
    [after] = triage.snapshot.catalog.sources
    assert len(after) == 2502
    assert len(before.blocks) > 1
    assert after.blocks[: len(before.blocks) - 1] == before.blocks[:-1]


def test_workers_give_the_same_rows_as_one_process(triage, long_mailbox, tmp_path, monkeypatch):
    alone = open_source(triage, long_mailbox)
    monkeypatch.setattr(reader, "_WORTH_WORKERS_SECONDS", 0)
    monkeypatch.setattr(reader, "_WORTH_FORKING_SECONDS", 0)
    open_source(triage, shutil.copy(long_mailbox, tmp_path / "copy.mbox"))
    ids = triage.snapshot.catalog.ids
    assert np.array_equal(ids[: len(alone)], ids[len(alone) :])


def test_after_compacting_labels_and_rows_follow_their_messages(triage, tmp_path):
    mail = made_up(20, spam=True)
    source = open_source(triage, write_mbox(tmp_path / "mail.mbox", mail))
    label(triage, [10], SPAM)
    seen = triage.snapshot.catalog
    write_mbox(tmp_path / "mail.mbox", mail[5:])
    triage.sources.refresh(source.record.id, Progress())
    # A key that was pressed on the earlier list still means the message that was under the cursor.
    triage.label(seen, np.array([7]), OK, Progress())
    snapshot = triage.snapshot
    assert {row: given for row, given in enumerate(snapshot.label.tolist()) if given != NO_LABEL} == {2: OK, 5: SPAM}
    assert snapshot.catalog.rows_from(seen, np.array([0, 7])).tolist() == [-1, 2]


def test_a_source_that_has_moved_keeps_its_rows_and_says_so(triage, mailbox):
    source = open_source(triage, mailbox)
    mailbox.rename(mailbox.with_name("elsewhere"))
    with pytest.raises(SpamLensError):
        triage.sources.refresh(source.record.id, Progress())
    catalog = triage.snapshot.catalog
    assert "mail.mbox" in catalog.sources[0].error
    assert [item.subject for item in catalog.items(np.arange(60))] == subjects(triage.snapshot)


@pytest.mark.parametrize("pattern", ["*.rows", "*.words", "*.text", "*.scores", "manifest", "counts-*"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:-40] + bytes(40)])
def test_a_damaged_cache_is_rebuilt(profile, mailbox, pattern, damage):
    def read(triage):
        open_source(triage, mailbox)
        label(triage, range(28), OK)
        label(triage, range(30, 58), SPAM)
        return settled(triage).log_odds.tolist(), list(triage.snapshot.catalog.items(np.arange(60)))

    with Triage(profile) as triage:
        before = read(triage)
    [file] = (profile / "cache").rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    with Triage(profile) as triage:
        assert read(triage) == before


def test_forgetting_a_source_removes_its_rows_and_cached_text_but_not_the_mail(triage, mailbox, profile):
    content = mailbox.read_bytes()
    triage.sources.forget(open_source(triage, mailbox).record.id)
    assert (len(triage.snapshot), triage.sources.remembered()) == (0, [])
    assert list((profile / "cache").rglob("*")) == []
    assert mailbox.read_bytes() == content


def test_cached_scores_are_not_used_once_the_model_differs(profile, mailbox):
    def scores(starter):
        with Triage(profile, starter) as triage:
            open_source(triage, mailbox)
            return triage.snapshot.log_odds

    with_starter = scores(starter=True)
    assert not np.array_equal(scores(starter=False), with_starter)
    assert np.array_equal(scores(starter=True), with_starter)
    with Triage(profile) as triage:
        open_source(triage, mailbox)
        label(triage, [59], OK)
    assert scores(starter=True)[59] < with_starter[59]
