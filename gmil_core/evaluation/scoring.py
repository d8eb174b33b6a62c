"""One fold of a comparison: each method's scores for the held-out bags, and the figures that they earn."""

from __future__ import annotations

from typing import Any

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.baselines import GIVEN_TRUTH, METHODS, TOLD_THRESHOLD
from gmil_core.baselines.task import Scores, Split, Task
from gmil_core.errors import InputError
from gmil_core.evaluation.metrics import measure
from gmil_core.evaluation.study import LabelledStudy, Plan
from gmil_core.progress import Progress, silent


def score_fold(
    study: LabelledStudy, held: Array, t: int, plan: Plan, progress: Progress = silent
) -> dict[str, Scores | str]:
    """Each method's scores for the held-out bags, or why it has none. No held-out label gets this far."""
    train = study.take(np.flatnonzero(~held))
    if not train.labels.positive.any() or (train.labels.positive.all() and not train.labels.ranged.any()):
        return dict.fromkeys(plan.methods, "The training files of this fold are all of one kind.")
    split = Split(train.bags, train.labels, study.bags.take(np.flatnonzero(held)))
    results: dict[str, Scores | str] = {}
    for method in plan.methods:
        told = t if method in TOLD_THRESHOLD else None
        truth = train.truth if method in GIVEN_TRUTH else None
        progress("", 0.0)
        try:
            if split.yes.all() and method != "Default":
                raise InputError("Every training file holds the target, and only the default learns from counts alone.")
            results[method] = METHODS[method](Task(split, plan.settings, told, truth, progress))
        except InputError as error:
            results[method] = str(error)
    return results


def fold_figures(test: LabelledStudy, scores: Scores) -> dict[str, Any]:
    """A row of the comparison, with a note on each figure that it lacks."""
    figures = {f"file_{name}": value for name, value in measure(test.labels.positive, scores.bags).items()}
    notes = []
    if np.isnan(figures["file_auc"]):
        notes.append("The held-out files are all of one kind.")
    if test.truth is None or scores.instances is None:
        notes.append("No segment truth.")
    else:
        known = test.truth != UNKNOWN
        measured = measure(test.truth[known], scores.instances[known])
        figures |= {f"segment_{name}": value for name, value in measured.items()}
        if np.isnan(measured["auc"]):
            notes.append("The held-out segments with a known truth are not of both kinds.")
    found = scores.labeler.half_point(int(test.bags.sizes.max()) + 1) if scores.labeler else None
    return {**figures, "threshold_found": found, "note": " ".join(notes)}
