"""MIMLNC: a softmax over the known class and a "novel" one that never shows in a bag's label.

With one known class it is ORLR in other coordinates. It shares no code with forward-backward, so
each checks the other.
"""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from gmil_core.bags import Array, sum_within
from gmil_core.baselines.task import Scores, Task, ranked_chances
from gmil_core.model.constants import DEFAULT_CONSTANTS
from gmil_core.model.fit.em import Problem
from gmil_core.model.fit.fitting import starting_weights
from gmil_core.model.learning.published import PAPER_L2

NOVEL = 0
KNOWN = 1


def mimlnc(task: Task) -> Scores:
    split = task.split
    design = split.design
    offsets = split.train.offsets
    sizes = split.train.sizes
    yes = split.yes & (sizes > 0)
    # The two classes' weights come out opposite, so twice the penalty on each equals ORLR's on their difference.
    ridge = np.append(np.full(design.shape[1] - 1, 2 * PAPER_L2), 2e-6)[:, None]

    def loss(flat: Array) -> tuple[float, Array]:
        task.progress("", 0.0)
        weights = flat.reshape(-1, 2)
        log_p = log_softmax(design @ weights, axis=1)
        log_all_novel = sum_within(log_p[:, NOVEL], offsets)
        some_known = np.maximum(-np.expm1(log_all_novel), 1e-300)
        value = np.where(yes, np.log(some_known), log_all_novel).sum() - (ridge * weights**2).sum() / 2
        known = np.exp(log_p[:, KNOWN]) * np.repeat(yes / some_known, sizes)
        gradient = design.T @ (np.column_stack([1 - known, known]) - np.exp(log_p)) - ridge * weights
        return -float(value), -gradient.ravel()

    start = np.zeros((design.shape[1], 2))
    start[-1] = starting_weights(Problem(design, split.labels, PAPER_L2, DEFAULT_CONSTANTS), 1)[-1] * np.array(
        [-0.5, 0.5]
    )
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 500, "ftol": 1e-8})
    log_p = log_softmax(split.test_design @ found.x.reshape(-1, 2), axis=1)
    log_no = sum_within(log_p[:, NOVEL], split.test.offsets)
    return Scores(np.exp(log_p[:, KNOWN]), ranked_chances(np.log(np.maximum(-np.expm1(log_no), 1e-300)) - log_no))
