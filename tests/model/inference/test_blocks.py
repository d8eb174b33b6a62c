"""Blocks with likelihoods of their own, against enumeration."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_expit

from gmil_core.bags import Blocks, Labels
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.fit.likelihood import Tolerance, count_likelihood
from gmil_core.model.inference.counts import infer
from gmil_core.model.labelers.logistic import LogisticLabeler
from gmil_core.model.labelers.table import TableLabeler
from gmil_core.model.labelers.threshold import ThresholdLabeler

SIZE = 7
WORLDS = np.array(list(itertools.product([0, 1], repeat=SIZE)))
LABELERS = [
    ThresholdLabeler(1),
    ThresholdLabeler(3),
    LogisticLabeler(20, 9),
    LogisticLabeler(-2, 1),
    TableLabeler((0.1, 0.4, 0.8)),
]
RANGES = st.sampled_from([(1, 1), (1, 2), (2, 3), (2, 9)])


def each(values):
    return st.lists(values, min_size=SIZE, max_size=SIZE).map(np.array)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    each(st.floats(-6, 6)),
    each(st.integers(-1, 2)),
    each(st.sampled_from([-1, -1, -1, -1, 0, 1])),
    st.lists(st.just((1, -1)) | RANGES, min_size=3, max_size=3),
    st.sampled_from([1, 0, -1]) | RANGES,
    st.sampled_from(LABELERS),
    st.booleans(),
    st.booleans(),
)
def test_the_posterior_and_evidence_are_exact(logits, numbers, verdicts, said, label, labeler, rough, every_count):
    def within(counts, low, high):
        outside = np.maximum(0, np.maximum(low - counts, counts - high))
        return np.exp(-3.0 * outside) if rough else outside == 0

    counts = WORLDS.sum(axis=1)
    weight = np.exp(np.where(verdicts < 0, log_expit((2 * WORLDS - 1) * logits), 0).sum(axis=1))
    weight *= ((verdicts < 0) | (verdicts == WORLDS)).all(axis=1)
    for number in set(numbers) - {-1}:
        inside = WORLDS[:, numbers == number].sum(axis=1)
        weight *= inside > 0 if said[number][1] < 0 else within(inside, *said[number])
    presence, low, high = (-1, *label) if isinstance(label, tuple) else (label, -1, -1)
    if presence >= 0:
        weight *= np.exp(labeler.log_likelihood(counts, np.array(presence == 1)))
    elif low >= 0:
        weight *= within(counts, low, high)

    # Two copies, around a bag with no blocks.
    def around(values, middle):
        return np.concatenate([values, middle, values]).astype(np.asarray(values).dtype)

    blocks = Blocks(*(around(values, [-1]) for values in (numbers, *np.array([*said, (-1, -1)])[numbers].T)))
    files = (around([value], [-1]) for value in (presence, low, high))
    labels = Labels(np.array([0, SIZE, SIZE + 1, 2 * SIZE + 1]), *files, around(verdicts, [-1]), blocks)
    tolerance = Tolerance(rough=rough)
    likelihood = count_likelihood(labels, labeler, tolerance, DEFAULT_CONSTANTS, at_least=SIZE * every_count)
    found = infer(around(logits, [0]), labels.offsets, likelihood, labels.verdicts)
    assert np.exp(found.log_evidence) == pytest.approx([weight.sum(), 1, weight.sum()], rel=1e-9, abs=0)
    if weight.sum():
        np.testing.assert_allclose(found.posterior, around(weight @ WORLDS / weight.sum(), [0.5]), atol=1e-9)
        last = likelihood.offsets[1] - 1
        expected = np.bincount(np.minimum(counts, last), weight) / weight.sum()
        np.testing.assert_allclose(found.states[: last + 1], expected, atol=1e-9)
