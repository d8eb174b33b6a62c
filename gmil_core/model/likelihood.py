"""From what was said of each bag to ℓ, its likelihood over counts."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Labels, offsets_of, positions_within, sum_within
from gmil_core.model.counts import CountLikelihood, Inference
from gmil_core.model.labelers import CountWeights, Labeler


def count_likelihood(labels: Labels, labeler: Labeler, *, at_least: int = 0) -> CountLikelihood:
    """ℓ of every bag, with as few states as is exact, or with the counts up to ``at_least`` kept apart."""
    last = np.where(labels.presence == UNKNOWN, 0, labeler.saturation)
    last = np.minimum(np.maximum(last, at_least), labels.sizes)
    offsets = offsets_of(last + 1)
    presence = np.repeat(labels.presence, last + 1)
    log_heads = np.where(presence == UNKNOWN, 0.0, labeler.log_likelihood(positions_within(offsets), presence == 1))
    return CountLikelihood(log_heads, offsets, np.where(labels.presence == 0, labeler.no_log_ratio, 0.0))


def count_weights(labels: Labels, likelihood: CountLikelihood, inference: Inference) -> CountWeights:
    counts = positions_within(likelihood.offsets)
    presence = np.repeat(labels.presence, np.diff(likelihood.offsets))

    def summed(answer: int) -> Array:
        return np.bincount(counts, inference.states * (presence == answer))

    excess = sum_within(inference.posterior, labels.offsets) - sum_within(inference.states * counts, likelihood.offsets)
    return CountWeights(summed(1), summed(0), float(excess[labels.presence == 0].sum()))
