"""The whole procedure, drawing more as advised, on simulated scores whose true precision is known."""

import numpy as np
import pytest
from scipy.stats import binomtest

from gmil_core.evaluation import precision


def audit(scores, right, wanted, rng):
    strata = precision.stratify(scores, np.ones(len(scores), bool), rng)
    sizes = np.array([len(rows) for rows in strata])
    drawn = precision.allocate(sizes, np.zeros_like(sizes), precision.FIRST_SAMPLE)
    while True:
        hits = np.array([right[rows[:count]].sum() for rows, count in zip(strata, drawn, strict=True)])
        advice = precision.advise(precision.estimates(sizes, drawn, hits), wanted)
        if advice.status != "more" or drawn.sum() > 600:
            return advice
        assert advice.more > 0
        drawn = precision.allocate(sizes, drawn, advice.more, advice.estimate.cutoff)


@pytest.mark.parametrize(
    ("size", "chance"),
    [(5000, lambda s: s), (5000, lambda s: 0.89 + 0 * s), (5000, lambda s: 0.93 * s**3), (150, lambda s: s**0.5)],
    ids=["calibrated", "just short everywhere", "overconfident", "few segments"],
)
def test_the_intervals_cover_and_false_promises_are_rare(size, chance):
    rng = np.random.default_rng(0)
    scores = rng.beta(0.5, 0.5, size)
    right = rng.random(size) < chance(scores)
    found = [audit(scores, right, 0.9, rng) for _ in range(150)]
    truths = [right[scores >= advice.estimate.cutoff].mean() for advice in found]
    assert (
        np.mean(
            [a.estimate.low - 1e-9 <= true <= a.estimate.high + 1e-9 for a, true in zip(found, truths, strict=True)]
        )
        >= 0.93
    )
    assert np.mean([a.status == "reached" and true < 0.9 for a, true in zip(found, truths, strict=True)]) <= 0.05


def test_unsure_answers_lower_only_the_lower_bound():
    sizes = np.array([0, 0, 0, 0, 0, 5000, 0, 0])
    drawn = np.minimum(sizes, 100)
    hits = np.minimum(sizes, 85)
    unsure = np.minimum(sizes, 13)
    (found,) = precision.estimates(sizes, drawn, hits, unsure)
    assert found.unsure == 13 and found.precision == pytest.approx(85 / 87)
    assert found.low == pytest.approx(binomtest(85, 100).proportion_ci(0.98).low)
    assert found.high == pytest.approx(binomtest(98, 100).proportion_ci(0.98).high)
    assert precision.advise([found], 0.9).status == "unsure"


def test_a_good_model_reaches_it_and_a_bad_one_is_told_so():
    rng = np.random.default_rng(0)
    scores = rng.beta(0.5, 0.5, 5000)
    good = audit(scores, rng.random(5000) < scores, 0.9, rng)
    assert good.status == "reached" and good.estimate.cutoff >= 0.7
    assert audit(scores, rng.random(5000) < 0.5, 0.9, rng).status == "unreachable"
