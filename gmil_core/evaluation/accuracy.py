"""Precision, recall and amount from measuring checks, with 95% intervals.

What checks have settled is counted exactly. The rest is cut into strata of the score, and each stratum's share of the
species is drawn by the weighted Bayesian bootstrap of its checks. Each end of an interval allows for part of one more
check that went against it, which is what keeps it true when no yes, or no no, was found.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, Array
from gmil_core.labels.verdicts import NO, UNSURE, YES

CUTOFFS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)  # on offer for a wanted precision
DRAWS = 4000
TAIL = 0.025
CHECKS_IN_A_STRATUM = 15
UNSEEN = 0.7  # of a check: between Jeffreys' half and Clopper and Pearson's whole one
UNSEEN_IN_NO_FILES = 0.1


@dataclass(frozen=True)
class Interval:
    """All are NaN where there is nothing to take a share of."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Accuracy:
    """``amount`` and ``marked`` are percents of all the time or area. ``unchecked_marks`` counts places."""

    cutoff: float
    precision: Interval
    recall: Interval
    amount: Interval
    marked: float
    unchecked_marks: int
    checks: int


@dataclass(frozen=True)
class _Total:
    """How many places hold the species: the estimate, and draws that lean to each side."""

    estimate: float
    low: Array
    high: Array


def _strata(places: pd.Series, checks: pd.DataFrame) -> list[tuple[float, pd.DataFrame]]:
    """Neighbouring levels, joined until each has enough checks: its places, and its checks."""
    levels = np.sort(checks.level.to_numpy())
    count = max(1, len(levels) // CHECKS_IN_A_STRATUM)
    edges = np.unique(levels[np.arange(1, count) * len(levels) // count])
    edges = edges[edges > levels.min(initial=np.iinfo(int).max)]
    sizes = np.bincount(np.searchsorted(edges, places.index, "right"), places.to_numpy(), len(edges) + 1)
    own = np.searchsorted(edges, checks.level, "right")
    return [(size, checks[own == number]) for number, size in enumerate(sizes) if size]


def _total(places: pd.Series, checks: pd.DataFrame, unseen: float, guess: float, rng: np.random.Generator) -> _Total:
    """Among some unchecked ``places``, by level. With no sure answer, their share is anything, and about ``guess``."""
    estimate = 0.0
    ends = np.zeros((2, DRAWS))
    for size, own in _strata(places, checks):
        weights = own.weight.to_numpy()
        answers = own.answer.to_numpy()
        sure = answers != UNSURE
        estimate += size * (np.average(answers[sure], weights=weights[sure]) if sure.any() else guess)
        if not len(own):
            ends[1] += size * rng.beta(unseen, 1 - unseen, DRAWS) if unseen < UNSEEN else size
            continue
        drawn = rng.exponential(size=(DRAWS, len(own))) * weights
        extra = rng.gamma(unseen * size / places.sum(), size=DRAWS) * (weights @ weights) / weights.sum()
        whole = drawn.sum(axis=1) + extra
        shares = np.array([drawn @ (answers == YES), drawn @ (answers != NO) + extra]) / whole
        ends += rng.binomial(round(size), shares.clip(0, 1))
    return _Total(estimate, *ends)


def _interval(estimate: float, low: Array, high: Array, whole: float = 1) -> Interval:
    """Of the share of a ``whole``."""
    if not whole:
        return Interval(np.nan, np.nan, np.nan)
    estimate /= whole
    ends = (np.quantile(low, TAIL) / whole, np.quantile(high, 1 - TAIL) / whole)
    return Interval(float(estimate), float(np.fmin(ends[0], estimate)), float(np.fmax(ends[1], estimate)))


def estimate_accuracy(population: pd.DataFrame, checks: pd.DataFrame, cutoff: float) -> Accuracy:
    """Both tables have each row's `level`, `in_no_file`, and `reaches`: the highest cut-off that would mark it.

    ``population`` counts the `places` of each kind, with the mark that a check has `fixed` and the truth that is
    `known`. ``checks`` have an `answer`, and a `weight` in proportion to the unchecked places that they stand for.
    """
    rng = np.random.default_rng(0)
    places = population.places.to_numpy()
    known = population.known.to_numpy()
    by_score = population.reaches.to_numpy() >= cutoff
    marked = np.where(population.fixed == UNKNOWN, by_score, population.fixed == YES)
    is_open = known == UNKNOWN
    in_no_file = population.in_no_file.to_numpy(bool)
    above = checks.reaches >= cutoff

    def total(rows: Array, own: pd.Series, unseen: float, guess: float) -> _Total:
        return _total(population[is_open & rows].groupby("level").places.sum(), checks[own], unseen, guess, rng)

    hits = total(by_score, above, UNSEEN, (1 + cutoff) / 2)
    missed = total(~by_score & ~in_no_file, ~above & ~checks.in_no_file, UNSEEN, 0)
    overlooked = total(~by_score & in_no_file, ~above & checks.in_no_file, UNSEEN_IN_NO_FILES, 0)
    # A check also sets the mark of the rest of its segment, of which any part may be the species.
    gained, lost = (places[is_open & (marked != by_score) & (marked == now)].sum() for now in (True, False))
    moved = gained * rng.random(DRAWS) - lost * rng.random(DRAWS)
    all_marks = places[marked].sum()
    found, unfound = (places[(known == YES) & (marked == now)].sum() for now in (True, False))

    def sides(low_or_high: str) -> tuple[Array, Array, Array]:
        """The species' places in all, marked and unmarked."""
        own = [getattr(each, low_or_high) for each in (hits, missed, overlooked)]
        shift = (gained - lost) / 2 if low_or_high == "estimate" else moved
        right = np.clip(found + own[0] + shift, found, all_marks)
        return found + unfound + sum(own), right, np.maximum(unfound + own[1] + own[2] - shift, unfound)

    amounts, right, wrong = zip(*map(sides, ("estimate", "low", "high")), strict=True)
    with np.errstate(invalid="ignore"):
        recall = _interval(
            right[0] / (right[0] + wrong[0]),
            np.nan_to_num(right[1] / (right[1] + wrong[2]), nan=0),
            np.nan_to_num(right[2] / (right[2] + wrong[1]), nan=1),
        )
    percent = places.sum() / 100
    return Accuracy(
        cutoff,
        _interval(right[0], right[1], right[2], all_marks),
        recall,
        _interval(amounts[0], amounts[1], amounts[2], percent),
        float(all_marks / percent),
        int(places[marked & is_open].sum()),
        len(checks),
    )


def cutoff_for(population: pd.DataFrame, checks: pd.DataFrame, wanted: float, usual: float) -> Accuracy | None:
    """At the lowest cut-off whose interval for precision lies above ``wanted``.

    One above the ``usual`` must still mark something unchecked, or it would be precise and useless.
    """
    found = (estimate_accuracy(population, checks, cutoff) for cutoff in CUTOFFS)
    reached = (each for each in found if each.precision.low >= wanted)
    return next((each for each in reached if each.unchecked_marks or each.cutoff <= usual), None)
