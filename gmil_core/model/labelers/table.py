"""Case 1: a chance of yes for each count."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.optimize import isotonic_regression

from gmil_core.bags import Array
from gmil_core.model.labelers.base import Bounds, CountWeights, Labeler


@dataclass(frozen=True)
class TableLabeler(Labeler):
    """φ(n) = values[n], and the last value for every larger n."""

    case: ClassVar[int] = 1
    title: ClassVar[str] = "Any rising shape"
    about: ClassVar[str] = "A separate chance for each count."
    EDGE: ClassVar[float] = 1e-9  # EM can never leave exactly 0 or 1
    STEP_SUM: ClassVar[float] = 20.0  # puts the parameters on about the scale of the solver's steps in w
    values: tuple[float, ...]

    @classmethod
    def rising_at(cls, threshold: int, table_size: int | None = None) -> TableLabeler:
        last = table_size or max(10, 2 * threshold)
        return cls(tuple(0.05 if n < min(threshold, last) else 0.95 for n in range(last + 1)))

    @classmethod
    def held_at(cls, threshold: int, table_size: int | None = None) -> TableLabeler:
        return _HeldTable(
            TableLabeler.rising_at(threshold, table_size and max(table_size, threshold)).values, threshold
        )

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
        return replace(self, values=tuple(np.clip(filled, self.EDGE, 1 - self.EDGE).tolist()))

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
class _HeldTable(TableLabeler):
    """Two tables: one from 0 to one half below the threshold, and one from there to 1."""

    threshold: int

    def m_step(self, weights: CountWeights) -> TableLabeler:
        free = np.array(super().m_step(weights).values)
        below = np.arange(len(free)) < self.threshold
        held = np.where(below, np.minimum(free, 0.5 - self.EDGE), np.maximum(free, 0.5 + self.EDGE))
        return replace(self, values=tuple(held.tolist()))

    def parameters(self) -> tuple[Array, Bounds]:
        steps = np.diff(np.insert(self.values, self.threshold, 0.5), prepend=0.0, append=1.0)
        ends = (0, self.threshold, self.threshold + 1, len(steps) - 1)
        return self.STEP_SUM * steps, [(self.EDGE * self.STEP_SUM * (i in ends), np.inf) for i in range(len(steps))]

    def with_parameters(self, values: Array) -> TableLabeler:
        halves = enumerate(np.split(values, [self.threshold + 1]))
        phi = np.concatenate([(half + np.cumsum(steps[:-1]) / steps.sum()) / 2 for half, steps in halves])
        return replace(self, values=tuple(phi.tolist()))

    def gradient(self, parameters: Array, weights: CountWeights) -> Array:
        phi = np.array(self.values)
        slopes = np.split(self._pooled(weights.yes) / phi - self._pooled(weights.no) / (1 - phi), [self.threshold])
        gradients = []
        for slope, steps in zip(slopes, np.split(parameters, [self.threshold + 1]), strict=True):
            risen = np.cumsum(steps[:-1]) / steps.sum()
            gradients.append((np.append(np.cumsum(slope[::-1])[::-1], 0.0) - slope @ risen) / (2 * steps.sum()))
        return np.concatenate(gradients)
