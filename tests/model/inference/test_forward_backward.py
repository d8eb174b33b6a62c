"""The E-step against enumeration, closed forms and a numerical gradient."""

import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_expit, logit, logsumexp, softmax
from scipy.stats import binom

from gmil_core import InputError, bag_posterior
from gmil_core.model.inference.counts import CountLikelihood, infer, infer_bag

LOGITS = st.one_of(st.floats(-6, 6), st.floats(-800, 800), st.sampled_from([-800.0, 800.0]))
LOG_LIKELIHOODS = st.one_of(st.floats(-5, 0), st.floats(-900, 0), st.just(-np.inf))


def enumerate_bag(logits, log_likelihood, verdicts=None):
    n = len(logits)
    worlds = np.array(list(itertools.product([0, 1], repeat=n)), dtype=int).reshape(2**n, n)
    if verdicts is not None:
        worlds = worlds[((worlds == verdicts) | (verdicts < 0)).all(axis=1)]
    log_joint = log_expit((2 * worlds - 1) * logits).sum(axis=1) + log_likelihood[worlds.sum(axis=1)]
    if np.isneginf(log_joint).all():
        return None
    weight = softmax(log_joint)
    return weight @ worlds, np.bincount(worlds.sum(axis=1), weight, n + 1), logsumexp(log_joint)


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.data())
def test_equals_enumeration(data):
    logits = np.array(data.draw(st.lists(LOGITS, max_size=9)))
    log_likelihood = np.array([data.draw(LOG_LIKELIHOODS) for _ in range(len(logits) + 1)])
    found = infer_bag(logits, log_likelihood)
    expected = enumerate_bag(logits, log_likelihood)
    if expected is None:
        assert found.log_evidence == -np.inf
        expected = (*enumerate_bag(logits, np.zeros(len(logits) + 1))[:2], -np.inf)
    np.testing.assert_allclose(found.instance, expected[0], rtol=0, atol=1e-9)
    np.testing.assert_allclose(found.count, expected[1], rtol=0, atol=1e-9)
    np.testing.assert_allclose(found.log_evidence, expected[2], rtol=0, atol=1e-9)


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.data())
def test_pooled_tail_and_verdicts_equal_enumeration(data):
    logits = np.array(data.draw(st.lists(LOGITS, max_size=9)))
    n = len(logits)
    head = np.array(data.draw(st.lists(LOG_LIKELIHOODS, min_size=1, max_size=n + 1)))
    ratio = data.draw(st.sampled_from([0.0, -0.7, -30.0]))
    verdicts = np.array([data.draw(st.sampled_from([-1, -1, -1, 0, 1])) for _ in logits], dtype=int)
    spelled_out = np.append(head, head[-1] + ratio * np.arange(1, n + 2 - len(head)))
    likelihood = CountLikelihood(head, np.array([0, len(head)]), np.array([ratio]))
    found = infer(logits, np.array([0, n]), likelihood, verdicts)
    expected = enumerate_bag(logits, spelled_out, verdicts)
    if expected is None:
        assert found.log_evidence[0] == -np.inf
        assert (found.posterior[verdicts >= 0] == verdicts[verdicts >= 0]).all()
        return
    pooled = np.append(expected[1][: len(head) - 1], expected[1][len(head) - 1 :].sum())
    np.testing.assert_allclose(found.posterior, expected[0], rtol=0, atol=1e-9)
    np.testing.assert_allclose(found.states, pooled, rtol=0, atol=1e-9)
    assert found.log_evidence[0] + found.log_verdicts == pytest.approx(expected[2], abs=1e-9)


@pytest.mark.parametrize("p", [1e-6, 0.3, 0.999])
@pytest.mark.parametrize(("low", "high"), [(0, 0), (0, 2), (3, 7200), (1800, 3600), (7200, 7200)])
def test_an_hour_of_windows_matches_the_binomial(p, low, high):
    counts = np.arange(7201)
    allowed = (counts >= low) & (counts <= high)
    log_joint = np.where(allowed, binom.logpmf(counts, 7200, p), -np.inf)
    found = bag_posterior(np.full(7200, p), allowed)
    assert found.log_evidence == pytest.approx(logsumexp(log_joint), rel=1e-10, abs=1e-9)
    np.testing.assert_allclose(found.count, softmax(log_joint), atol=1e-9)
    np.testing.assert_allclose(found.instance, softmax(log_joint) @ counts / 7200, atol=1e-9)


@pytest.mark.parametrize("head_size", [1, 4, 60])
@pytest.mark.parametrize("shift", [-9.0, 0.0, 5.0])
def test_long_uneven_bags_match_convolution_in_logs(head_size, shift):
    rng = np.random.default_rng(head_size)
    logits = rng.normal(shift, 2, 700)
    head = np.append(np.full(head_size // 2, -np.inf), -rng.random(head_size))
    spelled_out = np.append(head, head[-1] - 3.0 * np.arange(1, 702 - len(head)))

    def log_counts(some):
        total = np.zeros(1)
        for z in some:
            total = np.logaddexp(np.append(total + log_expit(-z), -np.inf), np.append(-np.inf, total + log_expit(z)))
        return total

    likelihood = CountLikelihood(head, np.array([0, len(head)]), np.array([-3.0]))
    found = infer(logits, np.array([0, 700]), likelihood, np.full(700, -1))
    log_evidence = logsumexp(log_counts(logits) + spelled_out)
    assert found.log_evidence[0] == pytest.approx(log_evidence, abs=1e-9)
    for i in (0, 255, 256, 511, 699):  # either side of the blocks' edges
        if_on = log_expit(logits[i]) + logsumexp(log_counts(np.delete(logits, i)) + spelled_out[1:])
        assert found.posterior[i] == pytest.approx(np.exp(if_on - log_evidence), abs=1e-9)


@pytest.mark.parametrize("n", [1, 7200])
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_label_that_defies_logits_of_800(n, sign):
    """All say no but the label says at least one, or all say yes but the label says none."""
    head = np.array([-np.inf, 0.0] if sign < 0 else [0.0, -np.inf])
    likelihood = CountLikelihood(head, np.array([0, 2]), np.zeros(1))
    found = infer(np.full(n, sign * 800.0), np.array([0, n]), likelihood, np.full(n, -1))
    np.testing.assert_allclose(found.posterior, 1 / n if sign < 0 else 0, atol=1e-12)
    assert found.log_evidence[0] == pytest.approx(np.log(n) - 800 if sign < 0 else -800 * n, rel=1e-12)


@pytest.mark.parametrize("shift", [0.0, -800.0])
def test_memory_is_far_from_quadratic_for_a_share_of_an_hour(shift):
    logits = np.random.default_rng(0).normal(shift, 2, 7200)
    counts = np.arange(7201)
    infer_bag(logits[:1], np.zeros(2))  # compiling takes memory of its own
    tracemalloc.start()
    found = infer_bag(logits, np.where((counts >= 1800) & (counts <= 3600), 0, -np.inf))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 1e6 < peak < 8 * 7200**2 / 15 and 1799.99 < found.instance.sum() < 3600


def test_an_empty_bag_has_a_count_of_zero():
    found = bag_posterior([], [0.25])
    assert (found.instance.shape, found.count.tolist()) == ((0,), [1.0])
    assert found.log_evidence == pytest.approx(np.log(0.25))


def test_q_minus_p_is_the_gradient():
    rng = np.random.default_rng(1)
    p = rng.uniform(0.05, 0.95, 25)
    likelihood = rng.random(26)

    def log_evidence(step):
        return infer_bag(logit(p) + step, np.log(likelihood)).log_evidence

    numerical = [(log_evidence(step) - log_evidence(-step)) / 2e-5 for step in 1e-5 * np.eye(25)]
    np.testing.assert_allclose(bag_posterior(p, likelihood).instance - p, numerical, atol=1e-9)


@pytest.mark.parametrize(
    ("p", "likelihood", "words"),
    [([0.5], [1], "Give 2 values"), ([1.5], [1, 1], "from 0 to 1"), ([0.5], [1, np.nan], "finite")],
)
def test_bad_arguments_are_explained(p, likelihood, words):
    with pytest.raises(InputError, match=words):
        bag_posterior(p, likelihood)
