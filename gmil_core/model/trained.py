"""A trained model: from features to probabilities, and from labels to posteriors."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from gmil_core.bags import Array, Bags, Labels, offsets_of, positions_within
from gmil_core.model.constants import DEFAULT_CONSTANTS, Constants
from gmil_core.model.cover import given_cover, without_cover
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.fit.em import Fit
from gmil_core.model.fit.likelihood import Tolerance, contradicted, count_likelihood, without_labels
from gmil_core.model.inference.counts import BagPosterior, CountLikelihood, Inference, fix_verdicts, infer, infer_bag
from gmil_core.model.labelers import Labeler
from gmil_core.model.neighbours import Links, context_means, steps_from_found
from gmil_core.model.settings import TrainSettings

LARGEST_LOG_ODDS = 12.0  # so that no bag is too sure for the calibration to weigh


@dataclass(frozen=True)
class Boost:
    """Added to logits: in bags with a yes, with a count or share above 0, and with any label.

    ``found`` is for unlabelled bags with a known positive. In a sequence, ``near`` fades with the distance from one.
    """

    yes: float = 0.0
    ranged: float = 0.0
    labelled: float = 0.0
    found: float = 0.0
    near: float = 0.0
    near_reach: float = 1.0

    def of(self, labels: Labels) -> Array:
        each = self.yes * (labels.presence == 1) + self.ranged * (labels.low > 0) + self.labelled * labels.labelled
        if self.found:
            each = each + self.found * (labels.holding & ~labels.labelled)
        boosts = np.repeat(each, labels.sizes)
        return boosts + self.near * np.exp(-steps_from_found(labels) / self.near_reach) if self.near else boosts


@dataclass(frozen=True)
class Context:
    """What counts besides an instance's own features: its neighbours, another model's score, its bag's length."""

    smoothing: float = 0.0
    prior_weight: float = 0.0
    usual_size: int = 0
    by_area: bool = False  # a picture's stated share is of its area, and not of its number of instances


@dataclass(frozen=True)
class Judgement:
    """Whether the marks hold in files that the model has not seen, and what that rests on."""

    answer: Literal["yes", "no", "unknown"] = "unknown"
    evidence: str = "There is too little to tell."


@dataclass(frozen=True)
class TrainingSummary:
    """What a model was trained on, and how it did on held-out bags if there were enough to tell."""

    positive_files: int = 0
    negative_files: int = 0
    checks: int = 0
    held_out_auc: float | None = None
    # The slope and intercept that turn the labeler's log-odds of a yes into calibrated ones.
    calibration: tuple[float, ...] | None = None
    judgement: Judgement = Judgement()


def presence_evidence(logits: Array, offsets: Array, labeler: Labeler, answer: int) -> Array:
    """log P(the labeler gives this answer) for each bag, from its instances alone."""
    labels = Labels.from_presence(offsets, np.full(len(offsets) - 1, answer))
    likelihood = count_likelihood(labels, labeler, Tolerance(), DEFAULT_CONSTANTS)
    return np.minimum(infer(logits, offsets, likelihood, labels.verdicts).log_evidence, 0)


def presence_log_odds(logits: Array, offsets: Array, labeler: Labeler, largest: float = LARGEST_LOG_ODDS) -> Array:
    yes, no = (np.maximum(presence_evidence(logits, offsets, labeler, answer), -largest) for answer in (1, 0))
    return yes - no


@dataclass(frozen=True)
class TrainedModel:
    """``settings`` and ``constants`` are those that were used, with every open choice filled in.

    ``check_weights`` has a column for the instance itself and one for the mean of those around it.
    """

    feature_map: FeatureMap
    fit: Fit
    settings: TrainSettings
    constants: Constants
    tolerance: Tolerance = field(default_factory=Tolerance)
    boost: Boost = field(default_factory=Boost)
    summary: TrainingSummary = field(default_factory=TrainingSummary)
    context: Context = field(default_factory=Context)
    check_weights: Array | None = None

    @property
    def threshold(self) -> int:
        return self.settings.threshold or 1

    @property
    def weights(self) -> Array:
        """A column for each part of a logit, without the intercept."""
        parts = [self.fit.weights[:-1, None], *([] if self.check_weights is None else [self.check_weights])]
        return np.hstack(parts)

    def logits(self, bags: Bags) -> Array:
        return self.logits_from(self.feature_map.times(bags.features, self.weights, self.constants), bags)

    def logits_from(self, products: Array, bags: Bags) -> Array:
        """``products`` are the bags' mapped features times the ``weights``."""
        logits = products[:, 0] + self.fit.weights[-1]
        if not len(logits):
            return logits
        if self.context.prior_weight and bags.prior is not None:
            logits = logits + self.context.prior_weight * bags.prior
        if self.context.smoothing and bags.layout:
            logits = Links.of(bags, self.feature_map, self.constants).smoothed(logits, self.context.smoothing)
        if self.check_weights is not None:
            logits = logits + products[:, 1] + context_means(bags, self.feature_map, self.constants) @ products[:, 2]
        return logits

    def unusable_labels(self, labels: Labels) -> Array:
        """Bags whose label cannot be true, given their size and verdicts. Such labels are ignored."""
        needed = np.where(labels.presence == 1, self.fit.labeler.fewest_for_yes, labels.low)
        if self.tolerance.rough:
            needed = np.where(labels.ranged, np.minimum(needed, 1), needed)
        return (labels.sizes < needed) | self.contradicted(labels)

    def contradicted(self, labels: Labels) -> Array:
        """A check fixes a whole segment, which may be only partly the target, so it overrules no stated cover."""
        return contradicted(without_cover(labels) if self.context.by_area else labels, self.threshold)

    def _given(self, logits: Array, labels: Labels, at_least: int = 0) -> tuple[Array, CountLikelihood]:
        labels = without_labels(labels, self.unusable_labels(labels))
        likelihood = count_likelihood(labels, self.fit.labeler, self.tolerance, self.constants, at_least=at_least)
        return logits + self.boost.of(labels), likelihood

    def infer(self, logits: Array, labels: Labels) -> Inference:
        if not (self.context.by_area and labels.has_cover.any()):
            logits, likelihood = self._given(logits, labels)
            return infer(logits, labels.offsets, likelihood, labels.verdicts)
        others = without_cover(labels)
        found = self.infer(logits + self.boost.of(labels) - self.boost.of(others), others)
        return replace(found, posterior=given_cover(found.posterior, labels))

    def infer_counts(self, logits: Array, labels: Labels) -> BagPosterior:
        """For one bag, with the whole distribution of its count."""
        if self.context.by_area and labels.has_cover.any():
            return infer_bag(logit(self.infer(logits, labels).posterior), np.zeros(len(logits) + 1))
        logits, likelihood = self._given(logits, labels, len(logits))
        if likelihood.within and (found := infer(logits, labels.offsets, likelihood, labels.verdicts)).states.any():
            return BagPosterior(found.posterior, found.states, float(found.log_evidence[0]))
        return infer_bag(fix_verdicts(logits, labels.verdicts), likelihood.log_heads)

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
        if self.summary.calibration is None and not self.context.usual_size:
            return np.exp(presence_evidence(logits, offsets, self.fit.labeler, 1))
        slope, intercept = self.summary.calibration or (1.0, 0.0)
        # Any long enough bag would pass the count rule on its background alone. So one that is longer than those
        # of training is judged in pieces of their length, and gets the mean of their odds.
        sizes = np.diff(offsets)
        pieces = np.maximum(1, np.round(sizes / (self.context.usual_size or np.inf))).astype(int)
        first = offsets_of(pieces)
        starts = np.repeat(offsets[:-1], pieces) + positions_within(first) * np.repeat(sizes, pieces) // np.repeat(
            pieces, pieces
        )
        log_odds = presence_log_odds(logits, np.append(starts, offsets[-1]), self.fit.labeler)
        chances = expit(np.logaddexp.reduceat(slope * log_odds + intercept, first[:-1]) - np.log(pieces))
        return chances * (sizes > 0) if self.context.usual_size else chances
