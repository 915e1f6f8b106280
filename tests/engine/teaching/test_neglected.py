"""Learning from the mailbox that people really have."""

import json
import random
import shutil

import numpy as np
import pytest

from engine.bayes.lesson import Strength
from engine.cleanup.plan import make_plan
from engine.evaluation.measure import evaluate
from engine.progress import Progress
from engine.sources.source import Folder, Role
from engine.teaching.choices import LearningRequest
from engine.triage import Triage
from engine.verdict import NO_LABEL, OK, SPAM, Verdict
from tests.mail import label, made_up, message, open_source, settled, write_mbox

GOOD, HIDDEN = slice(0, 300), slice(300, 400)


def mailbox(tmp_path, **folders):
    for name, messages in folders.items():
        write_mbox(tmp_path / "Mail" / name, messages)
    return tmp_path / "Mail"


def learn(triage, path, **how):
    return triage.learn([LearningRequest(open_source(triage, path).record.id, **how)], Progress())


def rows_in(snapshot, name):
    return np.array([row for row in range(len(snapshot)) if snapshot.catalog.row(row).folders[0].name == name])


def share(snapshot, rows, verdict):
    return (snapshot.verdict[rows] == verdict).mean()


@pytest.fixture
def neglected(tmp_path):
    """A quarter of the Inbox is spam, and Junk is small."""
    sent = [message(f"Re: prize {n}", f"What a claim, number {n}", "me@example.org", "To: a@b.org\n") for n in range(9)]
    return mailbox(tmp_path, Inbox=made_up(300, False) + made_up(100, True), Junk=made_up(40, True, 1), Sent=sent)


def test_spam_in_the_inbox_is_found_and_not_learned_as_good(triage, neglected):
    change = learn(triage, neglected)
    snapshot = settled(triage)
    assert share(snapshot, HIDDEN, Verdict.SPAM) > 0.65
    assert share(snapshot, HIDDEN, Verdict.OK) < 0.05
    assert share(snapshot, GOOD, Verdict.SPAM) == 0
    number, rest = change.finding.removeprefix("About ").split(" ", 1)
    assert 85 <= int(number) <= 110
    assert rest == "of the Inbox's 400 look like spam and were not learned as good."


def test_a_clean_inbox_is_believed(triage, tmp_path):
    change = learn(triage, mailbox(tmp_path, Inbox=made_up(300, False), Junk=made_up(40, True)))
    assert (change.finding, change.set_aside) == ("", 0)


def test_the_inbox_may_be_learned_before_junk(triage, neglected):
    learn(triage, neglected / "Inbox")
    assert "look like spam" in learn(triage, neglected / "Junk").finding
    assert share(settled(triage), HIDDEN, Verdict.SPAM) > 0.65


def test_the_next_days_spam_is_not_learned_as_good_either(triage, neglected, monkeypatch):
    learn(triage, neglected)
    write_mbox(neglected / "Inbox", made_up(3, False, 7) + made_up(2, True, 7), "a")
    assert learn(triage, neglected).taught == 5
    assert settled(triage).set_aside[400:405].tolist() == [False, False, False, True, True]


def test_review_asks_about_doubtful_folder_labels_and_never_about_sent(triage, neglected):
    learn(triage, neglected, folders={Folder("Inbox", Role.INBOX): "ok", Folder("Junk", Role.JUNK): "spam"})
    write_mbox(
        neglected / "Inbox", [message("Tickets prize", "garden casino lunch bonus choir claim report pills")], "a"
    )
    learn(triage, neglected, folders={Folder("Inbox", Role.INBOX): "ok"})
    snapshot = settled(triage)
    asked = triage.review(snapshot, 500)
    assert asked[0] == 400
    assert len(asked) < 200
    assert not set(asked) & set(rows_in(snapshot, "Sent"))


def test_ten_answers_reconsider_the_whole_inbox(triage, neglected):
    learn(triage, neglected)
    before = settled(triage).log_odds[320:400].mean()
    label(triage, range(5), OK)
    label(triage, range(300, 305), SPAM)
    snapshot = settled(triage)
    assert (share(snapshot, HIDDEN, Verdict.SPAM), share(snapshot, GOOD, Verdict.OK)) == (1, 1)
    assert snapshot.log_odds[320:400].mean() > before


def test_own_folders_sent_and_starred_mail_are_the_best_evidence_of_good_mail(triage, tmp_path):
    starred = made_up(1, True, 3, "X-Mozilla-Status: 0004\n")
    friend = [message("Hello", "Long time", "friend@example.net")]
    sent = [message("Hi", "Hello", "me@example.org", "To: friend@example.net\n")]
    folders = {"Spam research": made_up(5, True, 2), "Work": made_up(5, False, 2)}
    learn(
        triage,
        mailbox(tmp_path, Inbox=made_up(1, False) + starred + friend, Junk=made_up(5, True), Sent=sent, **folders),
    )
    snapshot = triage.snapshot
    strengths = snapshot.columns["strength"]
    assert strengths[rows_in(snapshot, "Inbox")].tolist() == [Strength.FOLDER, Strength.VOUCHED, Strength.FILED]
    assert set(strengths[rows_in(snapshot, "Sent")]) == {Strength.VOUCHED}
    assert set(snapshot.label[rows_in(snapshot, "Work")]) == {OK}
    assert set(snapshot.label[rows_in(snapshot, "Spam research")]) == {NO_LABEL}


def test_a_folder_full_of_spam_is_not_offered_as_good_whatever_its_name(triage, tmp_path):
    learn(triage, mailbox(tmp_path, Inbox=made_up(60, False), Junk=made_up(60, True)))
    source = open_source(triage, mailbox(tmp_path, Rubbish=made_up(20, True, 1), Work=made_up(20, False, 1)))
    assert {folder.name for folder in triage.suggested_labels(source)} == {"Inbox", "Junk", "Work"}


def test_clean_up_leaves_what_the_user_filed_unless_they_called_it_spam(triage, tmp_path):
    learn(triage, mailbox(tmp_path, Inbox=made_up(60, False), Junk=made_up(60, True)))
    source = open_source(triage, mailbox(tmp_path, Work=made_up(5, True, 1)))
    label(triage, [120], SPAM)
    plan = make_plan(settled(triage), source.record.id)
    filed = plan.rows >= 120
    assert filed.sum() == 5
    assert plan.rows[filed & plan.ticked()].tolist() == [120]


def test_after_one_kind_of_good_mail_other_kinds_are_unsure_and_known_spam_is_spam(triage, tmp_path):
    chance = random.Random(0)
    everyday = ["".join(chance.choices("bdfgklmnprstaeiou", k=6)) for _ in range(900)]
    texts = [" ".join(chance.sample(everyday, 60)) for _ in range(70)]
    junk = [message(f"Offer {n}", texts[n % 50], f"x{n}@shop.test") for n in range(100)]
    learn(triage, mailbox(tmp_path, Inbox=made_up(150, False, headers="List-Id: <a.test>\n"), Junk=junk))
    new = [
        message("Offer 0", texts[0], "x0@shop.test") + "\nagain",
        *(message("Hello", text, "y@shop.test") for text in texts[50:]),
    ]
    open_source(triage, write_mbox(tmp_path / "new.mbox", new))
    snapshot = settled(triage)
    assert snapshot.verdict[250:].tolist() == [Verdict.SPAM] + [Verdict.UNSURE] * 20
    evidence = triage.explain(next(snapshot.catalog.items(np.array([251])))).evidence
    assert evidence.restraint < -2
    assert evidence.prior + evidence.restraint + sum(b.pull for b in evidence.bars) == pytest.approx(
        snapshot.log_odds[251], abs=1e-4
    )


def test_a_folder_is_taken_back_alone_and_a_persons_labels_stay(triage, neglected):
    learn(triage, neglected)
    label(triage, [0], OK)
    before = settled(triage).log_odds
    change = triage.unlearn(str(neglected), Progress(), Folder("Inbox", Role.INBOX))
    assert change.title == "Forgot 399 labels from Inbox"
    assert triage.snapshot.overview.taught == {OK: 10, SPAM: 40}
    triage.undo(Progress())
    assert np.array_equal(settled(triage).log_odds, before)


def test_without_junk_the_inbox_no_longer_teaches_spam(triage, neglected):
    learn(triage, neglected)
    triage.unlearn(str(neglected), Progress(), Folder("Junk", Role.JUNK))
    assert share(settled(triage), HIDDEN, Verdict.SPAM) == 0


def test_a_label_that_was_overruled_comes_back_unless_it_was_forgotten_too(triage, tmp_path):
    first, second = (write_mbox(tmp_path / name, made_up(4, True)) for name in ("first", "second"))
    learn(triage, first, whole="spam")
    learn(triage, second, whole="ok")
    triage.unlearn(str(second), Progress())
    assert triage.snapshot.overview.taught == {SPAM: 4}
    learn(triage, second, whole="ok")
    assert triage.unlearn(str(first), Progress()).title == "Forgot 4 labels from first"
    assert triage.snapshot.overview.taught == {OK: 4}
    triage.unlearn(str(second), Progress())
    assert triage.snapshot.overview.taught == {}


def test_the_command_forgets_a_source_that_is_gone_or_a_folder_inside_one(spamlens, neglected, profile):
    assert "look like spam" in spamlens("learn", neglected).out
    assert spamlens("learn", "--forget", neglected / "Junk").out == "Forgot 40 labels from Junk\n"
    shutil.rmtree(neglected)
    assert spamlens("learn", "--forget", neglected).out == "Forgot 409 labels from Mail\n"
    again = spamlens("learn", "--forget", neglected)
    assert (again.status, "No folder label came from" in again.err) == (1, True)


def test_a_group_keeps_the_users_contrary_labels(triage, tmp_path):
    open_source(triage, write_mbox(tmp_path / "mail.mbox", made_up(5, True)))
    label(triage, [0], OK)
    change = triage.label(triage.snapshot.catalog, np.arange(5), SPAM, Progress(), as_group=True)
    assert (change.taught, change.spared, triage.snapshot.label.tolist()) == (4, 1, [OK, SPAM, SPAM, SPAM, SPAM])


@pytest.mark.parametrize("is_taught", [True, False])
def test_filing_good_mail_in_a_category_changes_no_verdict(triage, neglected, tmp_path, is_taught):
    learn(triage, neglected)
    open_source(triage, write_mbox(tmp_path / "new.mbox", made_up(20, False, 4)))
    before = settled(triage)
    label(triage, range(20) if is_taught else range(449, 469), "Newsletters")
    after = settled(triage)
    assert np.array_equal(after.verdict, before.verdict)
    assert after.log_odds == pytest.approx(before.log_odds, abs=0.1)


def test_a_category_still_teaches_that_mail_called_spam_is_good(triage, neglected):
    learn(triage, neglected)
    before = settled(triage).log_odds[301]
    label(triage, [300], "Offers")
    assert settled(triage).log_odds[301] < before - 0.5


def test_the_headline_judges_both_kinds_of_error(triage, neglected):
    learn(triage, neglected)
    trial = triage.evaluator.mail_trial(Progress())
    assert "Not counted" in evaluate(trial, Progress()).report.findings[2]
    for confusion, judgement in (
        ([[3491, 0, 0], [300, 1, 54]], "Much spam gets past: 1 of 355 spam"),
        ([[3400, 91, 0], [0, 355, 0]], "Good mail is at risk"),
        ([[3490, 1, 0], [2, 340, 13]], "Working well"),
    ):
        assert trial.findings(np.array(confusion), np.arange(0))[0].startswith(judgement)


def test_an_export_keeps_doubts_and_origins_and_one_of_format_1_is_mended(triage, neglected, tmp_path):
    learn(triage, neglected)
    triage.export_to(path := tmp_path / "labels.jsonl", Progress())
    with Triage(tmp_path / "same", starter=False) as other:
        other.import_from(path, Progress())
        assert other.unlearn(str(neglected), Progress(), Folder("Sent", Role.SENT)).title == "Forgot 9 labels from Sent"
        other.undo(Progress())
        open_source(other, neglected)
        assert np.array_equal(settled(other).log_odds, settled(triage).log_odds)
    labels = [line for line in map(json.loads, path.read_text().splitlines()) if line["type"] == "label"]
    believed = [{**line, "by": "folder", "weight": 0.3, "set_aside": False, "doubt": 0} for line in labels]
    path.write_text("".join(f"{json.dumps(line)}\n" for line in [{"type": "spamlens-export", "format": 1}, *believed]))
    with Triage(tmp_path / "old", starter=False) as other:
        assert "are no longer learned as good" in other.import_from(path, Progress()).finding
        open_source(other, neglected)
        assert share(settled(other), HIDDEN, Verdict.SPAM) > 0.65
