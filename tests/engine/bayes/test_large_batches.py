"""The ways in which the model saves memory change no result."""

import numpy as np
import pytest

from engine import shelf
from engine.bayes import rows as rows_module
from engine.bayes.model import Model
from engine.features import extract
from engine.item import Item
from engine.verdict import OK, SPAM
from tests.engine.bayes.teaching import Pupil, made_up

UNSEEN = [
    *(item for label in (OK, SPAM, 2, 3) for lines in (False, True) for item in made_up(label, 10, 7, lines)),
    Item("Zażółć gęślą jaźń", "a@nowhere.example", body="żółw pchnął kość " * 9, headers="x-new: qqq"),
]


def assert_same(first, second):
    for name, values in vars(first).items():
        assert np.array_equal(values, getattr(second, name)), name


@pytest.mark.parametrize("starter", [False, True])
def test_lessons_weigh_the_same_in_many_pieces_on_disk(starter, tmp_path, monkeypatch):
    def lessons(model):
        pupil = Pupil()
        pupil.model = model
        # Spam in the Inbox changes class on the way, and the second batch has the first weighed again.
        items = made_up(OK, 150) + made_up(SPAM, 70, seed=1) + made_up(SPAM, 40)
        pupil.teach(items, [OK] * 220 + [SPAM] * 40, strength=0)
        return pupil.teach(made_up(OK, 30, seed=2) + made_up(SPAM, 5, seed=2), [OK] * 30 + [SPAM] * 5).lessons

    expected = lessons(Model(starter))
    monkeypatch.setattr(rows_module, "_ENTRIES_AT_ONCE", 1000)
    monkeypatch.setattr(shelf, "_BYTES_IN_MEMORY", 0)
    found = lessons(Model(starter, tmp_path))
    assert expected["set_aside"].any()
    assert np.array_equal(found["set_aside"], expected["set_aside"])
    for field, rounding in (("weight", 1), ("category_weight", 1), ("margin", 1e-3)):
        assert found[field] == pytest.approx(expected[field], abs=rounding)


@pytest.mark.parametrize("starter", [False, True])
def test_a_glance_gives_the_same_verdicts_and_keeps_no_words(starter):
    model = Pupil(starter).teach_both(120, 40).teach(made_up(2, 9), 2).model
    model.glance(extract([]))
    size = len(model._vocabulary)
    judged = model.judge(model.glance(extract(UNSEEN)))
    assert len(model._vocabulary) == size
    assert_same(judged, model.judge(model.bind(extract(UNSEEN))))


def test_taking_back_a_categorys_lessons_leaves_no_trace():
    pupil = Pupil().teach_both(20, 20).teach(made_up(2, 9), 2)
    lessons, judged, cells = pupil.lessons, pupil.judge(UNSEEN), pupil.model.to_arrays()["cells2"]
    pupil.teach(made_up(2, 5, seed=1) + made_up(3, 9), [2] * 5 + [3] * 9)
    assert 3 in pupil.judge(UNSEEN).category
    assert_same(pupil.become(lessons).judge(UNSEEN), judged)
    assert np.array_equal(pupil.model.to_arrays()["cells2"], cells)


def test_saved_categories_open_with_the_starter_turned_on():
    pupil = Pupil().teach_both(20, 20).teach(made_up(2, 9) + made_up(3, 9), [2] * 9 + [3] * 9)
    model = Model.from_arrays(pupil.model.to_arrays(), starter=True)
    assert np.array_equal(model.judge(model.bind(extract(UNSEEN))).category, pupil.judge(UNSEEN).category)
