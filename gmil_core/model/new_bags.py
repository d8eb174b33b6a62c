"""Suiting a model to bags that it has not seen, judged by how held-out logits agree with the marks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.special import expit, ndtri

from gmil_core.bags import Array, Labels, sum_within
from gmil_core.model.constants import Constants
from gmil_core.model.doubts import weigh_doubts
from gmil_core.model.marking import shift_where
from gmil_core.model.sharpening import Sharpened
from gmil_core.model.trained import TrainedModel, presence_log_odds


def rise_to_mark(held_out: Array, posterior: Array, constants: Constants) -> float:
    """What to add to held-out logits so that those above 0 have the best F1, if the posterior is the truth."""
    ranked = np.argsort(-held_out)
    f1 = posterior[ranked].cumsum() / (np.arange(1, len(ranked) + 1) + posterior.sum())
    last = int(f1.argmax())
    cut = held_out[ranked[last : last + 2]].mean()
    return float(np.clip(-cut, -constants.largest_boost, constants.largest_boost))


def shared_error(held_out: Array, counts: Array, labels: Labels, constants: Constants) -> float:
    """The shift of all of a bag's logits at which the intervals hold nearly all the holding bags' counts."""
    holding = labels.holding
    if holding.sum() < constants.fewest_for_intervals:
        return constants.interval_shared_error

    def end(shift: float, level: float) -> Array:
        chances = expit(held_out + shift)
        spread = np.sqrt(sum_within(chances * (1 - chances), labels.offsets))
        return (sum_within(chances, labels.offsets) + ndtri(level) * spread)[holding]

    low, high = constants.interval_levels

    def surplus(error: float) -> float:
        covered = (end(-error, low) - 0.5 <= counts[holding]) & (counts[holding] <= end(error, high) + 0.5)
        return float(covered.mean() - constants.interval_training_rate)

    return max(0.0, shift_where(surplus, constants.largest_boost))


def for_new_bags(sharpened: Sharpened, labels: Labels) -> TrainedModel:
    """Unlabelled bags get no boost, so the intercept rises. Labelled ones have the rise taken back."""
    model = sharpened.model
    posterior = model.infer(sharpened.logits, labels).posterior
    rise = rise_to_mark(sharpened.held_out, posterior, model.constants)
    error = shared_error(sharpened.held_out + rise, sum_within(posterior, labels.offsets), labels, model.constants)
    summary = model.summary
    if summary.calibration:
        log_odds = presence_log_odds(sharpened.held_out, labels.offsets, model.fit.labeler, model.constants)
        summary = replace(summary, calibration=weigh_doubts(labels, log_odds, model.constants).line)
    return replace(
        model,
        summary=summary,
        context=replace(model.context, usual_size=int(np.quantile(labels.sizes, model.constants.usual_size_quantile))),
        fit=replace(model.fit, weights=np.append(model.fit.weights[:-1], model.fit.weights[-1] + rise)),
        boost=replace(model.boost, labelled=-rise, found=model.boost.found - rise),
        constants=replace(model.constants, interval_shared_error=error),
    )
