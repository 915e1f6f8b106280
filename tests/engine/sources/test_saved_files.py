"""Files as other programs, and people, leave them."""

import email
import shutil
from email import policy

import pytest
from openpyxl import Workbook

from engine.progress import Progress
from engine.wording import as_text
from tests.engine.sources.reading import entries, mbox, message, originals, save, subjects
from tests.systems import reads_workbooks

PARTIAL = b"""From: dana@example.com
Subject: Plans
Content-Type: multipart/mixed; boundary=out

--out
Content-Type: multipart/related; boundary=in

--in
Content-Type: text/plain

See these.
--in
Content-Type: image/png; name=a.png
Content-Transfer-Encoding: base64
X-Apple-Content-Length: 9

--in--
--out
Content-Type: text/csv; name=b.csv
X-Apple-Content-Length: 9
Content-Transfer-Encoding: quoted-printable


--out
Content-Type: application/pdf; name=never-fetched.pdf
X-Apple-Content-Length: 900

--out--
"""


def labelled(path, **options):
    return [(entry.item.subject, entry.label) for entry in entries(path, **options)]


@pytest.mark.parametrize("opened", ["alone", "folder", "zip"])
def test_apples_attachments_are_put_back_and_a_lost_one_is_named(tmp_path, opened):
    root = tmp_path / "mail" / "INBOX.mbox"
    file = save(root / "Messages" / "7.partial.emlx", b"%d\n%s<?xml?><plist/>" % (len(PARTIAL), PARTIAL))
    save(root / "Attachments" / "7" / "1.2" / "Pasted.png", bytes(range(256)))
    save(root / "Attachments" / "7" / "1.2" / ".DS_Store", "x")
    save(root / "Attachments" / "7" / "2" / "b.csv", "é,=1\n")
    shutil.make_archive(str(root.parent), "zip", root.parent)
    path = {"alone": file, "folder": root, "zip": tmp_path / "mail.zip"}[opened]
    [raw] = originals(path)
    parts = [part for part in email.message_from_bytes(raw, policy=policy.default).walk() if not part.is_multipart()]
    *whole, note = (part.get_payload(decode=True) for part in parts)
    assert whole == [b"See these.", bytes(range(256)), "é,=1\n".encode()]
    assert b"not downloaded" in note
    assert b"never-fetched.pdf" in note
    assert entries(save(tmp_path / "new.mbox", mbox(raw)))[0].item.id == entries(path)[0].item.id


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["one.eml", "one.txt", "box.mbox"])
def test_mail_saved_as_utf16_is_mail(tmp_path, name, encoding):
    raw = message("Grüße", "Привет\n")
    path = save(tmp_path / "mail" / name, (mbox(raw) if "box" in name else raw).decode().encode(encoding))
    for opened in (path, path.parent):
        assert [(one.item.subject, one.item.body) for one in entries(opened)] == [("Grüße", "Привет")]
        assert originals(opened) == [raw]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Café at noon?", "cp1252"), ("Only £40 a month", "cp1252"), ("A naïve plan", "cp1252"), ("½ price", "cp1252"),
     ("Twoje zamówienie zostało wysłane", "cp1250"), ("Ваш заказ отправлен", "cp1251")],
)  # fmt: skip
def test_a_short_list_in_a_code_page_keeps_its_letters(tmp_path, text, encoding):
    assert subjects(save(tmp_path / "a.csv", f"Subject\r\nAgenda\r\n{text}\r\n".encode(encoding))) == ["Agenda", text]


@pytest.mark.parametrize(
    ("bad", "good"),
    [("Phishing Email", "Safe Email"), ("scam", "legitimate"), ("FRAUD", "not fraud"), ("smishing", "normal"),
     ("spam_mail", "non-phishing"), ("__label__spam", "__label__ham")],
)  # fmt: skip
def test_phishing_scam_and_fraud_are_spam(tmp_path, bad, good):
    path = save(tmp_path / "a.csv", f"subject,type\nConfirm your PIN,{bad}\nLunch,{good}\n")
    assert labelled(path) == [("Confirm your PIN", "spam"), ("Lunch", "ok")]


@pytest.mark.parametrize(("name", "label"), [("is_phishing", "spam"), ("Phishing", "spam"), ("is_safe", "ok")])
def test_a_column_of_ones_and_zeros_means_what_its_name_says(tmp_path, name, label):
    assert labelled(save(tmp_path / "a.csv", f"subject,{name}\nOne,1\nTwo,0\n"))[0] == ("One", label)


@pytest.mark.parametrize("cell", ["\x1b[31mscam\x1b[0m", "scam\0"])
def test_control_characters_do_not_make_spam_a_category(tmp_path, cell):
    assert labelled(save(tmp_path / "a.csv", f"subject,label\nWin now,{cell}\nLunch,ok\n"))[0] == ("Win now", "spam")


def test_a_label_pushed_aside_by_a_comma_does_not_move_the_label_column(tmp_path):
    path = save(tmp_path / "a.csv", "text,label,\nYour bill,Bills,\nWin now,spam,\nHi, all,ham,\nA trip,Travel,\n")
    assert labelled(path) == [("Your bill", "Bills"), ("Win now", "spam"), ("Hi, all", "ok"), ("A trip", "Travel")]


def test_learn_names_the_categories_that_it_makes(tmp_path, spamlens):
    path = save(tmp_path / "a.csv", "subject,label\nWin now,spam\nYour bill,Bills\nYour flight,Travel\n")
    assert "new categories of good mail: Bills, Travel" in spamlens("learn", path).out
    assert "categor" not in spamlens("learn", save(path, "subject,label\nAnother bill,Bills\n")).out


@pytest.mark.parametrize("foot", [",,2", "Total,2", ",2", "Total:,2,\nAverage,0.5,", "Summe,=SUM(B2:B5)", "Total: 4,"])
@pytest.mark.parametrize("words", [("ham", "spam"), ("0", "1")])
def test_totals_at_the_foot_are_no_rows(tmp_path, foot, words):
    rows = "".join(f"Subject number {n},{words[n % 2]},\n" for n in range(4))
    found = labelled(save(tmp_path / "a.csv", f"subject,label,\n{rows}{foot}\n"))
    assert [label for _, label in found] == ["ok", "spam"] * 2


@pytest.mark.parametrize("last", [("", "1"), ("Total", "0"), ("12345", ""), ("Total", "")])
def test_a_last_row_that_only_resembles_totals_stays(tmp_path, last):
    assert subjects(save(tmp_path / "a.csv", f"subject,label\nWin now,1\nLunch,0\n{','.join(last)}\n"))[2] == last[0]


@pytest.mark.parametrize("rest", ["", ", ", ",*,512", ',0,"Two words"', ', ,512,"Two words"'])
def test_thunderbirds_export_has_senders_and_bodies(tmp_path, rest):
    rows = (
        f'"Note {n}","Ivo <ivo@example.org>","a@example.org, b@example.org",8/2{n}/2020 9:05{rest}\n' for n in (1, 2)
    )
    found = entries(save(tmp_path / "index.csv", "".join(rows)))
    body = "Two words" * ("Two" in rest)
    assert [(one.item.subject, one.item.sender, one.item.body, one.label) for one in found] == [
        (f"Note {n}", "ivo@example.org", body, "") for n in (1, 2)
    ]


@reads_workbooks
def test_the_sheet_that_has_the_target_is_read(tmp_path, spamlens, triage):
    book, path = Workbook(), tmp_path / "book.xlsx"
    book.active.append(["fraud means a chargeback"])
    for name, header in (("Shops", ["shop", "size"]), ("Orders", ["amount", "Fraud"])):
        sheet = book.create_sheet(name)
        for row in (header, *([n * 1.5, n % 2] for n in range(12))):
            sheet.append(row)
    book.save(path)
    assert spamlens("learn", "--target", "fraud", path).status == 0
    assert [row["label"] for row in spamlens("score", "--json", path).rows] == ["0", "1"] * 6
    del book["Shops"]
    book.save(path)
    assert [column.name for column in triage.tables.read_file(path, Progress()).columns] == ["amount", "Fraud"]


def test_a_cell_holds_nothing_that_a_terminal_acts_on():
    assert as_text("a\x1b[2J\x07\x9b\u202eb\rc\td\r\ne") == "a\ufffd[2J\ufffd\ufffd\ufffdb c\td\r\ne"
