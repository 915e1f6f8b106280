import numpy as np
import pytest

from engine.bayes.settings import WordEdit
from engine.features import extract
from engine.features.words import names_of
from engine.item import Item
from engine.verdict import OK, SPAM, Verdict
from tests.engine.bayes.teaching import Pupil, made_up

RICH = Item(
    "Claim your PRIZE!!! 恭喜 🎁",
    "desk@mail.prize.example",
    "Prize Desk",
    body="You've won $5,000 in cash. Ref a8f3k29dk2: see https://win.casino.example/claim?id=" + "Zm9v" * 30,
    headers="received: from mail.prize.example ([192.0.2.7]) id 4Xk29dQ; Mon, 2 Jan 2023\nx-mailer: Blaster 3",
    markup="tag font\npart text/html",
)
ITEMS = [RICH, Item("Free prize for the meeting, 100% sure"), Item("Cash", "a@b.example"), Item(""), Item("", body="x")]


@pytest.fixture
def pupil():
    return Pupil(starter=True).teach_both(30, 30).teach_both(20, 20, lines=True).teach([RICH], SPAM)


def assert_adds_up(pupil, item):
    evidence = pupil.model.explain(item)
    assert evidence.log_odds == pupil.log_odds(item)
    assert evidence.prior + evidence.restraint + sum(bar.pull for bar in evidence.bars) == pytest.approx(
        evidence.log_odds, abs=1e-9
    )


def test_the_prior_and_the_bars_add_up_to_the_score(pupil):
    for item in ITEMS:
        assert_adds_up(pupil, item)
    assert pupil.model.explain_all(ITEMS, with_spans=True) == [pupil.model.explain(item) for item in ITEMS]


def test_the_strongest_few_bars_are_the_first_of_them_all(pupil):
    for few, every in zip(pupil.model.explain_all(ITEMS, 3), pupil.model.explain_all(ITEMS), strict=True):
        assert (few.bars, few.log_odds) == (every.bars[:3], every.log_odds)


def test_bars_are_readable_and_strongest_first(pupil):
    bars = pupil.bars(RICH)
    assert {"prize", "you've", "sender: prize.example", "link: casino.example", "received header: 192.0.2.7"} < {*bars}
    assert not [word for word in bars if "a8f3k29dk2" in word or "zm9v" in word or "4xk29dq" in word]
    sizes = [abs(bar.pull) for bar in bars.values()]
    assert sizes == sorted(sizes, reverse=True)


def test_a_bars_counts_are_the_items_that_hold_its_word(pupil):
    taught = [pupil.items[number] for number in pupil.lessons["id"].tolist()]
    is_spam, rows = pupil.lessons["label"] == SPAM, pupil.taught_rows()
    for word, bar in pupil.bars(RICH).items():
        holds = pupil.model.holding(rows, word)
        assert holds[-1], word
        assert (bar.toward_count, bar.against_count) == ((holds & is_spam).sum(), (holds & ~is_spam).sum()), word
    written = ["your" in f"{item.subject} {item.body}".split() for item in taught]
    assert pupil.model.holding(rows, "YOUR").tolist() == written
    assert not pupil.model.holding(rows, "neverseen").any()


def test_an_ignored_word_has_no_pull_even_through_its_pairs_and_spelling(pupil):
    for item in ITEMS[:3]:
        for word in pupil.edit().bars(item):
            bar = pupil.edit({word: WordEdit.IGNORE}).bars(item)[word]
            assert (bar.pull, bar.edit) == (0, WordEdit.IGNORE), word
        assert_adds_up(pupil, item)


@pytest.mark.parametrize(("edit", "verdict"), [(WordEdit.PIN_SPAM, Verdict.SPAM), (WordEdit.PIN_OK, Verdict.OK)])
def test_a_pinned_word_pulls_its_way_through_retraining(edit, verdict):
    line = Item("Zxqvw")
    pupil = Pupil().edit({"zxqvw": edit}).teach_both(20, 20)
    assert pupil.verdict(line) == verdict
    assert pupil.bars(line)["zxqvw"].edit == edit
    assert_adds_up(pupil, line)
    assert pupil.edit().verdict(line) == Verdict.UNSURE


def test_the_strongest_words_are_those_of_each_class():
    pupil = Pupil().teach([Item("cash prize today"), Item("cash today"), Item("agenda today")], [SPAM, SPAM, OK])
    keys = np.unique(extract(items := list(pupil.items.values())).keys)
    names = names_of(keys, items)
    found = [(names[keys[one.at[0]]], *one.holders.tolist()) for one in pupil.model.strongest_words(keys, 1, 3)]
    assert found == [("cash", [2, 0]), ("agenda", [1, 0])]


def test_categories_are_recognised_and_explained_against_the_runner_up():
    pupil = Pupil().teach_both(200, 50)
    assert pupil.model.explain_category(RICH) is None
    pupil.teach(made_up(2, 10), 2).teach(made_up(3, 10), 3)
    for label in (OK, 2, 3):
        items = made_up(label, 40, seed=1)
        judged, evidence = pupil.judge(items), pupil.model.explain_category(items[0])
        assert (judged.category == label).all()
        assert (judged.log_odds < 0).mean() > 0.9
        assert evidence.toward == label != evidence.against
        assert sum(bar.pull for bar in evidence.bars) == pytest.approx(evidence.log_odds)
    mixed = [made_up(label, 1, seed=2)[0] for label in (3, OK, 2)]
    assert pupil.model.explain_categories(mixed, with_spans=True) == list(map(pupil.model.explain_category, mixed))


def test_a_first_category_does_not_take_all_other_mail():
    pupil = Pupil(starter=True).teach(made_up(2, 100), 2)
    assert (pupil.judge(made_up(2, 40, seed=1)).category == 2).mean() >= 0.95
    assert pupil.judge([Item("Walk on Sunday?", body="Shall we take the dog along the cliffs?")]).category[0] == OK


def test_a_list_of_only_categories_chooses_among_them():
    pupil = Pupil().teach(made_up(2, 30, lines=True) + made_up(3, 30, lines=True), np.repeat([2, 3], 30))
    lines = made_up(2, 20, seed=1, lines=True) + made_up(3, 20, seed=1, lines=True)
    assert pupil.judge(lines).category.tolist() == [2] * 20 + [3] * 20
