"""What the labels of whole files teach: the likelihood's fit, further clues, and how much to mark."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.cover import rise_to_cover, rows_by_area
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.fit.em import SOLVERS, Problem, Stopping
from gmil_core.model.fit.fitting import fit_case, weights_from_ranges
from gmil_core.model.fit.folds import Folds
from gmil_core.model.fit.label_noise import LabelNoise, without_doubted
from gmil_core.model.fit.likelihood import Tolerance, without_labels
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.learning import clues
from gmil_core.model.learning.marking import (
    LARGEST_SHARE,
    raised_for_new_bags,
    rise_to_mark,
    rows_of_kind,
    share_above_gap,
    target_share,
    with_boost,
)
from gmil_core.model.learning.tuning import Choice, can_tune, held_out, main_directions, tune
from gmil_core.model.neighbours import Links, mean_run
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import Context, TrainedModel
from gmil_core.progress import Progress

LONGEST_REACH = 8.0  # instances


@dataclass(frozen=True)
class LabelFit:
    """``held_out`` are the bags' logits, each from a fit that did not see the bag, if there were enough."""

    model: TrainedModel
    doubts: Array
    held_out: Array | None = None


def _fit(
    feature_map: FeatureMap, settings: TrainSettings, doubts: LabelNoise, progress: Progress, problem: Problem
) -> TrainedModel:
    """The model, with its weights still in the problem's basis."""
    if settings.solver == "em":  # its small steps need more precision
        problem = replace(problem, design=problem.design.astype(float))
    tolerance = Tolerance(doubts.label_noise, rough=True)
    strict = replace(problem, labels=without_doubted(problem.labels, doubts))
    fit = fit_case(strict, settings, progress, weights_from_ranges(strict))
    if doubts.label_noise:  # only after a strict fit: from a cold start, long bags would all escape as mislabelled
        solve = SOLVERS[settings.solver]
        forgiving = replace(problem, tolerance=tolerance)
        stopping = Stopping(settings.max_iter, settings.tol)
        fit = solve(forgiving, fit.weights, fit.labeler, stopping, lambda _: progress("Training", 0.9))
    settings = replace(settings, threshold=fit.labeler.half_point(int(problem.labels.sizes.max())))
    context = Context(by_area=problem.labels.cover is not None)
    return TrainedModel(feature_map, fit, settings, problem.constants, tolerance, context=context)


@dataclass
class _Marking:
    """From the likelihood's fit to marks. ``by_fold`` has the logits of each fold's fit, if there was tuning."""

    model: TrainedModel
    problem: Problem
    bags: Bags
    folds: Folds
    by_fold: Array | None

    @cached_property
    def fitted(self) -> Array:
        return self.problem.logits(self.model.fit.weights)

    @cached_property
    def yes(self) -> Array:
        return rows_of_kind(self.problem.labels.positive, self.problem.labels)

    @cached_property
    def share(self) -> float:
        labels = self.problem.labels
        unseen = [] if self.by_fold is None else [held_out(self.by_fold, self.folds, labels)]
        return target_share(self.model, [self.fitted, *unseen], labels, self.bags.prior)

    @property
    def rare(self) -> bool:
        return self.share < self.model.constants.rare_share

    @cached_property
    def links(self) -> Links:
        return Links.of(self.bags, self.model.feature_map, self.model.constants)

    def smoothed(self, logits: Array, strength: float) -> Array:
        return self.links.smoothed(logits, strength) if strength else logits

    @cached_property
    def smoothing(self) -> float:
        """In time, support reaches further the longer the target lasts, as measured on the marks so far."""
        constants = self.model.constants
        if not (layout := self.bags.layout) or not layout.is_sequence:
            return 0.0
        strength = 0.0
        # Noise breaks up long runs, so they are measured again after smoothing. Full bags have no runs to measure.
        for _ in range(3 if self.share < LARGEST_SHARE else 0):
            smoothed = self.smoothed(self.fitted, strength)
            marked = self.yes & (smoothed >= np.quantile(smoothed[self.yes], 1 - self.share))
            reach = constants.reach_per_duration * (mean_run(marked, self.bags.offsets) - constants.brief_run)
            strength = float(np.clip(reach, 0, LONGEST_REACH) ** 2)
        return strength

    @cached_property
    def narrowed(self) -> Problem:
        return self.problem if self.model.feature_map.landmarks is None else main_directions(self.problem)

    @cached_property
    def subject(self) -> clues.Subject | None:
        layout = self.bags.layout
        labels = self.problem.labels
        constants = self.model.constants
        if self.by_fold is None or layout is None or layout.off_centre is None or not constants.subject_weight:
            return None
        fitted = held_out(self.by_fold, self.folds, labels)
        found = clues.Subject.of(self.narrowed, layout.off_centre, self.folds, fitted)
        if found is None or (labels.presence == 1).any():
            return found
        # Where stated shares have led the fit to the subject already, the clue would only blur it.
        agreement = np.corrcoef(found.scores(labels)[self.yes], self.fitted[self.yes])[0, 1]
        return None if agreement > constants.subject_most_alike else found

    @cached_property
    def recurrence(self) -> clues.Recurrence | None:
        layout = self.bags.layout
        if not (self.rare and layout and layout.is_sequence and self.model.constants.recurrence_weight):
            return None
        return clues.Recurrence.of(self.bags, self.model.feature_map, self.fitted, self.problem.labels, self.folds)

    def _taught(self, fitted: Array, labels: Labels) -> tuple[Array, float] | None:
        """Weights that imitate the fit and the clues together, and the share to mark. None where no clue applies."""
        constants = self.model.constants
        offered = ((self.subject, constants.subject_weight), (self.recurrence, constants.recurrence_weight))
        weighted = [(clue.scores(labels), weight) for clue, weight in offered if clue]
        if self.rare and self.bags.prior is not None:
            weighted.append((self.bags.prior, constants.rare_prior_weight))
        if not weighted:
            return None
        yes = rows_of_kind(labels.positive, labels)
        total = sum(weight * clues.standardised(clue, yes) for clue, weight in [(fitted, 1), *weighted])
        # Spread as the fit is, since the boost and the count rule take logits at face value.
        spread = fitted[yes].mean() + fitted[yes].std() * clues.standardised(np.asarray(total), yes)
        teacher = self.smoothed(np.where(yes, spread, fitted), self.smoothing)
        plain = rows_of_kind(labels.presence == 1, labels)
        share = share_above_gap(teacher[plain]) if self.subject and plain.any() else self.share
        marks = with_boost(self.model, teacher, labels, share).infer(teacher, labels).posterior
        weights = clues.imitation(replace(self.narrowed, labels=labels), marks)
        return np.append(np.zeros(self.problem.design.shape[1] - len(weights)), weights), share

    def _held_out(self, by_fold: Array) -> Array:
        labels = self.problem.labels
        logits = []
        for fold, fitted in enumerate(by_fold):
            taught = self._taught(fitted, without_labels(labels, self.folds.numbers == fold))
            logits.append(self.problem.logits(taught[0]) if taught else fitted)
        return held_out(np.array(logits), self.folds, labels)

    def finished(self) -> tuple[TrainedModel, Array | None]:
        """With its held-out logits."""
        constants = self.model.constants
        labels = self.problem.labels
        weights, share = self._taught(self.fitted, labels) or (self.model.fit.weights, self.share)
        logits = self.problem.logits(weights)
        unseen = logits if self.by_fold is None else self._held_out(self.by_fold)
        prior_weight = 0.0
        if (prior := self.bags.prior) is not None:  # it counts so many times as much, however widely either varies
            times = constants.rare_prior_weight if self.rare else constants.prior_weight
            prior_weight = float(times / (1 + times) * logits[self.yes].std() / (prior[self.yes].std() + 1e-9))
            weights = weights / (1 + times)
            logits, unseen = (each / (1 + times) + prior_weight * prior for each in (logits, unseen))
        logits, unseen = (self.smoothed(each, self.smoothing) for each in (logits, unseen))
        usual_size = int(np.quantile(labels.sizes, 0.9))
        context = Context(self.smoothing, prior_weight, usual_size, self.model.context.by_area)
        model = replace(self.model, fit=replace(self.model.fit, weights=weights), context=context)
        model = with_boost(model, logits, labels, share)
        posterior = model.infer(logits, labels).posterior
        rise = rise_to_cover(unseen, posterior, labels.areas) if labels.cover else rise_to_mark(unseen, posterior)
        return raised_for_new_bags(model, rise), None if self.by_fold is None else unseen + rise


def fit_labels(
    bags: Bags,
    labels: Labels,
    kernel: FeatureMap,
    basis: Array,
    folds: Folds,
    settings: TrainSettings,
    constants: Constants,
    progress: Progress,
) -> LabelFit:
    """Every bag has a label, and some are yes and some no."""
    if not (labels.presence == 1).any():  # φ explains yes and no, and counts leave it nothing to learn
        settings = replace(settings, case=ThresholdLabeler.case, threshold=settings.threshold or 1)
    l2 = constants.penalty if settings.l2 is None else settings.l2
    maps = {True: kernel}
    designs = {True: kernel.design(bags.features, constants, basis, single=True)}
    if not kernel.spherical:  # on embeddings, a linear map can win on bag labels while ranking instances worse
        maps[False] = replace(kernel, landmarks=None)
        designs[False] = maps[False].design(bags.features, constants, single=True)
    held = settings.threshold is not None
    rows = rows_by_area(labels) if labels.has_cover.any() else slice(None)
    problems = {
        key: Problem(design[rows], labels, l2, constants, Tolerance(rough=True), held)
        for key, design in designs.items()
    }
    choice = Choice(True, settings.case or next(iter(LABELERS)), settings.threshold or 1)
    by_fold = None
    doubts = LabelNoise(0.0, np.zeros(len(bags)))
    if can_tune(labels) and folds.count > 1:
        choice, trial, doubts = tune(problems, settings, choice, folds, progress)
        design = designs[choice.kernel][:, -trial.weights.shape[1] :]
        by_fold = np.array([design @ weights.astype(design.dtype) for weights in trial.weights], float)
    problem = problems[choice.kernel]
    settings = replace(settings, case=choice.case, threshold=choice.threshold, l2=l2)
    model = _fit(maps[choice.kernel], settings, doubts, progress, problem)
    progress("Deciding how much to mark", 0.95)
    trusted = replace(problem, design=designs[choice.kernel], labels=without_doubted(labels, doubts))
    model, unseen = _Marking(model, trusted, bags, folds, by_fold).finished()
    weights = model.fit.weights
    weights = np.append(basis @ weights[:-1] if choice.kernel else weights[:-1], weights[-1])
    return LabelFit(replace(model, fit=replace(model.fit, weights=weights)), doubts.chances, unseen)
