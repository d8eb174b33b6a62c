"""Which bag labels look wrong, judged by fits that did not see them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit

from gmil_core.bags import UNKNOWN, Array, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.fit.folds import FOLDS
from gmil_core.model.fit.likelihood import DOUBTED_ABOVE, without_labels

LARGEST_LABEL_NOISE = 0.2
EVIDENCE_FOR_LABEL_NOISE = 2.5  # in log-likelihood: about what chance gives one time in eighty
# These keep the line from log-odds to labels rising, and finite when the labels separate cleanly.
LINE_PENALTY = 0.05
LINE_BOUNDS = [(0.01, 10.0), (-30.0, 30.0)]


@dataclass(frozen=True)
class LabelNoise:
    """The estimated share of wrong labels, each label's chance of being one, and the fitted line (a, b)."""

    label_noise: float
    chances: Array
    line: tuple[float, ...] | None = None
    loss: float = 0.0  # how badly the line and the label noise explain the labels


def without_doubted(labels: Labels, doubts: LabelNoise) -> Labels:
    return without_labels(
        labels, (doubts.chances > DOUBTED_ABOVE) & (labels.presence != UNKNOWN) & (doubts.label_noise > 0)
    )


def estimate_label_noise(labels: Labels, log_odds: Array, constants: Constants) -> LabelNoise:
    """Fit P(labelled yes) = ε + (1 − 2ε) × sigmoid(a × log-odds + b), where ε is the label noise."""
    chances = np.zeros(len(labels.sizes))
    if labels.negative.sum() < FOLDS:  # held-out log-odds say nothing unless every fold has a no
        return LabelNoise(0.0, chances)
    positive = labels.positive[labels.labelled]
    signed = np.column_stack([log_odds[labels.labelled], np.ones(len(positive))]) * np.where(positive, 1, -1)[:, None]

    def loss(values: Array) -> tuple[float, Array]:
        line = values[:2]
        label_noise = values[2]
        right = expit(signed @ line)
        written = label_noise + (1 - 2 * label_noise) * right + 1e-300
        slope = 2 * LINE_PENALTY * line - (1 - 2 * label_noise) * (right * (1 - right) / written) @ signed
        return LINE_PENALTY * line @ line - np.log(written).sum(), np.append(slope, ((2 * right - 1) / written).sum())

    def fit(label_noise: float) -> OptimizeResult:
        return minimize(
            loss,
            [1.0, 0.0, label_noise],
            jac=True,
            method="L-BFGS-B",
            bounds=[*LINE_BOUNDS, (label_noise / 20, label_noise)],
        )

    own_kind = np.where(positive, positive.mean(), 1 - positive.mean())
    strict = fit(0.0)
    forgiving = fit(min(LARGEST_LABEL_NOISE, 0.8 * own_kind.min()))
    best = forgiving if forgiving.fun + EVIDENCE_FOR_LABEL_NOISE < strict.fun else strict
    right = expit(signed @ best.x[:2])
    rate = np.maximum(best.x[2], constants.usual_label_noise * np.minimum(1, own_kind / (1 - own_kind)))
    chances[labels.labelled] = rate * (1 - right) / (rate * (1 - right) + (1 - rate) * right)
    return LabelNoise(float(best.x[2]), chances, tuple(best.x[:2].tolist()), best.fun)
