"""Case 3: a step from no to yes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gmil_core.bags import Array
from gmil_core.model.labelers.base import Labeler


@dataclass(frozen=True)
class ThresholdLabeler(Labeler):
    """Yes exactly when n ≥ threshold.

    Its published M-step cannot move: the posterior gives no weight to counts that contradict the
    current threshold. ``fitting.search_threshold`` compares fitted likelihoods instead.
    """

    case: ClassVar[int] = 3
    title: ClassVar[str] = "A fixed count"
    about: ClassVar[str] = "Yes exactly when enough segments hold it."
    threshold: int

    @classmethod
    def rising_at(cls, threshold: int, table_size: int | None = None) -> ThresholdLabeler:
        return cls(threshold)

    @property
    def fewest_for_yes(self) -> int:
        return self.threshold

    @property
    def saturation(self) -> int:
        return self.threshold

    def half_point(self, largest: int) -> int:
        return self.threshold

    def log_likelihood(self, counts: Array, yes: Array) -> Array:
        return np.where((counts >= self.threshold) == yes, 0.0, -np.inf)
