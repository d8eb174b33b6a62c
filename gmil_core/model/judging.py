"""Whether a model does better than chance on held-out bags, where training itself did not find out."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gmil_core.bags import Array, Bags, Labels, sum_within
from gmil_core.model.em import Problem
from gmil_core.model.likelihood import range_middles
from gmil_core.model.trained import TrainedModel
from gmil_core.model.training import Training
from gmil_core.model.tuning import Choice, Trial, Tuner, deal_folds
from gmil_core.progress import Progress
from gmil_core.threads import one_thread


def _trial(model: TrainedModel, bags: Bags, labels: Labels, progress: Progress) -> Trial:
    constants = model.constants
    feature_map = model.feature_map
    kernel = feature_map.landmarks is not None
    design = feature_map.design(bags.features, constants, feature_map.basis(constants) if kernel else None, single=True)
    settings = model.settings
    problem = Problem(design, labels, settings.l2 or 0.0, constants, model.tolerance)
    folds = deal_folds(labels, constants.tuning_folds, np.random.default_rng(settings.seed))
    choice = Choice(kernel, problem.l2, model.fit.labeler.case, model.threshold)
    return Tuner({True: problem, kernel: problem}, settings, folds, progress).trial(choice)


def _sides(model: TrainedModel, labels: Labels) -> tuple[Array, Array] | None:
    """Rows that should score higher, and rows that should score lower: the first contrast with enough bags."""
    shares = range_middles(labels, model.constants) / np.maximum(labels.sizes, 1)
    middle = shares[labels.ranged].mean() if labels.ranged.any() else 0.0
    of_bags = [
        (labels.positive, labels.negative),
        (labels.ranged & (shares > middle), labels.ranged & (shares <= middle)),
    ]
    contrasts = [(np.repeat(more, labels.sizes), np.repeat(less, labels.sizes)) for more, less in of_bags]
    contrasts.append((labels.found, labels.verdicts == 0))
    fewest = model.constants.fewest_of_a_kind_per_fold * model.constants.tuning_folds
    enough = (
        pair for pair in contrasts if all(np.count_nonzero(sum_within(rows, labels.offsets)) >= fewest for rows in pair)
    )
    return next(enough, None)


@one_thread()
def judged(training: Training, bags: Bags, labels: Labels, progress: Progress) -> Training:
    """Yes against no; or else larger amounts against smaller ones; or else what was found against what was refused."""
    model = training.model
    known = np.flatnonzero(labels.informative & (labels.sizes > 0))
    labels = labels.take(known)
    if model.summary.held_out_auc is not None or (sides := _sides(model, labels)) is None:
        return training
    from sklearn.metrics import roc_auc_score  # slow to load, and applying a model does not need it

    trial = _trial(model, bags.take(known), labels.with_found_as_yes() if model.threshold == 1 else labels, progress)
    by_presence = np.array_equal(sides[1], np.repeat(labels.negative, labels.sizes))
    scores = []
    for rows in sides:
        counts = sum_within(rows, labels.offsets)
        means = sum_within(rows * trial.logits, labels.offsets) / np.maximum(counts, 1)
        scores.append((trial.log_odds if by_presence else means)[counts > 0])
    sizes = (len(scores[0]), len(scores[1]))
    auc = float(roc_auc_score(np.repeat([1, 0], sizes), np.concatenate(scores)))
    model = replace(model, summary=replace(model.summary, held_out_auc=auc, held_out_files=sizes))
    # The default's marks come from more than this one fit.
    return Training(model, training.doubts, trial.logits if model.settings.preset == "paper" else training.held_out)
