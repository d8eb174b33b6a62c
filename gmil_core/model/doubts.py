"""Which bag labels look wrong, judged by fits that did not see them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit

from gmil_core.bags import UNKNOWN, Array, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.folds import FOLDS
from gmil_core.model.likelihood import DOUBTED_ABOVE, without_labels

LARGEST_SLIP = 0.2
EVIDENCE_FOR_SLIP = 2.5  # in log-likelihood: about what chance gives one time in eighty
# These keep the line from log-odds to labels rising, and finite when the labels separate cleanly.
LINE_PENALTY = 0.05
LINE_BOUNDS = [(0.01, 10.0), (-30.0, 30.0)]


@dataclass(frozen=True)
class Doubts:
    """The estimated share of wrong labels, each label's chance of being one, and the fitted line (a, b)."""

    slip: float
    chances: Array
    line: tuple[float, ...] | None = None
    loss: float = 0.0  # how badly the line and the slip explain the labels


def without_doubted(labels: Labels, doubts: Doubts) -> Labels:
    return without_labels(labels, (doubts.chances > DOUBTED_ABOVE) & (labels.presence != UNKNOWN) & (doubts.slip > 0))


def weigh_doubts(labels: Labels, log_odds: Array, constants: Constants) -> Doubts:
    """Fit P(labelled yes) = slip + (1 − 2 slip) × sigmoid(a × log-odds + b). An unlabelled bag is never doubted."""
    chances = np.zeros(len(labels.sizes))
    if labels.negative.sum() < FOLDS:  # held-out log-odds say nothing unless every fold has a no
        return Doubts(0.0, chances)
    positive = labels.positive[labels.labelled]
    signed = np.column_stack([log_odds[labels.labelled], np.ones(len(positive))]) * np.where(positive, 1, -1)[:, None]

    def loss(values: Array) -> tuple[float, Array]:
        line = values[:2]
        slip = values[2]
        right = expit(signed @ line)
        written = slip + (1 - 2 * slip) * right + 1e-300
        slope = 2 * LINE_PENALTY * line - (1 - 2 * slip) * (right * (1 - right) / written) @ signed
        return LINE_PENALTY * line @ line - np.log(written).sum(), np.append(slope, ((2 * right - 1) / written).sum())

    def fit(slip: float) -> OptimizeResult:
        return minimize(loss, [1.0, 0.0, slip], jac=True, method="L-BFGS-B", bounds=[*LINE_BOUNDS, (slip / 20, slip)])

    own_kind = np.where(positive, positive.mean(), 1 - positive.mean())
    strict = fit(0.0)
    forgiving = fit(min(LARGEST_SLIP, 0.8 * own_kind.min()))
    best = forgiving if forgiving.fun + EVIDENCE_FOR_SLIP < strict.fun else strict
    right = expit(signed @ best.x[:2])
    rate = np.maximum(best.x[2], constants.label_noise * np.minimum(1, own_kind / (1 - own_kind)))
    chances[labels.labelled] = rate * (1 - right) / (rate * (1 - right) + (1 - rate) * right)
    return Doubts(float(best.x[2]), chances, tuple(best.x[:2].tolist()), best.fun)
