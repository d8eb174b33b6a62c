"""Simulated recordings of many segments: how long the target lasts, how much is marked, and new files."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from gmil_core.bags import Bags, Blocks, Labels, Layout, offsets_of
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.neighbours import Links
from gmil_core.model.settings import TrainSettings
from tests.support.training import SMALL, recordings, train


def trained(bags, labels, **constants):
    settings = TrainSettings(3, 1, l2=0.05)
    model = train(bags, labels, settings, constants=replace(SMALL, **constants)).model
    return model, model.infer(model.logits(bags), labels).posterior >= 0.5


def test_neighbours_support_a_lasting_target_and_leave_a_brief_one_alone():
    bags, labels, truth = recordings(lasts=20, share=0.4, loudness=3.2)
    lasting, marked = trained(bags, labels)
    assert f1_score(truth, marked) > f1_score(truth, trained(bags, labels, reach_per_duration=0)[1]) + 0.02
    assert lasting.context.smoothing > 0 == trained(*recordings()[:2])[0].context.smoothing


def test_smoothing_solves_its_system_and_stays_within_each_file():
    bags, _, _ = recordings(files=2, size=5)
    links = Links.of(bags, FeatureMap.evened_out(bags.features), SMALL)
    steps = np.diff(np.eye(5), axis=0)
    values = np.random.default_rng(0).normal(size=(2, 5))
    expected = np.linalg.solve(np.eye(5) + 3 * steps.T @ steps, values.T).T
    np.testing.assert_allclose(links.smoothed(values.ravel(), 3), expected.ravel(), atol=1e-10)


@pytest.mark.parametrize(("size", "share"), [(10, 0.4), (120, 0.05), (120, 0.6), (1200, 0.02)])
def test_about_as_much_is_marked_as_is_there_in_labelled_and_in_new_files(size, share):
    files = 24 if size > 200 else 60
    bags, labels, truth = recordings(files, size, share=share, loudness=4.5)
    model, marked = trained(bags, labels)
    new, _, new_truth = recordings(files, size, share=share, loudness=4.5, seed=1)
    assert 0.67 < marked.sum() / truth.sum() < 1.5
    assert 0.67 < (model.logits(new) >= 0).sum() / new_truth.sum() < 1.5


def test_background_does_not_become_present_by_going_on():
    model, _ = trained(*recordings(120, 10)[:2])
    hour = np.random.default_rng(5).normal(size=(7200, 4))

    def present(features):
        return model.presence_probability(model.logits(Bags.from_arrays([features])), np.array([0, len(features)]))[0]

    assert present(hour) < 0.5
    hour[::20] += 2
    assert present(hour) > 0.9


def test_another_models_score_helps_where_the_features_are_weak():
    bags, labels, truth = recordings(share=0.1, loudness=1.5)
    informed = replace(bags, prior=3.0 * truth + np.random.default_rng(1).normal(size=len(truth)))
    assert f1_score(truth, trained(informed, labels)[1]) > f1_score(truth, trained(bags, labels)[1]) + 0.1


@pytest.mark.parametrize("shares", [False, True])
def test_the_subject_of_a_picture_is_told_from_the_setting_that_comes_with_it(shares):
    rng = np.random.default_rng(0)
    places = np.tile(np.argwhere(np.ones((8, 8))), (60, 1))
    off_centre = np.abs(places - 3.5).max(axis=1) / 4
    holding = np.repeat(np.arange(60) % 2 == 0, 64)
    truth = holding & (off_centre < 0.4)
    features = (
        rng.normal(size=(len(truth), 4)) + np.outer(truth, [3, 0, 0, 0]) + np.outer(holding & ~truth, [0, 4, 0, 0])
    )
    bags = Bags(features, offsets_of(np.full(60, 64)), Layout(1.0 * places, off_centre))
    labels = Labels.from_presence(bags.offsets, holding[::64])
    if shares:
        labels = replace(labels, presence=np.full(60, -1), low=10 * labels.presence, high=22 * labels.presence)
    assert (
        f1_score(truth, trained(bags, labels)[1])
        > 0.8
        > 0.5
        > f1_score(truth, trained(bags, labels, subject_weight=0)[1])
    )


def test_ground_at_the_edges_is_not_given_up_for_whatever_often_stands_on_it():
    """As with a road, which many kinds of photo show, and a car in the middle of most but not all of them."""
    rng = np.random.default_rng(0)
    places = np.tile(np.argwhere(np.ones((8, 8))), (60, 1))
    off_centre = np.abs(places - 3.5).max(axis=1) / 4
    holding = np.arange(60) % 2 == 0
    truth = np.repeat(holding, 64) & (off_centre > 0.6)
    car = np.repeat(holding != (np.arange(60) >= 56), 64) & (off_centre < 0.4)
    features = rng.normal(size=(len(truth), 4)) + np.outer(truth, [4, 0, 0, 0]) + np.outer(car, [0, 4, 0, 0])
    bags = Bags(features, offsets_of(np.full(60, 64)), Layout(1.0 * places, off_centre))
    assert f1_score(truth, trained(bags, Labels.from_presence(bags.offsets, holding))[1]) > 0.8


@pytest.mark.parametrize("case", [1, 2])
@pytest.mark.parametrize("entered", [1, 4])
def test_an_entered_threshold_holds(case, entered):
    bags, labels, _ = recordings(size=20, share=0.5)
    model = train(bags, labels, TrainSettings(case, entered, l2=0.05), constants=SMALL).model
    below, at = model.fit.labeler.phi(np.array([entered - 1, entered]))
    assert model.threshold == entered and below <= 0.5 <= at


def test_stretches_that_were_heard_do_not_raise_the_threshold():
    bags, labels, truth = recordings(share=0.05, loudness=2.0)
    heard = np.zeros(len(truth), bool)
    heard[(bags.offsets[:-1] + truth.reshape(40, -1).argmax(axis=1))[::2]] = True
    stretch = np.where(heard, 1, -1)
    labels = replace(labels, blocks=Blocks(stretch, stretch, np.full(len(truth), -1)))
    assert train(bags, labels, TrainSettings(3, l2=0.05), constants=SMALL).model.threshold == 1
