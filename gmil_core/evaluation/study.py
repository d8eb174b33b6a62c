"""What a comparison is given: the bags to compare on, and the plan."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Bags, Labels, offsets_of, rows_of, sum_within
from gmil_core.baselines import METHODS
from gmil_core.errors import InputError
from gmil_core.model.settings import TrainSettings


@dataclass(frozen=True)
class Study:
    """The bags to compare on. ``truth`` has a 1, 0 or UNKNOWN for each instance."""

    names: Array
    bags: Bags
    sites: Array
    originals: Array
    truth: Array | None = None
    labels: Labels | None = None

    def take(self, chosen: Array) -> Study:
        truth = None if self.truth is None else self.truth[rows_of(self.bags.offsets, chosen)]
        _, first, same = np.unique(self.originals[chosen], return_index=True, return_inverse=True)
        labels = self.labels.take(chosen) if self.labels else None
        return Study(self.names[chosen], self.bags.take(chosen), self.sites[chosen], first[same], truth, labels)

    def with_own_labels(self) -> LabelledStudy:
        """Without the bags that have no label."""
        if self.labels is None or not self.labels.labelled.any():
            raise InputError("No file has a label to compare on. Label some files, or give true segment labels.")
        chosen = np.flatnonzero(self.labels.labelled)
        return self.take(chosen).labelled_as(self.labels.take(chosen))

    def with_known_truth(self) -> tuple[Study, Array]:
        """Without the instances whose truth is unknown and the bags that this empties; and each bag's true count."""
        if self.truth is None or not (known := self.truth != UNKNOWN).any():
            raise InputError(
                "The threshold experiment needs true segment labels. Give timed annotations, masks or a class column."
            )
        sizes = sum_within(known, self.bags.offsets).astype(int)
        bags = self.bags.take_rows(known, offsets_of(sizes))
        kept = np.flatnonzero((sizes > 0) | (self.bags.sizes == 0))
        counts = sum_within(self.truth == 1, self.bags.offsets)
        return replace(self, bags=bags, truth=self.truth[known], labels=None).take(kept), counts[kept]

    def labelled_as(self, labels: Labels) -> LabelledStudy:
        return LabelledStudy(self.names, self.bags, self.sites, self.originals, self.truth, labels=labels)


@dataclass(frozen=True)
class LabelledStudy(Study):
    """A study in which every bag has a label."""

    labels: Labels = field(kw_only=True)

    def take(self, chosen: Array) -> LabelledStudy:
        return super().take(chosen).labelled_as(self.labels.take(chosen))


@dataclass(frozen=True)
class Plan:
    """With ``thresholds``, labels are made from the truth; without, the study's own are used."""

    thresholds: tuple[int, ...] = ()
    methods: tuple[str, ...] = tuple(METHODS)
    folds: int = 5
    settings: TrainSettings = field(default_factory=TrainSettings)
