import csv
import io
import os
import random
import shutil
from contextlib import suppress

import pytest

from engine.catalog.block import Block
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.queries.views import Query
from engine.queries.word_index import WordIndex, words_of
from tests.mail import message, open_source, settled, write_mbox

FILLER = "plain filler words " * 3000
MIXED = 'Content-Type: multipart/mixed; boundary="b"\n'


def dated(date, *words, **more):
    return message(*words, **more).replace("02 Nov 2026 09", f"{date} 12")


def with_part(subject, headers):
    return message(subject, f"--b\n\nSee below.\n--b\n{headers}\n\nAAAA\n--b--", headers=MIXED)


@pytest.fixture
def folder(tmp_path):
    html = "<p>Your <b>par</b>cel is\n on its way</p><p style='display:none'>unseen</p>"
    inbox = [
        dated("31 Mar 2025", "Long", f"{FILLER} the Wombat sleeps {FILLER}"),
        dated("01 Apr 2025", "Shipping", html, headers="Content-Type: text/html\n"),
        message(
            "Bill", "Pay $120.50 to ana@bank.example. Don’t be late. Die Straße ist ge\u00adsperrt. 请查收发票附件"
        ),
        "Subject: Undated\n\nstart of something\n",
    ]
    archive = [
        with_part("Report", "Content-Type: application/pdf\nContent-Disposition: attachment; filename=a.pdf"),
        with_part("Nameless", "Content-Type: application/octet-stream\nContent-Disposition: attachment"),
        with_part("Logo", "Content-Type: image/png\nContent-ID: <logo>\nContent-Disposition: inline; filename=l.png"),
    ]
    write_mbox(tmp_path / "mail" / "Posteingang", inbox)
    write_mbox(tmp_path / "mail" / "Work.sbd" / "Old projects", archive)
    return tmp_path / "mail"


def found(triage, search):
    rows = triage.find(triage.snapshot, Query(search=search))
    return " ".join(sorted(triage.snapshot.catalog.row(row).subject for row in rows))


EXPECTED = {
    "wombat": "Long",
    '"the WOMBAT sle': "Long",
    '"wombat the"': "",
    "long womb": "Long",
    '"parcel is on"': "Shipping",
    "unseen": "",
    "$120.5": "Bill",
    "ana@bank.example don't strasse gesperrt 发票": "Bill",
    "art": "",
    "before:2025-04-01": "Long",
    "after:2025/4/1 before:2026": "Shipping",
    "after:0001 before:9999 in:inbox": "Bill Long Shipping",
    "before:soon": "",
    "in:posteingang start": "Undated",
    'in:"old pro"': "Logo Nameless Report",
    "in:work/old report": "Report",
    "in:nowhere": "",
    "has:attachment": "Nameless Report",
}


def test_search_finds_the_same_before_and_after_its_index_is_ready(triage, folder, profile):
    open_source(triage, folder)
    assert not list(profile.rglob("*.index"))
    assert {search: found(triage, search) for search in EXPECTED} == EXPECTED
    settled(triage)
    assert {search: found(triage, search) for search in EXPECTED} == EXPECTED


def test_the_index_agrees_with_a_plain_scan(tmp_path):
    chance = random.Random(1)
    words = ["a", "ab", "abc", "b", "é", "語", "-", "Z9"]
    bodies = [" ".join(chance.choices(words, k=chance.choice([0, 1, 5, 31, 32, 33, 64]))) for _ in range(200)]
    WordIndex.of(bodies).saved(tmp_path / "block")
    for index in (WordIndex.of(bodies), WordIndex.load(tmp_path / "block")):
        for _ in range(200):
            phrase = words_of(" ".join(chance.choices([*words, "z", "q"], k=chance.randint(1, 3))))
            assert index.holding(phrase).tolist() == [f" {' '.join(phrase)}" in f" {body.lower()}" for body in bodies]
    assert WordIndex.of(["", ""]).holding(["a"]).tolist() == [False, False]


def test_the_middle_of_a_long_cell_is_found(spamlens, tmp_path):
    (tmp_path / "a.csv").write_text(f"subject,body\nFirst,short\nSecond,{FILLER} wombat {FILLER}\n")
    assert [row["position"] for row in spamlens("score", "--json", "--search", "wombat", tmp_path / "a.csv").rows] == [
        1
    ]


def test_a_damaged_or_lost_index_is_built_again(triage, spamlens, folder, profile):
    open_source(triage, folder)
    settled(triage)
    for places in profile.rglob("*.places"):
        places.write_bytes(bytes(places.stat().st_size))
    assert [row["subject"] for row in spamlens("score", "--json", "--search", "parcel", folder).rows] == ["Shipping"]
    shutil.rmtree(profile / "cache")
    assert found(triage, "wombat") == "Long"


@pytest.mark.parametrize("byte", [b"\0", b"\xff"])
def test_an_index_that_is_damaged_while_in_use_is_built_again(triage, folder, profile, byte):
    open_source(triage, folder)
    searches = ("parcel", "wombat", '"the wombat sleeps"', "filler")
    before = [found(triage, search) for search in searches]
    for places in profile.rglob("*.places"):
        sound = places.stat()
        places.write_bytes(byte * sound.st_size)
        os.utime(places, (sound.st_atime, sound.st_mtime + 10))
    assert [found(triage, search) for search in searches] == before


@pytest.mark.parametrize("verb", ["forget", "reset"])
@pytest.mark.parametrize("is_meanwhile", [False, True])
def test_forget_and_reset_leave_no_index(triage, folder, profile, monkeypatch, verb, is_meanwhile):
    source, whole_texts = open_source(triage, folder), Block.whole_texts

    def erase():
        return triage.sources.forget(source.record.id) if verb == "forget" else triage.reset()

    if is_meanwhile:
        monkeypatch.setattr(Block, "whole_texts", lambda block, rows: erase() and whole_texts(block, rows))
    triage.prepare(Progress())
    if not is_meanwhile:
        assert list(profile.rglob("*.places"))
        erase()
    assert not list(profile.glob("cache/*/*"))


def test_preparing_does_not_read_a_source_again_that_is_forgotten_meanwhile(triage, folder, profile, monkeypatch):
    source, progress = open_source(triage, folder), Progress()
    monkeypatch.setattr(Progress, "check", lambda _: triage.sources.forget(source.record.id))
    triage.prepare(progress)
    assert not triage.snapshot.catalog.sources
    assert not list(profile.glob("cache/*/*"))


@pytest.mark.parametrize("search", ["word:fern", "fern"])
def test_a_search_in_an_earlier_list_does_not_read_a_forgotten_source_again(triage, folder, profile, search):
    source = open_source(triage, folder)
    earlier = triage.snapshot
    triage.sources.forget(source.record.id)
    with suppress(SpamLensError):
        triage.find(earlier, Query(search=search))
    assert not list(profile.glob("cache/*/*"))


def test_scoring_builds_no_index(spamlens, folder, profile):
    spamlens("score", folder)
    spamlens("score", "--search", "has:attachment after:2020", folder)
    assert not [path for path in profile.rglob("*") if path.suffix in (".index", ".places", ".bulk")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--search", "before:2026-13"], "a date"),
        (["--search", "has:wings"], "attachment"),
        (["--csv", "--explain"], "--csv"),
    ],
)
def test_a_mistaken_query_is_refused(spamlens, folder, words, cause):
    refused = spamlens("score", *words, folder)
    assert (refused.status, refused.out, cause in refused.err) == (2, "", True)


def test_csv_is_one_table_with_each_sources_row_numbers_and_no_formula(spamlens, tmp_path):
    mail = write_mbox(tmp_path / "a.mbox", [message("Other"), message('=1+1 "Größe", fern', "x")])
    (tmp_path / "b.txt").write_text("a fern\nan oak\n@fern two\n")
    rows = list(
        csv.DictReader(io.StringIO(spamlens("score", "--csv", "--search", "fern", mail, tmp_path / "b.txt").out))
    )
    assert [(row["Source"], row["Row"], row["Subject"]) for row in rows] == [
        ("a.mbox", "2", '\'=1+1 "Größe", fern'),
        ("b.txt", "1", "a fern"),
        ("b.txt", "3", "'@fern two"),
    ]
    assert (rows[0]["Id"], rows[0]["Date"][:8]) == (spamlens("score", "--json", mail).rows[1]["id"], "2026-11-")


def test_a_table_is_searched_and_printed_as_csv_too(spamlens, tmp_path):
    table = tmp_path / "plants.csv"
    table.write_text("leaf,site,kind\n" + "lobed,wood,oak\nfrond,shade,fern\n" * 6)
    spamlens("learn", "--target", "kind", table)
    rows = list(csv.DictReader(io.StringIO(spamlens("score", "--csv", "--search", "frond", table).out)))
    assert [(row["Row"], row["SpamLens class"]) for row in rows] == [
        (str(number), "fern") for number in range(2, 13, 2)
    ]
    assert [row["position"] for row in spamlens("score", "--json", "--search", "frond", table).rows] == [
        *range(1, 12, 2)
    ]
