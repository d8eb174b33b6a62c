"""The methods that are this project's own model: the default, SORLR and ORLR."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.special import expit

from gmil_core.bags import Labels
from gmil_core.baselines.task import Scores, Task
from gmil_core.model.annotator import Annotator
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.fit.em import Fit, Problem
from gmil_core.model.fit.fitting import fit_case
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.learning.published import PAPER_L2
from gmil_core.model.settings import TrainSettings

# Scores settle long before the last digits of the likelihood do.
TOLERANCE = 1e-6


def _published(task: Task, case: int, threshold: int | None) -> Fit:
    split = task.split
    if "published" not in split.shared:
        problem = Problem(
            split.design.astype(np.float32),
            Labels.from_presence(split.train.offsets, split.yes),
            PAPER_L2,
            DEFAULT_CONSTANTS,
        )
        split.shared["published"] = cache(
            lambda c, t: fit_case(problem, TrainSettings(c, t, tol=TOLERANCE), task.progress)
        )
    return split.shared["published"](case, threshold)


def sorlr(case: int, task: Task) -> Scores:
    fit = _published(task, ThresholdLabeler.case, None)
    if case != ThresholdLabeler.case:
        fit = _published(task, case, fit.labeler.saturation)
    return task.split.scores(fit.weights, fit.labeler)


def orlr(task: Task) -> Scores:
    fit = _published(task, ThresholdLabeler.case, 1)
    scores = task.split.scores(fit.weights, fit.labeler)
    return Scores(scores.instances, scores.bags)


def default(task: Task) -> Scores:
    split = task.split
    model = Annotator.of(task.settings).learn(split.train, split.labels, progress=task.progress).model
    logits = model.logits(split.test)
    return Scores(expit(logits), model.presence_probability(logits, split.test.offsets), model.fit.labeler)
