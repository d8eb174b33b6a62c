"""Which bag labels look wrong, judged by fits that did not see them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gmil_core.bags import UNKNOWN, Array, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.likelihood import without_labels


@dataclass(frozen=True)
class Doubts:
    """The estimated share of wrong labels, each label's chance of being one, and the fitted line (a, b)."""

    slip: float
    chances: Array
    line: tuple[float, ...] | None = None
    loss: float = 0.0  # how badly the line and the slip explain the labels


def can_judge(labels: Labels, constants: Constants) -> bool:
    """Held-out log-odds say nothing unless every fold has a negative bag."""
    return bool(labels.negative.sum() >= constants.tuning_folds)


def weigh_doubts(labels: Labels, log_odds: Array, constants: Constants) -> Doubts:
    """``log_odds`` of a yes must come from fits that did not see the bag. An unlabelled bag is never doubted."""
    chances = np.zeros(len(labels.sizes))
    if not can_judge(labels, constants):
        return Doubts(0.0, chances)
    doubts = _fit_slip(log_odds[labels.labelled], labels.positive[labels.labelled], constants)
    chances[labels.labelled] = doubts.chances
    return replace(doubts, chances=chances)


def without_doubted(labels: Labels, doubts: Doubts, constants: Constants) -> Labels:
    doubted = (doubts.chances > constants.doubted_above) & (labels.presence != UNKNOWN) & (doubts.slip > 0)
    return without_labels(labels, doubted)


def _fit_slip(log_odds: Array, positive: Array, constants: Constants) -> Doubts:
    """Fit P(labelled present) = slip + (1 − 2 slip) × sigmoid(a × held-out log-odds + b)."""
    sign = np.where(positive, 1, -1)

    def agreement(line: Array) -> Array:
        return expit(sign * (line[0] * log_odds + line[1]))

    def loss(line: Array, slip: float) -> float:
        penalty = constants.calibration_penalty * line @ line
        return float(penalty - np.log(slip + (1 - 2 * slip) * agreement(line) + 1e-300).sum())

    rarer = min(positive.mean(), 1 - positive.mean())
    possible = [slip for slip in constants.slips if slip <= constants.largest_slip_share_of_rarer * rarer]
    bounds = [constants.calibration_slopes, constants.calibration_intercepts]
    fits = {slip: minimize(loss, [1.0, 0.0], (slip,), method="L-BFGS-B", bounds=bounds) for slip in possible}
    slip = min(possible, key=lambda rate: fits[rate].fun + constants.evidence_for_slip * (rate > 0))
    right = agreement(fits[slip].x)
    own_kind = np.where(positive, positive.mean(), 1 - positive.mean())
    rate = np.maximum(slip, constants.usual_slip * np.minimum(1, own_kind / (1 - own_kind)))
    chances = rate * (1 - right) / (rate * (1 - right) + (1 - rate) * right)
    return Doubts(slip, chances, tuple(fits[slip].x.tolist()), fits[slip].fun)
