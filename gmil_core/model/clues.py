"""Further clues to which instances of a holding bag are the target. Each gives a score for every instance.

A yes on a long recording or a busy photo is explained by its one clearest instance, or by whatever comes with the
target, so the likelihood alone ranks the rest poorly.
"""

from __future__ import annotations

import numpy as np
from scipy.special import logit

from gmil_core.bags import Array, Bags, Labels, offsets_of, positions_within, sum_within
from gmil_core.model.constants import Constants
from gmil_core.model.em import Problem
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.logistic import maximise_logistic

ROWS_AT_A_TIME = 256


def standardised(scores: Array, rows: Array) -> Array:
    return (scores - scores[rows].mean()) / (scores[rows].std() + 1e-9)


def _best_of_each_bag(logits: Array, labels: Labels, bags: Array, total: int) -> Array:
    """The rows of these bags, or their likeliest if there are more than ``total``."""
    owners = np.repeat(np.arange(len(bags)), labels.sizes)
    ranks = np.empty(len(logits), int)
    ranks[np.lexsort((-logits, owners))] = positions_within(labels.offsets)
    most = np.inf if labels.sizes[bags].sum() <= total else -(-total // bags.sum())
    return np.flatnonzero(bags[owners] & (ranks < most))


def recurrence(
    bags: Bags, feature_map: FeatureMap, logits: Array, labels: Labels, constants: Constants
) -> Array | None:
    """How much better an instance's best match is in the other holding bags than in the negative ones."""
    holding = labels.holding & (labels.sizes > 0)
    negative = labels.negative & (labels.sizes > 0)
    if min(holding.sum(), negative.sum()) < constants.tuning_folds:
        return None
    owners = np.repeat(np.arange(len(holding)), labels.sizes)
    asked = _best_of_each_bag(logits, labels, holding, constants.recurrence_instances)
    offered = _best_of_each_bag(logits, labels, holding | negative, constants.recurrence_references)
    lenders, sizes = np.unique(owners[offered], return_counts=True)
    references = feature_map.points(bags.features[offered]).astype(np.float32)
    lengths = np.square(references).sum(axis=1)
    gains = []
    spreads = []
    for rows in np.split(asked, range(ROWS_AT_A_TIME, len(asked), ROWS_AT_A_TIME)):
        points = feature_map.points(bags.features[rows]).astype(np.float32)
        closest = np.maximum.reduceat(2 * points @ references.T - lengths, offsets_of(sizes)[:-1], axis=1)
        likeness = np.exp(closest - np.square(points).sum(axis=1, keepdims=True))
        others = lenders != owners[rows, None]
        gains.append(
            likeness.mean(1, where=others & holding[lenders]) - likeness.mean(1, where=others & negative[lenders])
        )
        spreads.append(likeness.std(1, where=others))
    gain = np.concatenate(gains)
    every = np.arange(len(gain))
    scores = np.zeros(len(logits))
    scores[asked] = (standardised(gain, every) + standardised(gain / (np.concatenate(spreads) + 1e-9), every)) / 2
    return scores


def _main_directions(problem: Problem) -> Array:
    return problem.design[:, -problem.constants.tuning_directions - 1 :]


def _thinned(rows: Array, most: int) -> Array:
    numbers = np.flatnonzero(rows)
    return numbers[:: max(1, -(-len(numbers) // most))]


def _regress(problem: Problem, rows: Array, targets: Array, counts: Array, folds: Array | None) -> tuple[Array, Array]:
    """Weights fitted to these rows, each counting so much; and every row's logit from a fit without its fold."""
    constants = problem.constants
    design = _main_directions(problem)
    ridge = np.append(np.full(design.shape[1] - 1, constants.clue_penalty), 1e-6)

    def fit(seen: Array, start: Array, steps: int) -> Array:
        successes = (counts * targets)[seen]
        return maximise_logistic(
            design[rows[seen]], successes, start, ridge, trials=counts[seen], steps=steps, tol=1e-2
        )

    weights = fit(np.arange(len(rows)), np.append(0 * ridge[1:], logit(np.average(targets, weights=counts))), 8)
    widened = np.append(np.zeros(problem.design.shape[1] - len(weights)), weights)
    if folds is None:
        return widened, problem.logits(widened)
    fold_of_row = np.repeat(folds, problem.labels.sizes)
    without = [fit(fold_of_row[rows] != fold, weights, 3) for fold in range(constants.tuning_folds)]
    return widened, np.choose(fold_of_row, [design @ each.astype(design.dtype) for each in without]).astype(float)


def imitation(problem: Problem, marks: Array, folds: Array | None) -> tuple[Array, Array]:
    """A regression on a teacher's marks, which carries its clues over to new bags."""
    holding = np.repeat(problem.labels.holding, problem.labels.sizes)
    rows = np.concatenate([_thinned(kind, problem.constants.tuning_instances // 2) for kind in (holding, ~holding)])
    return _regress(problem, rows, marks[rows], np.ones(len(rows)), folds)


def likeness_to_found(problem: Problem, folds: Array | None) -> tuple[Array, Array]:
    """A regression of what people pointed to against all else, the rest of their own bags included."""
    labels = problem.labels
    constants = problem.constants
    holding = np.repeat(labels.holding, labels.sizes)
    found = labels.found
    groups = [_thinned(rows, constants.tuning_instances // 4) for rows in (found, holding & ~found, ~holding & ~found)]
    sizes = np.array([len(rows) for rows in groups])
    counts = np.array([1, constants.found_rivals, constants.found_rivals]) * sizes[0] / np.maximum(sizes, 1)
    rows = np.concatenate(groups)
    return _regress(problem, rows, 1.0 * found[rows], np.repeat(counts, sizes), folds)


def _contrast(design: Array, these: Array, those: Array, constants: Constants) -> Array:
    """Least-squares weights that tell two sets of rows apart, each set counting alike."""
    groups = [design[_thinned(rows, constants.tuning_instances // 4)] for rows in (these, those)]
    moments = sum((rows.T @ rows).astype(float) / len(rows) for rows in groups)
    ridge = np.append(np.full(design.shape[1] - 1, constants.subject_penalty), 1e-9)
    return np.linalg.solve(moments + np.diag(ridge), groups[0].mean(axis=0)).astype(design.dtype)


def subject(problem: Problem, off_centre: Array, folds: Array, auc_margin: float) -> Array | None:
    """If one thing marks the middle of the holding pictures and another their edges: the first, less the second.

    People centre what they photograph, so the one is taken for the target and the other for its setting. Not so
    if the edges tell the pictures apart better than the middles, by ``auc_margin``.
    """
    labels = problem.labels
    constants = problem.constants
    design = _main_directions(problem)
    holding = np.repeat(labels.holding, labels.sizes)
    negative = np.repeat(labels.negative, labels.sizes)
    zones = (off_centre < constants.subject_middle, off_centre > constants.subject_edge)
    fold_of_row = np.repeat(folds, labels.sizes)
    training_sets = [fold_of_row != fold for fold in range(constants.tuning_folds)]
    if not all((kind & zone & seen).any() for kind in (holding, negative) for zone in zones for seen in training_sets):
        return None
    middle, edge = (design @ _contrast(design, holding & zone, negative & zone, constants) for zone in zones)
    if not np.corrcoef(middle[holding], edge[holding])[0, 1] < constants.subject_most_alike:
        return None

    from sklearn.metrics import roc_auc_score  # slow to load, and applying a model does not need it

    def held_out_auc(zone: Array) -> float:
        scores = [
            design @ _contrast(design, holding & zone & seen, negative & zone & seen, constants)
            for seen in training_sets
        ]
        means = sum_within(zone * np.choose(fold_of_row, scores), labels.offsets) / np.maximum(
            sum_within(zone, labels.offsets), 1
        )
        known = labels.holding | labels.negative
        return float(roc_auc_score(labels.holding[known], means[known]))

    if held_out_auc(zones[0]) < held_out_auc(zones[1]) - auc_margin:
        return None
    return (design @ _contrast(design, holding & zones[0], negative, constants) - edge).astype(float)
