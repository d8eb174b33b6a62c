"""What checks teach: a correction to the logits, which spreads from each check to the segments that are like it.

The correction is a ridge regression of the checks' surprises, in a space where what varies among ordinary segments
counts for little. So every unchecked segment acts as a weak no, and one yes is enough to start (exemplar LDA).
Leaving each check out in turn, which has a closed form, shows how much to trust the correction and the labels' fit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit

from gmil_core.bags import Array, Bags, Labels, rows_of, sum_within
from gmil_core.model.constants import Constants
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.fit.likelihood import Tolerance, count_likelihood, range_middles
from gmil_core.model.inference.counts import infer
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.learning.checks import Checks
from gmil_core.model.neighbours import context_means

ROWS_AT_A_TIME = 4096
FEWEST_ALIKE = 3  # what fewer segments share may be chance, and is not taken for ordinary
FEWEST_TO_TELL_APART = 4  # checks of each kind


@dataclass(frozen=True)
class Whitening:
    """``(mapped − mean) @ axes`` has rows of length 1 on average."""

    mean: Array
    axes: Array

    @classmethod
    def of(cls, ordinary: Array, basis: Array, constants: Constants) -> Whitening:
        """From the mapped features of ordinary segments."""
        mean = ordinary.mean(axis=0)
        points = (ordinary - mean) @ basis.astype(np.float32)
        covariance = (points.T @ points).astype(float) / len(points)
        floor = max(constants.whitening, FEWEST_ALIKE / len(points))
        root = cholesky(np.eye(len(covariance)) + covariance / floor, lower=True)
        shrink = solve_triangular(root, np.eye(len(root)), lower=True).T
        length = np.sqrt(np.sum((covariance @ shrink) * shrink)) + 1e-12
        return cls(mean, (basis @ shrink / length).astype(np.float32))


@dataclass(frozen=True)
class CheckedRows:
    """The checked instances' mapped features, less the ordinary mean: their own, and the mean of those around."""

    mapped: Array
    views: tuple[sparse.csr_array, sparse.csr_array]

    @classmethod
    def of(cls, bags: Bags, rows: Array, feature_map: FeatureMap, mean: Array, constants: Constants) -> CheckedRows:
        checked = np.unique(np.searchsorted(bags.offsets, rows, side="right") - 1)
        rows = np.searchsorted(rows_of(bags.offsets, checked), rows)
        bags = bags.take(checked)
        around = context_means(bags, feature_map, constants)[rows]
        needed = np.union1d(around.indices, rows)
        own = sparse.eye_array(len(bags.features), format="csr")[rows]
        views = (own[:, needed].astype(np.float32), around[:, needed].astype(np.float32))
        return cls(feature_map.mapped(bags.features[needed], constants) - mean, views)

    def times(self, weights: Array) -> Array:
        """``weights`` has a row for each view."""
        return self.views[0] @ (self.mapped @ weights[0]) + self.views[1] @ (self.mapped @ weights[1])

    def paired(self, weights: Array, numbers: Array) -> Array:
        """Each row times the weights of its own check, which are ``weights[:, numbers]``."""
        parts = [slice(start, start + ROWS_AT_A_TIME) for start in range(0, len(numbers), ROWS_AT_A_TIME)]
        own, around = (
            np.concatenate([np.einsum("ij,ij->i", view[part] @ self.mapped, each[numbers[part]]) for part in parts])
            for view, each in zip(self.views, weights, strict=True)
        )
        return own + around


@dataclass(frozen=True)
class Regression:
    """``examples`` has a whitened row for each check, and ``axes`` turns weights on those into weights on each view."""

    examples: Array
    surprises: Array
    axes: Array
    scales: Array
    penalty: float

    def _influence(self, seen: Array | slice) -> Array:
        """What a surprise of 1 at each check adds to the weights. It is solved on whichever side is smaller."""
        examples = self.examples[seen]
        few = len(examples) < examples.shape[1]
        gram = (examples @ examples.T if few else examples.T @ examples).astype(float)
        factor = cho_factor(gram + self.penalty * np.eye(len(gram)), check_finite=False)
        inverse = cho_solve(factor, np.eye(len(gram)), check_finite=False).astype(np.float32)
        return inverse @ examples if few else examples @ inverse

    def _on_views(self, whitened: Array) -> Array:
        halves = np.split(whitened.astype(np.float32), 2, axis=-1)
        return np.array([scale * half @ self.axes.T for scale, half in zip(self.scales, halves, strict=True)])

    def weights(self, seen: Array | slice = slice(None)) -> Array:
        if not len(self.surprises[seen]):
            return np.zeros((2, len(self.axes)), np.float32)
        return self._on_views(self.surprises[seen] @ self._influence(seen))

    def left_out(self, rows: CheckedRows, numbers: Array) -> Array:
        """Each checked row's correction, had its own check not been made."""
        influence = self._influence(slice(None))
        weights = self.surprises @ influence
        leverage = np.einsum("ij,ij->i", influence, self.examples)
        residuals = (self.surprises - self.examples @ weights) / (1 - leverage)
        own = rows.paired(self._on_views(influence), numbers) * residuals[numbers]
        return rows.times(self._on_views(weights)) - own


def _regression(
    rows: CheckedRows, checks: Checks, shares: Array, expected: Array, whitening: Whitening, constants: Constants
) -> Regression:
    """A check's example is the mean of its rows, by their ``shares`` in its answer."""
    labels = checks.labels
    shares = shares / sum_within(shares, labels.offsets)[checks.numbers]
    means = sparse.csr_array((shares.astype(np.float32), np.arange(len(shares)), labels.offsets))
    scales = np.array([1, constants.context_weight], np.float32)
    examples = [
        scale * (means @ view @ rows.mapped) @ whitening.axes for scale, view in zip(scales, rows.views, strict=True)
    ]
    answers = np.where(labels.ranged, range_middles(labels) / labels.sizes, labels.presence)
    surprises = (answers - means @ expected).astype(np.float32)
    return Regression(np.hstack(examples), surprises, whitening.axes, scales, constants.check_penalty)


def _calibrated(
    columns: Array, labels: Labels, usual: Array, spreads: Array, constants: Constants
) -> tuple[Array, Array, float]:
    """The likeliest weights of the ``columns``, by the exact count inference on each check; posterior; and loss."""
    likelihood = count_likelihood(
        labels, ThresholdLabeler(1), Tolerance(constants.usual_label_noise, rough=True), constants
    )
    # Calls that somebody picked out say little of how often a score is right.
    worth = np.where(
        labels.presence == 1, min(1, constants.yeses_per_no * labels.negative.sum() / max(labels.positive.sum(), 1)), 1
    )

    def loss(steps: Array) -> tuple[float, Array]:
        found = infer(columns @ (usual + spreads * steps), labels.offsets, likelihood, labels.verdicts)
        slope = (np.repeat(worth, labels.sizes) * (found.posterior - found.prior)) @ columns
        return steps @ steps / 2 - worth @ found.log_evidence, steps - spreads * slope

    best = minimize(loss, np.zeros(len(usual)), jac=True, method="L-BFGS-B")
    weights = usual + spreads * best.x
    return weights, infer(columns @ weights, labels.offsets, likelihood, labels.verdicts).posterior, float(best.fun)


def _tells_all_apart(scores: Array, labels: Labels) -> bool:
    """Whether every yes holds a higher score than any no does."""
    best = np.maximum.reduceat(scores, labels.offsets[:-1])
    yeses = best[labels.positive]
    noes = best[labels.negative]
    return min(len(yeses), len(noes)) >= FEWEST_TO_TELL_APART and bool(yeses.min() > noes.max())


@dataclass(frozen=True)
class Correction:
    """A corrected logit is the intercept, and these times the labels' logit, the regression, the prior and nearness."""

    intercept: float
    trust: float
    slope: float
    prior_weight: float
    near: float
    regression: Regression
    rows: CheckedRows
    loss: float  # of foretelling each check from the others


@dataclass(frozen=True)
class FromLabels:
    """What the file labels taught: the checked rows' logits, and for any weights of the regression, the value of it
    at which as much is marked as before."""

    logits: Array
    neutral: Callable[[Array], float]


def fit_checks(
    bags: Bags,
    checks: Checks,
    taught: FromLabels | None,
    feature_map: FeatureMap,
    whitenings: Sequence[Whitening],
    constants: Constants,
) -> Correction:
    """With whichever of the ``whitenings`` foretells the checks best. Until they can tell, it is the first."""
    rows = CheckedRows.of(bags, checks.rows, feature_map, whitenings[0].mean, constants)
    can_tell = min(checks.labels.positive.sum(), checks.labels.negative.sum()) >= FEWEST_TO_TELL_APART
    offered = whitenings if can_tell else whitenings[:1]
    return min((_correction(bags, checks, rows, taught, each, constants) for each in offered), key=attrgetter("loss"))


def _correction(
    bags: Bags, checks: Checks, rows: CheckedRows, taught: FromLabels | None, whitening: Whitening, constants: Constants
) -> Correction:
    zeros = np.zeros(len(checks.rows))
    logits = taught.logits if taught else zeros
    prior = zeros if bags.prior is None else bags.prior[checks.rows]
    in_time = bags.layout is not None and bags.layout.is_sequence
    nearness = np.exp(-checks.steps_from_other_yeses(bags.offsets) / constants.context_reach) if in_time else zeros
    chances = expit(logits) if taught else zeros
    yes = (checks.labels.presence == 1)[checks.numbers]

    def regression_on(posterior: Array, constants: Constants) -> Regression:
        shares = np.where(yes, posterior + 1e-12, 1.0)
        return _regression(rows, checks, shares, constants.labels_part * chances, whitening, constants)

    # Context helps with a faint target, but it would blur one that each segment shows clearly by itself.
    penalty = constants.check_penalty / (1 + constants.context_weight**2)  # as the examples get shorter
    alone = replace(constants, context_weight=0.0, near_boost=0.0, check_penalty=penalty)
    # And around a single example, there is only its own file's background.
    is_single = len(checks) == 1 and not taught
    if is_single or _tells_all_apart(regression_on(chances, alone).left_out(rows, checks.numbers), checks.labels):
        constants = alone
    elif bags.layout is None:  # there is no context
        constants = replace(constants, context_weight=0.0)
    # What each weight is until the checks say otherwise, which is to within about half of it.
    usual = np.array([0, 1, constants.likeness_slope, 0, constants.near_boost * in_time])
    spreads = np.array([1 if taught else 2, 0.5, constants.likeness_slope / 2, constants.prior_weight, 1])
    posterior = chances
    for _ in range(2):  # EM: the second round knows better which instances of a yes were meant
        regression = regression_on(posterior, constants)
        neutral = taught.neutral(regression.weights()) if taught else constants.likeness_to_mark
        left_out = regression.left_out(rows, checks.numbers) - neutral
        columns = np.column_stack([zeros + 1, logits, left_out, prior, nearness])
        weights, posterior, loss = _calibrated(columns, checks.labels, usual, spreads, constants)
    intercept, trust, slope, prior_weight, near = weights.tolist()
    return Correction(intercept - slope * neutral, trust, slope, prior_weight, max(near, 0), regression, rows, loss)
