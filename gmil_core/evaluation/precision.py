"""A cut-off with a stated precision, from a random sample of segments stratified by score."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv

from gmil_core.bags import Array

# The cut-offs on offer. Stratum h holds the scores from CUTOFFS[h] up to the next.
CUTOFFS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
# Each interval is at 98%, which pays for choosing among cut-offs and looking more than once. It is reported as 95%.
TAIL = 0.01
FEWEST_MARKED = 20
FIRST_SAMPLE = 60
FEWEST_MORE = 20
MOST_MORE = 200


@dataclass(frozen=True)
class Estimate:
    """``precision`` is among the sure answers. The ``unsure`` count as wrong in ``low``, and as right in ``high``."""

    cutoff: float
    segments: int
    checked: int
    precision: float
    low: float
    high: float
    unsure: int = 0


@dataclass(frozen=True)
class Advice:
    """``status`` is "reached", "more" (check ``more`` further segments for this cut-off), "unreachable", or
    "unsure" (no more checks can reach it while the unsure ones stand).
    """

    status: str
    estimate: Estimate
    more: int = 0


def stratify(scores: Array, eligible: Array, rng: np.random.Generator) -> list[Array]:
    """Each stratum's segments in random order, so that any first few are a random sample."""
    stratum = np.searchsorted(CUTOFFS, scores, side="right") - 1
    return [rng.permutation(np.flatnonzero(eligible & (stratum == h))) for h in range(len(CUTOFFS))]


def allocate(sizes: Array, drawn: Array, more: int, cutoff: float | None = None) -> Array:
    """How many to have drawn from each stratum: in proportion above ``cutoff``, or to serve every cut-off."""
    above = np.maximum(np.cumsum(sizes[::-1])[::-1], 1)
    weight = sizes * (np.cumsum(1 / above) if cutoff is None else np.array(CUTOFFS) >= cutoff)
    drawn = drawn.copy()
    for _ in range(min(more, int((sizes - drawn)[weight > 0].sum()))):
        need = np.where(drawn == 0, np.inf, weight / (drawn + 0.5))  # every stratum gets one first
        drawn[np.argmax(np.where((drawn < sizes) & (weight > 0), need, -1))] += 1
    return drawn


def _interval(precision: float, effective: float) -> tuple[float, float]:
    """Clopper and Pearson's, at an effective sample size (as Korn and Graubard do for surveys)."""
    hits = precision * effective
    misses = (1 - precision) * effective
    low = betaincinv(hits, misses + 1, TAIL) if hits > 1e-9 else 0.0
    return float(low), float(betaincinv(hits + 1, misses, 1 - TAIL)) if misses > 1e-9 else 1.0


def _estimate(cutoff: float, sizes: Array, drawn: Array, hits: Array) -> Estimate:
    share = sizes / sizes.sum()
    rate = hits / drawn
    precision = float(np.clip(share @ rate, 0, 1))
    open_ = drawn < sizes
    settled = float(share[~open_] @ rate[~open_])
    low = settled
    high = settled
    if open_.any():  # a stratum checked in full has no sampling error
        part = share[open_].sum()
        weights = share[open_] / part
        ends = _interval(float(np.clip(weights @ rate[open_], 0, 1)), 1 / (weights**2 / drawn[open_]).sum())
        unseen = (sizes - drawn).sum() / sizes.sum()
        certain = hits.sum() / sizes.sum()
        low = max(settled + part * ends[0], certain)
        high = min(settled + part * ends[1], certain + unseen)
    return Estimate(cutoff, int(sizes.sum()), int(drawn.sum()), precision, float(low), float(min(high, 1)))


def _with_unsure(cutoff: float, sizes: Array, drawn: Array, hits: Array, unsure: Array) -> Estimate:
    worst = _estimate(cutoff, sizes, drawn, hits)
    if not unsure.any():
        return worst
    weights = sizes / drawn
    sure = float(weights @ (drawn - unsure))
    high = _estimate(cutoff, sizes, drawn, hits + unsure).high
    return replace(worst, precision=float(weights @ hits) / sure if sure else 0.0, high=high, unsure=int(unsure.sum()))


def estimates(sizes: Array, drawn: Array, hits: Array, unsure: Array | None = None) -> list[Estimate]:
    """For each cut-off that marks something of its own, lowest first."""
    counts = (sizes, drawn, hits, np.zeros_like(hits) if unsure is None else unsure)
    return [
        _with_unsure(cutoff, *(values[h:][sizes[h:] > 0] for values in counts))
        for h, cutoff in enumerate(CUTOFFS)
        if sizes[h]
    ]


def _at_worst(estimate: Estimate) -> float:
    """About what precision is if every unsure one is wrong."""
    return estimate.precision * (1 - estimate.unsure / estimate.checked)


def _still_needed(estimate: Estimate, wanted: float) -> int:
    """If precision stays as it seems, how many more checks would lift the interval's lower end to ``wanted``."""
    for more in range(FEWEST_MORE, MOST_MORE, 10):
        if _interval(_at_worst(estimate), estimate.checked + more)[0] >= wanted:
            break
    return min(more if _at_worst(estimate) > wanted else 2 * FEWEST_MORE, estimate.segments - estimate.checked)


def advise(found: Sequence[Estimate], wanted: float) -> Advice:
    # A cut-off that marks next to nothing would be precise and useless.
    found = [each for each in found if each.segments >= min(FEWEST_MARKED, found[0].segments / 4)]
    if reached := [each for each in found if each.low >= wanted]:
        return Advice("reached", reached[0])
    if not (possible := [each for each in found if each.high >= wanted]):
        return Advice("unreachable", max(found, key=lambda each: each.high))
    best = min(possible, key=lambda each: (_at_worst(each) <= wanted, _still_needed(each, wanted), -each.precision))
    if best.unsure and (best.checked == best.segments or _at_worst(best) <= wanted < best.precision):
        return Advice("unsure", best)
    return Advice("more", best, _still_needed(best, wanted))
