"""The default model: its posterior is exact, and its additions do what they are for."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, log_expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from gmil_core.bags import Bags, Labels, offsets_of, sum_within
from gmil_core.media.table.reading import read_feature_table
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.fit.em import Problem, Stopping, run_em
from gmil_core.model.fit.folds import Folds
from gmil_core.model.fit.likelihood import Tolerance
from gmil_core.model.labeler_table import labeler_class
from gmil_core.model.learning.marking import natural_gap
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import Boost
from tests.support.simulate import simulate_bags
from tests.support.training import train


def clusters(bags=200, seed=0, size=12, present=0.5):
    """Positives lie on a ring round the negatives, which no line separates, and fill about half of a yes-bag."""
    rng = np.random.default_rng(seed)
    truth = (rng.random((bags, size)) < 0.5) & (rng.random((bags, 1)) < present)
    angle = rng.uniform(0, 2 * np.pi, truth.shape)
    radius = np.abs(rng.normal(3.0 * truth, 0.8))
    points = np.stack([radius * np.cos(angle), radius * np.sin(angle), rng.normal(size=truth.shape)], axis=-1)
    data = Bags.from_arrays(list(points))
    return data, Labels.from_presence(data.offsets, truth.any(axis=1)), truth.ravel()


def with_counts(labels, low, high):
    return replace(labels, presence=np.full(len(low), -1), low=np.asarray(low), high=np.asarray(high))


def trained_f1(bags, labels, truth, **settings):
    model = train(bags, labels, TrainSettings(**settings)).model
    return f1_score(truth, model.infer(model.logits(bags), labels).posterior >= 0.5)


@pytest.mark.parametrize("case", [1, 2, 3])
def test_the_posterior_is_the_exact_one_under_the_documented_model(case):
    bags, labels, _ = clusters(40, size=8)
    model = train(bags, labels, TrainSettings(case, 2)).model
    model = replace(model, tolerance=Tolerance(0.05, rough=True), boost=Boost(1.2, 0.7, -0.4))
    logits = np.random.default_rng(0).normal(-1, 2, 8)
    worlds = np.array(list(itertools.product([0, 1], repeat=8)))
    counts = worlds.sum(axis=1)
    said_yes = 0.05 + 0.9 * model.fit.labeler.phi(worlds.sum(axis=1))
    plain = Labels.from_presence(np.array([0, 8]), [1])
    cases = [
        (plain, 0.8, said_yes),
        (replace(plain, presence=np.array([0])), -0.4, 1 - said_yes),
        (with_counts(plain, [3], [5]), 0.3, np.exp(-3.0 * np.maximum(0, np.maximum(3 - counts, counts - 5)))),
        (replace(plain, presence=np.array([-1])), 0.0, np.ones(256)),
        (replace(plain, verdicts=np.array([1, 0, *[-1] * 6])), 0.8, said_yes * (worlds[:, 0] > worlds[:, 1])),
    ]
    for said, boost, likelihood in cases:
        weight = softmax(log_expit((2 * worlds - 1) * (logits + boost)).sum(axis=1)) * likelihood
        np.testing.assert_allclose(model.infer(logits, said).posterior, weight @ worlds / weight.sum(), atol=1e-9)
        np.testing.assert_allclose(
            model.infer_counts(logits, said).count, np.bincount(counts, weight) / weight.sum(), atol=1e-9
        )


@pytest.mark.parametrize("case", [1, 2, 3])
def test_em_stays_monotone_with_slips_counts_and_verdicts(case):
    features, y, hidden = simulate_bags(lambda n: 0.9 if n >= 2 else 0.1, bags=120)
    bags = Bags.from_arrays(features)
    truth = np.concatenate(hidden)
    counted = np.arange(120) % 3 == 0
    counts = np.where(counted, [each.sum() for each in hidden], -1)
    labels = Labels(
        bags.offsets, np.where(counted, -1, y), counts, counts, np.where(np.arange(len(truth)) % 20, -1, truth)
    )
    design = FeatureMap.evened_out(bags.features).design(bags.features, DEFAULT_CONSTANTS)
    problem = Problem(design, labels, 0.1, DEFAULT_CONSTANTS, Tolerance(0.08, True))
    history = run_em(problem, np.zeros(5), labeler_class(case).rising_at(2), Stopping(40), lambda _: None).history
    assert np.diff(history).min() > -1e-9 and history[-1] > history[0] + 50


def test_the_paper_preset_is_logistic_regression_where_each_bag_is_one_instance():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 3))
    y = rng.random(200) < expit(features @ [2, -1, 0])
    bags = Bags(features, np.arange(201))
    model = train(bags, Labels.from_presence(bags.offsets, y), TrainSettings(3, 1, preset="paper")).model
    scaled = (features - features.mean(axis=0)) / features.std(axis=0)
    np.testing.assert_allclose(
        model.logits(bags), LogisticRegression().fit(scaled, y).decision_function(scaled), atol=0.02
    )


def test_it_finds_what_no_line_separates_and_its_probabilities_add_up_on_new_bags():
    bags, labels, truth = clusters()
    assert trained_f1(bags, labels, truth) > 0.88 > 0.6 > trained_f1(bags, labels, truth, preset="paper")
    new, _, new_truth = clusters(seed=1)
    probability = expit(train(bags, labels, TrainSettings()).model.logits(new))
    assert f1_score(new_truth, probability >= 0.5) > 0.8 and probability.sum() == pytest.approx(
        new_truth.sum(), rel=0.2
    )


def test_both_solvers_give_the_same_default_model():
    bags, labels, _ = clusters(40)
    fast = train(bags, labels, TrainSettings(3, 1, solver="fast", max_iter=5000)).model
    slow = train(bags, labels, TrainSettings(3, 1, solver="em", max_iter=5000)).model
    np.testing.assert_allclose(expit(fast.logits(bags)), expit(slow.logits(bags)), atol=0.03)


@pytest.mark.slow
def test_an_open_threshold_is_learned():
    features, y, _ = simulate_bags(lambda n: n >= 4, bags=900, intercept=-1.5)
    bags = Bags.from_arrays(features)
    assert train(bags, Labels.from_presence(bags.offsets, y), TrainSettings()).model.threshold in (3, 4)


@pytest.mark.slow
def test_flipped_labels_are_doubted_and_cost_little():
    bags, labels, truth = clusters(300)
    flipped = np.arange(300) % 10 == 0
    noisy = replace(labels, presence=labels.presence ^ flipped)
    training = train(bags, noisy, TrainSettings())
    assert f1_score(flipped, training.doubts > 0.5) > 0.85 and training.model.tolerance.label_noise == pytest.approx(
        0.1, abs=0.04
    )
    assert trained_f1(bags, noisy, truth) > 0.8
    assert (train(bags, labels, TrainSettings()).doubts > 0.5).sum() <= 3


def test_counts_that_are_slightly_off_or_too_large_still_teach():
    bags, labels, truth = clusters(present=1.0)
    counts = np.maximum(1, sum_within(truth, bags.offsets).astype(int) + np.random.default_rng(0).integers(-1, 2, 200))
    counts[0] = 14  # of 12 segments
    assert trained_f1(bags, with_counts(labels, counts, counts), truth) > 0.88


@pytest.mark.parametrize("answer", [0, 1])
def test_verdicts_are_fixed_and_teach_how_much_to_mark(answer):
    bags, labels, _ = clusters()
    before = train(bags, labels, TrainSettings(3, 1)).model
    posterior = before.infer(before.logits(bags), labels).posterior
    verdicts = labels.verdicts.copy()
    borderline = np.argsort(np.abs(posterior - 0.5))[:40]
    # Yeses alone could be calls that somebody picked out, which say nothing of how much to mark.
    verdicts[borderline] = answers = np.where(np.arange(40) % 4, answer, 1 - answer)
    checked = replace(labels, verdicts=verdicts)
    after = train(bags, checked, TrainSettings(3, 1)).model
    changed = after.infer(after.logits(bags), checked).posterior
    assert (changed[borderline] == answers).all()
    assert np.delete(changed - posterior, borderline).sum() * (2 * answer - 1) > 20


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("negatives", [0, 2, 6, 31])
def test_tuning_folds_are_even_however_few_bags_are_negative(negatives):
    labels = Labels.from_presence(np.arange(41), np.arange(40) >= negatives)
    folds = Folds.deal(np.full(40, ""), np.arange(40), labels.positive, labels.negative, 0).numbers
    assert sorted(np.bincount(folds)) == [13, 13, 14]
    assert np.ptp(np.bincount(folds[negatives:])) <= 1
    assert np.ptp(np.bincount(folds[:negatives], minlength=3)) <= 1


def test_the_natural_gap_is_the_split_with_the_least_spread_within_its_groups():
    values = np.sort(np.random.default_rng(0).gamma(2, size=300).round(1))
    split = min(range(1, 300), key=lambda n: n * values[:n].var() + (300 - n) * values[n:].var())
    assert natural_gap(values[::-1]) == pytest.approx(values[split - 1 : split + 1].mean())
    assert natural_gap(np.full(5, -2.0)) == -2.0


def scores_on(path, classes):
    table = read_feature_table(path)
    known = table.others["class"] != ""
    bags = Bags.from_arrays(
        [x[keep] for x, keep in zip(table.bags.split(table.bags.features), table.bags.split(known), strict=True)]
    )
    truth = np.isin(table.others["class"][known], classes.split())
    counts = sum_within(truth, bags.offsets).astype(int)
    labels = Labels.from_presence(bags.offsets, counts > 0)
    return (
        trained_f1(bags, labels, truth, threshold=1),
        f1_score(truth, np.repeat(counts > 0, bags.sizes)),
        trained_f1(bags, labels, truth, threshold=1, preset="paper"),
        trained_f1(bags, with_counts(labels, counts, counts + (counts > 0)), truth),
    )


@pytest.mark.slow
def test_on_real_data_fifty_verdicts_help_a_common_target(real_data):
    table = read_feature_table(real_data / "mscv2/segments.csv")
    known = table.others["class"] != ""
    sizes = sum_within(known, table.bags.offsets).astype(int)
    bags = Bags(table.bags.features[known], offsets_of(sizes[sizes > 0]))
    truth = np.isin(table.others["class"][known], ["building", "grass", "tree", "sky"])
    labels = Labels.from_presence(bags.offsets, sum_within(truth, bags.offsets) >= 3)
    in_yes_bags = np.flatnonzero(np.repeat(labels.positive, bags.sizes))

    def f1_with(checked):
        verdicts = labels.verdicts.copy()
        verdicts[checked] = truth[checked]
        return trained_f1(bags, replace(labels, verdicts=verdicts), truth, case=3, threshold=3, l2=0.05)

    before = f1_with([])
    after = np.mean([f1_with(np.random.default_rng(seed).choice(in_yes_bags, 50, replace=False)) for seed in range(6)])
    assert after > before


@pytest.mark.slow
def test_on_real_data_the_default_beats_the_published_model_and_copying(real_data):
    """The published model narrowly wins the last task, so there it is beaten only on average."""
    tasks = [("hja", "RBNU"), ("hja", "BRCR"), ("mscv2", "grass tree cow")]
    scores = [scores_on(real_data / name / "segments.csv", classes) for name, classes in tasks]
    default, copying, published, from_counts = np.transpose(scores)
    assert default.mean() > max(0.85, copying.mean() + 0.1, published.mean() + 0.05)
    assert from_counts.mean() > default.mean()
    assert (default > [0.85, 0.8, 0.8]).all() and (default > copying + 0.05).all()
    assert (default > published)[:2].all()
    assert (from_counts > default)[[0, 2]].all()
