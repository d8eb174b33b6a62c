"""From the likelihood's fit to the default model's marks: a better ranking, how much to mark, and for how long."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model import clues
from gmil_core.model.constants import Constants
from gmil_core.model.em import Problem
from gmil_core.model.marking import boost_from_verdicts, boost_to_mark, excess_share, learn_nearness, share_above_gap
from gmil_core.model.neighbours import Links, mean_run
from gmil_core.model.trained import Boost, Context, TrainedModel


@dataclass(frozen=True)
class Sharpened:
    """The model, with its weights still in the problem's basis; its logits; and held-out ones."""

    model: TrainedModel
    logits: Array
    held_out: Array


@dataclass
class Sharpener:
    """``held_out`` are the logits of the fit in ``model``, each from a fold that did not see it."""

    model: TrainedModel
    problem: Problem
    bags: Bags
    held_out: Array | None
    folds: Array | None

    @property
    def labels(self) -> Labels:
        return self.problem.labels

    @property
    def constants(self) -> Constants:
        return self.problem.constants

    @cached_property
    def holding(self) -> Array:
        return np.repeat(self.labels.holding, self.labels.sizes)

    @cached_property
    def negative(self) -> Array:
        return np.repeat(self.labels.negative, self.labels.sizes)

    @cached_property
    def plain(self) -> Array:
        """Rows of the holding bags for which no amount was stated."""
        return self.holding & ~np.repeat(self.labels.ranged, self.labels.sizes)

    @cached_property
    def fitted(self) -> Array:
        return self.problem.logits(self.model.fit.weights)

    @cached_property
    def links(self) -> Links:
        return Links.of(self.bags, self.model.feature_map, self.constants)

    @property
    def is_sequence(self) -> bool:
        return self.bags.layout is not None and self.bags.layout.is_sequence

    @property
    def is_picture(self) -> bool:
        return self.bags.layout is not None and not self.bags.layout.is_sequence

    def smoothed(self, logits: Array, strength: float) -> Array:
        return self.links.smoothed(logits, strength) if strength else logits

    @cached_property
    def share(self) -> float:
        """How much of the holding bags is the target: what lies above the gap in their logits, within bounds.

        The lower bound is their excess of high logits over the negative bags. The fit memorises some background,
        and held-out fits miss some of the target, so the two are averaged.
        """
        needed = float(self.model.infer(self.fitted, self.labels).posterior[self.holding].mean())
        if not self.negative.any():
            return needed
        views = [self.fitted] if self.held_out is None else [self.fitted, self.held_out]
        excess = np.mean([excess_share(logits, self.holding, self.negative) for logits in views])
        gap = self.constants.gap_allowance * share_above_gap(self.fitted[self.holding])
        return max(needed, float(np.clip(gap, excess, excess / max(1 - excess, excess))))

    def learn_smoothing(self, logits: Array) -> float:
        """In time, support reaches further the longer the target lasts, as measured on the marks so far."""
        constants = self.constants
        if not self.is_sequence:
            return constants.picture_smoothing if self.is_picture else 0.0
        marked = self.holding & (logits >= np.quantile(logits[self.holding], 1 - self.share))
        reach = constants.reach_per_duration * (mean_run(marked, self.labels.offsets) - constants.brief_run)
        return float(np.clip(reach, 0, constants.longest_reach) ** 2)

    def _scale(self, clue: Array, weight: float) -> float:
        """The factor that makes a clue vary ``weight`` times as much as the fit does."""
        return float(weight * self.fitted[self.holding].std() / (clue[self.holding].std() + 1e-9))

    def _with_clue(self, logits: Array, clue: Array, weight: float) -> Array:
        """Spread as the fit is, since the boost and the count rule take logits at face value."""
        both = logits + self._scale(clue, weight) * clue
        both = (both - both[self.holding].mean()) * self._scale(both, 1) + self.fitted[self.holding].mean()
        return np.where(self.holding, both, self.fitted)

    def sharpened(self) -> Sharpened:
        constants = self.constants
        labels = self.labels
        layout = self.bags.layout
        strength = self.learn_smoothing(self.fitted)
        share = self.share
        pointed = labels.found.sum() >= constants.fewest_found and bool(constants.found_weight)
        by_gap = pointed and self.is_picture

        teacher = self.fitted
        if self.folds is not None and not pointed:
            if layout and layout.off_centre is not None and self.plain.any() and constants.subject_weight:
                if (subject := clues.subject(self.problem, layout.off_centre, self.folds)) is not None:
                    teacher = self.smoothed(self._with_clue(teacher, subject, constants.subject_weight), strength)
                    share = share_above_gap(teacher[self.plain])
            elif self.is_sequence and share < constants.sparse_share and constants.recurrence_weight:
                recurrence = clues.recurrence(self.bags, self.model.feature_map, self.fitted, labels, constants)
                if recurrence is not None:
                    teacher = self.smoothed(self._with_clue(teacher, recurrence, constants.recurrence_weight), strength)
        weights = self.model.fit.weights
        held_out = self.fitted if self.held_out is None else self.held_out
        if teacher is not self.fitted:
            taught = replace(self.model, boost=boost_to_mark(self.model, teacher, labels, share))
            weights, held_out = clues.imitation(self.problem, taught.infer(teacher, labels).posterior, self.folds)

        if pointed:
            likeness, unseen = clues.likeness_to_found(self.problem, self.folds)
            own = 1 / (1 + constants.found_weight)
            scale = self._scale(self.problem.logits(likeness), constants.found_weight)
            weights = own * (weights + scale * likeness)
            held_out = own * (held_out + scale * unseen)
            strength = max(strength, constants.found_smoothing if self.is_sequence else 0)

        logits = self.smoothed(self.problem.logits(weights), strength)
        if by_gap and self.plain.any():
            share = share_above_gap(logits[self.plain])
        model = replace(self.model, fit=replace(self.model.fit, weights=weights), context=Context(strength))
        model = replace(model, boost=boost_to_mark(model, logits, labels, share))
        if pointed and self.is_sequence and constants.nearness_reaches:
            near, reach = learn_nearness(model.infer(logits, labels).posterior >= 0.5, labels, constants)
            model = replace(model, boost=Boost(near=near, near_reach=reach))
            model = replace(model, boost=boost_to_mark(model, logits, labels, share))
        return Sharpened(model, logits, self.smoothed(held_out, strength))


def checked_by_verdicts(sharpened: Sharpened, blind: Sharpened, labels: Labels) -> Sharpened:
    """Mark as much as the verdicts suggest. ``blind`` was trained without them, or it would agree with any."""
    boost = boost_from_verdicts(blind.model, blind.logits, labels)
    marked = replace(blind.model, boost=boost).infer(blind.logits, labels).posterior >= 0.5
    model = sharpened.model
    plain = np.repeat(labels.holding & ~labels.ranged, labels.sizes)
    matched = boost_to_mark(model, sharpened.logits, labels, float(marked[plain].mean()) if plain.any() else 0.0)
    matched = replace(matched, ranged=matched.ranged + boost.ranged - blind.model.boost.ranged)
    return replace(sharpened, model=replace(model, boost=matched))
