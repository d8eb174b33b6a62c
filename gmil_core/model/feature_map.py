"""From a segment's features to the row that the weights multiply: scaling, and perhaps a kernel map."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmil_core.bags import Array
from gmil_core.model.constants import Constants

ROWS_AT_A_TIME = 1024
SCALING_ROWS = 20_000
RANK_QUANTILES = 65
SMALLEST_EIGENVALUE = 1e-4  # the kernel's weaker directions would only magnify rounding
# This many features or more are taken for an embedding, whose direction matters more than its length.
# Fewer are taken for separate measurements, often skewed, and are replaced by their ranks.
EMBEDDING_WIDTH = 256


def _blocks(features: Array) -> list[Array]:
    return [features[start : start + ROWS_AT_A_TIME] for start in range(0, len(features), ROWS_AT_A_TIME)]


@dataclass(frozen=True)
class Scaling:
    """Standardising, so that one penalty suits all features whatever their units."""

    mean: Array
    scale: Array

    @classmethod
    def learn(cls, features: Array) -> Scaling:
        sample = features[:: max(1, len(features) // SCALING_ROWS)].astype(float)
        mean = sample.mean(axis=0)
        spread = sample.std(axis=0)
        constant = spread <= 1e-10 * np.abs(mean)
        return cls(mean, np.where(constant, np.maximum(np.abs(mean), 1.0), spread))

    def apply(self, features: Array, kind: type = float) -> Array:
        scaled = features - self.mean.astype(kind, copy=False)
        scaled *= (1 / self.scale).astype(kind, copy=False)
        return scaled

    def in_original_units(self, weights: Array) -> tuple[Array, float]:
        """The coefficients and intercept that give the same logits on unscaled features."""
        coefficients = weights[:-1] / self.scale
        return coefficients, float(weights[-1] - coefficients @ self.mean)


def _rank_curves(quantiles: Array) -> list[tuple[Array, Array]]:
    """For each feature, its training values and their places from 0 to 1. Equal ones share their mean place."""
    levels = np.linspace(0, 1, len(quantiles))
    uniques = (np.unique(knots, return_inverse=True) for knots in quantiles.T)
    return [(values, np.bincount(tie, levels) / np.bincount(tie)) for values, tie in uniques]


def _ranks(features: Array, curves: list[tuple[Array, Array]]) -> Array:
    return np.transpose([np.interp(column, *curve) for column, curve in zip(features.T, curves, strict=True)])


class Kernel:
    """Likeness to each landmark: a bell curve and a small linear part. Made once, as short files are many."""

    def __init__(self, landmarks: Array, *, single: bool) -> None:
        self.landmarks = landmarks
        self.single = single
        self._squares = np.square(landmarks, dtype=float).sum(axis=1)

    def of(self, points: Array, constants: Constants, *, precise: bool = False) -> Array:
        kind = np.float32 if self.single and not precise else float
        products = points.astype(kind, copy=False) @ self.landmarks.astype(kind, copy=False).T
        likeness = 2 * products
        likeness -= np.square(points).sum(axis=1).astype(kind)[:, None]
        likeness -= self._squares.astype(kind)
        likeness *= constants.kernel_gamma
        np.exp(likeness, out=likeness)
        products *= constants.kernel_linear_part
        likeness += products
        return likeness


@dataclass(frozen=True)
class FeatureMap:
    """Ranks if there are ``quantiles``; scaling; unit length if ``spherical``; a kernel if there are ``landmarks``.

    The kernel's products are most of the work, and are taken in ``single`` precision where that is enough.
    """

    scaling: Scaling
    quantiles: Array | None = None
    spherical: bool = False
    landmarks: Array | None = None
    single: bool = False

    @classmethod
    def evened_out(cls, features: Array) -> FeatureMap:
        """A linear map under which rows have a length of about 1."""
        sample = features[:: -(-len(features) // SCALING_ROWS)].astype(float)
        quantiles = None
        if features.shape[1] < EMBEDDING_WIDTH:
            quantiles = np.quantile(sample, np.linspace(0, 1, RANK_QUANTILES), axis=0)
            sample = _ranks(sample, _rank_curves(quantiles))
        scaling = Scaling.learn(sample)
        return cls(Scaling(scaling.mean, scaling.scale * np.sqrt(features.shape[1])), quantiles, quantiles is None)

    def with_landmarks(
        self, features: Array, positive: Array, rng: np.random.Generator, constants: Constants
    ) -> FeatureMap:
        """Landmarks come equally from the ``positive`` rows and the rest, however rare either is."""
        chance = 1 / np.bincount(positive)[positive.astype(int)]
        chosen = rng.choice(
            len(features), min(constants.landmarks, len(features)), replace=False, p=chance / chance.sum()
        )
        return replace(self, landmarks=self.points(features[chosen]).astype(np.float32), single=self.spherical)

    @cached_property
    def _curves(self) -> list[tuple[Array, Array]]:
        return [] if self.quantiles is None else _rank_curves(self.quantiles)

    def points(self, features: Array) -> Array:
        """Before the kernel."""
        ranked = _ranks(features, self._curves) if self._curves else features
        points = self.scaling.apply(ranked, np.float32 if self.single else float)
        if self.spherical:
            points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
        return points

    @cached_property
    def _kernel(self) -> Kernel | None:
        return None if self.landmarks is None else Kernel(self.landmarks, single=self.single)

    def rows(self, features: Array, constants: Constants) -> Array:
        points = self.points(features)
        return self._kernel.of(points, constants) if self._kernel else points

    def basis(self, constants: Constants) -> Array:
        """Nyström's: on ``rows @ basis``, a plain L2 penalty is the kernel's norm. The main directions come last."""
        if not (kernel := self._kernel):
            return np.eye(len(self.scaling.mean))
        values, vectors = np.linalg.eigh(kernel.of(kernel.landmarks.astype(float), constants, precise=True))
        kept = values > SMALLEST_EIGENVALUE
        return vectors[:, kept] / np.sqrt(values[kept])

    def mapped(self, features: Array, constants: Constants) -> Array:
        """``rows`` in single precision, for many."""
        width = features.shape[1] if self.landmarks is None else len(self.landmarks)
        mapped = np.empty((len(features), width), np.float32)
        for block, target in zip(_blocks(features), _blocks(mapped), strict=True):
            target[:] = self.rows(block, constants)
        return mapped

    def design(
        self, features: Array, constants: Constants, basis: Array | None = None, *, single: bool = False
    ) -> Array:
        """The mapped features, in ``basis`` if given, and a last column of ones. ``single`` halves its size."""
        width = features.shape[1] if basis is None else basis.shape[1]
        design: Array = np.ones((len(features), width + 1), np.float32 if single else float)
        basis = None if basis is None else basis.astype(design.dtype)
        for block, target in zip(_blocks(features), _blocks(design), strict=True):
            rows = self.rows(block, constants).astype(design.dtype, copy=False)
            target[:, :-1] = rows if basis is None else rows @ basis
        return design

    def times(self, features: Array, weights: Array, constants: Constants) -> Array:
        """``rows @ weights``, a few rows at a time."""
        parts = [self.rows(block, constants) @ weights for block in _blocks(features)]
        return np.concatenate([np.zeros((0, *weights.shape[1:])), *parts])
