"""Files that another program has open, long paths, and names that Windows refuses."""

import gzip
import lzma
import os
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.files import file_at, unreadable
from engine.sources.folders import QUARANTINE_FOLDER
from engine.store.files import replacing
from engine.store.windows import extended, plain
from engine.triage import Triage
from tests.engine.sources.reading import maildir
from tests.imap.cleaning import GOOD, JUNK, apply, call_spam, plan_for
from tests.mail import label, open_source, write_mbox
from tests.systems import SHARE_ALL, SHARE_NOTHING, SHARE_READING, held, windows_only


@windows_only
@pytest.mark.parametrize("sharing", [SHARE_READING, SHARE_ALL])
def test_a_file_that_another_program_shares_is_read(spamlens, mailbox, sharing):
    with held(mailbox, sharing):
        assert len(spamlens("score", "--json", mailbox).rows) == 60


@windows_only
@pytest.mark.parametrize("verb", ["score", "import"])
def test_a_file_that_another_program_keeps_to_itself_is_said_to_be_in_use(spamlens, mailbox, verb):
    with held(mailbox, SHARE_NOTHING):
        refused = spamlens(verb, mailbox)
    assert (refused.status, "mail.mbox" in refused.err, "in use by another program" in refused.err) == (1, True, True)


@windows_only
def test_the_refusal_of_a_locked_range_is_said_to_be_a_file_in_use():
    assert "in use by another program" in str(unreadable("Outlook.pst", PermissionError(13, "Permission denied")))
    assert "permission denied" in str(unreadable("Outlook.pst", PermissionError(13, "Permission denied", "a.pst")))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_a_mail_program_can_rename_a_file_that_is_being_read(mailbox, pack):
    mailbox.write_bytes(pack(content := mailbox.read_bytes()))
    with file_at(mailbox).open() as stream:
        mailbox.rename(mailbox.with_suffix(".old"))
        assert stream.read() == content


@windows_only
def test_a_file_is_replaced_once_its_reader_lets_go_and_is_kept_if_it_never_does(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with ExitStack() as reader:
        reader.enter_context(held(path, SHARE_READING))
        with pytest.raises(SpamLensError, match="Cannot write"), replacing(path) as draft:
            draft.write_text("lost")
        assert list(tmp_path.iterdir()) == [path]
        with replacing(path) as draft:
            draft.write_text("new")
            threading.Timer(0.05, reader.close).start()
    assert path.read_text() == "new"


@windows_only
def test_a_message_that_is_open_elsewhere_holds_up_no_other(spamlens, triage, tmp_path):
    root = maildir(tmp_path / "Maildir", a=JUNK[0], b=JUNK[1], c=JUNK[2])
    plan = plan_for(triage, root)
    with (
        held(root / "new" / "a", SHARE_READING),
        pytest.raises(SpamLensError, match=r"new.a: It is in use by another program"),
    ):
        apply(triage, plan)
    assert os.listdir(root / "new") == ["a"]  # noqa: PTH208
    assert "would move 1 item" in spamlens("cleanup", root).out
    assert triage.cleanup.undo(1, Progress()).returned == 2
    assert len(list(root.glob("new/*"))) == 3


@pytest.fixture
def far(tmp_path):
    """A folder whose path has over 300 characters, in several scripts."""
    folder = tmp_path.joinpath(*["Почта 邮件 Grüße #1 100% " + "x" * 40] * 5)
    extended(folder).mkdir(parents=True)
    return folder


def test_long_paths_do_for_sources_moves_and_written_files(spamlens, triage, far):
    root = maildir(extended(far / "Maildir"), a=JUNK[0], b=GOOD[0])
    write_mbox(extended(far / "Входящие.mbox"), [*GOOD, *JUNK])
    call_spam(triage)
    assert "Moved 1 message" in spamlens("cleanup", "--apply", far / "Maildir").out
    assert (root / f".{QUARANTINE_FOLDER}" / "new" / "a").exists()
    assert spamlens("cleanup", "--undo").status == 0
    assert (root / "new" / "a").exists()
    assert f"3 to {far / 'Входящие - Spam.mbox'}" in spamlens("cleanup", "--apply", far / "Входящие.mbox").out
    assert [spamlens(verb, far / "all.jsonl").status for verb in ("export", "import")] == [0, 0]
    assert spamlens("score", far / "gone").err == f"spamlens: {far / 'gone'} does not exist.\n"


def test_a_profile_works_at_a_long_path_and_is_restored_there(far, mailbox):
    with Triage(far, starter=False) as triage:
        open_source(triage, mailbox)
        label(triage, [0], "Club")
    extended(far / "profile.sqlite").write_bytes(b"rubbish" * 1000)
    with pytest.raises(SpamLensError, match="brings back the backup") as damage:
        Triage(far)
    Triage.restore_backup(damage.value)
    with Triage(far, starter=False) as triage:
        open_source(triage, mailbox)
        assert sum(triage.snapshot.overview.taught.values()) == 1


@windows_only
@pytest.mark.parametrize(
    ("path", "spelled"), [(r"C:\a\b", r"\\?\C:\a\b"), (r"\\host\share\b", r"\\?\UNC\host\share\b")]
)
def test_a_drive_and_a_share_are_extended_and_shown_as_they_were(path, spelled):
    assert str(extended(Path(path))) == str(extended(Path(spelled))) == spelled
    assert plain(spelled) == path


@windows_only
@pytest.mark.parametrize(
    ("category", "dotted", "beside"),
    [("Aux", ".Aux", "Aux_"), ("Re: what?", ".Re_ what_", "Re_ what_"), ("nul.txt", ".nul_txt", "nul_.txt")],
)
def test_a_category_with_a_name_that_windows_refuses_is_filed(triage, tmp_path, category, dotted, beside):
    for root, inbox, folder in ((tmp_path / "Maildir", "", dotted), (tmp_path / "Mail", "INBOX", beside)):
        maildir(root / inbox, a=GOOD[0])
        open_source(triage, root)
        label(triage, [0], category)
        apply(triage, plan_for(triage, root, categories=True))
        assert [path.parent.parent.name for path in root.rglob("new/*")] == [folder]
        assert len(plan_for(triage, root, categories=True)) == 0


def test_a_folder_in_another_case_is_the_same_folder_where_the_disk_says_so(triage, tmp_path):
    maildir(tmp_path / "Mail" / "INBOX", a=GOOD[0])
    maildir(tmp_path / "Mail" / "work", b=GOOD[1])
    if not (tmp_path / "Mail" / "Work").exists():
        pytest.skip("this disk tells cases apart")
    open_source(triage, tmp_path / "Mail")
    label(triage, [0, 1], "Work")
    apply(triage, plan_for(triage, tmp_path / "Mail", categories=True))
    assert sorted(path.name for path in tmp_path.glob("Mail/work/new/*")) == ["a", "b"]
    assert len(plan_for(triage, tmp_path / "Mail", categories=True)) == 0


def test_flags_are_seen_behind_the_colon_of_wsl(triage, tmp_path):
    root = maildir(tmp_path / "Maildir", **{"a\uf03a2,F": JUNK[0], "b\uf03a2,S": JUNK[1]})
    assert apply(triage, plan_for(triage, root)).moved == 1
    assert [path.name for path in root.glob("new/*")] == ["a\uf03a2,F"]


@windows_only
def test_a_tilde_is_the_home_folder(spamlens, mailbox, monkeypatch):
    monkeypatch.setenv("USERPROFILE", str(mailbox.parent))
    assert len(spamlens("score", "--json", f"~\\{mailbox.name}").rows) == 60


@windows_only
@pytest.mark.parametrize("name", ["labels:1.jsonl", "aux.jsonl", "NUL", "what?.jsonl", "dot."])
def test_a_name_that_windows_refuses_is_not_written(spamlens, tmp_path, name):
    (tmp_path / "out").mkdir()
    assert "Windows allows no file" in spamlens("export", tmp_path / "out" / name).err
    assert not any((tmp_path / "out").iterdir())


@windows_only
@pytest.mark.parametrize("sharing", [SHARE_NOTHING, SHARE_READING])
def test_a_profile_that_another_program_holds_is_said_to_be_in_use(spamlens, profile, mailbox, sharing):
    spamlens("score", mailbox)
    with held(profile / "profile.sqlite", sharing):
        assert "in use by another program" in spamlens("learn", "--ok", mailbox).err
    assert spamlens("learn", "--ok", mailbox).status == 0
