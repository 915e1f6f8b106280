import csv
import io
import json
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import SpamLensError
from engine.sources.formats import open_source
from engine.sources.source import Ambiguous, Options
from engine.sources.tabular.grid import read_table
from tests.engine.sources.reading import entries, keys, save, subjects
from tests.systems import reads_workbooks

seeded = settings(max_examples=150, derandomize=True, database=None, deadline=None)
WORDS = ["Re:", "From", "OK", "spam", "win", "café", "Müller", ",", ", ", ";", "\t", "\n", '"', "|", "50%", "#", " "]
SUBJECTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map("".join).filter(str.strip)
ROWS = [("Minutes, and notes", "ok"), ("Claim your prize", "spam"), ("Café on Friday", "ok"), ("Cheap pills", "spam")]
MARCH_5 = 1709596800


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def labelled(path, **options):
    return [(entry.item.subject, entry.label) for entry in entries(path, **options)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@seeded
@given(st.lists(SUBJECTS, min_size=1, max_size=8))
def test_a_column_of_subjects_gives_exactly_one_row_for_each(tmp_path_factory, cells):
    path = save(tmp_path_factory.getbasetemp() / "one.csv", as_csv([["subject"], *([cell] for cell in cells)]))
    assert subjects(path) == [" ".join(cell.split()) for cell in cells]


@seeded
@given(
    rows=st.lists(st.tuples(SUBJECTS, st.booleans()), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    words=st.sampled_from([("ham", "spam"), ("OK", "Junk"), ("0", "1"), ("FALSE", "TRUE")]),
    header=st.sampled_from([("subject", "label"), (" SUBJECT", "Is Spam ")]),
    title=st.sampled_from([[], [["Mail for March"], []], [["Report", ""], ["", ""]]]),
    order=st.sampled_from([1, -1]),
)
def test_any_ordinary_saving_of_a_table_gives_the_same_rows(
    tmp_path_factory, rows, separator, encoding, line_end, quoting, words, header, title, order
):
    table = [*title, header[::order], *((text, words[spam])[::order] for text, spam in rows), ["", ""]]
    text = as_csv(table, delimiter=separator, lineterminator=line_end, quoting=quoting)
    path = save(tmp_path_factory.getbasetemp() / "table.csv", text.encode(encoding))
    assert labelled(path) == [(" ".join(text.split()), "spam" if spam else "ok") for text, spam in rows]


@pytest.mark.parametrize(
    "lines",
    [
        ["Hello, world", "Yes, we can", "Sorry, I am late", "Thanks, Dana"],
        ["From the desk of Dana", "Re: lunch", "Fwd: notes"],
        ["From me", "Re: lunch", "Fwd: notes"],
        ["From 9:00 to 10:00 tomorrow", "Re: lunch", "Fwd: notes"],
        ["From: a friend", "Re: lunch", "Subject: none"],
        ["OK to ship?", "Spam filter report", "Lunch"],
        ['"Free" money', '"Never closed', 'a 27" screen'],
        ["Lunch", "Subject", "Lunch", "Message"],
        ["12345"],
        ["Win $1,000 now", "You owe $2,500", "Get 5,000 miles"],
        ["Hi Bob, how are you", "Lunch, maybe, no", "Sale, today only", "Minutes"],
        ["Text, call or email us", "Hello, there", "Win, now", "Dear friend, hi"],
        ["Hello, there", "Win, now", "Dear friend, hi", "New order, message", "Thanks, Dana"],
        ["OK, see you", "OK, fine", "Lunch today", "OK, thanks"],
        ["Yes, I will", "No, thanks", "Yes, tomorrow works", "No, not yet"],
        ["Report, 2024-01-05", "Minutes, 2024-01-06", "Agenda, 2024-01-07", "Hello"],
        ["Message", "Lunch"],
        ["Subject?", "Lunch"],
        ["V2", "Lunch"],
        ["120", "Re: hello", "Fwd: notes"],
        ["Subject: hello", "Date: tonight?", "Fwd: notes"],
        ["Received: your payment", "To: all staff", "Fwd: notes", "Hello"],
        ['"To be, or not"', "Lunch"],
    ],
)
def test_a_plain_list_is_one_subject_a_line(tmp_path, lines):
    assert labelled(save(tmp_path / "list.txt", "\n".join(lines))) == [(line, "") for line in lines]


@pytest.mark.parametrize(
    "content",
    [
        "OK Minutes, and notes\nSPAM Claim your prize\n\nok: Café on Friday\n[spam] Cheap pills\n",
        "ham\tMinutes, and notes\nspam\tClaim your prize\nham\tCafé on Friday\nspam\tCheap pills",
        'v1,v2,,\nham,Minutes, and notes,\nspam,Claim your prize,,\nham,"Café on Friday",,\nspam,Cheap pills,,\n',
        "Minutes, and notes;0\nClaim your prize;1\nCafé on Friday;0\nCheap pills;1\n",
        "subject,label\nMinutes, and notes,ham\nClaim your prize,Spam.\nCafé on Friday,ham,\nCheap pills, spam\n",
        "sep=;\ntext;ham\nMinutes, and notes;yes\nClaim your prize;no\nCafé on Friday;yes\nCheap pills;no\n",
        "".join(f"{label}, {text}\n" for text, label in ROWS),
        "subject, label\n" + "".join(f'"{text}", {label}\n' for text, label in ROWS),
        "# Exported today\n" + as_csv(ROWS),
        "```csv\n" + as_csv([("subject", "label"), *ROWS]) + "```\n",
        as_csv([("", "read", "text", "class"), *((n, 1, *row) for n, row in enumerate(ROWS))]),
        "".join(json.dumps({"spam": label == "spam", "Subject": text}) + "\n" for text, label in ROWS),
        json.dumps([{"text": text, "label": label} for text, label in ROWS], indent=1),
    ],
)
def test_labels_are_found_however_they_are_written(tmp_path, content):
    assert labelled(save(tmp_path / "list.txt", content)) == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Réunion à côté du café, déjà prévue", "cp1252"), ("Приглашение на встречу в пятницу вечером", "cp1251"),
     ("来週の会議についてのお知らせです", "cp932"), ("Café on Friday", "utf-16-le")],
)  # fmt: skip
def test_the_encoding_is_found_even_if_its_first_sign_comes_late(tmp_path, text, encoding):
    path = save(tmp_path / "list.txt", ("A line without any accent at all in it\n" * 8000 + text).encode(encoding))
    assert subjects(path)[-1] == text


def test_a_stray_quote_swallows_no_rows(tmp_path):
    content = 'subject,label\n"Never closed,spam\nLunch,ok\n"Say "hi" to Dana",ok\n"Two\nlines",spam\nShort\n'
    assert labelled(save(tmp_path / "list.csv", content)) == [
        ('"Never closed', "spam"),
        ("Lunch", "ok"),
        ('Say "hi" to Dana', "ok"),
        ("Two lines", "spam"),
        ("Short", ""),
    ]


def test_other_label_words_are_categories(tmp_path):
    path = save(tmp_path / "list.csv", "text,label\nGreat film,Positive\nDull film,Negative\nNo idea,n/a\n")
    assert [label for _, label in labelled(path)] == ["Positive", "Negative", ""]


def test_a_column_of_true_and_false_under_another_name_is_no_label(tmp_path):
    assert labelled(save(tmp_path / "list.csv", "subject,read\nLunch,true\n")) == [("Lunch", "")]


@pytest.mark.parametrize(
    "header",
    ["Subject,Body,From: (Name),From: (Address),Categories", "Betreff,Text,Von: (Name),Von: (Adresse),Kategorien",
     "Objet,Corps,De: (nom),De: (adresse),Catégories"],
)  # fmt: skip
def test_an_outlook_export_gives_body_and_sender(tmp_path, header):
    (entry,) = entries(
        save(tmp_path / "out.CSV", f'{header}\r\nLunch,"At one,\r\nor two?",Dana,Dana@example.com,Red\r\n')
    )
    item = entry.item
    assert (item.subject, item.body, entry.label) == ("Lunch", "At one,\nor two?", "")
    assert (item.sender, item.sender_name) == ("dana@example.com", "Dana")


@pytest.mark.parametrize(
    "written",
    ["2024-03-05", "2024-03-05T01:00:00+01:00", "05.03.2024", "March 5, 2024", "5-Mar-24", "2024/03/05 00:00",
     "Mon, 4 Mar 2024 19:00:00 EST", "45356", "1709596800", "20240305"],
)  # fmt: skip
def test_the_usual_date_spellings_agree(tmp_path, written):
    (entry,) = entries(save(tmp_path / "list.csv", as_csv([("subject", "date"), ("Lunch", written)])))
    assert (entry.item.date, entry.problem) == (MARCH_5, "")


def test_a_late_date_settles_whether_the_day_comes_first(tmp_path):
    path = save(tmp_path / "list.csv", "subject,date\n" + "Lunch,3/5/2024 12:00 AM\n" * 1500 + "Tea,3/25/2024\nx,soon")
    first, *_, last = entries(path)
    assert first.item.date == MARCH_5
    assert "'soon'" in last.problem


@pytest.mark.parametrize(
    ("content", "option", "flag", "answer", "first"),
    [
        ("subject,date\nLunch,05/03/2024\n", "day_first", "--day-first", True, ("Lunch", "", MARCH_5)),
        ("en,de,label\nSee you at lunch,Bis zum Essen dann,ok\n", "text_column", "--text-column", "DE",
         ("Bis zum Essen dann", "ok", 0)),
        ("Lunch at one,ham,spam\nTea at four,ham,ham\n", "label_column", "--label-column", "3",
         ("Lunch at one", "spam", 0)),
        ("Note,Who\nSee you at lunch today,Dana\nTea is at four,Li\n", "header", "--no-header", True,
         ("See you at lunch today", "", 0)),
    ],
)  # fmt: skip
def test_doubt_is_a_question_that_one_option_settles(tmp_path, content, option, flag, answer, first):
    path = save(tmp_path / "list.csv", content)
    with pytest.raises(Ambiguous, match=flag) as doubt:
        entries(path)
    assert (doubt.value.option, doubt.value.preview[0]) == (option, content.split("\n")[0].split(","))
    assert getattr(doubt.value.guess, option) is not None
    entry = entries(path, **{option: answer})[0]
    assert (entry.item.subject, entry.label, entry.item.date) == first
    assert open_source(path, Options(**{option: answer})).stamp() != open_source(path).stamp()


def test_asking_for_a_column_that_is_not_there_lists_those_that_are(tmp_path):
    with pytest.raises(SpamLensError, match="no column 'topic'; its columns are subject, label"):
        entries(save(tmp_path / "list.csv", "subject,label\nLunch,ok\n"), text_column="topic")


def test_a_broken_json_line_is_a_row_with_a_reason(tmp_path):
    found = entries(save(tmp_path / "list", '{"subject": "a"}\n{"subject": \n{"subject": "c"}\n'))
    assert [bool(entry.problem) for entry in found] == [False, True, False]


@reads_workbooks
def test_a_workbook_is_read_from_the_sheet_that_holds_subjects(tmp_path):
    rows = [["March"], [], ["Subject", "Spam", "Date"], ["Lunch", False, datetime(2024, 3, 5)], [2024, 1]]
    found = entries(workbook(tmp_path / "book.xlsx", Notes=[["Made by hand"]], Mail=rows))
    assert [(e.item.subject, e.label, e.item.date) for e in found] == [("Lunch", "ok", MARCH_5), ("2024", "spam", 0)]


@reads_workbooks
def test_two_sheets_of_subjects_need_a_choice(tmp_path):
    path = workbook(tmp_path / "book.xlsx", March=[["subject"], ["a"]], April=[["subject"], ["b"]])
    with pytest.raises(Ambiguous, match="--sheet"):
        entries(path)
    assert subjects(path, sheet="april") == ["b"]


def test_added_lines_leave_the_earlier_parts_alone(tmp_path):
    content = "".join(f"Subject number {n}\n" for n in range(2500))
    before = keys(save(tmp_path / "list.txt", content))
    after = keys(save(tmp_path / "list.txt", content + "One more\n"))
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False]


def test_a_table_of_numbers_is_read_below_its_title(tmp_path):
    header, rows = read_table(save(tmp_path / "wine.csv", "Wine;;\n\nalcohol;ash;class\n14,2;2,4;a\n13,1; 2,1;b\n"))
    assert [header, *rows] == [["alcohol", "ash", "class"], ["14,2", "2,4", "a"], ["13,1", "2,1", "b"]]


def test_a_list_that_a_spreadsheet_saved_as_text_loses_the_quotes_that_it_added(tmp_path):
    lines = ["Hello, world", "Lunch", 'The "free" offer']
    assert subjects(save(tmp_path / "list.txt", as_csv([line] for line in lines))) == lines


def test_two_stray_quotes_do_not_join_the_labelled_lines_between_them(tmp_path):
    content = 'spam\t"Win now\nham\tLunch\nham\tThe new 27"\n'
    assert labelled(save(tmp_path / "sms", content)) == [('"Win now', "spam"), ("Lunch", "ok"), ('The new 27"', "ok")]


def test_the_year_that_outlook_writes_for_no_date_is_no_date(tmp_path):
    (entry,) = entries(save(tmp_path / "list.csv", "subject,date\nLunch,1/1/4501\n"))
    assert (entry.item.date, entry.problem) == (0, "")
