import math

import numpy as np
import openpyxl
import pytest

from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.tabular import cells
from engine.tables import file as batches
from engine.tables.file import AmbiguousNumbers, column_names, read_table_file
from engine.tables.setup import ColumnKind, suggest_setup, unreadable
from tests.systems import reads_workbooks
from tests.tables import PAYMENT_COLUMNS, payments, write_csv


def read(tmp_path, text, **options):
    (path := tmp_path / "table.csv").write_text(text, encoding="utf-8")
    return read_table_file(path, Progress(), **options)


@pytest.mark.parametrize(
    ("cell", "decimal_comma", "value"),
    [
        ("1,234.5", False, 1234.5),
        ("1.234,5", True, 1234.5),
        ("1\u202f234,5 €", True, 1234.5),
        ("1'234.5", False, 1234.5),
        ("$-3", False, -3),
        ("(3.50)", False, -3.5),
        ("3,5-", True, -3.5),
        ("−2", False, -2),
        ("12%", False, 0.12),
        ("1,5E3", True, 1500),
        (".5", False, 0.5),
    ],
)
def test_numbers_are_read_however_they_are_dressed(cell, decimal_comma, value):
    assert cells.number(cell, decimal_comma) == pytest.approx(value)


@pytest.mark.parametrize("cell", ["", "inf", "nan", "1e999", "1_000", "1,2,3", "2026-01-02", "1.2.3", "12 34", "-"])
def test_other_cells_are_no_number(cell):
    assert math.isnan(cells.number(cell, False))


def test_kinds_are_inferred_and_identifiers_left_out(tmp_path):
    header = ["n", "day", "region_id", "Zip", *PAYMENT_COLUMNS]
    rows = [
        [n + 7, f"2026-{n % 12 + 1:02}-{n % 27 + 1:02}", n % 3, 9000 + n % 50, *row]
        for n, row in enumerate(payments(120))
    ]
    setup = suggest_setup(read_table_file(write_csv(tmp_path / "t.csv", header, rows), Progress()))
    assert setup.target == "kind"
    assert {field.name: field.kind for field in setup.evidence} == {
        "region_id": ColumnKind.CATEGORY,
        "amount": ColumnKind.NUMBER,
        "country": ColumnKind.CATEGORY,
        "online": ColumnKind.YES_NO,
        "note": ColumnKind.TEXT,
    }


def test_serial_numbers_are_left_out_but_other_whole_numbers_are_not(tmp_path):
    rows = [[3 * n, 4_000_000_000 + 977 * n, 100_000 + 7919 * n, n % 2] for n in range(40)]
    batch = read_table_file(write_csv(tmp_path / "t.csv", ["Order No.", "card", "price", "class"], rows), Progress())
    assert [field.name for field in suggest_setup(batch).evidence] == ["price"]


@reads_workbooks
def test_decimal_commas_and_workbooks_give_the_same_numbers(tmp_path):
    rows = payments(30)
    commas = [[row[0], row[1].replace(".", ","), *row[2:]] for row in rows]
    book = openpyxl.Workbook()
    for row in [["Payments of March"], [], PAYMENT_COLUMNS, *([row[0], float(row[1]), *row[2:]] for row in rows)]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    for path in (write_csv(tmp_path / "de.csv", PAYMENT_COLUMNS, commas, delimiter=";"), tmp_path / "book.xlsx"):
        assert read_table_file(path, Progress()).column("Amount").numbers.tolist() == [float(row[1]) for row in rows]


def test_a_comma_that_could_mean_either_is_settled_by_other_columns_or_asked_about(tmp_path):
    assert read(tmp_path, "a;b\n1,234;0,5\n950;2\n").column("a").numbers[0] == 1.234
    assert read(tmp_path, "a;b\n1,234;0.5\n950;2\n").column("a").numbers[0] == 1234
    with pytest.raises(AmbiguousNumbers, match="1,234"):
        read(tmp_path, "a;b\n1,234;x\n950;y\n")
    assert read(tmp_path, "a;b\n1,234;x\n950;y\n", decimal_comma=False).column("a").numbers[0] == 1234


def test_a_first_row_like_the_others_is_a_row(tmp_path):
    batch = read(tmp_path, "5.1,3.5,rose\n4.9,3.0,lily\n4.7,3.2,rose\n")
    assert (len(batch), batch.named("3")) == (3, "Column 3")
    assert len(read(tmp_path, "2025,2026,kind\n4.9,3.0,lily\n4.7,3.2,rose\n")) == 2
    assert len(read(tmp_path, "0,1,2\n4.9,3.0,1\n4.7,3.2,0\n")) == 2


def test_units_and_totals_are_not_rows(tmp_path):
    batch = read(tmp_path, "name,weight,age,kind\n,kg,,\nAnn,61,30,a\nBo,80,41,b\nCy,75,52,a\nTotal,216,123,\n")
    assert batch.column("name").texts() == ["Ann", "Bo", "Cy"]
    assert len(read(tmp_path, "brand,litres,kind\nEsso,5,0\nShell,7,1\nTotal,6,1\n")) == 3


def test_spellings_of_a_category_are_one():
    assert {cells.category(cell, False) for cell in ("Café", "CAFE\u0301", "café.", "ｃａｆé")} == {"café"}


def test_repeated_and_missing_names_become_distinct():
    assert column_names(["a", "A", "", "a (2)", "a"]) == ["a", "A (2)", "Column 3", "a (2) (2)", "a (3)"]


def test_a_stray_word_among_numbers_is_reported(tmp_path):
    batch = read(tmp_path, "size,kind\n" + "".join(f"{n}.5,a\n" for n in range(9)) + "N/A,b\nlarge,b\n")
    assert np.isnan(batch.column("size").numbers[-2:]).all()
    [problem] = unreadable(batch, suggest_setup(batch, "kind"))
    assert "1 row" in problem
    assert "'large' at position 10" in problem


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "is empty"), ("a,b\n", "no rows"), ("a,b\n1,x\n2,y\n4,y\n3,5,z\n", "Row 4 of table.csv has 3 cells")],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(SpamLensError, match=cause):
        read(tmp_path, text)


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MOST_CELLS", 10)
    with pytest.raises(SpamLensError, match="more than the 10 cells"):
        read(tmp_path, "a,b\n" + "1,2\n" * 6)
