"""How much to mark.

"At least t" is satisfied by a bag's t clearest instances, so the likelihood has no reason to mark the rest.
The share of the yes-bags that is the target is estimated from how they differ from the no-bags, and a boost to
their logits marks that much.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from gmil_core.bags import Array, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.likelihood import range_middles
from gmil_core.model.neighbours import steps_from_found
from gmil_core.model.trained import Boost, TrainedModel


def shift_where(rising: Callable[[float], float], largest: float) -> float:
    if rising(-largest) >= 0:
        return -largest
    return largest if rising(largest) <= 0 else float(brentq(rising, -largest, largest, xtol=1e-2))


def natural_gap(values: Array) -> float:
    """The middle of the gap at Otsu's threshold: the split that leaves the two groups furthest apart."""
    from skimage.filters import threshold_otsu  # slow to load, and applying a model does not need it

    levels, counts = np.unique(values, return_counts=True)
    if len(levels) == 1:
        return float(levels[0])
    below = np.searchsorted(levels, threshold_otsu(hist=(counts, levels)))
    return float(levels[below : below + 2].mean())


def share_above_gap(values: Array) -> float:
    return float(np.mean(values > natural_gap(values)))


def gap_width(values: Array) -> float:
    """How much empty space there is at the natural gap, in standard deviations."""
    return float(2 * np.abs(values - natural_gap(values)).min() / (values.std() + 1e-9))


def excess_share(scores: Array, inside: Array, outside: Array, ratio: float = 1.0) -> float:
    """By how much high scores are commoner inside, down to the score at which they are ``ratio`` times as common."""
    from sklearn.metrics import roc_curve  # slow to load, and applying a model does not need it

    either = inside | outside
    outside_above, inside_above, _ = roc_curve(inside[either], scores[either])
    return float((inside_above - outside_above)[np.argmax(inside_above - ratio * outside_above)])


def share_unlike(inside: Array, outside: Array, level: float) -> float:
    """The share of ``inside`` that ``outside`` does not account for, if the target outscores ``level`` of that."""
    return float(1 - np.mean(inside <= np.quantile(outside, level)) / level)


def _shift_to_mark(model: TrainedModel, name: str, logits: Array, labels: Labels, bags: Array, share: float) -> float:
    chosen = labels.take(np.flatnonzero(bags))
    own = logits[np.repeat(bags, labels.sizes)]

    def surplus(shift: float) -> float:
        boost = replace(model.boost, **dict.fromkeys((name, "found"), shift))
        posterior = replace(model, boost=boost).infer(own, chosen).posterior
        return float(np.quantile(posterior, 1 - min(share, model.constants.largest_positive_share)) - 0.5)

    return max(shift_where(surplus, model.constants.largest_boost), model.constants.lowest_boost)


def boost_to_mark(model: TrainedModel, logits: Array, labels: Labels, share: float) -> Boost:
    """Under which that share of the plain yes-bags is marked, and stated amounts come to their ranges' middles."""
    boost = model.boost
    if (plain := labels.holding & ~labels.ranged).any():
        shift = _shift_to_mark(model, "yes", logits, labels, plain, share)
        boost = replace(boost, yes=shift, found=shift)
    if (stated := labels.low > 0).any():
        # "0-10%" says little of how much; the estimated share then decides, up to the range's centre.
        size = labels.sizes[stated].sum()
        middle = range_middles(labels, model.constants)[stated].sum() / size
        centre = (labels.low + np.minimum(labels.high, labels.sizes))[stated].sum() / 2 / size
        shift = _shift_to_mark(model, "ranged", logits, labels, stated, max(middle, min(share, centre)))
        boost = replace(boost, ranged=float(np.clip(shift, 0, model.constants.largest_range_boost)))
    return boost


def learn_nearness(marked: Array, labels: Labels, constants: Constants) -> tuple[float, float]:
    """The log-odds by which marks are commoner beside a known positive, and over how many steps that fades."""
    from sklearn.linear_model import LogisticRegression

    steps = steps_from_found(labels)
    rows = (steps > 0) & (steps < 1e8)
    if not marked[rows].any() or marked[rows].all():
        return 0.0, 1.0
    fits = []
    for reach in constants.nearness_reaches:
        nearness = np.exp(-steps[rows, None] / reach)
        line = LogisticRegression().fit(nearness, marked[rows])
        evidence = line.predict_log_proba(nearness)[np.arange(rows.sum()), 1 * marked[rows]].sum()
        fits.append((evidence, max(0.0, float(line.coef_[0, 0])), reach))
    return max(fits)[1:]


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
