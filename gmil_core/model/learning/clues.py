"""Further clues to which instances of a yes-bag are the target. Each gives a score for every instance.

A yes on a long recording or a busy photo is explained by its one clearest instance, or by whatever comes with the
target, so the likelihood alone ranks the rest poorly. A clue takes the labels that it may use, so that it can be
worked out without those of a held-out fold.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from gmil_core.bags import Array, Bags, Labels, offsets_of, positions_within, sum_within
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.fit.em import Problem
from gmil_core.model.fit.folds import FOLDS, Folds
from gmil_core.model.fit.likelihood import without_labels
from gmil_core.model.learning.marking import rows_of_kind
from gmil_core.model.learning.tuning import MOST_INSTANCES, held_out
from gmil_core.model.logistic import maximise_logistic

ROWS_AT_A_TIME = 256
MOST_ASKED = 4_000
MOST_OFFERED = 12_000


def standardised(scores: Array, rows: Array) -> Array:
    return (scores - scores[rows].mean()) / (scores[rows].std() + 1e-9)


def _best_of_each_bag(logits: Array, labels: Labels, bags: Array, total: int) -> Array:
    """The rows of these bags, or their likeliest if there are more than ``total``."""
    owners = np.repeat(np.arange(len(bags)), labels.sizes)
    ranks = np.empty(len(logits), int)
    ranks[np.lexsort((-logits, owners))] = positions_within(labels.offsets)
    most = np.inf if labels.sizes[bags].sum() <= total else -(-total // bags.sum())
    return np.flatnonzero(bags[owners] & (ranks < most))


@dataclass(frozen=True)
class Recurrence:
    """How much better an instance's best match is in the other yes-bags than in the no-bags.

    ``likeness`` has a row for each instance that was ``asked``, and a column for each bag among the ``lenders``.
    """

    asked: Array
    lenders: Array
    likeness: Array
    others: Array

    @classmethod
    def of(cls, bags: Bags, feature_map: FeatureMap, logits: Array, labels: Labels, folds: Folds) -> Recurrence | None:
        if min((kind & (labels.sizes > 0)).sum() for kind in (labels.positive, labels.negative)) < FOLDS:
            return None
        owners = np.repeat(np.arange(len(bags)), labels.sizes)
        asked = _best_of_each_bag(logits, labels, labels.positive, MOST_ASKED)
        offered = _best_of_each_bag(logits, labels, labels.labelled, MOST_OFFERED)
        lenders, sizes = np.unique(owners[offered], return_counts=True)
        references = feature_map.points(bags.features[offered]).astype(np.float32)
        lengths = np.square(references).sum(axis=1)
        likeness = []
        for rows in np.split(asked, range(ROWS_AT_A_TIME, len(asked), ROWS_AT_A_TIME)):
            points = feature_map.points(bags.features[rows]).astype(np.float32)
            closest = np.maximum.reduceat(2 * points @ references.T - lengths, offsets_of(sizes)[:-1], axis=1)
            likeness.append(np.exp(closest - np.square(points).sum(axis=1, keepdims=True)))
        return cls(asked, lenders, np.concatenate(likeness), folds.copies[lenders] != folds.copies[owners[asked], None])

    def scores(self, labels: Labels) -> Array:
        own = rows_of_kind(labels.positive, labels)[self.asked]
        likeness = self.likeness[own]
        yes, no = (self.others[own] & kind[self.lenders] for kind in (labels.positive, labels.negative))
        scores = np.zeros(labels.offsets[-1])
        if len(likeness) and yes.any(axis=1).all() and no.any(axis=1).all():
            gain = likeness.mean(1, where=yes) - likeness.mean(1, where=no)
            views = (gain, gain / (likeness.std(1, where=yes | no) + 1e-9))
            scores[self.asked[own]] = sum(standardised(view, np.arange(len(gain))) for view in views) / 2
        return scores


def _thinned(rows: Array, most: int) -> Array:
    numbers = np.flatnonzero(rows)
    return numbers[:: max(1, -(-len(numbers) // most))]


@dataclass(frozen=True)
class Subject:
    """If one thing marks the middle of the yes-pictures and another their edges: the first, less the second.

    The likelihood cannot tell a target from a setting that always comes with it, such as a cow from its pasture.
    """

    design: Array
    middle: Array
    edge: Array

    @classmethod
    def of(cls, problem: Problem, off_centre: Array, folds: Folds, fitted: Array) -> Subject | None:
        """None unless the middle alone foretells held-out labels as well as the ``fitted`` logits do from anywhere.

        Otherwise the labels are about something else, such as the road under whatever was photographed.
        """
        labels = problem.labels
        constants = problem.constants
        zones = (off_centre < constants.subject_middle, off_centre > constants.subject_edge)
        subject = cls(problem.design, *zones)
        by_fold = [without_labels(labels, folds.numbers == fold) for fold in range(folds.count)]
        kinds = (rows_of_kind(kind, labels) for seen in by_fold for kind in (seen.positive, seen.negative))
        if not all((kind & zone).any() for kind in kinds for zone in zones):
            return None
        yes = rows_of_kind(labels.positive, labels)
        middle, edge = (subject._contrast(labels, zone, zone)[yes] for zone in zones)
        if not np.corrcoef(middle, edge)[0, 1] < constants.subject_most_alike:
            return None
        by_middle = held_out(np.array([subject._contrast(seen, zones[0], zones[0]) for seen in by_fold]), folds, labels)
        owners = np.repeat(np.arange(len(labels.sizes)), labels.sizes)
        counts = np.maximum(sum_within(zones[0], labels.offsets), 1)
        best = np.zeros(len(fitted), bool)  # in each picture, as many as its middle has
        best[np.lexsort((-fitted, owners))] = positions_within(labels.offsets) < counts[owners]

        def auc(scores: Array) -> float:
            means = sum_within(scores, labels.offsets) / counts
            return float(roc_auc_score(labels.positive[labels.labelled], means[labels.labelled]))

        return subject if auc(zones[0] * by_middle) >= auc(best * fitted) else None

    def _contrast(self, labels: Labels, in_yes: Array, in_no: Array | bool) -> Array:
        """Least squares that tell this zone of the yes-bags from that of the no-bags, each counting alike."""
        sides = (rows_of_kind(labels.positive, labels) & in_yes, rows_of_kind(labels.negative, labels) & in_no)
        groups = [self.design[_thinned(rows, MOST_INSTANCES // 4)] for rows in sides]
        moments = sum((rows.T @ rows).astype(float) / len(rows) for rows in groups)
        ridge = np.append(np.full(self.design.shape[1] - 1, 1e-3), 1e-9)
        weights = np.linalg.solve(moments + np.diag(ridge), groups[0].mean(axis=0))
        return (self.design @ weights.astype(self.design.dtype)).astype(float)

    def scores(self, labels: Labels) -> Array:
        return self._contrast(labels, self.middle, True) - self._contrast(labels, self.edge, self.edge)


def imitation(problem: Problem, marks: Array) -> Array:
    """The weights of a regression on the marks that the clues give, which carries them over to new bags."""
    labels = problem.labels
    kinds = (rows_of_kind(kind, labels) for kind in (labels.positive, labels.negative))
    rows = np.concatenate([_thinned(kind, MOST_INSTANCES // 2) for kind in kinds])
    start = np.append(np.zeros(problem.design.shape[1] - 1), logit(np.clip(marks[rows].mean(), 1e-6, 1 - 1e-6)))
    return maximise_logistic(problem.design[rows], marks[rows], start, problem.ridge, steps=8, tol=1e-2)
