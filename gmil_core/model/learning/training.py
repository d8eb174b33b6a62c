"""Training the default model: file labels give it a start, and checks correct that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmil_core.bags import Array, Bags, Labels, rows_of, sum_within
from gmil_core.model.cover import rise_to_cover
from gmil_core.model.fit.folds import Folds, first_copies
from gmil_core.model.fit.label_noise import estimate_label_noise
from gmil_core.model.fit.likelihood import contradicted
from gmil_core.model.learning.checks import Checks
from gmil_core.model.learning.from_checks import Correction, FromLabels, fit_checks
from gmil_core.model.learning.judging import judge_amounts, judge_checks, judge_presence, together, too_few
from gmil_core.model.learning.marking import raised_for_new_bags, rows_of_kind
from gmil_core.model.learning.starting_model import StartingModel
from gmil_core.model.learning.tuning import held_out
from gmil_core.model.trained import Boost, Judgement, TrainedModel, TrainingSummary, presence_log_odds


@dataclass(frozen=True)
class Training:
    """The model, and for each bag the chance that its label is wrong (0 where that was not weighed).

    ``held_out`` are the logits of the bags in ``tested``, each from a fit that did not see it. ``presumed`` is how
    far each instance was taken for the target while learning.
    """

    model: TrainedModel
    doubts: Array
    presumed: Array
    tested: Array
    held_out: Array | None = None


def judged_by_labels(
    model: TrainedModel, bags: Bags, labels: Labels, logits: Array, folds: Folds
) -> tuple[Judgement, float | None]:
    """Cover by its error in points, and so amounts that have too few noes; all else by yes against no."""
    judgement, auc = judge_presence(logits, labels, folds, model.threshold)
    is_cover = bags.layout is not None and not bags.layout.is_sequence
    if (labels.low > 0).sum() > (labels.presence == 1).sum() and (is_cover or auc is None):
        return judge_amounts(logits, labels, folds), auc
    return judgement, auc


@dataclass
class Round:
    """One round of learning from the checks. ``own`` numbers the bags that the ``start`` was made from."""

    start: StartingModel
    bags: Bags
    labels: Labels
    sites: Array
    own: Array

    @cached_property
    def own_rows(self) -> Array:
        return rows_of(self.labels.offsets, self.own)

    @cached_property
    def checks(self) -> Checks:
        return Checks.of(self.bags, self.labels)

    @cached_property
    def folds(self) -> Folds:
        copies = first_copies(self.bags)
        if self.start.folds:
            return self.start.folds.among(self.own, self.sites, copies)
        yes, no = (sum_within(rows, self.labels.offsets) > 0 for rows in (self.labels.found, self.labels.verdicts == 0))
        return Folds.deal(
            self.sites, copies, yes | self.labels.positive, no | self.labels.negative, self.start.settings.seed
        )

    @cached_property
    def logits(self) -> Array:
        """Of every row, from the labels alone, as for a file with no label."""
        logits = np.zeros(len(self.bags.features))
        if self.start.fit:
            others = np.setdiff1d(np.arange(len(self.bags)), self.own)
            logits[self.own_rows] = self.start.logits
            logits[rows_of(self.labels.offsets, others)] = self.start.model.logits(self.bags.take(others))
        return logits

    def _fit(self, checks: Checks) -> Correction:
        start = self.start
        model = start.model
        logits = (self.logits + model.boost.of(self.labels))[checks.rows]
        taught = FromLabels(logits, start.neutral) if start.fit else None
        return fit_checks(self.bags, checks, taught, model.feature_map, start.whitenings, start.constants)

    def _with_labels(self) -> Checks:
        """File labels that could give no start count as checks: a yes on all of a file, and as many noes on the
        segments of no-files that are most like the yeses.
        """
        labels = self.labels
        unexplained = labels.positive & (labels.sizes > 0) & (sum_within(labels.found, labels.offsets) == 0)
        checks = Checks.joined([self.checks, Checks.on_whole_bags(labels, np.flatnonzero(unexplained))])
        noes = rows_of_kind(labels.negative & ~contradicted(labels, 1), labels) & ~labels.spoken_of
        if not noes.any() or self.start.model.threshold > 1:
            return checks
        likeness = np.where(noes[self.own_rows], self.start.likeness(self._fit(checks).regression.weights()), -np.inf)
        hardest = self.own_rows[np.argsort(-likeness, kind="stable")[: min(checks.labels.positive.sum(), noes.sum())]]
        return Checks.joined([checks, Checks.on_single_rows(hardest, 0)])

    def _corrected(self, correction: Correction) -> TrainedModel:
        start = self.start
        model = start.model
        trust = correction.trust
        check_weights = correction.slope * correction.regression.weights().astype(float)
        weights = trust * model.fit.weights
        weights[-1] += correction.intercept - (check_weights @ start.whitening.mean).sum()
        boosts = trust * np.array([model.boost.yes, model.boost.ranged, model.boost.labelled, model.boost.found])
        return replace(
            model,
            fit=replace(model.fit, weights=weights),
            boost=replace(Boost(*boosts.tolist()), near=correction.near, near_reach=start.constants.context_reach),
            context=replace(model.context, prior_weight=trust * model.context.prior_weight + correction.prior_weight),
            check_weights=check_weights.T,
        )

    def _tested(self, correction: Correction, checks: Checks, rise: float) -> tuple[Array | None, Judgement | None]:
        """The labelled bags' held-out logits, and what the held-out checks say."""
        start = self.start
        logits = self.logits.copy()
        if start.held_out is not None:
            logits[self.own_rows] = start.held_out
        logits = correction.intercept + rise + correction.trust * logits
        if self.bags.prior is not None:
            logits += correction.prior_weight * self.bags.prior
        owners = checks.owners(self.labels.offsets)
        numbers = self.folds.numbers[owners]
        by_fold = [
            correction.slope * correction.regression.weights(numbers != fold) for fold in range(self.folds.count)
        ]
        judgement = unseen = None
        if said := len(self.checks.rows):
            added = np.choose(numbers[checks.numbers], [correction.rows.times(weights) for weights in by_fold])
            judgement = judge_checks(
                (logits[checks.rows] + added)[:said], self.checks, owners[: len(self.checks)], self.folds
            )
        if start.folds and start.held_out is not None:
            added = held_out(np.array([start.likeness(weights) for weights in by_fold]), start.folds, start.labels)
            unseen = logits[self.own_rows] + added
        return unseen, judgement

    def _rise_to_cover(self, model: TrainedModel, unseen: Array | None) -> float:
        """With which the labelled pictures, were they new, would get as much cover as they now have."""
        start = self.start
        logits = model.logits_from(start.mapped @ model.weights.astype(np.float32), start.bags)
        labels = self.labels.take(self.own)
        posterior = model.infer(logits, labels).posterior
        return rise_to_cover(logits if unseen is None else unseen, posterior, labels.areas)

    def _summary(self, model: TrainedModel, unseen: Array | None, of_checks: Judgement | None) -> TrainingSummary:
        start = self.start
        labels = start.labels
        summary = TrainingSummary(int(labels.positive.sum()), int(labels.negative.sum()), len(self.checks))
        if not start.folds or unseen is None:
            return replace(summary, judgement=of_checks or too_few(labels))
        of_labels, auc = judged_by_labels(model, start.bags, labels, unseen, start.folds)
        log_odds = presence_log_odds(unseen + model.boost.labelled, labels.offsets, model.fit.labeler)
        line = estimate_label_noise(labels, log_odds, start.constants).line
        return replace(summary, held_out_auc=auc, calibration=line, judgement=together(of_labels, of_checks))

    def training(self) -> Training:
        start = self.start
        model = start.model
        unseen = start.held_out
        of_checks = None
        if len(checks := self.checks if start.fit else self._with_labels()):
            correction = self._fit(checks)
            # A fit to labels has measured its own rise, which serves as far as the checks leave it trusted.
            rise = start.constants.new_file_rise * (float(np.clip(1 - correction.trust, 0, 1)) if start.fit else 1)
            model = self._corrected(correction)
            if start.fit and self.labels.cover:
                rise = self._rise_to_cover(model, self._tested(correction, checks, 0)[0])
            model = raised_for_new_bags(model, rise)
            unseen, of_checks = self._tested(correction, checks, rise)
        doubts = np.zeros(len(self.bags))
        presumed = np.zeros(len(self.bags.features))
        if start.fit:
            doubts[self.own] = start.fit.doubts
            presumed[self.own_rows] = start.posterior
        presumed = np.where(self.labels.spoken_of, self.labels.found, presumed)
        return Training(
            replace(model, summary=self._summary(model, unseen, of_checks)), doubts, presumed, self.own, unseen
        )
