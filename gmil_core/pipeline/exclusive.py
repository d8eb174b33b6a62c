"""Classes that exclude each other, so that a segment is marked for at most one of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from gmil_core.bags import UNKNOWN, Array
from gmil_core.pipeline.annotation import DECIMALS, Annotation

SUREST = 1 - 1e-12


def _odds(scores: Array) -> Array:
    return scores / (1 - np.minimum(scores, SUREST))


def _fields_of(annotation: Annotation) -> dict:
    return {each.name: getattr(annotation, each.name) for each in fields(Annotation)}


@dataclass(frozen=True)
class ExclusiveAnnotation(Annotation):
    """Its scores are conditional on no two classes being true at once. Of those that would mark, the likeliest does."""

    rivals: Sequence[Annotation] = ()

    @cached_property
    def _alone(self) -> Annotation:
        return Annotation(**_fields_of(self))

    def _shared(self, scores_of: Callable[[Annotation], Array]) -> Array:
        own = _odds(scores_of(self._alone))
        return np.round(own / (1 + own + sum(_odds(scores_of(each)) for each in self.rivals)), DECIMALS)

    def _wins(self, claim_of: Callable[[Annotation], Array]) -> Array:
        """A claim is 0 where a class would not mark. Equal ones go by the logits, and then by the names."""

        def strength(each: Annotation) -> Array:
            return np.where((claims := claim_of(each)) > 0, claims + 1e-10 * expit(each.logits / 100), 0)

        own = strength(self._alone)
        wins = own > 0
        for rival in self.rivals:
            wins &= own >= strength(rival) if self.saved.target < rival.saved.target else own > strength(rival)
        return wins

    @cached_property
    def probability(self) -> Array:
        return self._shared(lambda each: each.probability)

    @cached_property
    def posterior(self) -> Array:
        return self._shared(lambda each: each.posterior)

    @cached_property
    def marked(self) -> Array:
        return self._wins(lambda each: each.marked * (each.posterior + 1 + (each.all_verdicts == 1)))

    def unmeasured_posterior(self) -> Array:
        """Below the cut-off wherever another class has the mark."""
        own = self._alone.unmeasured_posterior()
        wins = self._wins(lambda each: (scores := each.unmeasured_posterior()) * (scores >= each.saved.cutoff))
        shared = np.minimum(self._shared(lambda each: each.unmeasured_posterior()), 0.99 * self.saved.cutoff)
        return np.where(wins, own, shared)

    def comparable_marks(self) -> Array:
        return self._wins(lambda each: each.comparable_marks() * (1.0 + (each.checked != UNKNOWN)))

    def take(self, files: Array) -> Annotation:
        return replace(super().take(files), rivals=[each.take(files) for each in self.rivals])  # type: ignore[call-arg]


def among(own: Annotation, every: Sequence[Annotation]) -> Annotation:
    """As one of ``every`` class. Those that were cut another way cannot share its segments."""
    rivals = [
        each
        for each in every
        if each is not own
        and each.segments.names == own.segments.names
        and np.array_equal(each.segments.boxes, own.segments.boxes)
    ]
    return ExclusiveAnnotation(**_fields_of(own), rivals=rivals) if rivals else own
