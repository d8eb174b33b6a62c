"""Training a model from bags and labels: as published, or with the default's additions."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model.constants import DEFAULT_CONSTANTS, Constants
from gmil_core.model.doubts import Doubts, can_judge, weigh_doubts, without_doubted
from gmil_core.model.em import SOLVERS, Problem, Stopping
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.fitting import check_trainable, fit_case, is_large, weights_from_ranges
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.likelihood import Tolerance, contradicted, without_labels
from gmil_core.model.new_bags import for_new_bags
from gmil_core.model.settings import TrainSettings
from gmil_core.model.sharpening import Sharpened, Sharpener, checked_by_verdicts
from gmil_core.model.trained import TrainedModel, TrainingSummary
from gmil_core.model.tuning import Choice, Trial, can_tune, deal_folds, tune
from gmil_core.progress import Progress, silent
from gmil_core.threads import one_thread

PAPER_L2 = 1.0


@dataclass(frozen=True)
class Training:
    """The model, and for each bag the chance that its label is wrong (0 where that was not weighed).

    ``held_out`` are the logits of the informative bags, each from a fit that did not see it, if there were enough.
    """

    model: TrainedModel
    doubts: Array
    held_out: Array | None = None


@one_thread()
def train_model(
    bags: Bags,
    labels: Labels,
    settings: TrainSettings,
    progress: Progress = silent,
    constants: Constants = DEFAULT_CONSTANTS,
) -> Training:
    check_trainable(labels, settings.threshold)
    known = np.flatnonzero(labels.informative)
    doubts = np.zeros(len(bags))
    if not (labels.presence == 1).any():  # φ explains yes and no, and counts leave it nothing to learn
        settings = replace(settings, case=ThresholdLabeler.case, threshold=settings.threshold or 1)
    if settings.preset != "paper" and (labels.found & ~labels.checked).any():
        # Whoever points to the target says yes for one. Tuning would bend φ only to make the stretches likelier.
        settings = replace(settings, case=settings.case or ThresholdLabeler.case, threshold=settings.threshold or 1)
    if settings.threshold == 1 and settings.preset != "paper":
        labels = labels.with_found_as_yes()
    if settings.preset == "paper":
        return Training(_train_published(bags.take(known), labels.take(known), settings, progress, constants), doubts)
    training = _train_default(bags.take(known), labels.take(known), settings, progress, constants)
    doubts[known] = training.doubts
    return replace(training, doubts=doubts)


def _train_published(
    bags: Bags, labels: Labels, settings: TrainSettings, progress: Progress, constants: Constants
) -> TrainedModel:
    feature_map = FeatureMap(Scaling.learn(bags.features, constants))
    l2 = PAPER_L2 if settings.l2 is None else settings.l2
    design = feature_map.design(bags.features, constants, single=is_large(bags.features, settings))
    fit = fit_case(Problem(design, labels, l2, constants), settings, progress)
    threshold = fit.labeler.half_point(int(bags.sizes.max()))
    settings = replace(settings, case=fit.labeler.case, threshold=threshold, l2=l2)
    return TrainedModel(feature_map, fit, settings, constants, summary=TrainingSummary.of(labels))


def _train_default(
    bags: Bags, labels: Labels, settings: TrainSettings, progress: Progress, constants: Constants
) -> Training:
    progress("Comparing the segments", 0.0)
    rng = np.random.default_rng(settings.seed)
    linear = FeatureMap.evened_out(bags.features, constants)
    maps = {True: linear.with_landmarks(bags.features, np.repeat(labels.positive, labels.sizes), rng, constants)}
    if not linear.spherical:  # on embeddings, a linear map can win on bag labels while ranking instances worse
        maps[False] = linear
    basis = maps[True].basis(constants)
    l2 = constants.penalties[0] if settings.l2 is None else settings.l2
    problems = {}
    for kernel, feature_map in maps.items():
        design = feature_map.design(bags.features, constants, basis if kernel else None, single=True)
        problems[kernel] = Problem(design, labels, l2, constants, Tolerance(rough=True), settings.threshold is not None)

    choice = Choice(True, l2, settings.case or next(iter(LABELERS)), settings.threshold or 1)
    trial = None
    folds = None
    doubts = Doubts(0.0, np.zeros(len(bags)))
    if can_tune(labels, constants):
        folds = deal_folds(labels, constants.tuning_folds, rng)
        choice, trial, doubts = tune(problems, settings, choice, folds, progress)
    summary = _summarise(labels, trial, constants)

    consistent = without_labels(labels, contradicted(labels, choice.threshold))
    problem = replace(problems[choice.kernel], labels=consistent, l2=choice.l2)
    settings = replace(settings, case=choice.case, threshold=choice.threshold, l2=choice.l2)

    def fit_and_sharpen(problem: Problem) -> Sharpened:
        model = replace(_fit(maps[choice.kernel], settings, doubts, progress, problem), summary=summary)
        trusted = replace(problem, labels=without_doubted(problem.labels, doubts, constants))
        progress("Deciding how much to mark", 0.95)
        return Sharpener(model, trusted, bags, trial.logits if trial else None, folds).sharpened()

    sharpened = fit_and_sharpen(problem)
    if summary.verdicts and consistent.without_verdicts().holding.any():
        blind = fit_and_sharpen(replace(problem, labels=consistent.without_verdicts()))
        sharpened = checked_by_verdicts(sharpened, blind, consistent)
    model = for_new_bags(sharpened, consistent)
    weights = model.fit.weights
    weights = np.append(basis @ weights[:-1] if choice.kernel else weights[:-1], weights[-1])
    held_out = sharpened.held_out - model.boost.labelled if trial else None  # with the rise that new bags get
    return Training(replace(model, fit=replace(model.fit, weights=weights)), doubts.chances, held_out)


def _summarise(labels: Labels, trial: Trial | None, constants: Constants) -> TrainingSummary:
    summary = TrainingSummary.of(labels)
    if trial is None or not can_judge(labels, constants):
        return summary
    from sklearn.metrics import roc_auc_score  # slow to load, and applying a model does not need it

    auc = float(roc_auc_score(labels.positive[labels.labelled], trial.log_odds[labels.labelled]))
    return replace(summary, held_out_auc=auc, calibration=weigh_doubts(labels, trial.log_odds, constants).line)


def _fit(
    feature_map: FeatureMap,
    settings: TrainSettings,
    doubts: Doubts,
    progress: Progress,
    problem: Problem,
) -> TrainedModel:
    """The model, with its weights still in the problem's basis."""
    if settings.solver == "em":  # its small steps need more precision
        problem = replace(problem, design=problem.design.astype(float))
    trusted = without_doubted(problem.labels, doubts, problem.constants)
    tolerance = Tolerance(doubts.slip, rough=True)
    strict = replace(problem, labels=trusted)
    fit = fit_case(strict, settings, progress, weights_from_ranges(strict))
    if doubts.slip:  # only after a strict fit: from a cold start, long bags would all escape as mislabelled
        solve = SOLVERS[settings.solver]
        forgiving = replace(problem, tolerance=tolerance)
        stopping = Stopping(settings.max_iter, settings.tol)
        fit = solve(forgiving, fit.weights, fit.labeler, stopping, lambda _: progress("Training", 0.9))
    settings = replace(settings, threshold=fit.labeler.half_point(int(problem.labels.sizes.max())))
    return TrainedModel(feature_map, fit, settings, problem.constants, tolerance)
