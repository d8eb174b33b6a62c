"""Precision, recall and amount from measuring checks, with 95% intervals.

What checks have settled is counted exactly. The rest is cut into strata of the score, and each stratum's share of the
species is drawn by the weighted Bayesian bootstrap of its checks. Each end of an interval allows for part of one more
check that went against it, which is what keeps it true when no yes, or no no, was found.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from gmil_core.bags import UNKNOWN, Array
from gmil_core.evaluation.sampling import scores_of
from gmil_core.labels.verdicts import NO, UNSURE, YES

CUTOFFS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)  # on offer for a wanted precision
FEWEST_ABOVE = 5  # checks above a cut-off
DRAWS = 4000
TAIL = 0.025
CHECKS_IN_A_STRATUM = 15
UNSEEN = 0.7  # of a check: between Jeffreys' half and Clopper and Pearson's whole one
OVERLOOKED = 0.03  # of the species: what a person is taken to have missed, on average, in the files labelled no


@dataclass(frozen=True)
class Interval:
    """The estimate is NaN where there is nothing to take a share of."""

    estimate: float
    low: float
    high: float


UNMEASURED = Interval(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Accuracy:
    """``amount`` and ``marked`` are percents of all the time or area."""

    cutoff: float
    precision: Interval
    recall: Interval
    amount: Interval
    marked: float
    checks: int


@dataclass(frozen=True)
class _Total:
    """How many places hold the species: the estimate, and draws that lean to each side."""

    estimate: float
    low: Array
    high: Array

    @classmethod
    def exactly(cls, count: float) -> _Total:
        return cls(count, *np.full((2, DRAWS), count))

    def __add__(self, other: _Total) -> _Total:
        return _Total(self.estimate + other.estimate, self.low + other.low, self.high + other.high)

    def __neg__(self) -> _Total:
        return _Total(-self.estimate, -self.high, -self.low)

    def within(self, least: float, most: float) -> _Total:
        return _Total(min(max(self.estimate, least), most), self.low.clip(least, most), self.high.clip(least, most))


def _stratum_edges(levels: Array) -> Array:
    """Neighbouring levels are joined until each stratum has enough of the checks that are at these ``levels``."""
    count = max(1, len(levels) // CHECKS_IN_A_STRATUM)
    edges = np.unique(np.sort(levels)[np.arange(1, count) * len(levels) // count])
    return edges[edges > levels.min()]


def _total(places: Array, levels: Array, checks: pd.DataFrame, unseen: float, rng: np.random.Generator) -> _Total:
    """Among some unchecked ``places`` at these ``levels``. Where no answer is sure, the scores give the estimate."""
    expected = places * scores_of(levels)
    if checks.empty:
        return _Total(expected.sum(), np.zeros(DRAWS), np.full(DRAWS, places.sum() if unseen else 0))
    edges = _stratum_edges(checks.level.to_numpy())
    strata, of_checks = (np.searchsorted(edges, each, "right") for each in (levels, checks.level.to_numpy()))
    estimate = 0.0
    ends = np.zeros((2, DRAWS))
    for stratum in np.unique(strata):
        size = places[strata == stratum].sum()
        weights, answers = (checks[name].to_numpy()[of_checks == stratum] for name in ("weight", "answer"))
        sure = answers != UNSURE
        estimate += (
            size * np.average(answers[sure], weights=weights[sure]) if sure.any() else expected[strata == stratum].sum()
        )
        drawn = rng.exponential(size=(DRAWS, len(weights))) * weights
        extra = rng.gamma(unseen * size / places.sum(), size=DRAWS) * (weights @ weights) / weights.sum()
        shares = np.array([drawn @ (answers == YES), drawn @ (answers != NO) + extra]) / (drawn.sum(axis=1) + extra)
        ends += rng.binomial(round(size), shares.clip(0, 1))
    return _Total(estimate, *ends)


def _groups(table: pd.DataFrame, cutoff: float) -> Array:
    """Checks in one group say nothing of another."""
    marked = table.reaches.to_numpy() >= cutoff
    beside, in_no_file = (table[name].to_numpy(bool) for name in ("beside_check", "in_no_file"))
    names = ["beside a yes", "beside a no", "marked", "labelled no"]
    return np.select([beside & marked, beside, marked, in_no_file], names, "unmarked")


def _share(part: _Total, whole: _Total) -> Interval:
    """``whole`` has, for each end, what that end of the ``part`` is a share of."""
    with np.errstate(invalid="ignore"):
        estimate = np.float64(part.estimate) / whole.estimate
        low = np.quantile(np.nan_to_num(part.low / whole.low, nan=0), TAIL)
        high = np.quantile(np.nan_to_num(part.high / whole.high, nan=1), 1 - TAIL)
    return Interval(float(estimate), float(np.fmin(low, estimate)), float(np.fmax(high, estimate)))


def estimate_accuracy(population: pd.DataFrame, checks: pd.DataFrame, cutoff: float) -> Accuracy:
    """Both tables have `level`, `in_no_file`, `beside_check`, and `reaches`: the highest cut-off that marks a row.

    ``population`` counts the `places` of each kind, with the mark that a check has `fixed` and the truth that is
    `known`. ``checks`` have an `answer`, and a `weight` in proportion to the unchecked places that they stand for.
    """
    rng = np.random.default_rng(0)
    places, levels, fixed, known = (population[name].to_numpy() for name in ("places", "level", "fixed", "known"))
    by_score = population.reaches.to_numpy() >= cutoff
    marked = np.where(fixed == UNKNOWN, by_score, fixed == YES)
    is_open = known == UNKNOWN
    groups, checks_groups = (_groups(table, cutoff) for table in (population, checks))

    def total(group: str) -> _Total:
        rows = is_open & (groups == group)
        return _total(places[rows], levels[rows], checks[checks_groups == group], UNSEEN, rng)

    found, unfound = (places[(known == YES) & (marked == now)].sum() for now in (True, False))
    hits = _Total.exactly(found) + total("marked") + total("beside a yes")
    misses = _Total.exactly(unfound) + total("unmarked") + total("beside a no")
    # Too few checks fall in files labelled no to bound what they hold, so their labels are believed, within reason.
    believed = is_open & (groups == "labelled no")
    size = places[believed].sum()
    own = checks[checks_groups == "labelled no"]
    sampled = _total(places[believed], levels[believed], own.replace({"answer": {UNSURE: NO}}), 0, rng)
    elsewhere = hits + misses
    allowed = (places[believed] @ scores_of(levels[believed]) + OVERLOOKED * elsewhere.high) * rng.exponential(
        size=DRAWS
    )
    # One yes there would stand for a great many places, so they are taken to hold it no more densely than the rest.
    as_dense = size / max(places.sum() - size, 1)
    misses += _Total(
        min(sampled.estimate, as_dense * elsewhere.estimate),
        np.minimum(sampled.low, as_dense * elsewhere.low),
        np.minimum(sampled.high, as_dense * elsewhere.high) + allowed,
    ).within(0, size)
    amount = hits + misses
    # A check also sets the mark of the rest of its segment. After a yes, any part of that may be the species.
    # After a no, it is on average a smaller part than of the other marks.
    gained, lost = (places[is_open & (marked != by_score) & (marked == now)].sum() for now in (True, False))
    lost *= hits.estimate / max(places[by_score].sum(), 1)
    moved = _Total((gained - lost) / 2, gained * rng.random(DRAWS) - lost * rng.random(DRAWS), np.full(DRAWS, gained))
    all_marks = places[marked].sum()
    hits = (hits + moved).within(found, all_marks)
    misses = (misses + -moved).within(unfound, places[~marked].sum())
    percent = places.sum() / 100
    return Accuracy(
        cutoff,
        _share(hits, _Total.exactly(all_marks)) if all_marks else UNMEASURED,
        _share(hits, hits + _Total(misses.estimate, misses.high, misses.low)),
        _share(amount, _Total.exactly(percent)),
        float(all_marks / percent),
        len(checks),
    )


def plain_points(amount: Interval) -> float:
    """How many simple random points would give as narrow an interval, made in the same way but with no model."""
    points = np.unique(np.geomspace(1, 10**6, 3000).round())
    yes = points * amount.estimate / 100
    no = points - yes
    low = np.nan_to_num(betaincinv(yes, no + UNSEEN, TAIL), nan=0)
    high = np.nan_to_num(betaincinv(yes + UNSEEN, no, 1 - TAIL), nan=1)
    too_few = int(np.count_nonzero(100 * (high - low) > amount.high - amount.low))
    return float(points[min(too_few, len(points) - 1)])


def cutoff_for(population: pd.DataFrame, checks: pd.DataFrame, wanted: float, usual: float) -> Accuracy | None:
    """At the lowest cut-off whose interval for precision lies above ``wanted``.

    One above the ``usual`` must also be right that often where it has been sampled. Otherwise any model would reach
    any precision, by marking little but the places that a person has confirmed.
    """

    def earns_it(cutoff: float) -> bool:
        above = checks[checks.reaches >= cutoff]
        return len(above) >= FEWEST_ABOVE and bool(np.average(above.answer == YES, weights=above.weight) >= wanted)

    found = (estimate_accuracy(population, checks, each) for each in CUTOFFS if each <= usual or earns_it(each))
    return next((each for each in found if each.precision.low >= wanted), None)
