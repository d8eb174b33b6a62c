"""Choosing the threshold, the case and the kernel by how well they predict the labels of held-out bags."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gmil_core.bags import Array, Labels, sum_within
from gmil_core.model.constants import Constants
from gmil_core.model.fit.em import Fit, Problem, Stopping, run_fast
from gmil_core.model.fit.fitting import search_threshold, starting_weights
from gmil_core.model.fit.folds import FOLDS, Folds
from gmil_core.model.fit.label_noise import LabelNoise, estimate_label_noise, without_doubted
from gmil_core.model.labeler_table import LABELERS
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import presence_log_odds
from gmil_core.progress import Progress

FEWEST_OF_A_KIND = 2 * FOLDS
CLEAR_GAIN = 2.0  # standard errors
# Tuning needs only rough fits, on the kernel's main directions and a sample of the instances.
MAIN_DIRECTIONS = 300
MOST_INSTANCES = 20_000
ROUGHLY = Stopping(60, 1e-4)
PATIENCE = 2
RANGE_WORTH = 10  # a range may be as surprising as this many yeses or noes


@dataclass(frozen=True)
class Choice:
    kernel: bool
    case: int
    threshold: int
    label_noise: float = 0.0


@dataclass(frozen=True)
class Trial:
    """``evidence`` is each bag's, from the fit that did not see it. ``logits`` and ``weights`` are by fold."""

    evidence: Array
    logits: Array
    weights: Array
    hidden: float  # positives that it puts in no-bags, for each one in a yes-bag

    def credible_beside(self, other: Trial, constants: Constants) -> bool:
        few = self.hidden <= max(constants.most_hidden_positives, other.hidden)
        return few or bool(self.evidence.sum() > constants.decisive_loss_share * other.evidence.sum())

    def clearly_beats(self, other: Trial, constants: Constants) -> bool:
        gains = self.evidence - other.evidence
        error = max(np.sqrt(len(gains)) * gains.std(), 1.0)
        return bool(gains.sum() > CLEAR_GAIN * error) and self.credible_beside(other, constants)


def can_tune(labels: Labels) -> bool:
    """Every fold must have bags of both kinds, unless they carry counts."""
    enough_noes = labels.negative.sum() >= FEWEST_OF_A_KIND or labels.ranged.any()
    return bool(labels.positive.sum() >= FEWEST_OF_A_KIND and enough_noes)


def held_out(by_fold: Array, folds: Folds, labels: Labels) -> Array:
    """Each instance's value from the fit that did not see its bag."""
    return np.choose(np.repeat(folds.numbers, labels.sizes), by_fold)


def main_directions(problem: Problem) -> Problem:
    """Of a kernel's design."""
    return replace(problem, design=problem.design[:, -MAIN_DIRECTIONS - 1 :])


def _within_budget(labels: Labels, bags: Array) -> Array:
    """An even sample of ``bags``, if they hold too many instances; the rarer kind is thinned less."""
    if labels.sizes[bags].sum() <= MOST_INSTANCES:
        return bags

    def thinned(kind: Array) -> Array:
        return kind[:: max(1, min(-(-2 * labels.sizes[kind].sum() // MOST_INSTANCES), len(kind) // FOLDS))]

    positive = labels.positive[bags]
    return np.sort(np.concatenate([thinned(bags[positive]), thinned(bags[~positive])]))


@dataclass
class Tuner:
    """``problems`` holds the training data under the kernel map (True), the linear one (False), or both."""

    problems: dict[bool, Problem]
    settings: TrainSettings
    folds: Folds
    progress: Progress
    trials: dict[Choice, Trial] = field(default_factory=dict)

    def _rough_fit(self, problem: Problem, choice: Choice) -> Fit:
        fraction = len(self.trials) / (len(self.trials) + 3)
        fit = run_fast(
            problem,
            starting_weights(problem, choice.threshold),
            problem.starting_labeler(choice.case, choice.threshold, self.settings.table_size),
            Stopping(3)
            if choice.label_noise
            else ROUGHLY,  # long enough to find the target, too short to memorise slips
            lambda _: self.progress("Trying settings on held-out files", fraction),
        )
        if not choice.label_noise:
            return fit
        forgiving = replace(problem, tolerance=replace(problem.tolerance, label_noise=choice.label_noise))
        return run_fast(forgiving, fit.weights, fit.labeler, ROUGHLY, lambda _: None)

    def trial(self, choice: Choice) -> Trial:
        if choice in self.trials:
            return self.trials[choice]
        whole = self.problems[choice.kernel]
        labels = whole.labels
        evidence, counts = np.zeros((2, len(labels.sizes)))
        weights = []
        for fold in range(self.folds.count):
            held = self.folds.numbers == fold
            fit = self._rough_fit(whole.take(_within_budget(labels, np.flatnonzero(~held))), choice)
            inference = whole.e_step(fit.weights, fit.labeler).inference
            evidence[held] = inference.log_evidence[held]
            counts[held] = sum_within(inference.posterior, labels.offsets)[held]
            weights.append(fit.weights)
        logits = np.array([whole.logits(each) for each in weights])
        hidden = counts[labels.presence == 0].sum() / max(counts[labels.positive].sum(), 1)
        # A surprising label may simply be wrong, so it costs a candidate no more than that would.
        floor = np.log(whole.constants.usual_label_noise) * np.where(labels.ranged, RANGE_WORTH, 1)
        return self.trials.setdefault(choice, Trial(np.maximum(evidence, floor), logits, np.array(weights), hidden))

    def _best_of(self, candidates: list[Choice]) -> Choice:
        first, *others = candidates
        constants = self.problems[True].constants
        better = [other for other in others if self.trial(other).clearly_beats(self.trial(first), constants)]
        return max(better, key=lambda choice: self.trial(choice).evidence.sum(), default=first)

    def _threshold_score(self, start: Choice, threshold: int) -> float:
        trial = self.trial(replace(start, threshold=threshold))
        credible = trial.credible_beside(self.trial(start), self.problems[True].constants)
        return float(trial.evidence.sum()) if credible else -np.inf

    def _best_threshold(self, start: Choice, largest: int) -> int:
        """The way to a decisive threshold leads past refused ones, so those are followed while they gain."""
        score = partial(self._threshold_score, start)
        best = search_threshold(score, largest, PATIENCE)
        if not any(trial.evidence.sum() > score(best) for trial in self.trials.values()):
            return best
        boldest = search_threshold(
            lambda t: float(self.trial(replace(start, threshold=t)).evidence.sum()), largest, PATIENCE
        )
        return max(best, boldest, key=score)

    def choose(self, start: Choice) -> Choice:
        """Settle each open setting in turn."""
        choice = start
        labels = self.problems[True].labels
        if (labels.presence == 1).any():
            if self.settings.threshold is None:
                step = replace(choice, case=ThresholdLabeler.case)
                best = self._best_threshold(step, int(labels.sizes[labels.presence == 1].max()))
                choice = replace(self._best_of([step, replace(step, threshold=best)]), case=choice.case)
            if self.settings.case is None:
                choice = self._best_of([replace(choice, case=case) for case in LABELERS])
        return self._best_of([replace(choice, kernel=kernel) for kernel in self.problems])


def tune(
    problems: dict[bool, Problem], settings: TrainSettings, start: Choice, folds: Folds, progress: Progress
) -> tuple[Choice, Trial, LabelNoise]:
    """If labels look wrong, tuning is done again without them, and sees more clearly which they are."""
    constants = problems[True].constants
    labels = believed = problems[True].labels
    problems = problems | {True: main_directions(problems[True])}
    for _ in range(2):
        on_believed = {kernel: replace(problem, labels=believed) for kernel, problem in problems.items()}
        tuner = Tuner(on_believed, settings, folds, progress)
        choice = tuner.choose(start)
        step = ThresholdLabeler(choice.threshold)
        judges = [choice]
        if (labels.presence == 1).any():  # a strict fit memorises wrong labels and so hides them
            judges.append(replace(choice, case=step.case, label_noise=0.1))
        logits = (held_out(tuner.trial(judge).logits, folds, labels) for judge in judges)
        opinions = (
            estimate_label_noise(labels, presence_log_odds(each, labels.offsets, step), constants) for each in logits
        )
        if not (doubts := min(opinions, key=lambda each: each.loss)).label_noise:
            break
        believed = without_doubted(labels, doubts)
    return choice, tuner.trial(choice), doubts
