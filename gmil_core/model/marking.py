"""The remedy for marking too little.

"At least t" is satisfied by a bag's t clearest instances, so the likelihood has no reason to mark
the rest. It ranks them well all the same. What is missing is where to draw the line, and that is
one number: a boost to the logits of the bags said to hold the thing.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit

from gmil_core.bags import UNKNOWN, Array, Labels
from gmil_core.model.trained import Boost, TrainedModel

LARGEST_BOOST = 12.0
# Positive instances are taken to score above this share of the negative ones.
CLEAR_OF = 0.7
BASE_BOOST = 0.75
# The estimates are rough, and marking too little costs more F1 than marking as much too many.
LEAN = 0.75
LARGEST_RANGE_BOOST = 2.5
# How far, in logits, the boost is expected to be off before verdicts are seen.
BOOST_DOUBT = 1.0


def _shift_where(rising: Callable[[float], float]) -> float:
    if rising(0.0) >= 0:
        return 0.0
    return LARGEST_BOOST if rising(LARGEST_BOOST) <= 0 else float(brentq(rising, 0.0, LARGEST_BOOST, xtol=1e-3))


def _natural_gap(values: Array) -> float:
    """Otsu's threshold: the split that leaves the two groups furthest apart."""
    ordered = np.sort(values)
    below = np.arange(1, len(values))
    sums = ordered.cumsum()[:-1]
    above = len(values) - below
    split = (below * above * (sums / below - (ordered.sum() - sums) / above) ** 2).argmax()
    return float(ordered[split : split + 2].mean())


def _share_unlike(yes: Array, no: Array) -> float:
    """The share of ``yes`` scores that the distribution of ``no`` scores does not account for."""
    return float(np.clip(1 - np.mean(yes <= np.quantile(no, CLEAR_OF)) / CLEAR_OF, 0.0, 0.95))


def _range_boost(model: TrainedModel, logits: Array, labels: Labels) -> float:
    """The likelihood settles at the lower end of each stated range; this moves the total to their middles."""
    if not (stated := labels.low > 0).any():
        return 0.0
    middles = labels.middles[stated].sum()
    rows = np.repeat(stated, labels.sizes)

    def excess(boost: float) -> float:
        return float(replace(model, boost=Boost(ranged=boost)).infer(logits, labels).posterior[rows].sum() - middles)

    return LARGEST_RANGE_BOOST if excess(LARGEST_RANGE_BOOST) <= 0 else _shift_where(excess)


def boost_from_labels(model: TrainedModel, logits: Array, labels: Labels, held_out_logits: Array | None) -> Boost:
    """The middle one of three estimates, which fail in different ways.

    1. Within yes-bags the odds are higher than over all bags, by how rare yes-bags are.
    2. The line lies in the gap between the yes-bags' high and low logits.
    3. As many instances are marked as look unlike those of no-bags, on held-out data.
    """
    in_yes, in_no = (
        np.repeat(bags, labels.sizes) for bags in (labels.presence == 1, labels.labelled & ~labels.positive)
    )
    if in_yes.sum() < 2:
        return Boost(0.0, _range_boost(model, logits, labels))
    estimates = [BASE_BOOST - np.log(np.repeat(labels.positive, labels.sizes).mean()), -_natural_gap(logits[in_yes])]
    if held_out_logits is not None and in_no.any():
        share = _share_unlike(held_out_logits[in_yes], held_out_logits[in_no])
        estimates.append(
            _shift_where(
                lambda b: replace(model, boost=Boost(b)).infer(logits, labels).posterior[in_yes].mean() - share
            )
        )
    return Boost(float(np.clip(np.median(estimates) + LEAN, 0, LARGEST_BOOST)), _range_boost(model, logits, labels))


def boost_from_verdicts(model: TrainedModel, logits: Array, labels: Labels) -> Boost:
    """The likeliest boost given the verdicts. ``logits`` must come from weights that did not see them."""
    unchecked = labels.without_verdicts()
    checked = np.flatnonzero(labels.verdicts != UNKNOWN)

    def refined(boost: Boost, name: str) -> Boost:
        def surprise(value: float) -> float:
            q = replace(model, boost=replace(boost, **{name: value})).infer(logits, unchecked).posterior[checked]
            # The floor keeps one confidently missed call from deciding the matter.
            fit = np.log(0.03 + 0.94 * np.where(labels.verdicts[checked] == 1, q, 1 - q)).sum()
            return float(((value - getattr(boost, name)) / BOOST_DOUBT) ** 2 / 2 - fit)

        found = minimize_scalar(
            surprise, bounds=(-LARGEST_BOOST, LARGEST_BOOST), method="bounded", options={"xatol": 0.01}
        )
        return replace(boost, **{name: float(found.x)})

    boost = model.boost
    for name, bags in (("yes", labels.presence == 1), ("ranged", labels.low > 0)):
        if np.repeat(bags, labels.sizes)[checked].any():
            boost = refined(boost, name)
    return boost


def shift_to_total(logits: Array, total: float) -> float:
    """What to add to the logits so that their probabilities sum to ``total``, if they fall short of it."""
    return _shift_where(lambda shift: expit(logits + shift).sum() - total)
