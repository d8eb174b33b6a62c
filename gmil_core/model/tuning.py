"""Choosing the threshold, case, penalty and kernel by how well they predict the labels of held-out bags."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gmil_core.bags import Array, Labels, rows_of, sum_within
from gmil_core.model.em import IMPOSSIBLE_LOG_EVIDENCE, Problem, Stopping, run_fast
from gmil_core.model.fitting import search_threshold, starting_weights
from gmil_core.model.labeler_table import LABELERS, labeler_class
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import presence_log_odds
from gmil_core.progress import Progress

FOLDS = 3
# The first of each is kept unless another is clearly better.
PENALTIES = (0.05, 0.2, 0.0125)
CLEARLY = 2.0  # standard errors
# A high threshold can predict bag labels well by calling most of every bag positive and averaging.
# So no choice may put more than this many positives in no-bags for each one in a yes-bag.
MOST_HIDDEN = 0.5
# Tuning needs only rough fits: on so many of the kernel's main directions, and so many instances.
DIRECTIONS = 300
INSTANCES = 20_000
ROUGHLY = Stopping(max_iter=60, tol=1e-4)
# Before a slip is allowed: long enough to find the target, too short to memorise wrong labels.
BRIEFLY = Stopping(max_iter=3)
# One surprising label, which may be wrong, costs a candidate no more than this.
WORST_LOG_EVIDENCE = IMPOSSIBLE_LOG_EVIDENCE / 2


@dataclass(frozen=True)
class Choice:
    kernel: bool
    l2: float
    case: int
    threshold: int
    slip: float = 0.0


@dataclass(frozen=True)
class Trial:
    """Each bag's log-evidence and log-odds of a yes, and its instances' logits, from a fit that did not see it."""

    evidence: Array
    log_odds: Array
    logits: Array
    hidden: float  # positives that it puts in no-bags, for each one in a yes-bag

    def credible_beside(self, other: Trial) -> bool:
        return self.hidden <= max(MOST_HIDDEN, 1.2 * other.hidden)

    def clearly_beats(self, other: Trial) -> bool:
        gains = self.evidence - other.evidence
        return self.credible_beside(other) and bool(gains.sum() > CLEARLY * max(np.sqrt(len(gains)) * gains.std(), 1.0))


def can_tune(labels: Labels) -> bool:
    """Every fold must have bags of both kinds, unless they all carry counts."""
    negative = labels.labelled & ~labels.positive
    return bool(labels.positive.sum() >= 2 * FOLDS and (negative.sum() >= 2 * FOLDS or labels.ranged.any()))


def deal_folds(labels: Labels, rng: np.random.Generator) -> Array:
    """A fold for each bag, with the positive bags spread evenly."""
    shuffled = rng.permutation(len(labels.sizes))
    folds = np.empty(len(labels.sizes), int)
    folds[shuffled[np.argsort(labels.positive[shuffled], kind="stable")]] = np.arange(len(folds)) % FOLDS
    return folds


def _within_budget(labels: Labels, bags: Array) -> Array:
    """An even sample of ``bags``, if they hold too many instances; the rarer kind is thinned less."""
    kinds = [bags[labels.positive[bags] == kind] for kind in (True, False)]
    steps = [min(-(-2 * labels.sizes[kind].sum() // INSTANCES), len(kind) // FOLDS) for kind in kinds]
    return (
        bags
        if labels.sizes[bags].sum() <= INSTANCES
        else np.sort(np.concatenate([k[:: max(1, s)] for k, s in zip(kinds, steps, strict=True)]))
    )


@dataclass
class Tuner:
    """``problems`` holds the training data under the kernel map (True) and perhaps the linear one (False)."""

    problems: dict[bool, Problem]
    settings: TrainSettings
    folds: Array
    progress: Progress
    trials: dict[Choice, Trial] = field(default_factory=dict)

    def _parts(self, kernel: bool, l2: float) -> list[tuple[Problem, Array]]:
        """For each fold, the problem to fit and the bags to hold out."""
        whole = self._narrowed(kernel)
        return [
            (
                replace(whole.take(_within_budget(whole.labels, np.flatnonzero(self.folds != fold))), l2=l2),
                np.flatnonzero(self.folds == fold),
            )
            for fold in range(FOLDS)
        ]

    def _narrowed(self, kernel: bool) -> Problem:
        problem = self.problems[kernel]
        return replace(problem, design=problem.design[:, -DIRECTIONS - 1 :]) if kernel else problem

    def trial(self, choice: Choice) -> Trial:
        if choice in self.trials:
            return self.trials[choice]
        whole = self._narrowed(choice.kernel)
        fraction = len(self.trials) / (len(self.trials) + 5)
        (evidence, log_odds, counts) = np.zeros((3, len(self.folds)))
        logits = np.zeros(len(whole.design))
        for problem, held in self._parts(choice.kernel, choice.l2):
            labeler = labeler_class(choice.case).rising_at(choice.threshold, self.settings.table_size)
            start = starting_weights(problem, choice.threshold)
            fit = run_fast(
                problem,
                start,
                labeler,
                BRIEFLY if choice.slip else ROUGHLY,
                lambda _: self.progress("Trying settings on held-out files", fraction),
            )
            if choice.slip:
                forgiving = replace(problem, tolerance=replace(problem.tolerance, slip=choice.slip))
                fit = run_fast(forgiving, fit.weights, fit.labeler, ROUGHLY, lambda _: None)
            test = whole.take(held)
            inference = test.e_step(fit.weights, fit.labeler).inference
            evidence[held] = inference.log_evidence
            counts[held] = sum_within(inference.posterior, test.labels.offsets)
            logits[rows_of(whole.labels.offsets, held)] = unseen = test.logits(fit.weights)
            log_odds[held] = presence_log_odds(unseen, test.labels.offsets, fit.labeler)
        hidden = counts[whole.labels.presence == 0].sum() / max(counts[whole.labels.positive].sum(), 1)
        floor = np.where(whole.labels.ranged, 10 * WORST_LOG_EVIDENCE, WORST_LOG_EVIDENCE)
        return self.trials.setdefault(choice, Trial(np.maximum(evidence, floor), log_odds, logits, hidden))

    def _best_of(self, candidates: list[Choice]) -> Choice:
        if len(candidates) == 1:
            return candidates[0]
        better = [other for other in candidates[1:] if self.trial(other).clearly_beats(self.trial(candidates[0]))]
        return max(better, key=lambda choice: self.trial(choice).evidence.sum(), default=candidates[0])

    def _threshold_score(self, start: Choice, threshold: int) -> float:
        trial = self.trial(replace(start, threshold=threshold))
        return float(trial.evidence.sum()) if trial.credible_beside(self.trial(start)) else -np.inf

    def choose(self, start: Choice) -> Choice:
        """Settle each open setting in turn."""
        choice = start
        labels = self.problems[True].labels
        if (labels.presence == 1).any():
            if self.settings.threshold is None:
                step = replace(choice, case=ThresholdLabeler.case)
                largest = int(labels.sizes[labels.presence == 1].max())
                best = search_threshold(partial(self._threshold_score, step), largest)
                choice = replace(self._best_of([step, replace(step, threshold=best)]), case=choice.case)
            if self.settings.case is None:
                choice = self._best_of([replace(choice, case=case) for case in LABELERS])
        if self.settings.l2 is None:
            choice = self._best_of([replace(choice, l2=l2) for l2 in PENALTIES])
        return self._best_of([replace(choice, kernel=kernel) for kernel in self.problems])
