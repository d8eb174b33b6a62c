"""From what was said of each bag to ℓ, its likelihood over counts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Labels, offsets_of, positions_within, sum_within
from gmil_core.model.constants import Constants
from gmil_core.model.inference.counts import CountLikelihood, Inference
from gmil_core.model.labelers import CountWeights, Labeler
from gmil_core.model.labelers.threshold import ThresholdLabeler

DOUBTED_ABOVE = 0.5  # a label is doubted when it is more likely wrong than right


@dataclass(frozen=True)
class Tolerance:
    """``label_noise`` is the chance that a yes or no is simply wrong. ``rough`` ranges may be a little off."""

    label_noise: float = 0.0
    rough: bool = False


def _fall_off(bound: Array, tolerance: Tolerance, constants: Constants) -> Array:
    """What log ℓ loses for each instance beyond a range's bound."""
    if not tolerance.rough:
        return np.full(len(bound), np.inf)
    return constants.range_fall_off / np.maximum(1.0, constants.range_fall_off_share * bound)


def range_middles(labels: Labels) -> Array:
    """The middle of each range, or 0 with none. "10+" is seldom the whole bag, so it is taken to end at 20."""
    widest = np.maximum(2 * labels.low, labels.low + 3)
    return np.clip((labels.low + np.minimum(labels.high, widest)) / 2, 0, labels.sizes)


def count_likelihood(
    labels: Labels, labeler: Labeler, tolerance: Tolerance, constants: Constants, *, at_least: int = 0
) -> CountLikelihood:
    """ℓ of every bag, with as few states as is exact, or with the counts up to ``at_least`` kept apart."""
    capped = labels.ranged & (labels.high < labels.sizes)
    last = np.where(labels.presence == UNKNOWN, np.where(capped, labels.high + 1, labels.low), labeler.saturation)
    last = np.minimum(np.maximum(last, at_least), labels.sizes)
    offsets = offsets_of(last + 1)
    counts = positions_within(offsets)
    bag = np.repeat(np.arange(len(last)), last + 1)
    log_heads = np.zeros(len(counts))
    log_ratios = np.zeros(len(last))

    said = np.flatnonzero(labels.presence[bag] != UNKNOWN)
    log_heads[said] = labeler.log_likelihood(counts[said], labels.presence[bag[said]] == 1)
    if tolerance.label_noise:
        log_heads[said] = np.log(tolerance.label_noise + (1 - 2 * tolerance.label_noise) * np.exp(log_heads[said]))
    else:
        log_ratios[labels.presence == 0] = labeler.no_log_ratio

    if labels.ranged.any():
        below = _fall_off(labels.low, tolerance, constants)
        above = _fall_off(labels.high, tolerance, constants)
        for distance, rate in ((labels.low[bag] - counts, below), (counts - labels.high[bag], above)):
            outside = np.flatnonzero(labels.ranged[bag] & (distance > 0))
            log_heads[outside] = -rate[bag[outside]] * distance[outside]
        log_ratios[capped] = -above[capped]
    if (parts := labels.parts) is None:
        return CountLikelihood(log_heads, offsets, log_ratios)
    of_parts = count_likelihood(parts.labels, ThresholdLabeler(1), replace(tolerance, label_noise=0.0), constants)
    return CountLikelihood(log_heads, offsets, log_ratios, (parts, of_parts))


def count_weights(
    labels: Labels, likelihood: CountLikelihood, inference: Inference, label_noise: float
) -> CountWeights:
    """With label noise, δ and τ weigh what the labeler meant, which may be the opposite of what was written."""
    counts = positions_within(likelihood.offsets)
    presence = np.repeat(labels.presence, np.diff(likelihood.offsets))
    meant = np.ones(len(counts))
    if label_noise:
        written = np.exp(np.where(presence == UNKNOWN, 0.0, likelihood.log_heads))
        meant = (1 - label_noise) * (written - label_noise) / (1 - 2 * label_noise) / written

    def summed(answer: int) -> Array:
        return np.bincount(
            counts, inference.states * ((presence == answer) * meant + (presence == 1 - answer) * (1 - meant))
        )

    excess = sum_within(inference.posterior, labels.offsets) - sum_within(inference.states * counts, likelihood.offsets)
    return CountWeights(summed(1), summed(0), 0.0 if label_noise else float(excess[labels.presence == 0].sum()))


def contradicted(labels: Labels, threshold: int) -> Array:
    """Bags whose verdicts and blocks rule their label out."""
    sure = sum_within(labels.verdicts == 1, labels.offsets)
    ruled_out = sum_within(labels.verdicts == 0, labels.offsets)
    if parts := labels.parts:
        said = parts.labels
        least = np.maximum(sum_within(said.verdicts == 1, said.offsets), np.maximum(said.low, said.presence))
        most = np.minimum(sum_within(said.verdicts != 0, said.offsets), np.where(said.ranged, said.high, said.sizes))
        sure[parts.bags] = sum_within(least, parts.first_parts)
        ruled_out[parts.bags] = sum_within(said.sizes - most, parts.first_parts)
    low = np.where(labels.presence == 1, threshold, labels.low)
    high = np.where(labels.presence == 0, threshold - 1, np.where(labels.ranged, labels.high, labels.sizes))
    return (sure > high) | ((labels.sizes - ruled_out < np.minimum(low, labels.sizes)) & (ruled_out > 0))


def without_labels(labels: Labels, dropped: Array) -> Labels:
    """The same, with the ``dropped`` bags unlabelled. Their verdicts stay."""
    return replace(
        labels,
        presence=np.where(dropped, UNKNOWN, labels.presence),
        low=np.where(dropped, UNKNOWN, labels.low),
        high=np.where(dropped, UNKNOWN, labels.high),
    )
