import multiprocessing
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, softmax
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from engine.bayes.settings import Caution
from engine.errors import Cancelled, SpamLensError
from engine.evaluation import metrics, sample
from engine.evaluation.duplicates import grouped, near_copies
from engine.evaluation.folds import splits
from engine.evaluation.measure import evaluate
from engine.evaluation.own_process import own_process
from engine.evaluation.smoothing import sweep
from engine.evaluation.trial import Run
from engine.features import extract
from engine.item import Item
from engine.progress import Progress
from engine.tables.file import read_table_file
from engine.tables.trial import table_trial
from engine.verdict import OK, SPAM
from tests.mail import ROOT, label, made_up, message, open_source, write_mbox
from tests.tables import PAYMENT_COLUMNS, loans_file, open_table, payments, write_csv


def taught(triage, tmp_path, good, spam):
    open_source(triage, write_mbox(tmp_path / "mail.mbox", good + spam))
    label(triage, range(len(good)), OK)
    label(triage, range(len(good), len(good) + len(spam)), SPAM)
    return triage.evaluator.mail_trial(Progress())


def gibberish(seed, copies=1):
    chance = random.Random(seed)
    words = ["".join(chance.choices("bdfgklmnprst", k=3)) + "a" for _ in range(60)]
    return [message(words[0], " ".join([*words, f"copy{'s' * copy}"])) for copy in range(copies)]


def table_of(triage, tmp_path, header, rows):
    return open_table(triage, write_csv(tmp_path / "table.csv", header, rows), header[-1])


def test_the_cells_hold_the_messages_that_the_sentences_count(triage, tmp_path):
    taught(triage, tmp_path, made_up(30, spam=False) + made_up(1, spam=True, seed=1), made_up(30, spam=True))
    evaluation = triage.evaluator.evaluate(Progress())
    report = evaluation.report
    assert report.findings[0].endswith("of 30 spam would have been caught, and 1 of 31 good messages called Spam.")
    assert evaluation.cells[OK, SPAM].tolist() == [triage.snapshot.catalog.ids[30]]
    assert sum(map(sum, report.figures.confusion)) == sum(map(sum, report.figures.histogram.counts)) == 61
    assert report.notes[0].startswith("These figures are rough")
    assert "prize" in [clue.word for clue in evaluation.clues[SPAM]]
    assert "agenda" in [clue.word for clue in evaluation.clues[OK]]


def test_labels_that_can_only_be_memorised_do_not_look_learned(triage, tmp_path):
    good, spam = ([text for seed in seeds for text in gibberish(seed, 4)] for seeds in (range(15), range(15, 30)))
    trial = taught(triage, tmp_path, good, spam)
    groups = trial.groups()
    assert len(set(groups)) == 30
    for teaching, tested in splits(trial, groups, np.arange(120)):
        assert not set(groups[teaching]) & set(groups[tested])
    assert evaluate(trial, Progress()).report.figures.auc < 0.75


def test_a_label_that_was_set_aside_still_counts_as_a_mistake(triage, tmp_path):
    trial = taught(triage, tmp_path, made_up(30, spam=False), made_up(30, spam=True) + made_up(1, spam=False, seed=1))
    trial.lessons["set_aside"] = trial.keys == triage.snapshot.catalog.ids[60]
    report = evaluate(trial, Progress()).report
    assert report.figures.confusion[SPAM][OK] == 1
    assert report.findings[-1].startswith("In 1 of the 1 mistake, the folder's label is set aside")


def test_too_few_labels_give_no_figures(triage, tmp_path, spamlens):
    assert "none is labelled yet" in spamlens("evaluate").out
    taught(triage, tmp_path, made_up(20, spam=False), made_up(3, spam=True))
    [report] = spamlens("evaluate", "--json", "--sweep").rows
    assert report["figures"] is None
    assert report["findings"][0].endswith("there are 20 labelled OK and 3 labelled Spam.")
    assert not report["sweep"]["points"]


def test_a_large_profile_is_sampled_and_says_so(triage, tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "MOST_LESSONS", 40)
    triage.evaluator.in_own_process = False
    report = evaluate(taught(triage, tmp_path, made_up(30, False), made_up(30, True)), Progress()).report
    assert report.figures.tested == 40
    assert "a random sample of 40 of the 60 labels" in report.notes[-1]
    assert ("two thirds" in report.notes[-2], report.figures.curve[-1].labels) == (True, 27)
    assert triage.evaluator.try_cautions(Progress())[Caution.BALANCED].tolist() == report.figures.confusion


def test_the_users_settings_are_what_is_tested(triage, tmp_path):
    usual = taught(triage, tmp_path, made_up(20, False), made_up(20, True))
    triage.steering.configure(caution=Caution.CAUTIOUS, alpha=30)
    changed = triage.evaluator.mail_trial(Progress())
    assert changed.thresholds[1] > usual.thresholds[1]
    split = np.arange(0, 40, 2), np.arange(1, 40, 2)
    reach = [np.abs(trial.predict(*split, trial.alpha).naive).sum() for trial in (usual, changed)]
    assert reach[1] < reach[0] / 2


def test_a_sample_whose_labels_are_taken_back_is_drawn_again(triage, tmp_path):
    taught(triage, tmp_path, made_up(30, False), made_up(30, True))
    changes = [lambda: (triage.undo(Progress()), label(triage, range(30, 50), SPAM))]
    progress = Progress(lambda doing, share: doing == "Gathering labels" and changes and changes.pop()())
    assert triage.evaluator.evaluate(progress).report.figures.tested == 50


def test_a_model_that_is_used_again_calls_what_a_fresh_one_would(triage, tmp_path):
    trial = taught(triage, tmp_path, made_up(30, False) + gibberish(1, 9), made_up(30, True) + gibberish(2, 9))
    runs = [Run(np.arange(0, 78, step), alpha) for step, alpha in ((2, 0.1), (26, 3), (6, 1))]
    for run, outcome in zip(runs, trial.outcomes(runs, tested := np.arange(1, 78, 2)), strict=True):
        assert outcome.calibrated == pytest.approx(trial.predict(run.taught, tested, run.alpha).calibrated)


@pytest.mark.parametrize("length", [12, 400])
def test_texts_are_copies_if_they_share_most_of_their_words_however_long(length):
    chance = random.Random(length)

    def words(count):
        return ["".join(chance.choices("bdfgklmnprst", k=5)) for _ in range(count)]

    texts = [words(length) for _ in range(100)]
    near = [text[: -length // 20] + words(length // 20) for text in texts]
    far = [text[: length // 3] + words(length - length // 3) for text in texts]
    features = extract([Item("", body=" ".join(text)) for text in texts + near + far])
    first, second, third = grouped(300, near_copies(features)).reshape(3, -1)
    assert (first == second).mean() >= 0.95
    assert len({*first, *third}) == 200


def test_chains_of_links_make_groups_as_in_scipy():
    links = np.random.default_rng(0).integers(0, 2000, (2, 1500))
    theirs = connected_components(coo_array((np.ones(1500), links), shape=(2000, 2000)), directed=False)[1]
    assert np.unique(grouped(2000, [tuple(links)]), return_inverse=True)[1].tolist() == theirs.tolist()


def test_the_measures_are_those_of_scikit_learn():
    chance = np.random.default_rng(0)
    truth = (chance.random(503) < 0.3).astype(int)
    scores = (chance.normal(size=503) * 2 + 3 * truth - 1).round(1)
    odds, said = np.column_stack([np.zeros(503), scores]), expit(scores)
    assert metrics.auc(scores, truth) == pytest.approx(roc_auc_score(truth, scores))
    assert metrics.log_loss(odds, truth) == pytest.approx(log_loss(truth, said))
    bins = [(one.happened, one.said) for one in metrics.reliability_bins(said, truth == 1)]
    assert np.transpose(bins) == pytest.approx(np.array(calibration_curve(truth, said, n_bins=10, strategy="uniform")))
    assert metrics.wilson_bound(3, 40) == pytest.approx(binomtest(3, 40).proportion_ci(method="wilson").high)


def test_log_loss_among_many_classes_and_far_too_sure_is_that_of_scikit_learn():
    chance = np.random.default_rng(0)
    logs, truth = chance.normal(size=(200, 4)) * 400, chance.integers(0, 3, 200)
    assert metrics.log_loss(logs, truth) == pytest.approx(log_loss(truth, softmax(logs, axis=1), labels=range(4)))


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize(("folds", "sizes"), [(5, [351, 152]), (3, [40, 7]), (5, [9, 0, 2, 33, 1])])
def test_the_folds_are_those_of_scikit_learn(folds, sizes):
    truth = np.random.default_rng(0).permutation(np.repeat(range(len(sizes)), sizes))
    every = np.arange(len(truth))
    ours = splits(SimpleNamespace(labels=truth, untested=[], folds=folds), every, every, repeats=2)
    theirs = RepeatedStratifiedKFold(n_splits=folds, n_repeats=2, random_state=0).split(truth, truth)
    assert [tested.tolist() for _, tested in ours] == [tested.tolist() for _, tested in theirs]


def test_provisional_figures_wait_for_no_large_library(triage, tmp_path):
    trial = replace(taught(triage, tmp_path, made_up(10, False), made_up(10, True)), is_provisional=True)
    script = """
import pickle, sys
from engine.evaluation.measure import evaluate
from engine.progress import Progress
tested = evaluate(pickle.load(sys.stdin.buffer), Progress()).report.figures.tested
print(tested, *{"joblib", "scipy", "sklearn"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(trial), capture_output=True, cwd=ROOT)
    assert done.stdout.split() == [b"20"], done.stderr


@pytest.mark.parametrize("work", [evaluate, sweep])
def test_models_that_run_side_by_side_can_be_cancelled_midway(triage, tmp_path, work):
    trial, shares = taught(triage, tmp_path, made_up(10, False), made_up(10, True)), []
    progress = Progress(lambda _, share: (shares.append(share), share > 0.3 and progress.cancel()))
    with pytest.raises(Cancelled):
        work(trial, progress)
    assert 0.3 < max(shares) < 0.5


def test_cancelling_ends_the_other_process(triage, tmp_path):
    trial = taught(triage, tmp_path, made_up(10, False), made_up(10, True))
    before = multiprocessing.active_children()
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled), own_process() as run:
        run(evaluate, trial, progress)
    assert multiprocessing.active_children() == before


def test_copied_rows_stay_together_but_rows_that_agree_by_chance_do_not(triage, tmp_path):
    rows = [[f"{row[0]}-{copy}", *row[1:]] for row in payments(40) for copy in range(3)]
    assert len(set(table_trial(table_of(triage, tmp_path, PAYMENT_COLUMNS, rows).state().scores).groups())) == 40
    loans = open_table(triage, loans_file(tmp_path), "Loan")
    assert len(set(table_trial(loans.state().scores).groups())) == 3000


def test_a_test_file_is_tested_without_its_copies_of_taught_rows(triage, tmp_path):
    table = table_of(triage, tmp_path, PAYMENT_COLUMNS, payments(60))
    new = write_csv(tmp_path / "new.csv", PAYMENT_COLUMNS, payments(7) + payments(30, seed=1))
    table.add(read_table_file(new, Progress()), teaches=False)
    evaluation = evaluate(table_trial(table.state().scores), Progress())
    assert sorted(np.concatenate(list(evaluation.cells.values()))) == list(range(67, 97))
    assert evaluation.report.notes[-1] == "Left out of the test as copies of taught rows: 7."


def test_a_class_of_one_row_does_not_stop_the_test(triage, tmp_path):
    rows = [*payments(40), [*payments(1, seed=1)[0][:-1], "odd"]]
    trial = table_trial(table_of(triage, tmp_path, PAYMENT_COLUMNS, rows).state().scores)
    figures = evaluate(trial, Progress()).report.figures
    assert (sum(figures.confusion[2]), figures.confusion[2][2]) == (1, 0)
    assert np.isfinite(figures.calibrated.log_loss)


def test_the_sweep_tells_a_real_gain_from_noise(triage, tmp_path):
    chance = random.Random(0)
    telling = [[f"{'ab'[n % 2]}{chance.randrange(12)}", n % 2] for n in range(100)]
    trial = table_trial(table_of(triage, tmp_path, ["code", "class"], telling).state().scores)
    assert sweep(trial, Progress()).better == 0.01
    trial.labels = np.array(chance.sample(list(trial.labels), 100))
    trial.alpha = 10.0
    swept = sweep(trial, Progress())
    assert swept.better is None
    assert "noise" in swept.finding


def test_a_process_that_dies_while_starting_gives_an_error_and_no_endless_wait():
    before = set(multiprocessing.active_children())
    with own_process() as run:
        [process] = set(multiprocessing.active_children()) - before
        process.kill()
        with pytest.raises(SpamLensError, match="stopped early"):
            run(print, bytes(10**7), Progress())
