import gzip
import lzma
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import SpamLensError
from engine.sources import limits
from engine.sources.formats import open_source
from engine.sources.mailboxes import mbox_splitter
from engine.sources.mailboxes.mbox_splitter import Splitter
from engine.sources.source import Role
from tests.engine.sources.reading import entries, filed, keys, mbox, message, originals, save, subjects

SEPARATORS = [
    b"From dana@example.com Tue Mar  5 09:00:00 2024",
    b"From - Tue Mar 05 09:00:00 2024",
    b"From 1833021459@xxx Mon May 26 20:18:05 +0000 2025",
    b"From - ",
    b"From -",
    b"From ",
]
PROSE = [
    "From here on",
    "From ",
    "From me to you\nYear: 1999",
    ">From before",
    ">>From long ago",
    "",
    "Note: one",
    "ok",
]
seeded = settings(max_examples=120, derandomize=True, database=None, deadline=None)


def mailboxes(lines):
    bodies = st.lists(lines, max_size=6).map(lambda body: "".join(f"{line}\n" for line in body))
    return st.lists(bodies, min_size=1, max_size=5).map(lambda all: [message(f"s{n}", b) for n, b in enumerate(all)])


NASTY = st.sampled_from([*PROSE, SEPARATORS[0].decode(), "Subject: x\nTo: y", "\r"]) | st.text(max_size=10)


@seeded
@given(mailboxes(NASTY))
def test_written_mail_reads_back_byte_for_byte(tmp_path_factory, messages):
    assert originals(save(tmp_path_factory.getbasetemp() / "written", mbox(*messages))) == messages


@seeded
@given(
    mailboxes(st.sampled_from(PROSE).map(lambda line: f"{line}\nand so on")),
    st.sampled_from(SEPARATORS),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.sampled_from([b"", b"\xef\xbb\xbf", b"\n"]),
    st.sampled_from([b"", b"\n"]),
)
def test_every_dialect_splits_at_messages_and_not_at_prose(tmp_path_factory, messages, separator, end, start, gap):
    content = start + b"".join(separator + b"\n" + raw + gap for raw in messages)
    path = save(tmp_path_factory.getbasetemp() / "dialect", content.replace(b"\n", end))
    assert subjects(path) == [f"s{n}" for n in range(len(messages))]


@seeded
@given(mailboxes(NASTY), st.integers(1, 40))
def test_the_cuts_do_not_depend_on_how_the_bytes_arrive(messages, size):
    data = mbox(*messages)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mbox_splitter, "_LOOKAHEAD", 120)
        in_pieces = list(Splitter(data[n : n + size] for n in range(0, len(data), size)))
    assert in_pieces == list(Splitter(iter([data])))
    assert b"".join(batch.data for batch in in_pieces) == data


def measured(subject, body="Some text.\n", extra=0):
    return message(subject, body, f"Content-Length: {len(body) + extra}\n")


def unquoted(*messages):
    return b"".join(SEPARATORS[0] + b"\n" + raw + b"\n" for raw in messages)


@pytest.mark.parametrize("place", [0, 1, 2])
def test_content_length_keeps_an_unquoted_mailbox_inside_its_message(tmp_path, place):
    messages = [measured("a"), measured("b")]
    messages.insert(place, measured("outer", "Forwarding:\n\n" + mbox(message("inner")).decode() + ">From me\n"))
    assert originals(save(tmp_path / "box", unquoted(*messages))) == messages


@pytest.mark.parametrize("others", [message, measured])
@pytest.mark.parametrize(("before", "after"), [("", ""), ("", "z"), ("xy", ""), ("xy", "z")])
def test_a_stale_length_that_ends_on_a_later_separator_swallows_nothing(tmp_path, others, before, after):
    swallowed = [others("b"), others("c")]
    stale = measured("a", extra=len(unquoted(*swallowed)))
    path = save(tmp_path / "box", unquoted(*map(others, before), stale, *swallowed, *map(others, after)))
    assert subjects(path) == [*before, *"abc", *after]


@pytest.mark.parametrize("at", ["at", "en"])
def test_a_mailing_lists_archive_has_its_senders(tmp_path, at):
    raw = f"From: ivo {at} example.org (Ivo Lind)\nSubject: Seeds\n\nMeet me at example.org\n".encode()
    path = save(
        tmp_path / "2024-March.txt",
        (f"From ivo {at} example.org  Tue Mar  5 10:00:00 2024\n".encode() + raw + b"\n") * 2,
    )
    assert [(one.item.sender, one.item.sender_name) for one in entries(path)] == [("ivo@example.org", "Ivo Lind")] * 2
    assert originals(path) == [raw, raw]


@pytest.mark.parametrize("length", [3, 40, 10**8])
def test_a_stale_content_length_loses_nothing(tmp_path, length):
    path = save(tmp_path / "box", mbox(message("a", top=f"Content-Length: {length}\n"), message("b"), message("c")))
    assert subjects(path) == ["a", "b", "c"]


def test_stale_lengths_do_not_pull_the_rest_of_the_file_into_memory():
    chunks = iter([mbox(message(f"s{n}", top="Content-Length: 90000000\n" * (n > 5))) for n in range(5000)])
    next(iter(Splitter(chunks)))
    assert len(list(chunks)) > 3000


def test_a_broken_message_is_a_row_with_a_reason(tmp_path):
    found = entries(save(tmp_path / "box", mbox(message("a"), b"\x00\xff rubbish\n", message("c"))))
    assert [bool(entry.problem) for entry in found] == [False, True, False]


@pytest.mark.parametrize(
    ("name", "start", "first"), [("box", b"From -\nrubbish\n\n", ""), ("box.mbox", message("a") + b"\n", "a")]
)
def test_a_damaged_start_does_not_hide_the_other_messages(tmp_path, name, start, first):
    assert subjects(save(tmp_path / name, start + mbox(message("b"), message("c")))) == [first, "b", "c"]


def test_deleted_mail_that_is_still_in_the_file_is_skipped(tmp_path):
    tops = ["X-Mozilla-Status: 0001\n", "X-Mozilla-Status: 0009\n", "X-Mozilla-Status2: 00200000\n"]
    assert subjects(save(tmp_path / "box", mbox(*(message(n, top=top) for n, top in enumerate(tops))))) == ["0"]


def test_takeout_labels_are_folders(tmp_path):
    labelled = (message(name, top=f"X-GM-THRID: 1\nX-Gmail-Labels: {name},Opened\n") for name in ("Inbox,Work", "Spam"))
    assert filed(save(tmp_path / "All mail.mbox", mbox(*labelled))) == [
        ("Inbox,Work", ("Inbox", Role.INBOX), ("Work", Role.OTHER)),
        ("Spam", ("Spam", Role.JUNK)),
    ]


def test_a_mailbox_is_a_folder_only_if_its_name_has_a_role(tmp_path):
    assert filed(save(tmp_path / "Junk.mbox", mbox(message()))) == [("Hello", ("Junk", Role.JUNK))]
    assert filed(save(tmp_path / "export.mbox", mbox(message()))) == [("Hello",)]


def test_new_mail_leaves_the_earlier_parts_alone(tmp_path):
    content = mbox(*map(message, range(1300)))
    path = save(tmp_path / "box", content)
    before, stamp = keys(path), open_source(path).stamp()
    assert [len(part.read()) for part in open_source(path).parts()] == [200, 1000, 100]
    save(path, content + mbox(message("new")))
    assert [old == new for old, new in zip(before, keys(path), strict=True)] == [True, True, False]
    assert open_source(path).stamp() != stamp


def test_a_compacted_mailbox_never_gives_the_wrong_message(tmp_path):
    path = save(tmp_path / "box", mbox(message("a"), message("b")))
    source = open_source(path)
    (part,) = source.parts()
    place = part.read()[0].place
    save(path, mbox(message("b"), message("c")))
    with pytest.raises(SpamLensError, match="box has changed"):
        part.read()
    with pytest.raises(SpamLensError, match="box has changed"):
        list(source.originals([place]))


def test_a_message_past_the_limit_is_a_row_and_the_next_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 2 * limits.MB)
    found = entries(save(tmp_path / "box", mbox(message("a"), message("huge", "x" * 7 * limits.MB), message("c"))))
    assert [(entry.item.subject, "larger than" in entry.problem) for entry in found] == [
        ("a", False),
        ("huge", True),
        ("c", False),
    ]


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_a_compressed_mailbox_reads_like_a_plain_one(tmp_path, pack):
    messages = [message("a"), message("b", "From here\n")]
    assert originals(save(tmp_path / "box", pack(mbox(*messages)))) == messages


def test_a_download_that_broke_off_keeps_what_arrived(tmp_path):
    noise = random.Random(1)
    packed = gzip.compress(mbox(*(message(n, noise.randbytes(1000).hex()) for n in range(300))))
    *read, last = entries(save(tmp_path / "box.gz", packed[: len(packed) // 2]))
    assert [entry.item.subject for entry in read[:140]] == [str(n) for n in range(140)]
    assert last.problem == "box.gz is damaged or cut short."
