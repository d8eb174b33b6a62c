"""Newton's method for a penalised logistic regression with fractional targets."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from gmil_core.bags import Array


def information(design: Array, variance: Array, ridge: Array) -> Array:
    """Minus the Hessian: Σ p(1 − p) x xᵀ plus the penalty, kept invertible."""
    weighted = design * np.sqrt(variance).astype(design.dtype)[:, None]
    product = (weighted.T @ weighted).astype(float)
    return product + np.diag(ridge + 1e-8 + 10 * np.finfo(design.dtype).eps * product.diagonal())


def maximise_logistic(
    design: Array,
    successes: Array,
    start: Array,
    ridge: Array,
    *,
    trials: Array | float = 1.0,
    steps: int = 3,
    tol: float = 1e-13,
) -> Array:
    """Climb Σ successes·z − trials·log(1 + e^z) − Σ ridge·w²/2, where z = design @ w. Never descends."""

    def value(weights: Array, logits: Array) -> float:
        return float(successes @ logits - (trials * np.logaddexp(0, logits)).sum() - ridge @ weights**2 / 2)

    def times(vector: Array) -> Array:  # in the design's precision, or NumPy would copy it whole
        return (design @ vector.astype(design.dtype)).astype(float)

    weights = start
    logits = times(start)
    for _ in range(steps):
        p = expit(logits)
        current = value(weights, logits)
        gradient = (successes - trials * p).astype(design.dtype) @ design - ridge * weights
        direction = np.linalg.solve(information(design, trials * p * (1 - p), ridge), gradient)
        if gradient @ direction < tol:
            break
        change = times(direction)
        for size in 0.5 ** np.arange(60):
            if value(weights + size * direction, logits + size * change) > current:
                weights = weights + size * direction
                logits = logits + size * change
                break
        else:
            break
    return weights
