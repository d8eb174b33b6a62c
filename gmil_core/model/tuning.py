"""Choosing the threshold, case, penalty and kernel by how well they predict the labels of held-out bags."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gmil_core.bags import Array, Labels, rows_of, sum_within
from gmil_core.model.constants import Constants
from gmil_core.model.doubts import Doubts, weigh_doubts, without_doubted
from gmil_core.model.em import Fit, Problem, Stopping, run_fast
from gmil_core.model.fitting import search_threshold, starting_weights
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import presence_log_odds
from gmil_core.progress import Progress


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

    def credible_beside(self, other: Trial, constants: Constants) -> bool:
        few = self.hidden <= max(constants.most_hidden_positives, constants.most_hidden_beside_rival * other.hidden)
        return few or bool(self.evidence.sum() > constants.decisive_loss_share * other.evidence.sum())

    def clearly_beats(self, other: Trial, constants: Constants) -> bool:
        gains = self.evidence - other.evidence
        error = max(np.sqrt(len(gains)) * gains.std(), constants.smallest_standard_error)
        clear = bool(gains.sum() > constants.clear_gain_standard_errors * error)
        return clear and self.credible_beside(other, constants)


def can_tune(labels: Labels, constants: Constants) -> bool:
    """Every fold must have bags of both kinds, unless they all carry counts."""
    fewest = constants.fewest_of_a_kind_per_fold * constants.tuning_folds
    return bool(labels.positive.sum() >= fewest and (labels.negative.sum() >= fewest or labels.ranged.any()))


def deal_folds(labels: Labels, count: int, rng: np.random.Generator) -> Array:
    """A fold for each bag, with the positive bags spread evenly."""
    from sklearn.model_selection import StratifiedKFold  # slow to load, and applying a model does not need it

    shuffled = rng.permutation(len(labels.sizes))
    order = shuffled[np.argsort(labels.positive[shuffled], kind="stable")]
    # Each run of ``count`` neighbours is a stratum, so that even a kind with fewer bags than folds is spread.
    strata = np.repeat(np.arange(-(-len(order) // count)), count)
    folds = np.empty(len(order), int)
    for fold, (_, held) in enumerate(StratifiedKFold(count).split(strata, strata)):
        folds[order[held[held < len(order)]]] = fold  # the last run may be short
    return folds


def _within_budget(labels: Labels, bags: Array, constants: Constants) -> Array:
    """An even sample of ``bags``, if they hold too many instances; the rarer kind is thinned less."""
    if labels.sizes[bags].sum() <= constants.tuning_instances:
        return bags

    def thinned(kind: Array) -> Array:
        step = min(-(-2 * labels.sizes[kind].sum() // constants.tuning_instances), len(kind) // constants.tuning_folds)
        return kind[:: max(1, step)]

    positive = labels.positive[bags]
    return np.sort(np.concatenate([thinned(bags[positive]), thinned(bags[~positive])]))


@dataclass
class Tuner:
    """``problems`` holds the training data under the kernel map (True) and perhaps the linear one (False)."""

    problems: dict[bool, Problem]
    settings: TrainSettings
    folds: Array
    progress: Progress
    trials: dict[Choice, Trial] = field(default_factory=dict)

    @property
    def constants(self) -> Constants:
        return self.problems[True].constants

    def _narrowed(self, kernel: bool) -> Problem:
        problem = self.problems[kernel]
        if not kernel:
            return problem
        return replace(problem, design=problem.design[:, -self.constants.tuning_directions - 1 :])

    def _rough_fit(self, problem: Problem, choice: Choice) -> Fit:
        fraction = len(self.trials) / (len(self.trials) + 5)
        roughly = Stopping(self.constants.tuning_max_iter, self.constants.tuning_tol)
        fit = run_fast(
            problem,
            starting_weights(problem, choice.threshold),
            problem.starting_labeler(choice.case, choice.threshold, self.settings.table_size),
            Stopping(self.constants.iterations_before_slip) if choice.slip else roughly,
            lambda _: self.progress("Trying settings on held-out files", fraction),
        )
        if not choice.slip:
            return fit
        forgiving = replace(problem, tolerance=replace(problem.tolerance, slip=choice.slip))
        return run_fast(forgiving, fit.weights, fit.labeler, roughly, lambda _: None)

    def trial(self, choice: Choice) -> Trial:
        if choice in self.trials:
            return self.trials[choice]
        constants = self.constants
        whole = replace(self._narrowed(choice.kernel), l2=choice.l2)
        labels = whole.labels
        evidence = np.zeros(len(self.folds))
        log_odds = np.zeros(len(self.folds))
        counts = np.zeros(len(self.folds))
        logits = np.zeros(len(whole.design))
        for fold in range(constants.tuning_folds):
            seen = _within_budget(labels, np.flatnonzero(self.folds != fold), constants)
            fit = self._rough_fit(whole.take(seen), choice)
            held = np.flatnonzero(self.folds == fold)
            test = whole.take(held)
            inference = test.e_step(fit.weights, fit.labeler).inference
            unseen = test.logits(fit.weights)
            evidence[held] = inference.log_evidence
            counts[held] = sum_within(inference.posterior, test.labels.offsets)
            logits[rows_of(labels.offsets, held)] = unseen
            log_odds[held] = presence_log_odds(unseen, test.labels.offsets, fit.labeler, constants)
        hidden = counts[labels.presence == 0].sum() / max(counts[labels.positive].sum(), 1)
        floor = np.where(labels.ranged, constants.worst_held_out_range_evidence, constants.worst_held_out_evidence)
        return self.trials.setdefault(choice, Trial(np.maximum(evidence, floor), log_odds, logits, hidden))

    def _best_of(self, candidates: list[Choice]) -> Choice:
        first, *others = candidates
        better = [other for other in others if self.trial(other).clearly_beats(self.trial(first), self.constants)]
        return max(better, key=lambda choice: self.trial(choice).evidence.sum(), default=first)

    def _threshold_score(self, start: Choice, threshold: int) -> float:
        trial = self.trial(replace(start, threshold=threshold))
        return float(trial.evidence.sum()) if trial.credible_beside(self.trial(start), self.constants) else -np.inf

    def _best_threshold(self, start: Choice, largest: int) -> int:
        """The way to a decisive threshold leads past refused ones, so those are followed while they gain."""
        best = search_threshold(partial(self._threshold_score, start), largest, self.constants)
        if not any(trial.evidence.sum() > self._threshold_score(start, best) for trial in self.trials.values()):
            return best
        boldest = search_threshold(
            lambda t: float(self.trial(replace(start, threshold=t)).evidence.sum()), largest, self.constants
        )
        return max(best, boldest, key=partial(self._threshold_score, start))

    def choose(self, start: Choice) -> Choice:
        """Settle each open setting in turn."""
        choice = start
        labels = self.problems[True].labels
        if (labels.presence == 1).any():
            if self.settings.threshold is None:
                step = replace(choice, case=ThresholdLabeler.case)
                largest = int(labels.sizes[labels.presence == 1].max())
                best = self._best_threshold(step, largest)
                choice = replace(self._best_of([step, replace(step, threshold=best)]), case=choice.case)
            if self.settings.case is None:
                choice = self._best_of([replace(choice, case=case) for case in LABELERS])
        if self.settings.l2 is None:
            choice = self._best_of([replace(choice, l2=l2) for l2 in self.constants.penalties])
        return self._best_of([replace(choice, kernel=kernel) for kernel in self.problems])


def tune(
    problems: dict[bool, Problem], settings: TrainSettings, start: Choice, folds: Array, progress: Progress
) -> tuple[Choice, Trial, Doubts]:
    """If labels look wrong, tuning is done again without them, and sees more clearly which they are."""
    constants = problems[True].constants
    labels = problems[True].labels
    believed = labels
    for _ in range(constants.tuning_rounds):
        on_believed = {kernel: replace(problem, labels=believed) for kernel, problem in problems.items()}
        tuner = Tuner(on_believed, settings, folds, progress)
        choice = tuner.choose(start)
        step = ThresholdLabeler(choice.threshold)
        judges = [choice]
        if (labels.presence == 1).any():
            judges.append(replace(choice, case=step.case, l2=start.l2, slip=constants.second_opinion_slip))
        opinions = [presence_log_odds(tuner.trial(judge).logits, labels.offsets, step, constants) for judge in judges]
        doubts = min((weigh_doubts(labels, log_odds, constants) for log_odds in opinions), key=lambda each: each.loss)
        if not doubts.slip:
            break
        believed = without_doubted(labels, doubts, constants)
    return choice, tuner.trial(choice), doubts
