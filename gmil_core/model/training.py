"""Training a model from bags and labels: as published, or with the default's additions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Bags, Labels
from gmil_core.model.doubts import Doubts, area_under_curve, weigh_doubts
from gmil_core.model.em import SOLVERS, Problem, Stopping
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.fitting import check_trainable, fit_case, is_large, weights_from_ranges
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.likelihood import Tolerance, contradicted, without_labels
from gmil_core.model.marking import boost_from_labels, boost_from_verdicts, shift_to_total
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import Facts, TrainedModel, presence_log_odds
from gmil_core.model.tuning import FOLDS, PENALTIES, Choice, Trial, Tuner, can_tune, deal_folds
from gmil_core.progress import Progress, silent
from gmil_core.threads import one_thread

PAPER_L2 = 1.0
DOUBTED = 0.5
TRIAL_SLIP = 0.1


@dataclass(frozen=True)
class Training:
    """The model, and for each bag the chance that its label is wrong (0 where that was not weighed)."""

    model: TrainedModel
    doubts: Array


@one_thread()
def train_model(bags: Bags, labels: Labels, settings: TrainSettings, progress: Progress = silent) -> Training:
    check_trainable(labels, settings.threshold)
    known = np.flatnonzero(labels.informative)
    doubts = np.zeros(len(bags))
    if not (labels.presence == 1).any():  # φ explains yes and no, and counts leave it nothing to learn
        settings = replace(settings, case=ThresholdLabeler.case, threshold=settings.threshold or 1)
    if settings.preset == "paper":
        return Training(_train_published(bags.take(known), labels.take(known), settings, progress), doubts)
    model, doubts[known] = _train_default(bags.take(known), labels.take(known), settings, progress)
    return Training(model, doubts)


def _train_published(bags: Bags, labels: Labels, settings: TrainSettings, progress: Progress) -> TrainedModel:
    feature_map = FeatureMap(Scaling.learn(bags.features))
    l2 = PAPER_L2 if settings.l2 is None else settings.l2
    fit = fit_case(
        Problem(feature_map.design(bags.features, single=is_large(bags.features, settings)), labels, l2),
        settings,
        progress,
    )
    threshold = fit.labeler.half_point(int(bags.sizes.max()))
    return TrainedModel(
        feature_map, fit, replace(settings, case=fit.labeler.case, threshold=threshold, l2=l2), facts=_facts(labels)
    )


def _train_default(
    bags: Bags, labels: Labels, settings: TrainSettings, progress: Progress
) -> tuple[TrainedModel, Array]:
    progress("Comparing the segments", 0.0)
    rng = np.random.default_rng(settings.seed)
    linear = FeatureMap.evened_out(bags.features)
    maps = {True: linear.with_landmarks(bags.features, np.repeat(labels.positive, labels.sizes), rng)}
    if not linear.spherical:  # on embeddings, a linear map can win on bag labels while ranking instances worse
        maps[False] = linear
    basis = maps[True].basis()
    l2 = PENALTIES[0] if settings.l2 is None else settings.l2
    designs = {
        kernel: each.design(bags.features, basis if kernel else None, single=True) for kernel, each in maps.items()
    }
    problems = {kernel: Problem(design, labels, l2, Tolerance(rough=True)) for kernel, design in designs.items()}

    choice = Choice(True, l2, settings.case or next(iter(LABELERS)), settings.threshold or 1)
    trial = None
    doubts = Doubts(0.0, np.zeros(len(bags)))
    facts = _facts(labels)
    if can_tune(labels):
        choice, trial, doubts = _tune(problems, settings, choice, deal_folds(labels, rng), progress)
        facts = _with_held_out(facts, labels, trial)

    consistent = without_labels(labels, contradicted(labels, choice.threshold))
    problem = replace(problems[choice.kernel], labels=consistent, l2=choice.l2)
    settings = replace(settings, case=choice.case, threshold=choice.threshold, l2=choice.l2)
    fit = partial(_fit_and_boost, maps[choice.kernel], settings, doubts, trial, progress)
    model = fit(problem)
    if facts.verdicts:
        blind = fit(replace(problem, labels=consistent.without_verdicts()))
        model = replace(model, boost=boost_from_verdicts(blind, problem.logits(blind.fit.weights), consistent))

    # Unlabelled bags get no boost, so the intercept is raised until held-out probabilities add up to what is
    # marked. Labelled bags have the rise taken back, which leaves their posteriors as they were.
    logits = problem.logits(model.fit.weights)
    weights = model.fit.weights
    rise = shift_to_total(trial.logits if trial else logits, model.infer(logits, consistent).posterior.sum())
    weights = np.append(basis @ weights[:-1] if choice.kernel else weights[:-1], weights[-1] + rise)
    boost = replace(model.boost, labelled=-rise)
    return replace(model, fit=replace(model.fit, weights=weights), boost=boost, facts=facts), doubts.chances


def _tune(
    problems: dict[bool, Problem], settings: TrainSettings, start: Choice, folds: Array, progress: Progress
) -> tuple[Choice, Trial, Doubts]:
    """If labels look wrong, tuning is done again without them, and sees more clearly which they are."""
    labels = believed = problems[True].labels
    for _ in range(2):
        tuner = Tuner(
            {key: replace(each, labels=believed) for key, each in problems.items()}, settings, folds, progress
        )
        choice = tuner.choose(start)
        # A strict fit memorises wrong labels and so hides them; a forgiving one gives a second opinion.
        judges = [choice, replace(choice, case=ThresholdLabeler.case, l2=start.l2, slip=TRIAL_SLIP)][
            : 1 + (labels.presence == 1).any()
        ]
        step = ThresholdLabeler(choice.threshold)
        opinions = [
            _doubts(labels, presence_log_odds(tuner.trial(judge).logits, labels.offsets, step)) for judge in judges
        ]
        if not (doubts := min(opinions, key=lambda opinion: opinion.loss)).slip:
            break
        believed = without_labels(labels, _doubted(labels, doubts))
    return choice, tuner.trial(choice), doubts


def _facts(labels: Labels) -> Facts:
    return Facts(
        int(labels.positive.sum()),
        int((labels.labelled & ~labels.positive).sum()),
        int((labels.verdicts != UNKNOWN).sum()),
    )


def _doubts(labels: Labels, log_odds: Array) -> Doubts:
    chances = np.zeros(len(labels.sizes))
    if _facts(labels).negative_files < FOLDS:
        return Doubts(0.0, chances)
    doubts = weigh_doubts(log_odds[labels.labelled], labels.positive[labels.labelled])
    chances[labels.labelled] = doubts.chances
    return replace(doubts, chances=chances)


def _doubted(labels: Labels, doubts: Doubts) -> Array:
    return (doubts.chances > DOUBTED) & (labels.presence != UNKNOWN) & (doubts.slip > 0)


def _with_held_out(facts: Facts, labels: Labels, trial: Trial) -> Facts:
    if facts.negative_files < FOLDS:
        return facts
    auc = area_under_curve(trial.log_odds[labels.labelled], labels.positive[labels.labelled])
    return replace(facts, held_out_auc=auc, calibration=_doubts(labels, trial.log_odds).line)


def _fit_and_boost(
    feature_map: FeatureMap,
    settings: TrainSettings,
    doubts: Doubts,
    trial: Trial | None,
    progress: Progress,
    problem: Problem,
) -> TrainedModel:
    """The model, with its weights still in the problem's basis."""
    if settings.solver == "em":  # its small steps need more precision
        problem = replace(problem, design=problem.design.astype(float))
    trusted = without_labels(problem.labels, _doubted(problem.labels, doubts))
    tolerance = Tolerance(doubts.slip, rough=True)
    strict = replace(problem, labels=trusted)
    fit = fit_case(strict, settings, progress, weights_from_ranges(strict))
    if doubts.slip:  # only after a strict fit: from a cold start, long bags would all escape as mislabelled
        solve = SOLVERS[settings.solver]
        stopping = Stopping(settings.max_iter, settings.tol)
        fit = solve(
            replace(problem, tolerance=tolerance),
            fit.weights,
            fit.labeler,
            stopping,
            lambda _: progress("Training", 0.9),
        )
    settings = replace(settings, threshold=fit.labeler.half_point(int(problem.labels.sizes.max())))
    model = TrainedModel(feature_map, fit, settings, tolerance)
    return replace(
        model, boost=boost_from_labels(model, problem.logits(fit.weights), trusted, trial.logits if trial else None)
    )
