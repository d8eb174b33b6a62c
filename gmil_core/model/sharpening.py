"""From the likelihood's fit to the default model's marks: a better ranking, how much to mark, and for how long."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model import clues
from gmil_core.model.constants import Constants
from gmil_core.model.em import Problem
from gmil_core.model.marking import (
    boost_from_verdicts,
    boost_to_mark,
    excess_share,
    gap_width,
    learn_nearness,
    share_above_gap,
    share_unlike,
)
from gmil_core.model.neighbours import Links, mean_run
from gmil_core.model.trained import Boost, Context, TrainedModel


class Ranking(NamedTuple):
    """``held_out`` are its logits, each from a fit that did not see the bag."""

    weights: Array
    held_out: Array
    prior_weight: float = 0.0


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

    @property
    def _views(self) -> list[Array]:
        return [self.fitted] if self.held_out is None else [self.fitted, self.held_out]

    @cached_property
    def settled(self) -> bool:
        """Whether a wide, empty gap already parts the target from the rest."""
        return all(gap_width(logits[self.holding]) > self.constants.clear_gap for logits in self._views)

    @cached_property
    def _excess(self) -> float:
        return float(np.mean([excess_share(logits, self.holding, self.negative) for logits in self._views]))

    @cached_property
    def share(self) -> float:
        """How much of the holding bags is the target: what lies above the gap in their logits, within bounds.

        The lower bound is their excess of high logits over the negative bags. The fit memorises some background,
        and held-out fits miss some of the target, so the two are averaged.
        """
        if self.settled:
            return share_above_gap(self.fitted[self.holding])
        needed = float(self.model.infer(self.fitted, self.labels).posterior[self.holding].mean())
        if not self.negative.any():
            return needed
        if self.model.threshold == 1:  # a soft labeler's posterior says little of how much there is
            needed = min(needed, self.labels.holding.sum() / self.holding.sum())
        if (
            excess := self._excess
        ) < self.constants.sparse_share:  # the background that came with a rare target would swamp it
            ratio = self.constants.sparse_ratio if self.bags.prior is None else self.constants.sparse_ratio_with_prior
            ratio = self.constants.pointed_ratio if self.pointed else ratio
            scores = [self.fitted] if self.bags.prior is None else [self.fitted, self.bags.prior]
            return max(needed, *(excess_share(each, self.holding, self.negative, ratio) for each in scores))
        gap = self.constants.gap_allowance * share_above_gap(self.fitted[self.holding])
        unlike = share_unlike(self.fitted[self.holding], self.fitted[self.negative], self.constants.negatives_outscored)
        return max(needed, excess, min(gap, unlike, excess / max(1 - excess, excess)))

    @property
    def rare(self) -> bool:
        return self.share < self.constants.sparse_share

    def learn_smoothing(self, logits: Array) -> float:
        """In time, support reaches further the longer the target lasts, as measured on the marks so far."""
        constants = self.constants
        if not self.is_sequence:
            return constants.picture_smoothing if self.is_picture else 0.0
        strength = 0.0
        if self.share >= constants.largest_positive_share:  # runs that fill their bags have no length to measure
            return strength
        for _ in range(constants.duration_rounds):  # noise breaks long runs up, less so with each round
            smoothed = self.smoothed(logits, strength)
            marked = self.holding & (smoothed >= np.quantile(smoothed[self.holding], 1 - self.share))
            reach = constants.reach_per_duration * (mean_run(marked, self.labels.offsets) - constants.brief_run)
            strength = float(np.clip(reach, 0, constants.longest_reach) ** 2)
        return strength

    def _with_clues(self, weighted: list[tuple[Array, float]]) -> Array:
        """Spread as the fit is, since the boost and the count rule take logits at face value."""
        total = sum(weight * clues.standardised(clue, self.holding) for clue, weight in [(self.fitted, 1), *weighted])
        fitted = self.fitted[self.holding]
        spread = fitted.mean() + fitted.std() * clues.standardised(np.asarray(total), self.holding)
        return np.where(self.holding, spread, self.fitted)

    @cached_property
    def pointed(self) -> bool:
        """Whether people have shown enough places of the target to learn from."""
        labels = self.labels
        constants = self.constants
        if labels.found.sum() < constants.fewest_found or not constants.found_weight:
            return False
        if self.is_picture or self.settled:
            return self.is_picture
        # The fit has learned from verdicts already, and of a common target they are too few to stand for the rest.
        in_stretches = (labels.found & ~labels.checked).sum() >= constants.fewest_found
        return bool(in_stretches or not self.negative.any() or self._excess < constants.sparse_share)

    def _subject(self) -> Array | None:
        layout = self.bags.layout
        if self.folds is None or layout is None or layout.off_centre is None:
            return None
        constants = self.constants
        margin = constants.embedding_auc_margin if self.model.feature_map.spherical else constants.subject_auc_margin
        found = clues.subject(self.problem, layout.off_centre, self.folds, margin) if constants.subject_weight else None
        if found is None or self.plain.any():
            return found
        # Where stated shares have led the fit to the subject already, the clue would only blur it.
        agreement = np.corrcoef(found[self.holding], self.fitted[self.holding])[0, 1]
        return None if agreement > constants.subject_most_alike else found

    def _clues_in_time(self) -> list[tuple[Array, float]]:
        constants = self.constants
        if not self.rare:
            return []
        found: list[tuple[Array | None, float]] = [(self.bags.prior, constants.prior_teaching)]
        if self.is_sequence and constants.recurrence_weight:
            recurrence = clues.recurrence(self.bags, self.model.feature_map, self.fitted, self.labels, constants)
            found.append((recurrence, constants.recurrence_weight))
        return [(clue, weight) for clue, weight in found if clue is not None and weight]

    def _taught(self, strength: float) -> tuple[Ranking, float]:
        """The fit, or else an imitation of it and the clues together; and the share to mark."""
        as_fitted = Ranking(self.model.fit.weights, self.fitted if self.held_out is None else self.held_out)
        subject = None if self.pointed else self._subject()
        weighted = [] if self.pointed else self._clues_in_time()
        weighted += [] if subject is None else [(subject, self.constants.subject_weight)]
        if not weighted:
            return as_fitted, self.share
        teacher = self.smoothed(self._with_clues(weighted), strength)
        share = share_above_gap(teacher[self.plain]) if subject is not None and self.plain.any() else self.share
        marking = replace(self.model, boost=boost_to_mark(self.model, teacher, self.labels, share))
        return Ranking(*clues.imitation(self.problem, marking.infer(teacher, self.labels).posterior, self.folds)), share

    def _logits(self, ranking: Ranking) -> Array:
        logits = self.problem.logits(ranking.weights)
        return logits if self.bags.prior is None else logits + ranking.prior_weight * self.bags.prior

    def _blended(self, ranking: Ranking, other: Ranking, weight: float) -> Ranking:
        """``other`` counts ``weight`` times as much, however widely either varies."""
        own, added = (self._logits(each)[self.holding].std() + 1e-9 for each in (ranking, other))
        first = 1 / (1 + weight)
        second = first * weight * own / added
        return Ranking(
            first * ranking.weights + second * other.weights,
            first * ranking.held_out + second * other.held_out,
            first * ranking.prior_weight + second * other.prior_weight,
        )

    def sharpened(self) -> Sharpened:
        constants = self.constants
        labels = self.labels
        strength = self.learn_smoothing(self.fitted)
        ranking, share = self._taught(strength)
        if self.bags.prior is not None:
            weight = constants.rare_prior_weight if self.rare else constants.prior_weight
            ranking = self._blended(ranking, Ranking(0 * ranking.weights, self.bags.prior, 1.0), weight)
        if self.pointed:
            likeness = Ranking(*clues.likeness_to_found(self.problem, self.folds))
            ranking = self._blended(ranking, likeness, constants.found_weight)
            strength = max(strength, constants.found_smoothing if self.is_sequence else 0)

        logits = self.smoothed(self._logits(ranking), strength)
        if self.pointed and self.is_picture and self.plain.any():
            share = share_above_gap(logits[self.plain])
        fit = replace(self.model.fit, weights=ranking.weights)
        model = replace(self.model, fit=fit, context=Context(strength, float(ranking.prior_weight)))
        model = replace(model, boost=boost_to_mark(model, logits, labels, share))
        if self.pointed and self.is_sequence and constants.nearness_reaches:
            near, reach = learn_nearness(model.infer(logits, labels).posterior >= 0.5, labels, constants)
            model = replace(model, boost=Boost(near=near, near_reach=reach))
            model = replace(model, boost=boost_to_mark(model, logits, labels, share))
        return Sharpened(model, logits, self.smoothed(ranking.held_out, strength))


def checked_by_verdicts(sharpened: Sharpened, blind: Sharpened, labels: Labels) -> Sharpened:
    """Mark as much as the verdicts suggest. ``blind`` was trained without them, or it would agree with any."""
    boost = boost_from_verdicts(blind.model, blind.logits, labels)
    marked = replace(blind.model, boost=boost).infer(blind.logits, labels).posterior >= 0.5
    model = sharpened.model
    plain = np.repeat(labels.holding & ~labels.ranged, labels.sizes)
    matched = boost_to_mark(model, sharpened.logits, labels, float(marked[plain].mean()) if plain.any() else 0.0)
    matched = replace(matched, ranged=matched.ranged + boost.ranged - blind.model.boost.ranged)
    return replace(sharpened, model=replace(model, boost=matched))
