"""Maximising the penalised likelihood: EM step for step, or accelerated by quasi-Newton steps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import OptimizeResult, minimize

from gmil_core.bags import Array, Labels, rows_of
from gmil_core.model.constants import Constants
from gmil_core.model.fit.likelihood import Tolerance, count_likelihood, count_weights
from gmil_core.model.inference.counts import CountLikelihood, Inference, infer
from gmil_core.model.labeler_table import labeler_class
from gmil_core.model.labelers import CountWeights, Labeler
from gmil_core.model.logistic import information, maximise_logistic

IMPOSSIBLE_LOG_EVIDENCE = -10.0  # what an impossible label costs, so that one short bag vetoes no threshold

# These set only how fast the solver climbs; what it climbs is set by ``Constants``.

# Enough rows to shape the quasi-Newton steps; the gradient always uses every row.
CURVATURE_ROWS = 20_000
STEPS_PER_RESTART = 30
PROMISE_MARGIN = 10  # a slope is level if it promises less than this many times the tolerance
# Data are plentiful from so many instances, and so many bags for each weight. Then a part is fitted first.
PLENTIFUL_INSTANCES = 200_000
BAGS_PER_WEIGHT = 50
HEAD_START_STRIDE = 8

OnIteration = Callable[[int], None]


@dataclass(frozen=True)
class Point:
    """Parameters, with the E-step and the penalised log-likelihood that they give."""

    weights: Array
    labeler: Labeler
    likelihood: CountLikelihood
    inference: Inference
    objective: float


@dataclass(frozen=True)
class Problem:
    """The training data. The last column of ``design`` is 1, for the intercept."""

    design: Array
    labels: Labels
    l2: float
    constants: Constants
    tolerance: Tolerance = field(default_factory=Tolerance)
    holds_threshold: bool = False  # φ must pass one half where it starts to

    def starting_labeler(self, case: int, threshold: int, table_size: int | None) -> Labeler:
        kind = labeler_class(case)
        return (kind.held_at if self.holds_threshold else kind.rising_at)(threshold, table_size)

    @property
    def is_plentiful(self) -> bool:
        return (
            len(self.design) >= PLENTIFUL_INSTANCES
            and len(self.labels.offsets) > BAGS_PER_WEIGHT * self.design.shape[1]
        )

    def take(self, bags: Array) -> Problem:
        return replace(self, design=self.design[rows_of(self.labels.offsets, bags)], labels=self.labels.take(bags))

    def logits(self, weights: Array) -> Array:
        return (self.design @ weights.astype(self.design.dtype)).astype(float, copy=False)

    @property
    def ridge(self) -> Array:
        # The intercept's is only there to keep it finite.
        return np.append(np.full(self.design.shape[1] - 1, self.l2), 1e-6)

    def e_step(self, weights: Array, labeler: Labeler, *, every_count: bool = False) -> Point:
        likelihood = count_likelihood(
            self.labels, labeler, self.tolerance, self.constants, at_least=len(self.design) if every_count else 0
        )
        inference = infer(self.logits(weights), self.labels.offsets, likelihood, self.labels.verdicts)
        impossible = np.isneginf(inference.log_evidence)
        evidence = np.where(impossible, IMPOSSIBLE_LOG_EVIDENCE, inference.log_evidence)
        objective = evidence.sum() + inference.log_verdicts - self.ridge @ weights**2 / 2 - labeler.penalty()
        return Point(weights, labeler, likelihood, inference, float(objective))

    def count_weights(self, point: Point) -> CountWeights:
        return count_weights(self.labels, point.likelihood, point.inference, self.tolerance.label_noise)

    def gradient(self, point: Point) -> Array:
        residual = (point.inference.posterior - point.inference.prior).astype(self.design.dtype, copy=False)
        return residual @ self.design - self.ridge * point.weights


@dataclass(frozen=True)
class Stopping:
    """Stop when an iteration gains less than ``tol`` of the objective's size, or after ``max_iter``."""

    max_iter: int = 500
    tol: float = 1e-8

    def settled(self, before: float, after: float) -> bool:
        return after - before <= self.tol * max(abs(after), 1.0)


@dataclass(frozen=True)
class Fit:
    weights: Array
    labeler: Labeler
    history: tuple[float, ...]  # the penalised log-likelihood at the start and after each iteration, if kept
    converged: bool

    @property
    def objective(self) -> float:
        return self.history[-1]

    @property
    def stop_reason(self) -> str:
        if (iterations := len(self.history) - 1) < 0:
            return ""
        if self.converged:
            return f"The likelihood stopped rising after {iterations} iterations."
        return f"The limit of {iterations} iterations was reached while the likelihood was still rising."


def run_em(problem: Problem, weights: Array, labeler: Labeler, stopping: Stopping, on_iteration: OnIteration) -> Fit:
    """EM as published: the exact E-step, Newton steps for w, and the labeler's own step."""
    every_count = labeler.m_step_needs_every_count
    point = problem.e_step(weights, labeler, every_count=every_count)
    history = [point.objective]
    converged = False
    while not converged and len(history) <= stopping.max_iter:
        weights = maximise_logistic(problem.design, point.inference.posterior, point.weights, problem.ridge)
        point = problem.e_step(weights, point.labeler.m_step(problem.count_weights(point)), every_count=every_count)
        converged = stopping.settled(history[-1], point.objective)
        history.append(point.objective)
        on_iteration(len(history) - 1)
    return Fit(point.weights, point.labeler, tuple(history), converged)


def run_fast(problem: Problem, weights: Array, labeler: Labeler, stopping: Stopping, on_iteration: OnIteration) -> Fit:
    """L-BFGS on the E-step's exact gradient, in coordinates where a plain step is EM's Newton step."""
    if problem.is_plentiful:  # a part of the bags gets most of the way at a part of the cost
        part = replace(
            problem.take(np.arange(0, len(problem.labels.sizes), HEAD_START_STRIDE)), l2=problem.l2 / HEAD_START_STRIDE
        )
        head_start = run_fast(
            part, weights, labeler, replace(stopping, tol=max(stopping.tol, 1e-4)), lambda _: on_iteration(0)
        )
        weights = head_start.weights
    point = problem.e_step(weights, labeler)
    history = [point.objective]
    converged = False

    def record(intermediate_result: OptimizeResult) -> None:
        history.append(-float(intermediate_result.fun))
        on_iteration(len(history) - 1)

    while not converged and len(history) <= stopping.max_iter:
        # The curvature changes as the classes come apart, so the coordinates are renewed now and then.
        done = len(history) - 1
        steps = min(max(STEPS_PER_RESTART, done), stopping.max_iter - done)
        point, promise = _quasi_newton(problem, point, steps, stopping.tol, record)
        # One poor step also ends L-BFGS. Its stop is believed if the slope is level, or a fresh start gained nothing.
        gain = min(promise / PROMISE_MARGIN, history[-1] - history[done])
        converged = len(history) - 1 - done < steps and stopping.settled(history[-1] - gain, history[-1])
    return Fit(point.weights, point.labeler, tuple(history), converged)


def _curvature(problem: Problem, point: Point) -> Array:
    """EM's own, which overstates it; or with bags enough, the spread of their gradients, which is nearly exact."""
    inference = point.inference
    ridge = problem.ridge + 1e-2
    if problem.is_plentiful:
        residual = (inference.posterior - inference.prior).astype(problem.design.dtype)
        offsets = problem.labels.offsets
        stride = max(1, (len(offsets) - 1) // (BAGS_PER_WEIGHT * len(ridge)))
        gradients = [
            residual[a:b] @ problem.design[a:b] for a, b in zip(offsets[:-1:stride], offsets[1::stride], strict=True)
        ]
        return information(np.array(gradients), np.full(len(gradients), stride), ridge)
    stride = -(-len(problem.design) // CURVATURE_ROWS)
    p = inference.prior[::stride]
    return information(problem.design[::stride], stride * p * (1 - p), ridge)


def _quasi_newton(
    problem: Problem, start: Point, steps: int, tol: float, record: Callable[[OptimizeResult], None]
) -> tuple[Point, float]:
    """Where L-BFGS ends, and the gain that the slope there still promises."""
    root = cholesky(_curvature(problem, start), check_finite=False)
    width = len(start.weights)
    values, bounds = start.labeler.parameters()
    origin = np.concatenate([np.zeros(width), values])
    latest = start
    latest_at = origin

    def point_at(x: Array) -> Point:
        nonlocal latest, latest_at
        if not np.array_equal(x, latest_at):
            weights = start.weights + solve_triangular(root, x[:width], check_finite=False)
            latest = problem.e_step(weights, start.labeler.with_parameters(x[width:]))
            latest_at = x.copy()
        return latest

    def loss(x: Array) -> tuple[float, Array]:
        point = point_at(x)
        slope = solve_triangular(root, problem.gradient(point), trans="T", check_finite=False)
        if bounds:
            slope = np.concatenate([slope, point.labeler.gradient(x[width:], problem.count_weights(point))])
        return -point.objective, -slope

    box = [(-np.inf, np.inf)] * width + bounds
    result = minimize(
        loss,
        origin,
        jac=True,
        method="L-BFGS-B",
        bounds=box if bounds else None,
        callback=record,
        options={"maxiter": steps, "ftol": tol, "gtol": 1e-9, "maxcor": 20},
    )
    step = np.clip(result.x - result.jac, *np.transpose(box)) - result.x
    return point_at(result.x), float(step @ step) / 2


SOLVERS = {"fast": run_fast, "em": run_em}
