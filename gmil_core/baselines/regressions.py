"""The references: regression on true labels (SISL), on copied labels (CopyLabel), and on nothing (Dummy)."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.baselines.task import Scores, Task
from gmil_core.errors import InputError
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.learning.published import PAPER_L2
from gmil_core.model.logistic import maximise_logistic


def _regression(task: Task, targets: Array) -> Scores:
    known = targets != UNKNOWN
    if len(np.unique(targets[known])) < 2:
        raise InputError("The training segments with a known truth are not of both kinds.")
    design = task.split.design[known]
    ridge = np.append(np.full(design.shape[1] - 1, PAPER_L2), 1e-6)
    weights = maximise_logistic(design, targets[known].astype(float), np.zeros(len(ridge)), ridge, steps=50, tol=1e-6)
    scores = task.split.scores(weights, ThresholdLabeler(task.threshold or 1))
    return Scores(scores.instances, scores.bags)


def sisl(task: Task) -> Scores:
    if task.truth is None:
        raise InputError("SISL needs true segment labels.")
    return _regression(task, task.truth)


def copy_label(task: Task) -> Scores:
    return _regression(task, np.repeat(task.split.yes, task.split.train.sizes).astype(int))


def dummy(task: Task) -> Scores:
    test = task.split.test
    known = np.zeros(0) if task.truth is None else task.truth[task.truth != UNKNOWN]
    instances = np.full(len(test.features), known.mean()) if len(known) else None
    return Scores(instances, np.full(len(test), task.split.yes.mean()))
