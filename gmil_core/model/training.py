"""Training the default model: file labels give it a start, and checks correct that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from gmil_core.bags import Array, Bags, Labels, rows_of, sum_within
from gmil_core.model.checks import Checks
from gmil_core.model.constants import Constants
from gmil_core.model.doubts import weigh_doubts
from gmil_core.model.em import Fit
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.fitting import has_a_no
from gmil_core.model.folds import Folds, first_copies
from gmil_core.model.from_checks import Correction, FromLabels, Whitening, fit_checks
from gmil_core.model.from_labels import LabelFit, fit_labels
from gmil_core.model.judging import judge_amounts, judge_checks, judge_presence, together
from gmil_core.model.labeler_table import labeler_class
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.likelihood import Tolerance, contradicted
from gmil_core.model.marking import rows_of_kind
from gmil_core.model.neighbours import context_means
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import Boost, Judgement, TrainedModel, TrainingSummary, presence_log_odds
from gmil_core.model.tuning import held_out
from gmil_core.progress import Progress

ORDINARY_ROWS = 4_000
HARD_NOES = 100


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


@dataclass(frozen=True, eq=False)
class Start:
    """All that does not depend on the checks. It takes most of the time, so it is kept from page to page.

    ``bags`` are those that have a label. With no yes or no no among them, ``fit`` is None.
    """

    bags: Bags
    labels: Labels
    sites: Array
    ordinary: Array
    kernel: FeatureMap
    basis: Array
    folds: Folds | None
    fit: LabelFit | None
    settings: TrainSettings
    constants: Constants

    @classmethod
    def of(
        cls,
        bags: Bags,
        labels: Labels,
        sites: Array,
        ordinary: Array,
        settings: TrainSettings,
        constants: Constants,
        progress: Progress,
    ) -> Start:
        """``ordinary`` are the features of a sample of all segments, whatever is known of them."""
        progress("Comparing the segments", 0.0)
        teaches = labels.sizes[labels.positive].any() and has_a_no(labels)
        # Few labelled files would leave out much of what the others hold.
        wanted = max(0, 2 * constants.landmarks - len(bags.features)) if teaches else len(ordinary)
        added = ordinary[:: max(1, len(ordinary) // wanted)] if wanted else ordinary[:0]
        features = np.concatenate([bags.features, added]) if len(added) else bags.features
        positive = np.append(rows_of_kind(labels.positive, labels), np.zeros(len(added), bool))
        rng = np.random.default_rng(settings.seed)
        kernel = FeatureMap.evened_out(features).with_landmarks(features, positive, rng, constants)
        basis = kernel.basis(constants)
        folds = fit = None
        if teaches:
            folds = Folds.deal(sites, first_copies(bags), labels.positive, labels.negative, settings.seed)
            fit = fit_labels(bags, labels, kernel, basis, folds, settings, constants, progress)
        return cls(bags, labels, sites, ordinary, kernel, basis, folds, fit, settings, constants)

    def serves(
        self, bags: Bags, labels: Labels, sites: Array, ordinary: Array, settings: TrainSettings, constants: Constants
    ) -> bool:
        pairs = [
            (self.bags.features, bags.features),
            (self.bags.prior, bags.prior),
            (self.sites, sites),
            (self.ordinary, ordinary),
        ]
        pairs += [
            (getattr(self.labels, name), getattr(labels, name)) for name in ("offsets", "presence", "low", "high")
        ]
        return (settings, constants) == (self.settings, self.constants) and all(
            then is now or np.array_equal(then, now) for then, now in pairs
        )

    @cached_property
    def model(self) -> TrainedModel:
        """With no ``fit``, one that prefers no segment."""
        if self.fit:
            return self.fit.model
        settings = replace(self.settings, case=self.settings.case or ThresholdLabeler.case, l2=self.constants.penalty)
        settings = replace(settings, threshold=settings.threshold or 1)
        labeler = labeler_class(settings.case or 0).held_at(settings.threshold or 1, settings.table_size)
        fit = Fit(np.zeros(len(self.basis) + 1), labeler, (), converged=True)
        return TrainedModel(self.kernel, fit, settings, self.constants, Tolerance(rough=True))

    @cached_property
    def whitening(self) -> Whitening:
        feature_map = self.model.feature_map
        ordinary = self.ordinary[:: max(1, len(self.ordinary) // ORDINARY_ROWS)]
        basis = self.basis if feature_map.landmarks is not None else feature_map.basis(self.constants)
        return Whitening.of(feature_map.mapped(ordinary, self.constants), basis, self.constants)

    @cached_property
    def mapped(self) -> Array:
        return self.model.feature_map.mapped(self.bags.features, self.constants)

    @cached_property
    def logits(self) -> Array:
        return self.model.logits_from(self.mapped @ self.model.weights.astype(np.float32), self.bags)

    @cached_property
    def _context_means(self) -> sparse.csr_array:
        return context_means(self.bags, self.model.feature_map, self.constants)

    def likeness(self, weights: Array) -> Array:
        """The checks' regression, with these weights, on the labelled bags."""
        own, around = (self.mapped @ weights.T - weights @ self.whitening.mean).T
        return own + self._context_means @ around

    @cached_property
    def posterior(self) -> Array:
        return self.model.infer(self.logits, self.labels).posterior

    def neutral(self, weights: Array) -> float:
        """The likeness which, if it left a logit as it is, would leave as much of the yes-bags marked as before."""
        yes = rows_of_kind(self.labels.positive, self.labels)
        slope = self.constants.likeness_slope
        logits = self.logits[yes]
        before, after = np.quantile(
            [logits, logits + slope * self.likeness(weights)[yes]], np.mean(self.posterior[yes] < 0.5), axis=1
        )
        return float(after - before) / slope


@dataclass
class Round:
    """One round of learning from the checks. ``own`` numbers the bags that the ``start`` was made from."""

    start: Start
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
        return fit_checks(self.bags, checks, taught, model.feature_map, start.whitening, start.constants)

    def _correction(self) -> tuple[Correction, Checks]:
        """File labels that could give no start count as checks: a yes on all of a file, and a no on its likeliest."""
        labels = self.labels
        checks = self.checks
        if not self.start.fit:
            unexplained = labels.positive & (labels.sizes > 0) & (sum_within(labels.found, labels.offsets) == 0)
            checks = Checks.joined([checks, Checks.on_whole_bags(labels, np.flatnonzero(unexplained))])
        correction = self._fit(checks)
        noes = rows_of_kind(labels.negative & ~contradicted(labels, 1), labels) & ~labels.spoken_of
        if self.start.fit or not noes.any() or self.start.model.threshold > 1:
            return correction, checks
        scores = np.where(noes[self.own_rows], self.start.likeness(correction.regression.weights()), -np.inf)
        hardest = self.own_rows[np.argsort(-scores, kind="stable")[: min(HARD_NOES, noes.sum())]]
        checks = Checks.joined([checks, Checks.on_single_rows(hardest, 0)])
        return self._fit(checks), checks

    def corrected(self) -> tuple[TrainedModel, Array | None, Judgement]:
        """With the labelled bags' held-out logits, and the judgement of the checks."""
        start = self.start
        constants = start.constants
        correction, checks = self._correction()
        trust = correction.trust
        weights = correction.regression.weights()
        intercept = correction.intercept + (0 if start.fit else constants.new_file_rise)
        model = start.model
        scaled = trust * model.fit.weights
        scaled[-1] += intercept - correction.slope * float((weights @ start.whitening.mean).sum())
        model = replace(
            model,
            fit=replace(model.fit, weights=scaled),
            boost=Boost(
                *(
                    trust * each
                    for each in (model.boost.yes, model.boost.ranged, model.boost.labelled, model.boost.found)
                ),
                correction.near,
                constants.near_reach,
            ),
            context=replace(model.context, prior_weight=trust * model.context.prior_weight + correction.prior_weight),
            check_weights=correction.slope * weights.T.astype(float),
        )

        folds = self.folds
        owners = checks.owners(self.labels.offsets)
        by_fold = [correction.regression.weights(folds.numbers[owners] != fold) for fold in range(folds.count)]
        logits = self.logits.copy()
        if start.fit and start.fit.held_out is not None:
            logits[self.own_rows] = start.fit.held_out
        logits = (
            intercept + trust * logits + (0 if self.bags.prior is None else correction.prior_weight * self.bags.prior)
        )
        at_checks = np.choose(folds.numbers[owners][checks.numbers], [correction.rows.times(each) for each in by_fold])
        at_checks = logits[checks.rows] + correction.slope * at_checks
        said = len(self.checks.rows)
        judgement = judge_checks(at_checks[:said], self.checks, owners[: len(self.checks)], folds) if said else None
        unseen = None
        if start.fit and start.fit.held_out is not None:
            added = correction.slope * np.array([start.likeness(each) for each in by_fold])
            unseen = logits[self.own_rows] + held_out(added, start.folds, start.labels)
        return model, unseen, judgement

    def training(self) -> Training:
        start = self.start
        model, unseen, of_checks = start.model, start.fit and start.fit.held_out, None
        if len(self.checks) or not start.fit:
            model, unseen, of_checks = self.corrected()
        labels = start.labels
        summary = TrainingSummary(int(labels.positive.sum()), int(labels.negative.sum()), len(self.checks))
        of_labels = None
        if start.folds and unseen is not None:
            of_labels, auc = judged_by_labels(model, start.bags, labels, unseen, start.folds)
            log_odds = presence_log_odds(unseen + model.boost.labelled, labels.offsets, model.fit.labeler)
            summary = replace(
                summary, held_out_auc=auc, calibration=weigh_doubts(labels, log_odds, start.constants).line
            )
        doubts = np.zeros(len(self.bags))
        doubts[self.own] = start.fit.doubts if start.fit else 0
        summary = replace(summary, judgement=together(of_labels, of_checks))
        presumed = np.zeros(len(self.bags.features))
        presumed[self.own_rows] = start.posterior if start.fit else 0
        presumed = np.where(self.labels.spoken_of, self.labels.found, presumed)
        return Training(replace(model, summary=summary), doubts, presumed, self.own, unseen)
