"""Fitting one labeler case: where to start, and how to find the count threshold."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import logit

from gmil_core.bags import Array, Labels, sum_within
from gmil_core.errors import InputError
from gmil_core.model.fit.em import SOLVERS, Fit, Problem, Stopping
from gmil_core.model.fit.likelihood import range_middles
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.logistic import maximise_logistic
from gmil_core.model.settings import TrainSettings
from gmil_core.progress import Progress, silent
from gmil_core.threads import one_thread

THRESHOLD_PATIENCE = 3  # the search ends after this many candidates in a row that are worse than the best
START_ROWS = 20_000


def check_trainable(labels: Labels, threshold: int | None) -> None:
    """Refuse labels from which nothing can be learned."""
    if not labels.informative.any():
        raise InputError("No file has a label or a check. Label some files, or point out one example of the target.")
    if not (yes := labels.holding | (sum_within(labels.found, labels.offsets) > 0)).any():
        raise InputError(
            "Every label and check is a no, and learning needs a yes. Add some files labelled yes, "
            "or point out one example of the target."
        )
    largest = int(labels.sizes[yes].max())
    if largest == 0:
        raise InputError("No file labelled yes has any segment. Check those files, or cut them another way.")
    if threshold is not None and labels.positive.any() and threshold > largest:
        raise InputError(
            f"The threshold asks for {threshold} positive segments, but no file labelled yes has more than "
            f"{largest} segments. Lower the threshold, or cut the files into smaller segments."
        )


def has_a_no(labels: Labels) -> bool:
    # A count or share with an upper end says that some instances are negative, as a no does.
    no = labels.negative | (labels.ranged & (labels.high < labels.sizes))
    no |= sum_within(labels.verdicts == 0, labels.offsets) > 0
    if parts := labels.parts:
        no[parts.bags] |= (
            sum_within(parts.labels.ranged & (parts.labels.high < parts.labels.sizes), parts.first_parts) > 0
        )
    return bool(no.any())


def is_large(features: Array, settings: TrainSettings) -> bool:
    """Then reading the design is most of the work, and the fast solver does as well in single precision."""
    return features.size > 2_000_000 and settings.solver == "fast"


def starting_weights(problem: Problem, threshold: int) -> Array:
    """No preference among instances, at a rate that leaves a typical bag's label open."""
    typical = np.median(problem.labels.sizes[problem.labels.sizes > 0])
    weights = np.zeros(problem.design.shape[1])
    weights[-1] = logit(min(0.5, (threshold - 0.3) / typical))
    return weights


def weights_from_ranges(problem: Problem) -> Array | None:
    """A regression on each bag's stated share, if any is stated. From a blank start, a plain backdrop can win."""
    labels = problem.labels
    if not (labels.low > 0).any():
        return None
    rows = np.flatnonzero(np.repeat(labels.ranged | (labels.presence == 0), labels.sizes))
    stride = -(-len(rows) // START_ROWS)
    rows = rows[::stride]
    shares = np.repeat(range_middles(labels) / np.maximum(labels.sizes, 1), labels.sizes)[rows]
    ridge = 10 * (problem.ridge + 1e-3) / stride  # cautious, as it is only a start
    start = starting_weights(problem, 1)
    return maximise_logistic(problem.design[rows], shares, start, ridge, steps=4)


def search_threshold(score_at: Callable[[int], float], largest: int, patience: int = THRESHOLD_PATIENCE) -> int:
    """Try thresholds in widening steps until the score keeps falling, then close in on the best."""
    scores: dict[int, float] = {}

    def best() -> int:
        return max(sorted(scores), key=scores.__getitem__)

    candidate = 1
    while True:
        scores[candidate] = score_at(candidate)
        if candidate >= largest or sum(t > best() for t in scores) >= patience:
            break
        candidate = min(largest, candidate + max(1, candidate // 2))
    while True:
        below = max((t for t in scores if t < best()), default=best())
        above = min((t for t in scores if t > best()), default=best())
        untried = sorted({(below + best()) // 2, (best() + above + 1) // 2} - scores.keys())
        if not untried:
            return best()
        scores.update({t: score_at(t) for t in untried})


@one_thread()
def fit_case(
    problem: Problem, settings: TrainSettings, progress: Progress = silent, weights: Array | None = None
) -> Fit:
    """Fit w and φ. An open threshold is found with the step labeler, and the others start their rise there."""
    solve = SOLVERS[settings.solver]
    stopping = Stopping(settings.max_iter, settings.tol)

    @cache
    def run(case: int, threshold: int) -> Fit:
        stage = "Training" if settings.threshold else f"Trying a count threshold of {threshold}"
        labeler = problem.starting_labeler(case, threshold, settings.table_size)
        start = starting_weights(problem, threshold) if weights is None else weights
        return solve(problem, start, labeler, stopping, lambda done: progress(stage, done / (done + 20)))

    largest = int(problem.labels.sizes[problem.labels.presence == 1].max(initial=1))
    step = ThresholdLabeler.case
    threshold = settings.threshold or search_threshold(lambda t: run(step, t).objective, largest)
    return run(settings.case or step, threshold)
