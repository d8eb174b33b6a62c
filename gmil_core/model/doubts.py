"""Which bag labels look wrong, judged by fits that did not see them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gmil_core.bags import Array

# Even careful labels are wrong now and then: this share of the rarer kind is assumed to be.
USUAL_SLIP = 0.02
SLIPS = (0.0, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.13, 0.16, 0.2)
# A slip rate is adopted only if it makes the labels this much likelier, in log-likelihood.
EVIDENCE_FOR_SLIP = 2.5


@dataclass(frozen=True)
class Doubts:
    """The estimated share of wrong labels, each label's chance of being one, and the fitted line (a, b)."""

    slip: float
    chances: Array
    line: tuple[float, ...] | None = None
    loss: float = 0.0  # how badly the line and the slip explain the labels


def weigh_doubts(log_odds: Array, positive: Array) -> Doubts:
    """Fit P(labelled present) = slip + (1 − 2 slip) × sigmoid(a × held-out log-odds + b)."""
    sign = np.where(positive, 1, -1)

    def agreement(line: Array) -> Array:
        return expit(sign * (line[0] * log_odds + line[1]))

    def loss(line: Array, slip: float) -> float:
        return float(0.05 * line @ line - np.log(slip + (1 - 2 * slip) * agreement(line) + 1e-300).sum())

    rarer = min(positive.mean(), 1 - positive.mean())
    possible = [slip for slip in SLIPS if slip <= 0.8 * rarer]  # the rarer kind cannot be all slips
    fits = {
        slip: minimize(loss, [1.0, 0.0], (slip,), method="L-BFGS-B", bounds=[(0.01, 10), (-30, 30)])
        for slip in possible
    }
    slip = min(possible, key=lambda rate: fits[rate].fun + EVIDENCE_FOR_SLIP * (rate > 0))
    right = agreement(fits[slip].x)
    own_kind = np.where(positive, positive.mean(), 1 - positive.mean())
    rate = np.maximum(slip, USUAL_SLIP * np.minimum(1, own_kind / (1 - own_kind)))
    return Doubts(
        slip,
        rate * (1 - right) / (rate * (1 - right) + (1 - rate) * right),
        tuple(fits[slip].x.tolist()),
        fits[slip].fun,
    )


def area_under_curve(scores: Array, positive: Array) -> float:
    """The chance that a positive bag outscores a negative one."""
    others = np.sort(scores[~positive])
    beaten = sum(np.searchsorted(others, scores[positive], side) for side in ("left", "right"))
    return float(np.mean(beaten) / (2 * len(others)))
