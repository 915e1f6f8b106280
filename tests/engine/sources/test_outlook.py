import io
import os
import struct
import sys
import tracemalloc
from types import SimpleNamespace

import pytest

from engine.errors import SpamLensError
from engine.item import Item
from engine.progress import Progress
from engine.sources import limits
from engine.sources.formats import open_source
from engine.sources.mailboxes import outlook_pst
from engine.sources.message import outlook_msg
from engine.sources.message.outlook import Properties, Value, parse_properties
from engine.sources.message.parsing import parse_message
from engine.sources.message.rtf import read_rtf
from engine.sources.source import Mark, Options, Role
from tests.benchmarks.outlook_files import msg_of, properties_of, write_pst
from tests.engine.sources.reading import entries, filed, message, originals, save

SUBJECT, HEADERS, BODY, RTF, HTML, SENDER_NAME, SENDER, SENT, CLASS = (
    0x37, 0x7D, 0x1000, 0x1009, 0x1013, 0x0C1A, 0x0C1F, 0x39, 0x1A
)  # fmt: skip
END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def typed(value):
    if isinstance(value, tuple):
        return value
    return (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)


def msg_file(values, numbers=()):
    """A minimal compound file. Each stream is padded to 4,096 bytes, which spares writing a mini stream."""
    table = bytes(32) + b"".join(struct.pack("<HH4xQ", 0x40, key, value) for key, value in dict(numbers).items())
    streams = {f"__substg1.0_{key:04X}{typed(value)[0]:04X}": typed(value)[1] for key, value in values.items()}
    streams["__properties_version1.0"] = table

    def entry(name, kind, right, child, start, size):
        return struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, right, child,
                           start, size)  # fmt: skip

    chain, directory = [0xFFFFFFFD, 2, END], entry("Root Entry", 5, FREE, 1, END, 0)
    for n, name in enumerate(streams, 1):
        directory += entry(name, 2, n + 1 if n < len(streams) else FREE, FREE, len(chain), 4096)
        chain += [*range(len(chain) + 1, len(chain) + 8), END]
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, END, 0, END, 0, 0
    )
    sectors = struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff") + directory.ljust(1024, b"\0")
    return head.ljust(512, b"\xff") + sectors + b"".join(data.ljust(4096, b"\0") for data in streams.values())


def stored_rtf(text):
    return bytes(8) + b"MELA" + bytes(4) + text


def test_a_msg_with_internet_headers_is_the_same_item_as_the_eml(tmp_path):
    headers = message("Café", "").decode().replace("\n", "\r\n")
    path = save(tmp_path / "saved", msg_file({SUBJECT: "Café", HEADERS: headers, BODY: "Some text.\r\n"}))
    assert [entry.item for entry in entries(path)] == [parse_message(message("Café")).item]
    assert originals(path) == [None]


def test_a_msg_without_headers_is_read_from_its_properties(tmp_path):
    values = {SUBJECT: (0x1E, "測試".encode("cp950")), SENDER_NAME: "Li", SENDER: "Li@example.com", HTML: b"<p>Hi</p>"}
    numbers = {0x3FFD: 950, SENT: (1709629200 + 11_644_473_600) * 10**7, 0x1090: 2, 0x0E07: 0x11}
    (entry,) = entries(save(tmp_path / "a.msg", msg_file(values, numbers)))
    item = entry.item
    assert (item.subject, item.sender, item.sender_name, item.body) == ("測試", "li@example.com", "Li", "Hi")
    assert (item.date, entry.marks) == (1709629200, Mark.STARRED | Mark.READ)


def test_a_damaged_msg_is_a_row_with_a_reason(tmp_path):
    (entry,) = entries(save(tmp_path / "a.msg", msg_file({SUBJECT: "x"})[:600]))
    assert "damaged" in entry.problem


def test_messages_attached_without_end_are_a_row_with_a_reason(tmp_path):
    levels, sectors = 3000, 100
    names = ["Root Entry"] + ["__attach_version1.0_#00000000", "__substg1.0_3701000D"] * (levels // 2)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, 1 if n else 5, 1, FREE, FREE,
                    n + 1 if n < levels else FREE, END, 0)
        for n, name in enumerate(names)
    )  # fmt: skip
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 0x3E, 4, 0xFFFE, 12, 6, sectors, 1, 1, 0, 4096, END, 0, END, 0, 0
    )
    chain = struct.pack(f"<{sectors + 1}I", 0xFFFFFFFD, *range(2, sectors + 1), END)
    data = head.ljust(4096, b"\xff") + chain.ljust(4096, b"\xff") + directory.ljust(sectors * 4096, b"\0")
    (entry,) = entries(save(tmp_path / "saved", data))
    assert "nested too deep" in entry.problem


@pytest.mark.parametrize(("depth", "body", "problem"), [(20_000, "first last", ""), (60_000, "first", "too long")])
def test_rich_text_nested_without_end_is_read_up_to_the_limit(monkeypatch, depth, body, problem):
    monkeypatch.setattr(limits, "TEXT_BYTES", 50_000)
    rtf = stored_rtf(rb"{\rtf1 first " + b"{" * depth + b"last" + b"}" * depth)
    parsed = parse_properties(Properties({RTF: Value(*typed(rtf))}), [])
    assert (parsed.item.body, bool(parsed.problem)) == (body, bool(problem))
    assert problem in parsed.problem


def test_rich_text_gives_its_words():
    rtf = rb"{\rtf1\ansicpg1251{\fonttbl{\f0 Arial;}}{\*\generator x}\b \'c4\'e0\b0 , \{ok\}\par \u-10179?\u-8704? end}"
    assert read_rtf(stored_rtf(rtf)) == ("Да, {ok}\n😀 end", False, True)


def test_rich_text_that_wraps_html_gives_the_html():
    rtf = (
        rb"{\rtf1\fromhtml1 {\*\htmltag64 <p>}\htmlrtf {\b layout\htmlrtf0 Hello\htmlrtf }\htmlrtf0{\*\htmltag72 </p>}}"
    )
    assert read_rtf(stored_rtf(rtf)) == ("<p>Hello</p>", True, True)


def test_compressed_rich_text_is_unpacked():
    # Six bytes from the preset window, " ab", four bytes that repeat the last two, "}", and the end mark.
    def reference(offset, length):
        return (offset << 4 | length - 2).to_bytes(2)

    data = bytes([0b1010001]) + reference(0, 6) + b" ab" + reference(207 + 7, 4) + b"}" + reference(207 + 14, 2)
    assert read_rtf(bytes(8) + b"LZFu" + bytes(4) + data) == ("ababab", False, True)


def test_long_rich_text_is_unpacked_whole_and_in_little_memory():
    # Each group of tokens is seven letters and a reference to the seven that were written 700 bytes earlier.
    expected, data = bytearray(b"x" * 800), bytearray((b"\0" + b"x" * 8) * 100)
    for number in range(70_000):
        expected += (letters := b"%07d" % number)
        data += b"\x80" + letters + ((207 + len(expected) - 700) % 4096 << 4 | 7 - 2).to_bytes(2)
        expected += expected[-700:-693]
    tracemalloc.start()
    text = read_rtf(bytes(8) + b"LZFu" + bytes(4) + data)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (text == expected.decode(), peak < 15 * len(expected)) == (True, True)


@pytest.fixture
def pst(tmp_path, monkeypatch):
    """A stand-in for libpff serves this tree."""

    def mail(values):
        records = [SimpleNamespace(entry_type=k, value_type=typed(v)[0], data=typed(v)[1]) for k, v in values.items()]
        return SimpleNamespace(record_sets=[SimpleNamespace(entries=records)], identifier=1)

    def folder(name, messages=(), folders=()):
        return SimpleNamespace(
            name=name,
            number_of_sub_messages=len(messages),
            number_of_sub_folders=len(folders),
            get_sub_message=lambda n: mail(messages[n]),
            get_sub_folder=lambda n: folders[n],
        )

    inside = [
        folder("Posteingang", [{SUBJECT: "\x01\x05Re: Lunch"}]),
        folder("Kontakte", [{SUBJECT: "Dana", CLASS: "IPM.Contact"}, {CLASS: "IPM.Microsoft.ScheduleData.FreeBusy"}]),
        folder("Junk-E-Mail", [{SUBJECT: "Prize"}]),
    ]
    root = folder(None, folders=[folder("Top", folders=inside)])
    store = SimpleNamespace(open_file_object=lambda _: None, get_root_folder=lambda: root, close=lambda: None)
    monkeypatch.setitem(sys.modules, "pypff", SimpleNamespace(file=lambda: store, __spec__=True))
    return save(tmp_path / "mail.pst", b"!BDN" + bytes(600))


def test_a_pst_gives_its_mail_in_folders_and_no_contacts(pst):
    assert filed(pst) == [("Re: Lunch", ("Posteingang", Role.INBOX)), ("Prize", ("Junk-E-Mail", Role.JUNK))]


def test_a_large_pst_is_opened_once_for_all_its_parts_and_closed_after_them(tmp_path, monkeypatch):
    pypff, opened = pytest.importorskip("pypff"), []
    monkeypatch.setattr(pypff, "file", lambda make=pypff.file: opened.append(make()) or opened[-1])
    mail = [properties_of(message(f"Note {number}"), False) for number in range(700)]
    with (tmp_path / "mail.pst").open("wb") as file:
        write_pst(file, {"Inbox": mail[:650], "Junk Email": mail[650:]})
    expected = [(f"Note {n}", ("Inbox", Role.INBOX) if n < 650 else ("Junk Email", Role.JUNK)) for n in range(700)]
    assert filed(tmp_path / "mail.pst") == expected
    assert len(opened) == 1
    next(open_source(tmp_path / "mail.pst", Options()).parts()).read()
    assert not outlook_pst._stores


def test_a_pst_is_closed_as_soon_as_its_reading_fails(triage, tmp_path):
    pytest.importorskip("pypff")
    with (path := tmp_path / "mail.pst").open("wb") as file:
        write_pst(file, {"Inbox": [properties_of(message(f"Note {number}"), False) for number in range(150)]})
    with pytest.raises(SpamLensError, match="has changed") as failure:
        triage.sources.open(path, Progress(lambda _, share: share and os.utime(path, (1, 1))))
    # The error, which a window may keep, refers to the frames that were reading.
    assert failure.tb
    assert not outlook_pst._stores


def test_html_in_compressed_rich_text_is_the_same_item_as_the_html(tmp_path):
    html = "".join(f"<p class={{x}}>Line {n} of the caf\xe9's {'=' * n} menu</p>\n" for n in range(300))
    raw = message("Menu", html, "Content-Type: text/html\n")
    rich, plain = (entries(save(tmp_path / f"{n}.msg", msg_of(properties_of(raw, n)))) for n in (1, 0))
    assert rich[0].item == plain[0].item
    assert "Line 150 of the café's" in rich[0].whole_text


def test_a_pst_without_the_extra_says_what_to_install(pst, monkeypatch):
    monkeypatch.setattr(outlook_pst, "find_spec", lambda _: None)
    with pytest.raises(SpamLensError, match="pst extra"):
        entries(pst)


def test_rich_text_is_read_in_the_code_page_of_each_font():
    fonts = rb"{\fonttbl{\f0\fswiss\fcharset0 Arial;}{\f7\fnil\fcharset161 Arial;}}"
    rtf = stored_rtf(rb"{\rtf1\ansi\ansicpg1252\deff0" + fonts + rb"caf\'e9 {\f7 \'ed\'e1\'e9} th\'e9}")
    item = parse_properties(Properties({RTF: Value(0x102, rtf)}), []).item
    assert item.body == "café ναι thé"
    assert item.former_id == Item("", body="café íáé thé").former_id


@pytest.mark.parametrize(
    ("page", "codec", "text"),
    [
        (1200, "utf-16-le", "<p>Grüße"),
        (1200, "cp1252", "<p>Grüße"),
        (52936, "hz", "<p>你好"),
        (10000, "mac-roman", "<p>Grüße"),
    ],
)
def test_rarer_code_pages_are_known(page, codec, text):
    values = {HTML: Value(0x102, text.encode(codec)), 0x3FDE: Value(3, struct.pack("<I", page))}
    assert parse_properties(Properties(values), []).item.body == text[3:]


class Container:
    """Stands in for a compound file, whose folders `msg_file` cannot write."""

    def __init__(self, streams):
        self.listdir = lambda: [path.split("/") for path in streams]
        self.openstream = lambda path: io.BytesIO(streams["/".join(path)])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass


@pytest.mark.parametrize(
    ("note", "subject", "body"),
    [("Have a look", "Pears", "Ripe now"), ("Like www.farm.example", "Fwd", "Like www.farm.example\n\nRipe now")],
)
def test_a_message_attached_to_a_msg_is_read(monkeypatch, note, subject, body):
    streams = {}
    for folder, texts in {"": ("Fwd", note), "__attach_#0/__substg1.0_3701000D/": ("Pears", "Ripe now")}.items():
        streams[f"{folder}__properties_version1.0"] = bytes(32)
        for key, text in zip((SUBJECT, BODY), texts, strict=True):
            streams[f"{folder}__substg1.0_{key:04X}001F"] = text.encode("utf-16-le")
    monkeypatch.setattr(outlook_msg.olefile, "OleFileIO", lambda file: Container(streams))
    item = outlook_msg.parse_msg(b"").item
    assert (item.envelope.subject, item.subject, item.body) == ("Fwd", subject, body)
    assert item.former_id == Item("Fwd", body=note).former_id
