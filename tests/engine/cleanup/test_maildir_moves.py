import gzip
import os

import pytest

from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.folders import QUARANTINE_FOLDER
from tests.imap.cleaning import GOOD, JUNK, apply, call_spam, moved, plan_for, start_command, stock
from tests.mail import label, open_source
from tests.systems import INFO, IS_WINDOWS, KILLED

QUARANTINE = f".{QUARANTINE_FOLDER}"


def deliver(folder, name, text):
    for holder in ("cur", "new", "tmp"):
        (folder / holder).mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    os.utime(folder / name, (1_600_000_000, 1_600_000_000))


def files(root):
    paths = [*root.rglob("cur/*"), *root.rglob("new/*")]
    return {path.relative_to(root).as_posix(): (path.read_text(), path.stat().st_mtime) for path in paths}


@pytest.fixture
def maildir(tmp_path):
    root = tmp_path / "Maildir"
    deliver(root, f"cur/1.host{INFO}S", GOOD[0])
    deliver(root, f"cur/2.host{INFO}PS", JUNK[0])
    deliver(root, "new/3.host", JUNK[1])
    deliver(root / ".B&APw-ro", f"cur/4.host{INFO}", JUNK[2])
    return root


def in_quarantine(before):
    return {
        f"{QUARANTINE}/{'/'.join(name.split('/')[-2:])}" if "Prize" in text else name: (text, date)
        for name, (text, date) in before.items()
    }


def test_move_and_undo_keep_names_flags_and_dates(spamlens, triage, maildir):
    before = files(maildir)
    call_spam(triage)
    assert "would move 3 items" in spamlens("cleanup", maildir).out
    assert files(maildir) == before
    spamlens("cleanup", "--apply", maildir)
    assert files(maildir) == in_quarantine(before)
    assert "would move 0 items" in spamlens("cleanup", maildir).out
    spamlens("cleanup", "--undo")
    assert files(maildir) == before


def test_a_kill_before_any_rename_is_put_right_by_the_next_run(spamlens, triage, profile, maildir):
    before = files(maildir)
    call_spam(triage)
    for step in range(3):
        for words, end in ((["--apply", maildir], in_quarantine(before)), (["--undo"], before)):
            process = start_command(profile, *words, die_at_rename=step)
            assert (process.join() or process.exitcode) == KILLED
            assert sorted(files(maildir).values()) == sorted(before.values())
            assert "Finished an interrupted clean-up" in spamlens("cleanup", maildir).out
            assert files(maildir) == end


def test_a_file_that_changed_after_the_preview_is_followed_or_left(triage, maildir):
    plan = plan_for(triage, maildir)
    (maildir / "new/3.host").rename(maildir / f"cur/3.host{INFO}S")
    (maildir / f"cur/2.host{INFO}PS").write_text(GOOD[1])
    (maildir / f".B&APw-ro/cur/4.host{INFO}").unlink()
    before = files(maildir)
    outcome = apply(triage, plan)
    assert (outcome.moved, outcome.skipped, files(maildir)) == (1, 2, in_quarantine(before))


def test_a_file_of_the_same_name_in_the_target_is_not_overwritten(triage, maildir):
    deliver(maildir / QUARANTINE, f"cur/2.host{INFO}PS", GOOD[1])
    deliver(maildir / ".Work", f"cur/4.host{INFO}", JUNK[2])
    before = files(maildir)
    assert apply(triage, plan_for(triage, maildir)).moved == 4
    assert sorted(files(maildir).values()) == sorted(before.values())
    assert triage.cleanup.undo(1, Progress()).returned == 4
    assert files(maildir / QUARANTINE) == {f"cur/2.host{INFO}PS": before[f"{QUARANTINE}/cur/2.host{INFO}PS"]}


def test_side_by_side_maildirs_get_a_sibling_and_lose_the_synced_uid(triage, tmp_path):
    deliver(tmp_path / "Mail/INBOX", f"cur/1.host,U=7{INFO}S", JUNK[0])
    apply(triage, plan_for(triage, tmp_path / "Mail"))
    assert list(files(tmp_path / "Mail")) == [f"{QUARANTINE_FOLDER}/cur/1.host{INFO}S"]


def test_a_subfolder_opened_alone_uses_the_quarantine_of_its_maildir(triage, maildir):
    apply(triage, plan_for(triage, maildir / ".B&APw-ro"))
    assert list(files(maildir / QUARANTINE)) == [f"cur/4.host{INFO}"]


def test_dovecot_sees_the_same_flags_and_keywords_after_its_maildir_is_cleaned(triage, user):
    user.add("Verdächtig", GOOD[:1], ["$Other"])
    before = stock(user)
    apply(triage, plan_for(triage, user.maildir, folder="Verdächtig"))
    assert user.contents() == moved(before, "Verdächtig")
    triage.cleanup.undo(1, Progress())
    assert user.contents() == before


def test_mail_that_the_server_compressed_is_read_and_moved_as_it_is(spamlens, triage, maildir):
    packed = gzip.compress(JUNK[1].encode())
    (maildir / "new/3.host").write_bytes(packed)
    call_spam(triage)
    assert "Moved 3 messages" in spamlens("cleanup", "--apply", maildir).out
    assert (maildir / QUARANTINE / "new/3.host").read_bytes() == packed


def test_offlineimap_mail_moves_only_to_a_folder_that_it_keeps(triage, tmp_path):
    deliver(tmp_path / "Mail/INBOX", f"cur/1.host,U=7,FMD5=7e33{INFO}S", JUNK[0])
    with pytest.raises(SpamLensError, match="OfflineIMAP would take this move for a deletion"):
        apply(triage, plan_for(triage, tmp_path / "Mail/INBOX"))
    deliver(tmp_path / "Mail" / QUARANTINE_FOLDER, f"cur/2.host,U=1,FMD5=91ab{INFO}S", JUNK[1])
    apply(triage, plan_for(triage, tmp_path / "Mail/INBOX"))
    assert len(files(tmp_path / "Mail" / QUARANTINE_FOLDER)) == 2


@pytest.mark.parametrize(
    ("category", "dotted", "beside"),
    [
        ("new", ".new", "new_"),
        ("Work/tmp", ".Work.tmp", "Work/tmp_"),
        ("../up", ".up", "up"),
        ("a\\b", ".a_b", "a_b"),
        ("Trash", ".Trash (filed)", "Trash (filed)"),
    ],
)
def test_a_category_of_any_name_is_filed(triage, tmp_path, category, dotted, beside):
    for root, inbox, folder in ((tmp_path / "Maildir", "", dotted), (tmp_path / "Mail", "INBOX", beside)):
        deliver(root / inbox, f"cur/1.host{INFO}S", GOOD[0])
        open_source(triage, root)
        label(triage, [0], category)
        apply(triage, plan_for(triage, root, categories=True))
        assert list(files(root)) == [f"{folder}/cur/1.host{INFO}S"]
        assert len(plan_for(triage, root, categories=True)) == 0


@pytest.mark.skipif(IS_WINDOWS, reason="Windows allows no such sign in a folder's name")
def test_a_category_is_not_taken_for_a_folder_that_lacks_its_question_mark(triage, tmp_path):
    deliver(tmp_path / "Mail/INBOX", "cur/1.host:2,S", GOOD[0])
    deliver(tmp_path / "Mail/Paid", "cur/2.host:2,S", GOOD[1])
    open_source(triage, tmp_path / "Mail")
    label(triage, [0, 1], "Paid?")
    assert len(plan_for(triage, tmp_path / "Mail", categories=True)) == 2
