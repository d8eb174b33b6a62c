"""Case 2: the chance of a yes rises smoothly with the count."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.special import expit, log_expit

from gmil_core.bags import Array
from gmil_core.model.labelers.base import Bounds, CountWeights, Labeler
from gmil_core.model.logistic import maximise_logistic


@dataclass(frozen=True)
class LogisticLabeler(Labeler):
    """φ(n) = sigmoid(intercept + slope × n)."""

    case: ClassVar[int] = 2
    title: ClassVar[str] = "A smooth rise"
    about: ClassVar[str] = "The more segments, the likelier a yes."
    m_step_needs_every_count: ClassVar[bool] = True
    RIDGE: ClassVar[float] = 1e-3  # clean labels would otherwise drive the slope to infinity
    SATURATED: ClassVar[float] = 37.0  # sigmoid rounds to 1 from here
    intercept: float
    slope: float

    @classmethod
    def rising_at(cls, threshold: int, table_size: int | None = None) -> LogisticLabeler:
        slope = 4 / np.sqrt(threshold)
        return cls(float(-slope * (threshold - 0.5)), float(slope))

    @classmethod
    def held_at(cls, threshold: int, table_size: int | None = None) -> LogisticLabeler:
        start = LogisticLabeler.rising_at(threshold)
        return _HeldLogistic(start.intercept, start.slope, threshold - 0.5)

    @property
    def saturation(self) -> int:
        return int(np.clip(np.ceil((self.SATURATED - self.intercept) / max(self.slope, 1e-9)), 0, 2**40))

    @property
    def no_log_ratio(self) -> float:
        return -self.slope

    def log_likelihood(self, counts: Array, yes: Array) -> Array:
        return log_expit(np.where(yes, 1, -1) * (self.intercept + self.slope * counts))

    def penalty(self) -> float:
        return self.RIDGE * (self.intercept**2 + self.slope**2) / 2

    def m_step(self, weights: CountWeights) -> LogisticLabeler:
        design = np.column_stack([np.ones(len(weights.yes)), np.arange(len(weights.yes))])
        total = weights.yes + weights.no
        ridge = np.full(2, self.RIDGE)
        fitted = maximise_logistic(design, weights.yes, self.parameters()[0], ridge, trials=total, steps=25)
        if fitted[1] >= 0:
            return self.with_parameters(fitted)
        # The objective is concave, so the best rising curve is then a flat one.
        flat = maximise_logistic(design[:, :1], weights.yes, fitted[:1], ridge[:1], trials=total, steps=25)
        return replace(self, intercept=float(flat[0]), slope=0.0)

    def parameters(self) -> tuple[Array, Bounds]:
        return np.array([self.intercept, self.slope]), [(-np.inf, np.inf), (0.0, np.inf)]

    def with_parameters(self, values: Array) -> LogisticLabeler:
        return LogisticLabeler(float(values[0]), float(values[1]))

    def gradient(self, parameters: Array, weights: CountWeights) -> Array:
        counts = np.arange(len(weights.yes))
        residual = weights.yes - (weights.yes + weights.no) * expit(self.intercept + self.slope * counts)
        return np.array([residual.sum(), residual @ counts - weights.no_excess]) - self.RIDGE * parameters


@dataclass(frozen=True)
class _HeldLogistic(LogisticLabeler):
    """Only its steepness is fitted."""

    FLATTEST: ClassVar[float] = 1e-3
    midpoint: float

    def m_step(self, weights: CountWeights) -> LogisticLabeler:
        design = np.arange(len(weights.yes))[:, None] - self.midpoint
        ridge = np.array([self.RIDGE * (1 + self.midpoint**2)])
        total = weights.yes + weights.no
        fitted = maximise_logistic(design, weights.yes, np.array([self.slope]), ridge, trials=total, steps=25)
        return self.with_parameters(np.maximum(fitted, self.FLATTEST))

    def parameters(self) -> tuple[Array, Bounds]:
        return np.array([self.slope]), [(self.FLATTEST, np.inf)]

    def with_parameters(self, values: Array) -> LogisticLabeler:
        return replace(self, intercept=float(-self.midpoint * values[0]), slope=float(values[0]))

    def gradient(self, parameters: Array, weights: CountWeights) -> Array:
        along = np.array([-self.midpoint, 1.0])
        return np.array([super().gradient(parameters[0] * along, weights) @ along])
