"""A trained model: from features to probabilities, and from labels to posteriors."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from gmil_core.bags import Array, Labels, positions_within
from gmil_core.model.constants import Constants
from gmil_core.model.counts import BagPosterior, CountLikelihood, Inference, fix_verdicts, infer, infer_bag
from gmil_core.model.em import Fit
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.labelers import Labeler
from gmil_core.model.likelihood import Tolerance, contradicted, count_likelihood, without_labels
from gmil_core.model.settings import TrainSettings


@dataclass(frozen=True)
class Boost:
    """Added to logits: in bags with a yes, in bags with a count or share above 0, and in every labelled bag."""

    yes: float = 0.0
    ranged: float = 0.0
    labelled: float = 0.0

    def of(self, labels: Labels) -> Array:
        each = self.yes * (labels.presence == 1) + self.ranged * (labels.low > 0) + self.labelled * labels.labelled
        return np.repeat(each, labels.sizes)


@dataclass(frozen=True)
class TrainingSummary:
    """What a model was trained on, and how it did on held-out bags if there were enough to tell."""

    positive_files: int = 0
    negative_files: int = 0
    verdicts: int = 0
    held_out_auc: float | None = None
    # The slope and intercept that turn the labeler's log-odds of a yes into calibrated ones.
    calibration: tuple[float, ...] | None = None

    @classmethod
    def of(cls, labels: Labels) -> TrainingSummary:
        return cls(int(labels.positive.sum()), int(labels.negative.sum()), int(labels.checked.sum()))


def presence_evidence(logits: Array, offsets: Array, labeler: Labeler, answer: int, constants: Constants) -> Array:
    """log P(the labeler gives this answer) for each bag, from its instances alone."""
    labels = Labels.from_presence(offsets, np.full(len(offsets) - 1, answer))
    likelihood = count_likelihood(labels, labeler, Tolerance(), constants)
    return np.minimum(infer(logits, offsets, likelihood, labels.verdicts).log_evidence, 0)


def presence_log_odds(logits: Array, offsets: Array, labeler: Labeler, constants: Constants) -> Array:
    yes = presence_evidence(logits, offsets, labeler, 1, constants)
    no = presence_evidence(logits, offsets, labeler, 0, constants)
    return np.maximum(yes, -constants.largest_log_odds) - np.maximum(no, -constants.largest_log_odds)


@dataclass(frozen=True)
class TrainedModel:
    """``settings`` and ``constants`` are those that were used, with every open choice filled in."""

    feature_map: FeatureMap
    fit: Fit
    settings: TrainSettings
    constants: Constants
    tolerance: Tolerance = field(default_factory=Tolerance)
    boost: Boost = field(default_factory=Boost)
    summary: TrainingSummary = field(default_factory=TrainingSummary)

    @property
    def threshold(self) -> int:
        return self.settings.threshold or 1

    def logits(self, features: Array) -> Array:
        return self.feature_map.logits(features, self.fit.weights, self.constants)

    def unusable_labels(self, labels: Labels) -> Array:
        """Bags whose label cannot be true, given their size and verdicts. Such labels are ignored."""
        needed = np.where(labels.presence == 1, self.fit.labeler.fewest_for_yes, labels.low)
        if self.tolerance.rough:
            needed = np.where(labels.ranged, np.minimum(needed, 1), needed)
        return (labels.sizes < needed) | contradicted(labels, self.threshold)

    def _given(self, logits: Array, labels: Labels, at_least: int = 0) -> tuple[Array, CountLikelihood]:
        labels = without_labels(labels, self.unusable_labels(labels))
        likelihood = count_likelihood(labels, self.fit.labeler, self.tolerance, self.constants, at_least=at_least)
        return logits + self.boost.of(labels), likelihood

    def infer(self, logits: Array, labels: Labels) -> Inference:
        logits, likelihood = self._given(logits, labels)
        return infer(logits, labels.offsets, likelihood, labels.verdicts)

    def infer_counts(self, logits: Array, labels: Labels) -> BagPosterior:
        """For one bag, with the whole distribution of its count."""
        logits, likelihood = self._given(logits, labels, len(logits))
        if likelihood.within and (found := infer(logits, labels.offsets, likelihood, labels.verdicts)).states.any():
            return BagPosterior(found.posterior, found.states, float(found.log_evidence[0]))
        return infer_bag(fix_verdicts(logits, labels.verdicts), likelihood.log_heads)

    def count_interval(self, logits: Array, labels: Labels) -> list[int]:
        """For one bag: the lowest and the highest count that are credible."""

        def quantile(shift: float, level: float) -> int:
            return int(np.searchsorted(np.cumsum(self.infer_counts(logits + shift, labels).count), level))

        error = self.constants.interval_shared_error
        low, high = self.constants.interval_levels
        return [quantile(-error, low), quantile(error, high)]

    def count_support(self, logits: Array, labels: Labels, last: int) -> tuple[Array, Array]:
        """How many yes-bags and no-bags have each count from 0 to "``last`` or more", given their labels."""
        logits, likelihood = self._given(logits, labels, last)
        states = infer(logits, labels.offsets, likelihood, labels.verdicts).states
        counts = np.minimum(positions_within(likelihood.offsets), last)

        def summed(bags: Array) -> Array:
            return np.bincount(counts, states * np.repeat(bags, np.diff(likelihood.offsets)), last + 1)

        return summed(labels.positive), summed(labels.negative)

    def presence_probability(self, logits: Array, offsets: Array) -> Array:
        """P(the bag would be labelled as holding the thing), from its instances alone."""
        logits = logits + self.boost.labelled
        if self.summary.calibration is None:
            return np.exp(presence_evidence(logits, offsets, self.fit.labeler, 1, self.constants))
        slope, intercept = self.summary.calibration
        return expit(slope * presence_log_odds(logits, offsets, self.fit.labeler, self.constants) + intercept)
