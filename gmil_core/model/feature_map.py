"""Standardising features, so that one penalty suits them whatever their units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gmil_core.bags import Array

ROWS_AT_A_TIME = 1024


@dataclass(frozen=True)
class Scaling:
    mean: Array
    scale: Array

    @classmethod
    def learn(cls, features: Array) -> Scaling:
        mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
        constant = spread <= 1e-12 * np.abs(mean)
        return cls(mean, np.where(constant, np.maximum(np.abs(mean), 1.0), spread))

    def apply(self, features: Array) -> Array:
        return (features - self.mean) / self.scale

    def design(self, features: Array) -> Array:
        """The standardised features, and a last column of ones."""
        design = np.ones((len(features), features.shape[1] + 1))
        np.subtract(features, self.mean, out=design[:, :-1])
        design[:, :-1] /= self.scale
        return design

    def in_original_units(self, weights: Array) -> tuple[Array, float]:
        """The coefficients and intercept that give the same logits on unscaled features."""
        coefficients = weights[:-1] / self.scale
        return coefficients, float(weights[-1] - coefficients @ self.mean)


@dataclass(frozen=True)
class FeatureMap:
    """From a segment's features to the row that the weights multiply."""

    scaling: Scaling

    def design(self, features: Array) -> Array:
        return self.scaling.design(features)

    def logits(self, features: Array, weights: Array) -> Array:
        blocks = [
            self.design(features[i : i + ROWS_AT_A_TIME]) @ weights for i in range(0, len(features), ROWS_AT_A_TIME)
        ]
        return np.concatenate([np.zeros(0), *blocks])
