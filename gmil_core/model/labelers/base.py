"""What training, storage and the app ask of a labeler."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from gmil_core.bags import Array

Bounds = list[tuple[float, float]]


@dataclass(frozen=True)
class CountWeights:
    """δ_n and τ_n: posterior weight on each count, summed over the yes-bags and over the no-bags."""

    yes: Array
    no: Array
    no_excess: float = 0.0  # expected instances of no-bags beyond the last count


@dataclass(frozen=True)
class Labeler(ABC):
    """A φ that never falls as n grows. The defaults here suit a labeler with no continuous parameter.

    Its fields are what the model file keeps of it: numbers, or tuples of numbers.
    """

    case: ClassVar[int]
    title: ClassVar[str]
    about: ClassVar[str]
    # If so, plain EM keeps every count apart instead of pooling those from ``saturation`` up.
    m_step_needs_every_count: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def rising_at(cls, threshold: int, table_size: int | None = None) -> Labeler:
        """Where training starts: a φ that passes one half at ``threshold``."""

    @classmethod
    def held_at(cls, threshold: int, table_size: int | None = None) -> Labeler:
        """The same start, for a φ that must pass one half there however it is fitted."""
        return cls.rising_at(threshold, table_size)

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

    @property
    def fewest_for_yes(self) -> int:
        """A yes on a bag with fewer instances cannot be true."""
        return 1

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
