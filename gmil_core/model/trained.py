"""A trained model: from features to probabilities, and from labels to posteriors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gmil_core.bags import Array, Labels, positions_within
from gmil_core.model.counts import BagPosterior, Inference, fix_verdicts, infer, infer_bag
from gmil_core.model.em import Fit
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.likelihood import count_likelihood
from gmil_core.model.settings import TrainSettings


@dataclass(frozen=True)
class TrainedModel:
    """``settings`` are those that were used, with every open choice filled in."""

    feature_map: FeatureMap
    fit: Fit
    settings: TrainSettings

    @property
    def threshold(self) -> int:
        return self.settings.threshold or 1

    def logits(self, features: Array) -> Array:
        return self.feature_map.logits(features, self.fit.weights)

    def infer(self, logits: Array, labels: Labels) -> Inference:
        return infer(logits, labels.offsets, count_likelihood(labels, self.fit.labeler), labels.verdicts)

    def infer_counts(self, logits: Array, labels: Labels) -> BagPosterior:
        """For one bag, with the whole distribution of its count."""
        likelihood = count_likelihood(labels, self.fit.labeler, at_least=len(logits))
        return infer_bag(fix_verdicts(logits, labels.verdicts), likelihood.log_heads)

    def count_support(self, logits: Array, labels: Labels, last: int) -> tuple[Array, Array]:
        """How many yes-bags and no-bags have each count from 0 to "``last`` or more", given their labels."""
        likelihood = count_likelihood(labels, self.fit.labeler, at_least=last)
        inference = infer(logits, labels.offsets, likelihood, labels.verdicts)
        counts = np.minimum(positions_within(likelihood.offsets), last)
        yes, no = (
            np.bincount(counts, inference.states * np.repeat(which, np.diff(likelihood.offsets)), last + 1)
            for which in (labels.positive, labels.labelled & ~labels.positive)
        )
        return yes, no

    def presence_probability(self, logits: Array, offsets: Array) -> Array:
        """P(the labeler would say yes) for each bag, from its instances alone."""
        all_yes = Labels.from_presence(offsets, np.ones(len(offsets) - 1))
        return np.exp(np.minimum(self.infer(logits, all_yes).log_evidence, 0.0))
