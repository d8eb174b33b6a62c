"""After training, the product says whether its marks hold in files that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from gmil_core.bags import Bags, Labels, Layout, offsets_of, sum_within
from gmil_core.model.fit.folds import Folds, first_copies
from gmil_core.model.learning.judging import judge_presence
from gmil_core.model.settings import TrainSettings
from tests.support.training import SMALL, in_time, recordings, train


def judged(bags, labels, preset="default", sites=None):
    return train(bags, labels, TrainSettings(3, preset=preset), SMALL, sites).model.summary.judgement


@pytest.mark.slow
def test_shuffled_labels_are_never_called_learned():
    bags, labels, _ = recordings(24, 4)
    shuffles = [np.random.default_rng(seed).permutation(labels.presence) for seed in range(20)]
    answers = [judged(bags, replace(labels, presence=each)).answer for each in shuffles]
    assert "yes" not in answers and answers.count("no") >= 15  # the rest are too little to tell


@pytest.mark.parametrize("loudness", [0.0, 4.0])
@pytest.mark.parametrize("said", ["presence", "paper", "counts with no zero", "verdicts"])
def test_every_kind_of_label_gets_an_answer(said, loudness):
    bags, labels, truth = recordings(80, 10, loudness=loudness)
    unknown = np.full(80, -1)
    if said == "verdicts":
        labels = replace(labels, presence=unknown, verdicts=np.where(np.arange(800) % 3, -1, truth).astype(np.int8))
    if said == "counts with no zero":
        counts = sum_within(truth, bags.offsets).astype(int)
        labels = replace(labels, presence=unknown, low=counts, high=counts).take(np.arange(0, 80, 2))
        bags = bags.take(np.arange(0, 80, 2))
    assert judged(bags, labels, "paper" if said == "paper" else "default").answer == ("yes" if loudness else "no")


def test_too_few_files_give_no_answer():
    judgement = judged(*recordings(6, 10)[:2])
    assert judgement.answer == "unknown" and "too little to tell" in judgement.evidence


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("seed", range(3))
def test_noise_with_each_file_present_twice_is_not_learned(preset, seed):
    noise = np.random.default_rng(seed).normal(size=(30 * 10, 40))
    bags = in_time(np.tile(noise, (2, 1)), 10)
    assert judged(bags, Labels.from_presence(bags.offsets, np.arange(60) % 2), preset).answer != "yes"


def at_sites(count, seed, loudness=0.0):
    """Each site has a background of its own."""
    bags, labels, _ = recordings(96, 10, loudness=loudness, seed=seed)
    numbers = np.arange(96) * count // 96
    backgrounds = 2 * np.random.default_rng(seed).normal(size=(count, 8))[np.repeat(numbers, 10)]
    return replace(bags, features=np.hstack([bags.features, backgrounds])), labels, numbers


@pytest.mark.parametrize("count", [2, 4, 6, 16])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_labels_that_only_follow_the_site_are_not_learned(count, seed):
    bags, labels, numbers = at_sites(count, seed)
    labels = replace(labels, presence=numbers % 2)
    assert judged(bags, labels).answer == "yes"  # if the sites are not known
    judgement = judged(bags, labels, sites=numbers.astype(str))
    assert judgement.answer != "yes" and (count == 16 or "follow the sites" in judgement.evidence)


@pytest.mark.parametrize("count", [1, 6])
def test_a_target_that_comes_and_goes_at_each_site_is_learned(count):
    bags, labels, numbers = at_sites(count, 0, loudness=6.0)
    judgement = judged(bags, labels, sites=numbers.astype(str))
    assert judgement.answer == "yes" and ("from sites" in judgement.evidence) == (count > 1)


def test_folds_keep_sites_and_copies_together():
    bags, labels, numbers = at_sites(8, 0)
    bags.features[-10:] = bags.features[:10]
    folds = Folds.deal(numbers.astype(str), first_copies(bags), labels.positive, labels.negative, 0)
    assert folds.count == 3 and folds.numbers[0] == folds.numbers[-1]
    assert all(np.ptp(folds.numbers[numbers == site]) == 0 for site in range(8))


def test_the_judgement_and_the_error_rates_rest_on_the_same_scores():
    bags, labels, _ = recordings(60, 40, share=0.03, loudness=2.0)
    training = train(bags, labels, TrainSettings(3, 1), SMALL)
    highest = training.held_out.reshape(60, -1).max(axis=1)
    assert training.model.summary.held_out_auc == pytest.approx(roc_auc_score(labels.positive, highest))


@pytest.mark.parametrize(("shift", "answer"), [(-8, "no"), (-2, "yes"), (3, "no")])
def test_a_good_ranking_of_files_is_not_enough_if_all_or_nothing_is_marked(shift, answer):
    _, labels, truth = recordings(40, 20)
    logits = 4.0 * truth + np.random.default_rng(0).normal(0, 0.5, len(truth)) + shift
    folds = Folds(np.arange(40) % 3, np.full(40, ""), np.arange(40), by_site=False)
    judgement, auc = judge_presence(logits, labels, folds, 1)
    assert auc > 0.99 and judgement.answer == answer


@pytest.mark.parametrize("contrast", [0.0, 5.0])
def test_cover_is_judged_by_its_error_in_points(contrast):
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 30, 40)
    truth = (np.arange(36) < counts[:, None]).ravel()
    features = rng.normal(size=(len(truth), 3)) + np.outer(truth, [contrast, 0, 0])
    places = np.tile(np.argwhere(np.ones((6, 6))), (40, 1))
    bags = Bags(features, offsets_of(np.full(40, 36)), Layout(1.0 * places, np.full(len(truth), 0.5)))
    judgement = judged(bags, replace(Labels.from_presence(bags.offsets, np.full(40, -1)), low=counts, high=counts))
    assert judgement.answer == ("yes" if contrast else "no") and "points" in judgement.evidence
