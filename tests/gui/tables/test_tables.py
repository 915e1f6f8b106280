import csv

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu

from gui.tables.feature import TableList
from tests.gui.driving import choose, click, dialog_of, press, settle, text_of
from tests.systems import reads_workbooks
from tests.tables import PAYMENT_COLUMNS, loans_file, payments, wine_files, write_csv


def offer(window, path):
    window.session.findChild(TableList).open_file(path)
    return dialog_of(window)


def open_table(window, path):
    offer(window, path).accept()
    settle(window)
    return window.pages.current


def go(window, title):
    window.pages.sidebar.go(
        next(key for key, entry in window.pages.sidebar.entries.items() if entry.title == title and "table:" in key)
    )
    settle(window)
    return window.pages.current


def classes(page):
    return [page.table.model().index(row, 0).data() for row in range(page.table.model().rowCount())]


@pytest.fixture
def page(window, tmp_path):
    return open_table(window, write_csv(tmp_path / "payments.csv", PAYMENT_COLUMNS, payments(80)))


def test_someone_who_only_sorts_mail_sees_one_menu_item(sample):
    actions = {action.text().replace("&", "") for menu in sample.findChildren(QMenu) for action in menu.actions()}
    assert [text for text in actions if "table" in text.lower()] == ["Open a Table…"]
    assert not [key for key in sample.pages.sidebar.entries if key.startswith("table")]


def test_rows_are_explained_relabelled_and_undone_by_keyboard(window, page):
    before = classes(page)
    assert before[0].startswith("fraud, ")
    lines = page.panel.bars.lines
    assert [line.text.partition(" = ")[0] for line in lines[1:-1]].count("amount") == 1
    assert sum(line.hundredths for line in lines[:-1]) == lines[-1].hundredths
    press(window, "1", "2", "2")
    settle(window)
    assert classes(page)[:3] == ["fine, you", "fraud, you", "fraud, you"]
    assert classes(page)[3:] != before[3:]
    assert window.feedback.status.message.text().startswith("Labelled 1 row fraud")
    assert not window.session.snapshot.overview.taught
    press(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    settle(window)
    assert classes(page) == before


def test_an_absurd_number_still_gets_bars_that_add_up(window, tmp_path):
    rows = [["P", "1e80", "Japan", "yes", "", ""], *payments(40)]
    lines = open_table(window, write_csv(tmp_path / "t.csv", PAYMENT_COLUMNS, rows)).panel.bars.lines
    assert sum(line.hundredths for line in lines[:-1]) == lines[-1].hundredths != 0


def test_classes_that_are_digits_are_on_their_own_keys(window, tmp_path):
    page = open_table(window, loans_file(tmp_path))
    press(window, "1", "0")
    settle(window)
    assert classes(page)[:2] == ["1, you", "0, you"]


def test_a_table_and_a_new_class_come_back_after_a_restart_until_forgotten(start, window, page):
    page.labelling.ask_for_class()
    dialog_of(window).findChild(QLineEdit).setText("<b>gift</b>")
    dialog_of(window).accept()
    settle(window)
    window = start()
    page = go(window, "payments.csv")
    assert classes(page)[0] == "<b>gift</b>, you"
    choose(page, "Forget This Table")
    dialog_of(window).accept()
    settle(window)
    assert window.pages.current is window.welcome
    assert not [key for key in start().pages.sidebar.entries if key.startswith("table")]


def test_a_reset_takes_tables_out_of_the_window(window, page):
    choose(window.menuBar(), "Reset")
    assert "1 table with 0 labels" in text_of(dialog_of(window))
    dialog_of(window).accept()
    settle(window)
    assert window.pages.current is not page
    assert not [key for key in window.pages.sidebar.entries if key.startswith("table")]


def test_columns_can_be_left_out_and_read_as_another_kind(window, page):
    click(page, "Columns…")
    dialog = dialog_of(window)
    dialog.items[PAYMENT_COLUMNS.index("note")].setCheckState(0, Qt.CheckState.Unchecked)
    dialog.columns.setCurrentItem(dialog.items[PAYMENT_COLUMNS.index("amount")])
    dialog.kind.setFocus()
    dialog.kind.activated.emit(dialog.kind.findText("Category"))
    dialog.accept()
    settle(window)
    assert list(page.state.scores.dataset.levels) == ["amount", "country", "online"]
    assert len(page.panel.bars.evidence.bars) == 3


def test_the_listed_rows_are_exported(window, page, tmp_path):
    window.toolbar.search.setText("japan")
    settle(window)
    page.export_to(tmp_path / "out.csv")
    settle(window)
    rows = list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[:6] for row in rows[1:]] == [row for row in payments(80) if row[2] == "Japan"]


def test_counting_stands_beside_naive_bayes(window, tmp_path):
    page = open_table(window, loans_file(tmp_path))
    advanced = go(window, "Model").advanced
    click(advanced, "Show")
    settle(window)
    advanced.alpha.setValue(0.01)
    click(advanced, "Apply")
    settle(window)
    go(window, "loans.csv")
    click(page, "Counts")
    lines = page.counts.lines
    shown = {(item := lines.topLevelItem(at)).text(0): item.text(1) for at in range(lines.topLevelItemCount())}
    assert shown["Counted exactly"] == "49 / 526 = 0.0932"
    assert (shown["Naive Bayes"], shown["Without smoothing"]) == ("0.102007", "0.102004")
    assert shown["Prior"] == "287 / 3,000 = 0.0957"


def test_a_second_file_tests_the_model_and_repeated_columns_are_pointed_out(window, tmp_path):
    taught, new = wine_files(tmp_path, repeats=2)
    page = open_table(window, taught)
    assert open_table(window, new) is page
    assert len(classes(page)) == 54
    model = go(window, "Model")
    assert model.headline.text().endswith("accuracy 0.9630.")
    assert "Log loss is 0.1286 raw" in text_of(model)
    assert "Near-duplicates: alcohol, alcohol (2)" in text_of(model)
    assert not model.correlations.grab().isNull()
    model.matrix.activated.emit(0, 0)
    settle(window)
    assert window.pages.current is page
    assert len(classes(page)) == model.evaluation.report.figures.confusion[0][0]


def test_the_sweep_shows_its_finding(window, tmp_path):
    open_table(window, write_csv(tmp_path / "t.csv", ["code", "class"], [[f"c{n % 20}", n % 2] for n in range(60)]))
    advanced = go(window, "Model").advanced
    click(advanced, "Show")
    settle(window)
    click(advanced, "Try other values")
    settle(window)
    assert "beats the current 1 by more than noise" in text_of(advanced)
    assert not advanced.grab().isNull()
    click(advanced, "Use 0.01")
    settle(window)
    assert advanced.alpha.value() == 0.01


@reads_workbooks
def test_a_workbook_with_several_sheets_asks_which(window, tmp_path):
    book = openpyxl.Workbook()
    for row in [PAYMENT_COLUMNS, *payments(8)]:
        book.active.append(row)
    sheet = book.create_sheet("Payments")
    for row in [PAYMENT_COLUMNS, *payments(12)]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    dialog = offer(window, tmp_path / "book.xlsx")
    dialog.findChild(QComboBox).setCurrentText("Payments")
    dialog.accept()
    dialog_of(window).accept()
    settle(window)
    assert len(classes(window.pages.current)) == 12


def test_a_file_that_is_no_table_gets_one_sentence(window, tmp_path):
    (path := tmp_path / "empty.csv").touch()
    assert "empty.csv is empty." in text_of(offer(window, path))
