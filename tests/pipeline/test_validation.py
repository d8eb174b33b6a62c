"""A threshold for another program's scores, against simulated truths."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from gmil_core.bags import UNKNOWN
from gmil_core.pipeline.measuring.validation import Validation


def candidates(seed, lift, count=3000):
    rng = np.random.default_rng(seed)
    confidence = np.sort(0.1 + 0.9 * rng.beta(0.5, 0.9, count))[::-1]
    table = pd.DataFrame({"file": [f"{seed}/{n}.wav" for n in range(count)], "start_s": 0.0, "confidence": confidence})
    return table, rng.random(count) < expit(1.5 * logit(confidence) + lift)


def checked(table, truth, count, answers=None):
    answers = np.full(len(table), UNKNOWN, np.int8) if answers is None else answers
    rows = Validation(table, answers).next_rows(count)
    answers[rows] = truth[rows]
    return Validation(table, answers)


@pytest.mark.slow
@pytest.mark.parametrize("lift", [-3, 0, 3])
def test_the_intervals_hold_and_what_passes_the_threshold_is_right(lift):
    held = []
    passing = []
    for seed in range(30):
        table, truth = candidates(seed, lift)
        found = checked(table, truth, 100)
        while found.checks_wanted:
            found = checked(table, truth, found.checks_wanted, found.answers)
        held += [
            at.low <= truth[table.confidence >= at.confidence].mean() <= at.high for at in found.curve.itertuples()
        ]
        if not np.isnan(found.threshold.high):
            assert found.threshold.low <= found.threshold.estimate <= found.threshold.high
            passing.append(truth[table.confidence >= found.threshold.high].mean())
    print(np.mean(held), len(passing), min(passing, default=1))
    assert np.mean(held) >= 0.93 and sum(each < 0.95 for each in passing) <= 2
    assert lift < 3 or len(passing) > 15


def test_checks_that_were_chosen_for_being_right_do_not_flatter_it():
    table, truth = candidates(0, -1)
    chosen = np.where(truth, 1, UNKNOWN).astype(np.int8)
    found = checked(table, truth, 100, chosen)
    everything = found.curve.iloc[0]
    assert everything.low <= truth.mean() <= everything.high and not found.threshold.high < 0.9
