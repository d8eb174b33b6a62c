from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gmil_core.bags import Bags, Labels
from gmil_core.baselines import METHODS
from gmil_core.baselines.task import Split
from gmil_core.evaluation.comparison import compare
from gmil_core.evaluation.metrics import auc_interval
from gmil_core.evaluation.scoring import score_fold
from gmil_core.evaluation.study import Plan, Study
from gmil_core.evaluation.trust import judge
from gmil_core.model.fit.folds import deal_groups, linked_groups
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.pipeline.reading.workers import Workers
from tests.support.pictures import write_quadrats
from tests.support.simulate import simulate_bags, write_table
from tests.support.sounds import RATE, sound


def make_study(bags=90, threshold=2, sites=None):
    features, y, truth = simulate_bags(lambda n: n >= threshold, bags=bags, intercept=-4.0, sizes=(4, 12))
    data = Bags.from_arrays(features)
    names = np.array([f"bag{n}" for n in range(bags)], dtype=object)
    sites = np.array([f"site{n % sites}" if sites else "" for n in range(bags)], dtype=object)
    return Study(
        names, data, sites, np.arange(bags), np.concatenate(truth).astype(int), Labels.from_presence(data.offsets, y)
    )


@pytest.fixture(scope="module")
def fold():
    study = make_study().with_own_labels()
    held = np.arange(90) % 3 == 0
    return study, held, score_fold(study, held, 2, Plan())


def same(first, second):
    return np.array_equal(first.instances, second.instances) and np.array_equal(first.bags, second.bags)


def test_changing_the_held_out_labels_changes_no_prediction(fold):
    study, held, scores = fold
    labels = replace(study.labels, presence=study.labels.presence ^ held)
    changed = replace(study, labels=labels, truth=study.truth ^ np.repeat(held, study.bags.sizes))
    again = score_fold(changed, held, 2, Plan())
    assert all(same(scores[method], again[method]) for method in METHODS)


def test_only_sisl_and_dummy_see_the_truth_and_only_sisl_and_copylabel_the_threshold(fold):
    study, held, scores = fold
    for again, expected in (
        (score_fold(replace(study, truth=1 - study.truth), held, 2, Plan()), {"SISL", "Dummy"}),
        (score_fold(study, held, 5, Plan()), {"SISL", "CopyLabel"}),
    ):
        assert {method for method in METHODS if not same(scores[method], again[method])} == expected


def test_mimlnc_agrees_with_orlr(fold):
    scores = fold[2]
    np.testing.assert_allclose(scores["MIMLNC"].instances, scores["ORLR"].instances, atol=5e-3)
    np.testing.assert_allclose(scores["MIMLNC"].bags, scores["ORLR"].bags, atol=5e-3)


def test_the_regressions_are_scikit_learns_and_every_method_but_dummy_learns(fold):
    study, held, scores = fold
    rows = np.repeat(held, study.bags.sizes)
    for method, targets in (("SISL", study.truth), ("CopyLabel", np.repeat(study.labels.presence, study.bags.sizes))):
        theirs = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-9)).fit(
            study.bags.features[~rows], targets[~rows]
        )
        np.testing.assert_allclose(
            scores[method].instances, theirs.predict_proba(study.bags.features[rows])[:, 1], atol=1e-3
        )
    assert set(scores["Dummy"].instances) == {study.truth[~rows].mean()}
    assert all(
        roc_auc_score(study.truth[rows], scores[method].instances) > 0.7 for method in METHODS if method != "Dummy"
    )


def test_folds_keep_sites_and_twins_together_and_spread_the_positives():
    sites = [f"site{n % 8}" for n in range(80)]
    originals = np.append(np.arange(79), 0)
    folds = deal_groups(linked_groups(originals, sites), np.arange(80) % 8 < 4, 4, 0)
    assert pd.Series(folds).groupby(sites).nunique().max() == 1 and folds[0] == folds[79]
    assert set(folds[np.arange(80) % 8 < 4]) == {0, 1, 2, 3}
    alone = deal_groups(np.arange(80), np.arange(80) < 10, 5, 0)
    assert np.bincount(alone).tolist() == [16] * 5 and np.bincount(alone[:10]).tolist() == [2] * 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("bags", "positives"), [(2, 1), (6, 3), (30, 2), (30, 0), (30, 29)])
def test_a_kind_with_fewer_files_than_folds_is_spread_in_silence(bags, positives):
    folds = deal_groups(np.arange(bags), 1.0 * (np.arange(bags) < positives), 5, 0)
    assert set(folds) == set(range(min(bags, 5))) and np.ptp(np.bincount(folds)) <= 1
    assert len(set(folds[:positives])) == min(positives, 5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sites", [1, 2, 3, 5])
def test_each_of_few_sites_is_a_fold(sites):
    groups = np.arange(60) % sites
    folds = deal_groups(groups, 1.0 * (np.arange(60) % 7 == 0), 5, 0)
    assert set(folds) == set(range(sites)) and len(set(zip(groups, folds, strict=True))) == sites


def test_the_files_that_are_positive_at_any_threshold_are_spread():
    counts = np.random.default_rng(0).poisson(2, 100)
    folds = deal_groups(np.arange(100), counts, 5, 0)
    assert all(np.ptp(np.bincount(folds[counts >= t], minlength=5)) <= 1 for t in range(1, 8))
    assert (folds != deal_groups(np.arange(100), counts, 5, 1)).any()


def test_the_auc_interval_is_delongs_with_ties():
    truth = np.arange(60) < 25
    scores = np.random.default_rng(0).normal(1.0 * truth).round()
    beats = (np.sign(scores[truth, None] - scores[~truth]) + 1) / 2
    half = 1.96 * np.sqrt(beats.mean(axis=1).var(ddof=1) / 25 + beats.mean(axis=0).var(ddof=1) / 35)
    assert auc_interval(truth, scores) == pytest.approx(beats.mean() + np.array([0, -half, half]))


def test_the_auc_interval_covers():
    rng = np.random.default_rng(0)
    truth = np.arange(100) < 40
    found = [auc_interval(truth, rng.normal(1.0 * truth)) for _ in range(500)]
    assert 0.92 < np.mean([low <= 0.7602 <= high for _, low, high in found]) < 0.98  # Φ(1/√2)


def trust_in(study):
    return judge(compare(study, Plan(methods=("Default", "Dummy"), folds=3), Workers(1).map))


@pytest.mark.slow
def test_the_verdict_trusts_a_good_model_and_warns_of_a_useless_one_or_few_positives():
    study = make_study(120, sites=3)
    assert not trust_in(study).warnings
    shuffled = replace(study.labels, presence=np.random.default_rng(0).permutation(study.labels.presence))
    assert "dummy" in trust_in(replace(study, labels=shuffled)).warnings
    few = np.flatnonzero((study.labels.presence == 0) | (np.cumsum(study.labels.presence) <= 8))
    assert "8 could be tested" in trust_in(study.take(few)).warnings["few positive"]


@pytest.mark.parametrize(("own_noise", "words"), [(True, "badly on new sites"), (False, "labels follow the sites")])
def test_a_noise_at_the_positive_sites_alone_is_exposed(gmil, tmp_path, own_noise, words):
    """No recording has a call. Each yes-site has a beeping pump, at its own pitch or all at one."""
    time = np.arange(2 * RATE) / RATE
    lines = ["file,label"]
    for site in range(6):
        (folder := tmp_path / "files" / f"site{site}").mkdir(parents=True)
        pitch = 1000 * (1, 3, 9)[site % 3] if own_noise else 3000
        beeps = 0.1 * np.sin(2 * np.pi * pitch * time) * np.maximum(np.sin(4 * np.pi * time), 0) ** 4
        hum = (
            0.1
            * np.sin(2 * np.pi * 1000 * (1.7, 4.5, 6.5)[site % 3] * time)
            * np.maximum(np.sin(4 * np.pi * time), 0) ** 4
        )
        for visit in range(6):
            soundfile.write(
                folder / f"{visit}.wav", sound(2, seed=10 * site + visit) + (beeps if site < 3 else hum), RATE
            )
            lines.append(f"site{site}/{visit}.wav,{int(site < 3)}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    options = ("--labels", tmp_path / "labels.csv", "--out", tmp_path / "out.csv", "--folds", 3)
    said = gmil("compare", tmp_path / "files", *options, "--only", "Default,Dummy,SISL")
    assert words in said and "SISL is absent" in said


def test_the_experiment_on_a_table_states_its_gaps(gmil, tmp_path):
    table = write_table(tmp_path, bags=60)
    table.loc[::7, "class"] = ""
    table.to_csv(tmp_path / "features.csv", index=False)
    run = ("compare", tmp_path / "features.csv", "--truth-column", "class", "--out", tmp_path / "out.csv", "--folds", 2)
    assert "--positive" in gmil(*run, status=2) and "no class 'owl'" in gmil(*run, "--positive", "owl", status=2)
    gmil(*run, "--positive", "call", "--thresholds", "2,99", "--jobs", 2)
    rows = pd.read_csv(tmp_path / "out.csv")
    assert len(rows) == 2 * 2 * len(METHODS) and list(rows.method.unique()) == list(METHODS)
    assert rows[rows.t == 2][["segment_accuracy", "segment_f1", "segment_auc", "file_accuracy"]].notna().all(axis=None)
    assert rows[rows.t == 99].file_accuracy.isna().all() and set(rows[rows.t == 99].note) == {
        "No file is positive at t = 99."
    }
    noise = (table["class"][table["class"] != ""] == "noise").mean()
    assert rows[(rows.method == "Dummy") & (rows.t == 2)].segment_accuracy.mean() == pytest.approx(noise, abs=0.01)
    first = (tmp_path / "out.csv").read_bytes()
    gmil(*run, "--positive", "call", "--thresholds", "2,99", "--jobs", 1)
    assert (tmp_path / "out.csv").read_bytes() == first


def test_a_fold_of_one_class_is_a_stated_gap():
    study = make_study(40)
    by_label = replace(study, sites=np.array(["no", "yes"], dtype=object)[study.labels.presence])
    comparison = compare(by_label, Plan(methods=("Default", "Dummy")), Workers(1).map)
    assert comparison.rows.file_accuracy.isna().all() and comparison.rows.note.str.contains("all of one kind").all()
    assert "could not be tested" in judge(comparison).summary


@pytest.mark.parametrize("form", ["csv", "raven", "audacity"])
def test_timed_truth_in_each_form(gmil, survey, form):
    truth = survey / "truth.csv"
    if form != "csv":
        gmil(
            "annotate",
            survey / "files",
            "--labels",
            survey / "labels.csv",
            "--out",
            survey / "s.csv",
            f"--{form}",
            truth := survey / form,
        )
    gmil("compare", survey / "files", "--truth", truth, "--out", survey / "out.csv", "--only", "SISL,Dummy")
    means = pd.read_csv(survey / "out.csv").groupby("method").segment_accuracy.mean()
    assert means.to_dict() == pytest.approx({"SISL": 1.0, "Dummy": 1 - len(pd.read_csv(survey / "truth.csv")) / 128})


def test_masks_as_truth(gmil, tmp_path):
    cover = np.mean(list(write_quadrats(tmp_path).values()))
    gmil(
        "compare",
        tmp_path / "files",
        "--truth",
        tmp_path / "truth",
        "--out",
        tmp_path / "out.csv",
        "--only",
        "SISL,Dummy",
    )
    means = pd.read_csv(tmp_path / "out.csv").groupby("method").segment_accuracy.mean()
    assert means.to_dict() == pytest.approx({"SISL": 1.0, "Dummy": 1 - cover}, abs=0.04)


def test_long_files_keep_their_order_when_a_method_is_all_but_sure_of_each():
    bags = Bags.from_arrays([np.full((500, 1), value) for value in (0.0, 1.0, 2.0, 3.0)])
    split = Split(bags, Labels.from_presence(bags.offsets, [0, 0, 1, 1]), bags)
    chances = split.scores(np.array([1.0, 0.0]), ThresholdLabeler(1)).bags
    assert (np.diff(chances) > 0).all() and chances.min() > 0.999
