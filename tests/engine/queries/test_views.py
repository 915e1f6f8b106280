import random

import numpy as np
import pytest

from engine.catalog.texts import Texts
from engine.item import Likeness
from engine.queries.groups import Groups
from engine.queries.views import Query, Sort, View, count
from engine.verdict import OK, SPAM, Verdict
from tests.mail import label, message, open_source, settled, subjects, write_mbox


@pytest.fixture
def snapshot(triage, tmp_path):
    mail = [
        message("zebra crossing", "council notice", "Town Hall <hall@town.example>"),
        message("Your prize 4411", "claim today", "desk@prizes.example"),
        message("Re: YOUR PRIZE: 87!", "claim now", "team@prizes.example"),
        message("Größe der Straße", "council notice", "anna@town.example"),
    ]
    open_source(triage, write_mbox(tmp_path / "mail.mbox", mail))
    label(triage, [0, 3], OK)
    label(triage, [1, 2], SPAM)
    return settled(triage)


@pytest.mark.parametrize(
    ("search", "rows"),
    [
        ("PRIZE", [1, 2]),
        ("prize 87", [2]),
        ('"prize 4', [1]),
        ("strasse", [3]),
        ("town", [0, 3]),
        ("from:hall", [0]),
        ("from:zebra", []),
        ("from:", [0, 1, 2, 3]),
        ("verdict:sp", [1, 2]),
        ("word:council from:anna", [3]),
        ("%", []),
    ],
)
def test_search_finds(triage, snapshot, search, rows):
    assert triage.find(snapshot, Query(search=search)).tolist() == rows


def test_search_agrees_with_python_on_any_text():
    chance = random.Random(0)
    strings = ["".join(chance.choices("aabABéÉß@`", k=chance.randrange(6))) for _ in range(300)]
    for needle in ["a", "é", "ab", "aba", "béa", "aaaa", "ss", "@", "a`", "`a", "x" * 5000]:
        assert Texts.of(strings).holding(needle).tolist() == [needle in string.casefold() for string in strings]


def test_sorting_ignores_case_and_keeps_to_the_view(triage, snapshot):
    assert triage.find(snapshot, Query(sort=Sort.SUBJECT)).tolist() == [3, 2, 1, 0]
    assert triage.find(snapshot, Query(View.OK, sort=Sort.SENDER, descending=True)).tolist() == [0, 3]
    assert (
        snapshot.verdict[triage.find(snapshot, Query(sort=Sort.VERDICT))].tolist()
        == [Verdict.OK] * 2 + [Verdict.SPAM] * 2
    )
    assert [count(snapshot, view) for view in (View.ALL, View.SPAM, View.OK, View.UNSURE)] == [4, 2, 2, 0]


def test_subjects_that_differ_in_numbers_case_and_prefix_are_one_group(snapshot):
    groups = Groups(snapshot, np.arange(4), Likeness.SUBJECT)
    assert groups.sizes.tolist() == [2, 1, 1]
    assert subjects(snapshot, groups.members([0])) == ["Your prize 4411", "Re: YOUR PRIZE: 87!"]


def test_groups_show_their_verdict_mix(snapshot):
    groups = Groups(snapshot, np.array([0, 1, 3]), Likeness.DOMAIN)
    assert [groups.name(group) for group in range(len(groups))] == ["town.example", "prizes.example"]
    assert groups.mix(snapshot)[:, [Verdict.OK, Verdict.SPAM]].tolist() == [[2, 0], [0, 1]]
    assert len(Groups(snapshot, np.arange(4), Likeness.LIST)) == 0
