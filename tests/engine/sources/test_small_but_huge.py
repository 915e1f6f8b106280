"""Small files that unpack to a great deal."""

import gzip
import lzma
import zipfile

import pytest
from openpyxl import Workbook

from engine.errors import SpamLensError
from engine.sources import limits
from engine.sources.formats import open_source
from tests.engine.sources.reading import entries, save, subjects
from tests.systems import reads_workbooks


def ods(path, rows, columns, text):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="A">'
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value-type="string"'
        f' table:number-columns-repeated="{columns}"><text:p>{text}</text:p></table:table-cell></table:table-row>'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content, zipfile.ZIP_DEFLATED)
    return path


@reads_workbooks
def test_a_few_repeated_cells_are_read(tmp_path):
    assert subjects(ods(tmp_path / "a.ods", 3, 1, "Lunch on Friday")) == ["Lunch on Friday"] * 3


@pytest.mark.parametrize(("rows", "columns", "text"), [(10**6, 1, "Hi"), (10**6, 90, "Hi"), (10**5, 1, "x" * 30_000)])
@reads_workbooks
def test_cells_repeated_without_end_are_refused(tmp_path, monkeypatch, rows, columns, text):
    monkeypatch.setattr(limits, "WORKBOOK_MEMORY", 200 * limits.MB)
    with pytest.raises(SpamLensError, match="far more than its size"):
        entries(ods(tmp_path / "a.ods", rows, columns, text))


@reads_workbooks
def test_a_stray_far_cell_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_MEMORY", 200 * limits.MB)
    book = Workbook()
    book.active["A1"], book.active["A2"], book.active["CA900000"] = "Subject", "Lunch", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(SpamLensError, match="stray"):
        entries(tmp_path / "a.xlsx")


@pytest.mark.parametrize("line", [b"a\n", b"a\r", b"a," * 5000 + b"\n"], ids=["lines", "returns", "cells"])
@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_a_packed_list_of_endless_rows_is_refused_before_any_is_read(tmp_path, line, pack):
    path = save(tmp_path / "a.packed", pack(line * (6 * limits.MB // len(line))))
    with pytest.raises(SpamLensError, match="far more rows"):
        next(open_source(path).parts())


def test_a_packed_list_of_many_different_rows_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PACKED_ROWS", 100)
    lines = [f"Invoice {n}" for n in range(5000)]
    assert subjects(save(tmp_path / "a.gz", gzip.compress("\n".join(lines).encode()))) == lines


def test_a_packed_mailbox_of_endless_messages_ends_in_a_row_that_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PACKED_ROWS", 100)
    found = entries(save(tmp_path / "a.mbox.gz", gzip.compress(b"From -\nSubject: a\n\n" * 50_000)))
    assert len(found) < 2000
    assert "far more rows" in found[-1].problem
