"""How much to mark, from file labels alone.

"At least t" is satisfied by a bag's t clearest instances, so the likelihood has no reason to mark the rest.
The share of the yes-bags that is the target is estimated from how they differ from the no-bags, and a boost to
their logits marks that much.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from skimage.filters import threshold_otsu
from sklearn.metrics import roc_curve

from gmil_core.bags import Array, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.fit.likelihood import range_middles
from gmil_core.model.trained import Boost, TrainedModel

LARGEST_SHIFT = 12.0  # logits
LOWEST_BOOST = -4.0  # where the count rule alone marks enough, none would be low enough
LARGEST_SHARE = 0.95


def rows_of_kind(kind: Array, labels: Labels) -> Array:
    return np.repeat(kind, labels.sizes)


def natural_gap(values: Array) -> float:
    """The middle of the gap at Otsu's threshold: the split that leaves the two groups furthest apart."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) == 1:
        return float(levels[0])
    below = np.searchsorted(levels, threshold_otsu(hist=(counts, levels)))
    return float(levels[below : below + 2].mean())


def share_above_gap(values: Array) -> float:
    return float(np.mean(values > natural_gap(values)))


def _gap_width(values: Array) -> float:
    """How much empty space there is at the natural gap, in standard deviations."""
    return float(2 * np.abs(values - natural_gap(values)).min() / (values.std() + 1e-9))


def _excess(scores: Array, yes: Array, no: Array, ratio: float = 1.0) -> float:
    """By how much high scores are commoner in ``yes``, down to where they are only ``ratio`` times as common."""
    above_in_no, above_in_yes, _ = roc_curve(yes[yes | no], scores[yes | no])
    return float((above_in_yes - above_in_no)[np.argmax(above_in_yes - ratio * above_in_no)])


def _standing_out(held_out: Array, labels: Labels, constants: Constants) -> float:
    """The share of the yes-pictures that lies above a cliff among their best logits; 0 unless most have such a cliff.

    A distant animal is too few segments for Otsu's threshold to find, and each picture's own background would pass
    for more of it.
    """
    drops = []
    for bag in np.flatnonzero(labels.positive & (labels.sizes > 1)):
        own = np.sort(held_out[labels.offsets[bag] : labels.offsets[bag + 1]])[::-1]
        drops.append(-np.diff(own[: 2 + int(constants.rare_share * len(own))]))
    if not (counts := [1 + each.argmax() for each in drops if each.max() > constants.cliff]):
        return 0.0
    return float(np.mean(counts) / labels.sizes[labels.positive].mean()) * (2 * len(counts) > len(drops))


def target_share(model: TrainedModel, views: Sequence[Array], labels: Labels, prior: Array | None) -> float:
    """How much of the yes-bags is the target: what lies above the gap in their logits, within bounds.

    The lower bound is their excess of high logits over the no-bags. A fit memorises some background, and held-out
    fits miss some of the target, so the ``views`` are both, the fit's own first.
    """
    constants = model.constants
    yes, no = (rows_of_kind(kind, labels) for kind in (labels.positive, labels.negative))
    fitted = views[0]
    if all(_gap_width(logits[yes]) > constants.clear_gap for logits in views):
        return share_above_gap(fitted[yes])
    if labels.cover and len(views) > 1 and (share := _standing_out(views[-1], labels, constants)):
        return share
    needed = float(model.infer(fitted, labels).posterior[yes].mean())
    if not no.any():
        return needed
    if model.threshold == 1:  # a soft labeler's posterior says little of how much there is
        needed = min(needed, labels.positive.sum() / yes.sum())
    excess = float(np.mean([_excess(logits, yes, no) for logits in views]))
    if excess < constants.rare_share:  # the background that came with a rare target would swamp it
        scores = [fitted] if prior is None else [fitted, prior]
        ratio = constants.rare_ratio * (1 if prior is None else 1.5)  # stricter for the larger of two estimates
        return max(needed, *(_excess(each, yes, no, ratio) for each in scores))
    gap = constants.gap_allowance * share_above_gap(fitted[yes])
    # No more is marked than the no-bags' lower logits leave unexplained.
    level = constants.negatives_outscored
    unlike = float(1 - np.mean(fitted[yes] <= np.quantile(fitted[no], level)) / level)
    return max(needed, excess, min(gap, unlike, excess / max(1 - excess, excess)))


def shift_to_mark(model: TrainedModel, logits: Array, labels: Labels, bags: Array, share: float) -> float:
    """What to add to the logits of these bags, so that this share of them is marked."""
    chosen = labels.take(np.flatnonzero(bags))
    own = logits[rows_of_kind(bags, labels)]

    def surplus(shift: float) -> float:
        return float(np.quantile(model.infer(own + shift, chosen).posterior, 1 - min(share, LARGEST_SHARE)) - 0.5)

    if surplus(LOWEST_BOOST) >= 0:
        return LOWEST_BOOST
    return LARGEST_SHIFT if surplus(LARGEST_SHIFT) <= 0 else brentq(surplus, LOWEST_BOOST, LARGEST_SHIFT, xtol=1e-2)


def with_boost(model: TrainedModel, logits: Array, labels: Labels, share: float) -> TrainedModel:
    """So that this share of the plain yes-bags is marked, and stated amounts come to their ranges' middles."""
    yes = ranged = 0.0
    if (plain := labels.presence == 1).any():
        yes = shift_to_mark(model, logits, labels, plain, share)
    if (stated := (labels.low > 0) & ~labels.has_cover).any():
        # "0-10%" says little of how much; the estimated share then decides, up to the range's centre.
        size = labels.sizes[stated].sum()
        middle = range_middles(labels)[stated].sum() / size
        centre = (labels.low + np.minimum(labels.high, labels.sizes))[stated].sum() / 2 / size
        shift = shift_to_mark(model, logits, labels, stated, max(middle, min(share, centre)))
        ranged = float(np.clip(shift, 0, model.constants.largest_range_boost))
    return replace(model, boost=Boost(yes, ranged, found=yes))


def rise_to_mark(held_out: Array, posterior: Array) -> float:
    """What to add to held-out logits so that those above 0 have the best F1, if the posterior is the truth."""
    ranked = np.argsort(-held_out)
    f1 = posterior[ranked].cumsum() / (np.arange(1, len(ranked) + 1) + posterior.sum())
    last = int(f1.argmax())
    return float(np.clip(-held_out[ranked[last : last + 2]].mean(), -LARGEST_SHIFT, LARGEST_SHIFT))


def raised_for_new_bags(model: TrainedModel, rise: float) -> TrainedModel:
    """The intercept rises, and bags that have a boost have the rise taken back."""
    fit = replace(model.fit, weights=np.append(model.fit.weights[:-1], model.fit.weights[-1] + rise))
    boost = replace(model.boost, labelled=model.boost.labelled - rise, found=model.boost.found - rise)
    return replace(model, fit=fit, boost=boost)
