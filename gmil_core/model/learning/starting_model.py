"""The part of training that does not depend on the checks. It takes most of the time, so it is kept between pages."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from gmil_core.bags import Array, Bags, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.feature_map import FeatureMap
from gmil_core.model.fit.em import Fit
from gmil_core.model.fit.fitting import has_a_no
from gmil_core.model.fit.folds import Folds, first_copies
from gmil_core.model.fit.likelihood import Tolerance
from gmil_core.model.labeler_table import labeler_class
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.learning.from_checks import Whitening
from gmil_core.model.learning.from_labels import LabelFit, fit_labels
from gmil_core.model.learning.marking import rows_of_kind
from gmil_core.model.neighbours import context_means
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import Context, TrainedModel
from gmil_core.progress import Progress

ORDINARY_ROWS = 4_000


@dataclass(frozen=True, eq=False)
class StartingModel:
    """``bags`` are those that have a label. With no yes or no no among them, ``fit`` is None."""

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
    ) -> StartingModel:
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
        pairs: list[tuple[Any, Any]] = [
            (self.bags.features, bags.features),
            (self.bags.prior, bags.prior),
            (self.sites, sites),
            (self.ordinary, ordinary),
        ]
        pairs += [
            (getattr(self.labels, name), getattr(labels, name)) for name in ("offsets", "presence", "low", "high")
        ]
        if self.labels.cover and labels.cover:
            pairs.append((np.nan_to_num(self.labels.cover.bounds), np.nan_to_num(labels.cover.bounds)))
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
        context = Context(by_area=self.labels.cover is not None)
        return TrainedModel(self.kernel, fit, settings, self.constants, Tolerance(rough=True), context=context)

    @property
    def held_out(self) -> Array | None:
        return self.fit.held_out if self.fit else None

    @property
    def whitening(self) -> Whitening:
        return self.whitenings[0]

    @cached_property
    def whitenings(self) -> list[Whitening]:
        """Whitening hides what is common, as ground cover may be. So pictures have a second, which changes nothing."""
        feature_map = self.model.feature_map
        ordinary = self.ordinary[:: max(1, len(self.ordinary) // ORDINARY_ROWS)]
        basis = self.basis if feature_map.landmarks is not None else feature_map.basis(self.constants)
        mapped = feature_map.mapped(ordinary, self.constants)
        floors = [self.constants.whitening, np.inf] if self.labels.cover else [self.constants.whitening]
        return [Whitening.of(mapped, basis, replace(self.constants, whitening=floor)) for floor in floors]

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
        """The offset to take from the checks' regression, so that it marks as much of the yes-bags as before."""
        yes = rows_of_kind(self.labels.positive, self.labels)
        slope = self.constants.likeness_slope
        logits = self.logits[yes]
        before, after = np.quantile(
            [logits, logits + slope * self.likeness(weights)[yes]], np.mean(self.posterior[yes] < 0.5), axis=1
        )
        return float(after - before) / slope
