import pytest
from PySide6.QtWidgets import QTableView

from engine import evaluator
from engine.bayes.settings import Settings
from engine.errors import Cancelled
from engine.evaluation import sample
from engine.verdict import OK, SPAM
from gui.mail.rows import Column
from tests.gui.driving import click, column, dialog_of, press, settle, text_of
from tests.mail import label, made_up, write_mbox

STRAY = made_up(1, spam=True, seed=1)


@pytest.fixture
def taught(start, tmp_path):
    """One of the messages that are labelled OK reads like spam."""
    window = start(write_mbox(tmp_path / "mail.mbox", made_up(20, spam=False) + STRAY + made_up(20, spam=True)))
    label(window.session.triage, range(21), OK)
    label(window.session.triage, range(21, 41), SPAM)
    settle(window)
    return window


def open_page(window):
    press(window, "Ctrl+Shift+M")
    settle(window)
    return window.pages.current


def test_a_cell_of_the_matrix_opens_its_messages_by_keyboard(taught):
    taught.session.triage.evaluator.in_own_process = True
    page = open_page(taught)
    assert page.headline.text().endswith("spam would have been caught, and 1 of 21 good messages called Spam.")
    press(taught, "Tab", "Tab", "Right", "Return")
    settle(taught)
    [subject] = column(taught, Column.SUBJECT)
    assert f"Subject: {subject}\n" in STRAY[0]


def test_every_plot_is_drawn_and_has_a_text_form(taught):
    for card in open_page(taught).cards:
        picture = card.picture
        assert not picture.plot.grab().isNull()
        picture.switch.click()
        assert picture.text.isVisible()
        assert picture.text.toPlainText() == picture.plot.accessibleDescription() != ""


def test_with_no_labels_it_says_so_and_draws_nothing(window):
    page = open_page(window)
    assert "too few labels" in page.headline.text()
    assert not any(card.isVisible() for card in page.cards)


def test_a_word_is_found_and_shows_its_messages(taught):
    clues = open_page(taught).clues
    clues.search.setText("Agend")
    good, spam = clues.lists
    assert "agenda" in [clue.word for clue in good.clues]
    assert not spam.clues
    good.setFocus()
    press(taught, "Home", "Return")
    assert "agenda" in text_of(dialog_of(taught))


def test_messages_of_a_closed_source_are_listed_from_the_profile(taught):
    triage = taught.session.triage
    triage.sources.forget(triage.snapshot.catalog.sources[0].record.id)
    settle(taught)
    open_page(taught).matrix.activated.emit(OK, SPAM)
    model = dialog_of(taught).findChild(QTableView).model()
    assert model.rowCount() == 1
    assert f"Subject: {model.index(0, 1).data()}\n" in STRAY[0]


def test_settings_are_applied_tested_and_restored_with_one_click(taught):
    page = open_page(taught)
    advanced, before = page.advanced, page.evaluation.report
    click(advanced, "Show")
    settle(taught)
    advanced.alpha.setValue(2)
    advanced.prior.choose("hand")
    advanced.shares[0].setValue(20)
    click(advanced, "Apply")
    settle(taught)
    assert taught.session.snapshot.overview.choices.settings == Settings(alpha=2, prior=0.2)
    assert page.evaluation.report != before
    click(advanced, "Restore defaults")
    settle(taught)
    assert taught.session.snapshot.overview.choices.settings == Settings()
    assert page.evaluation.report == before


def test_provisional_figures_say_so_until_the_final_ones_replace_them(taught, monkeypatch):
    monkeypatch.setattr(evaluator, "_WORTH_A_GLIMPSE", 40)
    monkeypatch.setattr(sample, "GLIMPSE", 30)
    page, seen = open_page(taught), []
    page.evaluation, show = None, page.show_evaluation

    def note(evaluation):
        show(evaluation)
        seen.append((evaluation.report.figures.tested, page.headline.text() + page.heading.note.text()))

    page.show_evaluation = note
    for row in (0, 1):
        label(taught.session.triage, [row], SPAM)
        settle(taught)
    said = [(tested, text.lower().count("provisional")) for tested, text in seen]
    assert said == [(30, 2), (41, 0), (41, 0)]


def test_provisional_figures_follow_too_few_labels_and_have_no_earlier_curve(taught, monkeypatch):
    monkeypatch.setattr(evaluator, "_WORTH_A_GLIMPSE", 40)
    page, seen = open_page(taught), []
    label(taught.session.triage, range(21, 41), OK)
    settle(taught)
    assert "too few labels" in page.headline.text()
    show, curve = page.show_evaluation, page.cards[2].picture.plot

    def note(evaluation):
        show(evaluation)
        picture = curve.grab().toImage()
        row = [picture.pixel(x, picture.height() // 2) for x in range(picture.width())]
        seen.append((evaluation.is_provisional, len(set(row)) > 1))

    page.show_evaluation = note
    label(taught.session.triage, range(21, 41), SPAM)
    settle(taught)
    assert seen == [(True, False), (False, True)]


def test_provisional_figures_that_are_left_by_cancel_still_say_so(taught, monkeypatch):
    def cancel(_):
        raise Cancelled

    monkeypatch.setattr(evaluator, "_WORTH_A_GLIMPSE", 40)
    monkeypatch.setattr(sample.Sample, "clues", cancel)
    page, titles = open_page(taught), []
    assert page.heading.note.text() == "Stopped; these are only provisional results"
    page.open_items = lambda title, _: titles.append(title)
    page.matrix.activated.emit(OK, OK)
    assert titles[0].endswith("in the provisional test")


def test_a_cancelled_test_can_be_run_again(taught):
    press(taught, "Ctrl+Shift+M")
    for job in taught.session.jobs():
        job.cancel()
    settle(taught)
    assert taught.pages.current.evaluation is None
    click(taught.pages.current, "Test again")
    settle(taught)
    assert taught.pages.current.evaluation.report.figures.tested == 41
