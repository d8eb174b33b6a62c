"""Every check teaches the model, from one yes upward. The recordings and pictures are simulated."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score

from gmil_core import InputError
from gmil_core.bags import Bags, Blocks, Labels, Layout, offsets_of
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.learning.checks import Checks
from gmil_core.model.learning.from_checks import CheckedRows, Regression
from tests.support.training import SMALL, after_pages, annotator, in_time, posterior, unlabelled, with_checks

SIZE = 60


def soundscape(share, files=30, seed=0):
    """Eight kinds of sound over noise, in runs of two. The first is the target, and is in every other file."""
    kinds = np.random.default_rng(99).normal(size=(9, 12)) * 1.5 * (np.arange(9) < 8)[:, None]
    rng = np.random.default_rng(seed)
    heard = np.minimum(rng.integers(1, 16, (files, SIZE // 2)), 8)
    heard[(rng.random(heard.shape) < 2 * share) & (np.arange(files) % 2 == 0)[:, None]] = 0
    heard = np.repeat(heard, 2, axis=1).ravel()
    bags = in_time(kinds[heard] + rng.normal(size=(len(heard), 12)), SIZE)
    truth = heard == 0
    return bags, Labels.from_presence(bags.offsets, truth.reshape(files, -1).any(axis=1)), truth


def first_call(truth):
    return [(slice(truth.argmax(), truth.argmax() + 2), True)]


@pytest.mark.parametrize("share", [0.03, 0.3])
@pytest.mark.parametrize("wrong", [0.0, 0.05])
def test_one_yes_and_a_few_pages_find_a_rare_or_a_common_target_here_and_in_new_files(share, wrong):
    bags, _, truth = soundscape(share)
    *_, (model, marked) = after_pages(annotator(), bags, unlabelled(bags), truth, (25,) * 4, first_call(truth), wrong)
    new, _, new_truth = soundscape(share, seed=1)
    assert f1_score(truth, marked) > 0.85 - 2 * wrong and 0.75 < marked.sum() / truth.sum() < 1.33
    assert f1_score(new_truth, model.logits(new) >= 0) > 0.7


@pytest.mark.parametrize("share", [0.03, 0.3])
@pytest.mark.slow
def test_more_true_checks_never_make_it_worse(share):
    def curve(seed):
        bags, labels, truth = soundscape(share, seed=seed)
        return [f1_score(truth, marked) for _, marked in after_pages(annotator(), bags, labels, truth, (5, 20, 25, 50))]

    scores = np.mean([curve(seed) for seed in range(3)], axis=0)
    assert np.diff(scores).min() > -0.03 and scores[-1] > max(scores[0], 0.9)


@pytest.mark.parametrize("kept", ["yes", "no"])
def test_labels_of_one_kind_are_enough(kept):
    bags, labels, truth = soundscape(0.1)
    labels = replace(labels, presence=np.where(labels.presence == (kept == "yes"), labels.presence, -1))
    example = first_call(truth) if kept == "no" else []
    (_, first), *_, (_, last) = after_pages(annotator(), bags, labels, truth, (25, 25), example)
    assert f1_score(truth, first) > 0.4 and f1_score(truth, last) > 0.85


def test_it_learns_when_every_file_is_a_yes():
    bags, labels, truth = soundscape(0.1, files=40)
    yes = np.flatnonzero(labels.positive)
    truth = truth[np.repeat(labels.positive, SIZE)]
    *_, (_, marked) = after_pages(annotator(), bags.take(yes), labels.take(yes), truth, (25,) * 3)
    assert f1_score(truth, marked) > 0.8


def test_noes_alone_are_refused():
    bags, _, _ = soundscape(0.1)
    with pytest.raises(InputError, match="needs a yes"):
        annotator().learn(bags, with_checks(unlabelled(bags), [(slice(0, 6), False)]))


@pytest.mark.parametrize("labelled", [False, True])
def test_many_picked_out_calls_do_not_inflate_the_marks(labelled):
    bags, labels, truth = soundscape(0.05)
    said = with_checks(
        labels if labelled else unlabelled(bags), [(slice(i, i + 1), True) for i in np.flatnonzero(truth)[::3]]
    )
    marked = posterior(annotator().learn(bags, said).model, bags, said) >= 0.5
    assert f1_score(truth, marked) > 0.7 and marked.sum() < 1.6 * truth.sum()


def test_a_no_lowers_the_segments_that_are_like_it():
    bags, labels, truth = soundscape(0.1)
    learner = annotator()
    before = learner.learn(bags, labels).model.logits(bags)
    row = np.flatnonzero(truth)[before[truth].argmax()]
    after = learner.learn(bags, with_checks(labels, [(slice(row, row + 1), False)])).model.logits(bags)
    alike = np.argsort(np.square(bags.features - bags.features[row]).sum(axis=1))[1:11]
    assert (after - before)[alike].mean() < min(-0.5, (after - before).mean() - 0.5)


@pytest.mark.parametrize("labelled", [False, True])
def test_the_scores_depend_on_the_checks_that_stand_and_not_on_their_history(labelled):
    bags, labels, truth = soundscape(0.1)
    labels = labels if labelled else unlabelled(bags)
    checks = [*first_call(truth), (slice(70, 76), False), (slice(130, 131), bool(truth[130]))]
    used = annotator()
    for count in (3, 1, 2, 3):
        model = used.learn(bags, with_checks(labels, checks[:count])).model
    fresh = annotator().learn(bags, with_checks(labels, checks)).model
    np.testing.assert_array_equal(model.logits(bags), fresh.logits(bags))


def test_a_changed_label_is_not_served_from_what_was_kept():
    bags, labels, _ = soundscape(0.1)
    used = annotator()
    used.learn(bags, labels)
    changed = replace(labels, presence=1 - labels.presence)
    fresh = annotator().learn(bags, changed).model
    np.testing.assert_array_equal(used.learn(bags, changed).model.logits(bags), fresh.logits(bags))


def test_checks_override_the_assumption_of_a_centred_subject():
    rng = np.random.default_rng(0)
    places = np.tile(np.argwhere(np.ones((8, 8))), (40, 1))
    off_centre = np.abs(places - 3.5).max(axis=1) / 4
    holding = np.repeat(np.arange(40) % 2 == 0, 64)
    truth = holding & (off_centre > 0.4)
    features = (
        rng.normal(size=(len(truth), 4)) + np.outer(truth, [4, 0, 0, 0]) + np.outer(holding & ~truth, [0, 4, 0, 0])
    )
    bags = Bags(features, offsets_of(np.full(40, 64)), Layout(1.0 * places, off_centre))
    labels = Labels.from_presence(bags.offsets, holding[::64])
    (_, first), *_, (_, last) = after_pages(annotator(), bags, labels, truth, (25,) * 4)
    assert f1_score(truth, first) < 0.3 < 0.95 < f1_score(truth, last)


def test_what_was_said_within_files_becomes_small_bags():
    bags = in_time(np.zeros((24, 1)), 12)
    verdicts = np.array([0] * 8 + [-1, 1, -1, 0] + [0, 0, -1, -1, -1, 1, -1, -1, -1, -1, -1, -1], np.int8)
    number, low, high = np.full((3, 24), -1)
    number[14:16], low[14:16] = 0, 1  # a plain yes
    number[16:19], low[16:19] = 1, 1  # a yes that its middle has settled
    number[20:24], low[20:24], high[20:24] = 2, 2, 3  # a count
    checks = Checks.of(bags, replace(unlabelled(bags), verdicts=verdicts, blocks=Blocks(number, low, high)))
    said = checks.labels
    found = zip(np.split(checks.rows, said.offsets[1:-1]), said.presence, said.high, strict=True)
    assert [(rows.tolist(), presence, most) for rows, presence, most in found] == [
        ([9], 1, -1),
        ([17], 1, -1),
        ([0, 1, 2, 3, 4, 5], 0, -1),
        ([6, 7], 0, -1),
        ([11], 0, -1),
        ([12, 13], 0, -1),
        ([14, 15], 1, -1),
        ([20, 21, 22, 23], -1, 3),
    ]


@pytest.mark.parametrize("count", [5, 40])
def test_leaving_a_check_out_in_closed_form_is_fitting_without_it(count):
    rng = np.random.default_rng(0)
    bags = in_time(rng.normal(size=(60, 6)), 30)
    rows = CheckedRows.of(bags, np.arange(count), FeatureMap.evened_out(bags.features), np.zeros(6, "f"), SMALL)
    examples = np.hstack([view @ rows.mapped for view in rows.views])
    surprises = rng.normal(size=count).astype("f")
    regression = Regression(examples, surprises, np.eye(6, dtype="f"), np.ones(2, "f"), 0.7)
    others = (np.arange(count) != each for each in range(count))
    expected = [
        Ridge(0.7, fit_intercept=False).fit(examples[seen], surprises[seen]).predict(examples[~seen])[0]
        for seen in others
    ]
    np.testing.assert_allclose(regression.left_out(rows, np.arange(count)), expected, atol=1e-4)
