"""Training the published model alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gmil_core.bags import Array, Bags, Labels, rows_of
from gmil_core.errors import InputError
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.fit.em import Problem
from gmil_core.model.fit.fitting import check_trainable, fit_case, has_a_no, is_large
from gmil_core.model.fit.folds import Folds, first_copies
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.learning.checks import Checks
from gmil_core.model.learning.judging import judge_checks, together
from gmil_core.model.learning.training import Training, judged_by_labels
from gmil_core.model.learning.tuning import FEWEST_OF_A_KIND, Choice, Tuner, held_out
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import TrainedModel, TrainingSummary
from gmil_core.progress import Progress
from gmil_core.threads import one_thread

PAPER_L2 = 1.0


def _tested(
    model: TrainedModel, problem: Problem, bags: Bags, sites: Array, progress: Progress
) -> tuple[TrainingSummary, Array | None]:
    labels = problem.labels
    checks = Checks.of(bags, labels)
    summary = TrainingSummary(int(labels.positive.sum()), int(labels.negative.sum()), len(checks))
    folds = Folds.deal(sites, first_copies(bags), labels.holding, ~labels.holding, model.settings.seed)
    if labels.holding.sum() < FEWEST_OF_A_KIND or folds.count < 2:
        return summary, None
    choice = Choice(False, model.fit.labeler.case, model.threshold)
    logits = held_out(Tuner({False: problem}, model.settings, folds, progress).trial(choice).logits, folds, labels)
    of_labels, auc = judged_by_labels(model, bags, labels, logits, folds) if labels.labelled.any() else (None, None)
    of_checks = judge_checks(logits[checks.rows], checks, checks.owners(labels.offsets), folds) if len(checks) else None
    return replace(summary, held_out_auc=auc, judgement=together(of_labels, of_checks)), logits


@one_thread()
def train_published(
    bags: Bags, labels: Labels, settings: TrainSettings, sites: Array | None, progress: Progress
) -> Training:
    """Given the ``sites``, it is also tested on held-out bags."""
    check_trainable(labels, settings.threshold)
    if not (labels.holding.any() and has_a_no(labels)):
        have, need = ("yes", "no") if labels.holding.any() else ("no", "yes")
        raise InputError(
            f"Every labelled file is a {have}, and the published model needs both kinds. "
            f"Add some files labelled {need}."
        )
    doubts = np.zeros(len(bags))
    known = np.flatnonzero(labels.informative)
    presumed = np.zeros(len(bags.features))
    rows = rows_of(labels.offsets, known)
    bags = bags.take(known)
    labels = labels.take(known)
    if not (labels.presence == 1).any():  # φ explains yes and no, and counts leave it nothing to learn
        settings = replace(settings, case=ThresholdLabeler.case, threshold=settings.threshold or 1)
    feature_map = FeatureMap(Scaling.learn(bags.features))
    l2 = PAPER_L2 if settings.l2 is None else settings.l2
    design = feature_map.design(bags.features, DEFAULT_CONSTANTS, single=is_large(bags.features, settings))
    problem = Problem(design, labels, l2, DEFAULT_CONSTANTS)
    fit = fit_case(problem, settings, progress)
    settings = replace(settings, case=fit.labeler.case, threshold=fit.labeler.half_point(int(bags.sizes.max())), l2=l2)
    model = TrainedModel(feature_map, fit, settings, DEFAULT_CONSTANTS)
    presumed[rows] = problem.e_step(fit.weights, fit.labeler).inference.posterior
    if sites is None:
        return Training(model, doubts, presumed, known)
    summary, logits = _tested(model, problem, bags, sites[known], progress)
    return Training(replace(model, summary=summary), doubts, presumed, known, logits)
