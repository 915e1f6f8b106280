import os
import shutil

import pytest

from engine.sources.formats import open_source
from engine.sources.mailboxes import mork
from engine.sources.mailboxes.thunderbird import find_thunderbird_profiles
from engine.sources.source import Mark, Role
from engine.store.windows import extended
from tests.engine.sources.reading import entries, filed, keys, mbox, message, originals, save, subjects

MESSAGES = [message(name, top=f"X-Mozilla-Status: 0001\nMessage-ID: <{name}$(1)@example.org>\n") for name in "abcd"]
SIZE = len(mbox(MESSAGES[0]))
START = """// <!-- <mdb:mork:z v="1.4"/> -->
< <(a=c)> // (f=iso-8859-1)
  (80=ns:msg:db:row:scope:msgs:all)(83=message-id)(88=flags)(96=ns:msg:db:table:kind:msgs)(9C=msgOffset)
  (97=ns:msg:db:table:kind:thread)(9F=ns:msg:db:row:scope:dbfolderinfo:all)
  (A0=ns:msg:db:table:kind:dbfolderinfo)(A8=UIDValidity)(BD=storeToken)>
"""


def summary(tokens=range(0, 4 * SIZE, SIZE), column="BD", folder="(^88=2004)(^A8=6b3b9ae4)"):
    """In the layout that Thunderbird 153 writes."""
    values = "".join(f"(A{n}\n    ={name}\\$(1\\)@exam\\\nple.org)" for n, name in enumerate("abcd"))
    rows = "".join(f"\n  [{n + 1}(^88=81)(^83^A{n})\n    (^{column}={token})]" for n, token in enumerate(tokens))
    return (
        f"{START}<{values}>\n{{1:^80 {{(k^96:c)(s=9)}} {rows}}}\n{{2:^80 {{(k^97:c)(s=9)2:m }} 2 4 }}\n"
        f"{{1:^9F {{(k^A0:c)(s=9)}} \n  [1{folder}]}}\n"
    )


def group(text, end="1"):
    return f"\n@$${{1{{@\n{text}\n" + (f"@$$}}{end}}}@\n" if end else "")


def without(*rows):
    return "{1:^80 {(k^96:c)(s=9)} " + "".join(f"\n  -{row}" for row in rows) + "}"


@pytest.fixture
def folder(tmp_path):
    return save(tmp_path / "account" / "Work", mbox(*MESSAGES))


def index(folder, text):
    return save(folder.with_name(f"{folder.name}.msf"), text)


@pytest.mark.parametrize("opened", ["alone", "folder", "zip"])
def test_moved_mail_is_gone_and_stars_and_replies_are_seen(folder, tmp_path, opened):
    index(folder, summary() + group(without(2, 4)) + group("<(B0=85)>[1:^80(^88^B0)]\n[3:^80(^88=83)]"))
    shutil.make_archive(str(tmp_path / "backup"), "zip", folder.parent)
    path = {"alone": folder, "folder": folder.parent, "zip": tmp_path / "backup.zip"}[opened]
    assert [(one.item.subject, one.marks) for one in entries(path)] == [
        ("a", Mark.STARRED | Mark.READ),
        ("c", Mark.ANSWERED | Mark.READ),
    ]
    assert originals(path) == MESSAGES[::2]


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (group("{1:^80 {(k^96:c)(s=9)} -\n [-2]}"), "acd"),
        (group("{-1:^80 {(k^96:c)(s=9)} 3 1 ! 0 }"), "ac"),
        (group("{-1:^80 {(k^96:c)(s=9)} }"), ""),
        (group("[2:^80(^88=200081)]"), "acd"),
        (group("{2:^80 {(k^97:c)(s=9)} -2}"), "abcd"),
        (group(without(1), end="~~") + group(without(2)), "acd"),
        (group(without(1), end=""), "abcd"),
    ],
    ids=["cut", "rewritten", "emptied", "marked deleted", "only a thread", "aborted", "unfinished"],
)
def test_the_log_of_changes_is_followed(folder, change, left):
    index(folder, summary() + change)
    assert subjects(folder) == list(left)


def test_an_older_summary_gives_offsets_in_hexadecimal(folder):
    index(folder, summary([f"{n * SIZE:x}" for n in range(3)], "9C"))
    assert subjects(folder) == list("abc")


@pytest.mark.parametrize(
    "text",
    [summary([0, SIZE + 5]), summary([SIZE, 0]), summary([0], folder="(^88=4)"), summary([0])[:-60], START, "\0" * 9],
    ids=["other offsets", "other messages", "local folder", "cut short", "new", "not Mork"],
)
def test_a_summary_that_does_not_fit_hides_nothing(folder, text):
    index(folder, text)
    assert subjects(folder) == list("abcd")


def test_mail_that_came_after_the_summary_was_saved_is_shown(folder):
    os.utime(index(folder, summary([0, SIZE]) + group(without(1))), (0, folder.stat().st_mtime - 60))
    assert subjects(folder) == list("bcd")


@pytest.mark.parametrize("alone", [True, False])
def test_a_change_to_the_summary_alone_is_noticed(folder, alone):
    path = folder if alone else folder.parent
    index(folder, summary())
    stamp, before = open_source(path).stamp(), keys(path)
    assert extended(index(folder, summary() + group("[1:^80(^88=85)]"))) in open_source(path).watched()
    assert open_source(path).stamp() != stamp
    assert keys(path) != before


def test_thunderbirds_own_junk_folder_is_junk_under_any_name(folder):
    index(folder, summary([0], folder="(^88=40002004)(^A8=1)"))
    assert filed(folder) == filed(folder.parent) == [("a", ("Work", Role.JUNK))]


def test_a_folder_of_message_files_has_its_marks_too(tmp_path):
    save(tmp_path / "Work" / "cur" / "1.eml", MESSAGES[0])
    save(tmp_path / "Work.msf", summary(["1.eml"]) + group("[1:^80(^88=85)]"))
    assert [one.marks for path in (tmp_path, tmp_path / "Work") for one in entries(path)] == [
        Mark.STARRED | Mark.READ
    ] * 2


def test_escapes_in_values_are_undone():
    tables = mork.read_tables((summary([0]) + group("[1:^80(subject=$41\\\\b)]")).encode(), ["message-id", "subject"])
    assert tables["ns:msg:db:table:kind:msgs"] == [{"message-id": "a$(1)@example.org", "subject": "A\\b"}]


@pytest.mark.parametrize(
    "app", ["org.mozilla.thunderbird", "org.mozilla.thunderbird_esr", "net.thunderbird.Thunderbird"]
)
def test_a_flatpak_profile_is_found(tmp_path, app):
    root = tmp_path / ".var" / "app" / app / ".thunderbird"
    save(root / "profiles.ini", "[Profile0]\nName=home\nPath=x.default\n")
    save(root / "x.default" / "Mail" / "Local Folders" / "Inbox", mbox(message()))
    assert [found.name for found in find_thunderbird_profiles(tmp_path)] == ["home"]
