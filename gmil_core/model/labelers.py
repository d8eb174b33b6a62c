"""The three cases of the labeler φ(n) = P(yes | n positive instances). None ever falls as n grows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from scipy.special import expit, log_expit

from gmil_core.bags import Array
from gmil_core.model.logistic import maximise_logistic

Bounds = list[tuple[float, float]]


@dataclass(frozen=True)
class CountWeights:
    """δ_n and τ_n: posterior weight on each count, summed over the yes-bags and over the no-bags."""

    yes: Array
    no: Array
    no_excess: float = 0.0  # expected instances of no-bags beyond the last count


class Labeler(ABC):
    """An immutable φ. The defaults here suit a labeler with no continuous parameter."""

    case: ClassVar[int]

    @abstractmethod
    def log_likelihood(self, counts: Array, yes: Array) -> Array:
        """log φ(n) where ``yes``, else log(1 − φ(n))."""

    @property
    @abstractmethod
    def saturation(self) -> int:
        """From this count up, φ is constant and log(1 − φ) changes by ``no_log_ratio`` a step."""

    @property
    def no_log_ratio(self) -> float:
        return 0.0

    def phi(self, counts: ArrayLike) -> Array:
        return np.exp(self.log_likelihood(np.asarray(counts), np.array(True)))

    def half_point(self, largest: int) -> int:
        """The smallest count from 1 up at which yes is at least as likely as no."""
        return 1 + int((self.phi(np.arange(1, largest)) < 0.5).sum())

    def penalty(self) -> float:
        return 0.0

    def m_step(self, weights: CountWeights) -> Labeler:
        return self

    def parameters(self) -> tuple[Array, Bounds]:
        """The labeler as a point in a box, for the quasi-Newton solver."""
        return np.zeros(0), []

    def with_parameters(self, values: Array) -> Labeler:
        return self

    def gradient(self, parameters: Array, weights: CountWeights) -> Array:
        """Of the penalised log-likelihood, with respect to ``parameters``."""
        return np.zeros(0)


@dataclass(frozen=True)
class TableLabeler(Labeler):
    """Case 1: φ(n) = values[n], and the last value for every larger n."""

    case: ClassVar[int] = 1
    EDGE: ClassVar[float] = 1e-9  # EM can never leave exactly 0 or 1
    STEP_SUM: ClassVar[float] = 20.0  # puts the parameters on about the scale of the solver's steps in w
    values: tuple[float, ...]

    @classmethod
    def rising_at(cls, threshold: int, last: int) -> TableLabeler:
        return cls(tuple(0.05 if n < min(threshold, last) else 0.95 for n in range(last + 1)))

    @property
    def saturation(self) -> int:
        return len(self.values) - 1

    def log_likelihood(self, counts: Array, yes: Array) -> Array:
        phi = np.array(self.values)[np.minimum(counts, self.saturation).astype(int)]
        return np.where(yes, np.log(phi), np.log1p(-phi))

    def _pooled(self, weight: Array) -> Array:
        return np.bincount(np.minimum(np.arange(len(weight)), self.saturation), weight, len(self.values))

    def m_step(self, weights: CountWeights) -> TableLabeler:
        yes = self._pooled(weights.yes)
        no = self._pooled(weights.no)
        seen = np.flatnonzero(yes + no > 1e-100)
        if not len(seen):
            return self
        fitted = isotonic_regression(yes[seen] / (yes + no)[seen], weights=(yes + no)[seen]).x
        filled = np.interp(np.arange(len(self.values)), seen, fitted)  # counts that no bag reaches
        return TableLabeler(tuple(np.clip(filled, self.EDGE, 1 - self.EDGE).tolist()))

    def parameters(self) -> tuple[Array, Bounds]:
        # The steps from 0 through the table to 1: keeping each at 0 or more keeps φ rising.
        steps = np.diff(self.values, prepend=0.0, append=1.0)
        ends = [(self.EDGE * self.STEP_SUM, np.inf)]
        return self.STEP_SUM * steps, ends + [(0.0, np.inf)] * self.saturation + ends

    def with_parameters(self, values: Array) -> TableLabeler:
        return TableLabeler(tuple((np.cumsum(values[:-1]) / values.sum()).tolist()))

    def gradient(self, parameters: Array, weights: CountWeights) -> Array:
        phi = np.array(self.values)
        slope = self._pooled(weights.yes) / phi - self._pooled(weights.no) / (1 - phi)
        return (np.append(np.cumsum(slope[::-1])[::-1], 0.0) - slope @ phi) / parameters.sum()


@dataclass(frozen=True)
class LogisticLabeler(Labeler):
    """Case 2: φ(n) = sigmoid(intercept + slope × n)."""

    case: ClassVar[int] = 2
    RIDGE: ClassVar[float] = 1e-3  # clean labels would otherwise drive the slope to infinity
    SATURATED: ClassVar[float] = 37.0  # sigmoid rounds to 1 from here
    intercept: float
    slope: float

    @classmethod
    def rising_at(cls, threshold: int) -> LogisticLabeler:
        slope = 4 / np.sqrt(threshold)
        return cls(float(-slope * (threshold - 0.5)), float(slope))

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
class ThresholdLabeler(Labeler):
    """Case 3: yes exactly when n ≥ threshold.

    Its published M-step cannot move: the posterior gives no weight to counts that contradict the
    current threshold. ``fitting.search_threshold`` compares fitted likelihoods instead.
    """

    case: ClassVar[int] = 3
    threshold: int

    @property
    def saturation(self) -> int:
        return self.threshold

    def half_point(self, largest: int) -> int:
        return self.threshold

    def log_likelihood(self, counts: Array, yes: Array) -> Array:
        return np.where((counts >= self.threshold) == yes, 0.0, -np.inf)
