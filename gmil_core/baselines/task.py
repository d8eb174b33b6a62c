"""What a method is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.labelers import Labeler
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import presence_log_odds
from gmil_core.progress import Progress, silent

NEARLY_SURE = 8.0  # log-odds


def ranked_chances(log_odds: Array) -> Array:
    """Probabilities that keep their order at the extremes, where rounding to 1 would cost a method its AUC."""
    size = np.minimum(np.abs(log_odds), 1e6)
    return expit(np.sign(log_odds) * (np.minimum(size, NEARLY_SURE) + np.log1p(np.maximum(size - NEARLY_SURE, 0))))


@dataclass(frozen=True)
class Scores:
    """Probabilities for the held-out instances (None if the method has none) and bags, and any learned φ."""

    instances: Array | None
    bags: Array
    labeler: Labeler | None = None


@dataclass(frozen=True)
class Split:
    """Training bags with their labels, and held-out bags with none. All linear methods share its scaling."""

    train: Bags
    labels: Labels
    test: Bags
    shared: dict[str, Any] = field(default_factory=dict)  # work that several methods would each do alike

    @cached_property
    def _map(self) -> FeatureMap:
        return FeatureMap(Scaling.learn(self.train.features))

    @cached_property
    def design(self) -> Array:
        return self._map.design(self.train.features, DEFAULT_CONSTANTS)

    @cached_property
    def test_design(self) -> Array:
        return self._map.design(self.test.features, DEFAULT_CONSTANTS)

    @property
    def yes(self) -> Array:
        return self.labels.positive

    def scores(self, weights: Array, labeler: Labeler) -> Scores:
        logits = self.test_design @ weights
        # Clipped log-odds would tie the long bags, which a linear method is all but sure of.
        log_odds = presence_log_odds(logits, self.test.offsets, labeler, np.inf)
        return Scores(expit(logits), ranked_chances(log_odds), labeler)


@dataclass(frozen=True)
class Task:
    """``threshold`` and the training instances' ``truth`` are None for methods that may not know them."""

    split: Split
    settings: TrainSettings
    threshold: int | None = None
    truth: Array | None = None
    progress: Progress = silent
