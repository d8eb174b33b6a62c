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

from gmil_core.bags import Array, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.likelihood import range_middles
from gmil_core.model.trained import Boost, TrainedModel


def _shift_where(rising: Callable[[float], float], largest: float) -> float:
    if rising(0.0) >= 0:
        return 0.0
    return largest if rising(largest) <= 0 else float(brentq(rising, 0.0, largest, xtol=1e-3))


def natural_gap(values: Array) -> float:
    """The middle of the gap at Otsu's threshold: the split that leaves the two groups furthest apart."""
    from skimage.filters import threshold_otsu  # slow to load, and applying a model does not need it

    levels, counts = np.unique(values, return_counts=True)
    if len(levels) == 1:
        return float(levels[0])
    below = np.searchsorted(levels, threshold_otsu(hist=(counts, levels)))
    return float(levels[below : below + 2].mean())


def _share_unlike(yes: Array, no: Array, constants: Constants) -> float:
    """The share of ``yes`` scores that the distribution of ``no`` scores does not account for."""
    level = constants.negatives_outscored
    return float(np.clip(1 - np.mean(yes <= np.quantile(no, level)) / level, 0.0, constants.largest_positive_share))


def _range_boost(model: TrainedModel, logits: Array, labels: Labels) -> float:
    """The likelihood settles at the lower end of each stated range; this moves the total to their middles."""
    if not (stated := labels.low > 0).any():
        return 0.0
    constants = model.constants
    middles = range_middles(labels, constants)[stated].sum()
    rows = np.repeat(stated, labels.sizes)

    def excess(boost: float) -> float:
        return float(replace(model, boost=Boost(ranged=boost)).infer(logits, labels).posterior[rows].sum() - middles)

    if excess(constants.largest_range_boost) <= 0:
        return constants.largest_range_boost
    return _shift_where(excess, constants.largest_boost)


def boost_from_labels(model: TrainedModel, logits: Array, labels: Labels, held_out_logits: Array | None) -> Boost:
    """The middle one of three estimates, which fail in different ways.

    1. Within yes-bags the odds are higher than over all bags, by how rare yes-bags are.
    2. The line lies in the gap between the yes-bags' high and low logits.
    3. As many instances are marked as look unlike those of no-bags, on held-out data.
    """
    constants = model.constants
    in_yes = np.repeat(labels.presence == 1, labels.sizes)
    in_no = np.repeat(labels.negative, labels.sizes)
    ranged = _range_boost(model, logits, labels)
    if in_yes.sum() < 2:
        return Boost(0.0, ranged)
    rarity = -np.log(np.repeat(labels.positive, labels.sizes).mean())
    estimates = [constants.base_boost + rarity, -natural_gap(logits[in_yes])]
    if held_out_logits is not None and in_no.any():
        share = _share_unlike(held_out_logits[in_yes], held_out_logits[in_no], constants)

        def excess(boost: float) -> float:
            return float(replace(model, boost=Boost(boost)).infer(logits, labels).posterior[in_yes].mean() - share)

        estimates.append(_shift_where(excess, constants.largest_boost))
    yes = np.clip(np.median(estimates) + constants.extra_boost_for_recall, 0, constants.largest_boost)
    return Boost(float(yes), ranged)


def boost_from_verdicts(model: TrainedModel, logits: Array, labels: Labels) -> Boost:
    """The likeliest boost given the verdicts. ``logits`` must come from weights that did not see them."""
    constants = model.constants
    unchecked = labels.without_verdicts()
    checked = np.flatnonzero(labels.checked)

    def refined(boost: Boost, name: str) -> Boost:
        def surprise(value: float) -> float:
            q = replace(model, boost=replace(boost, **{name: value})).infer(logits, unchecked).posterior[checked]
            agreement = np.where(labels.verdicts[checked] == 1, q, 1 - q)
            fit = np.log(constants.verdict_slip + (1 - 2 * constants.verdict_slip) * agreement).sum()
            return float(((value - getattr(boost, name)) / constants.boost_uncertainty) ** 2 / 2 - fit)

        bounds = (-constants.largest_boost, constants.largest_boost)
        found = minimize_scalar(surprise, bounds=bounds, method="bounded", options={"xatol": 0.01})
        return replace(boost, **{name: float(found.x)})

    boost = model.boost
    for name, bags in (("yes", labels.presence == 1), ("ranged", labels.low > 0)):
        if np.repeat(bags, labels.sizes)[checked].any():
            boost = refined(boost, name)
    return boost


def shift_to_total(logits: Array, total: float, constants: Constants) -> float:
    """What to add to the logits so that their probabilities sum to ``total``, if they fall short of it."""
    return _shift_where(lambda shift: expit(logits + shift).sum() - total, constants.largest_boost)
