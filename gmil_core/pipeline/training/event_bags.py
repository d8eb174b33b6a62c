"""The frames of a camera trap's labelled event, as one bag."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gmil_core.bags import Array, Bags, Labels, Layout, offsets_of, positions_within, rows_of, sum_within
from gmil_core.model.trained import TrainedModel


@dataclass(frozen=True)
class EventBags:
    """Bag ``b`` holds the files ``order[starts[b]:starts[b + 1]]``. A file outside any event is a bag by itself."""

    order: Array
    starts: Array

    @classmethod
    def of(cls, events: Sequence[str]) -> EventBags:
        """From each file's event, or a blank."""
        numbers = pd.factorize(np.array([event or file for file, event in enumerate(events)], object))[0]
        return cls(np.argsort(numbers, kind="stable"), offsets_of(np.bincount(numbers)))

    @property
    def firsts(self) -> Array:
        """Each bag's first file."""
        return self.order[self.starts[:-1]]

    def joined(self, bags: Bags, labels: Labels) -> tuple[Bags, Labels]:
        """From those of the files. Frames are laid far apart, so that no segment has neighbours in another."""
        if len(self.firsts) == len(self.order):
            return bags, labels
        sizes = bags.sizes[self.order]
        rows = rows_of(bags.offsets, self.order)
        offsets = offsets_of(sum_within(sizes, self.starts))
        bags = bags.take_rows(rows, offsets)
        if layout := bags.layout:
            apart = np.repeat(positions_within(self.starts), sizes)[:, None] * 2 * (layout.positions.max() + 1)
            bags = replace(bags, layout=Layout(layout.positions + apart, layout.off_centre))
        labels = labels.take_rows(self.firsts, rows, offsets)
        if cover := labels.cover:
            frames = np.repeat(np.diff(self.starts), labels.sizes)
            labels = replace(labels, cover=replace(cover, areas=cover.areas / frames))
        if blocks := labels.blocks:  # their numbers told them apart only within a frame
            before = np.repeat(offsets_of(sizes)[:-1], sizes)
            numbers = np.where(blocks.number < 0, blocks.number, blocks.number + before)
            labels = replace(labels, blocks=replace(blocks, number=numbers))
        return bags, labels

    def empty_chances(self, model: TrainedModel, bags: Bags, labels: Labels, sizes: Array) -> dict[int, float]:
        """For each frame of a yes-event, the chance that its likeliest segment is not the target.

        ``bags`` and ``labels`` are as ``joined``, and ``sizes`` are the files'. Each event's best frame gets 0.
        """
        chosen = np.flatnonzero((np.diff(self.starts) > 1) & labels.positive[: len(self.firsts)])
        if not len(chosen):
            return {}
        posterior = model.infer(model.logits(bags.take(chosen)), labels.take(chosen)).posterior
        files = self.order[rows_of(self.starts, chosen)]
        best = np.maximum.reduceat(posterior, offsets_of(sizes[files])[:-1])
        counts = np.diff(self.starts)[chosen]
        is_best = best == np.repeat(np.maximum.reduceat(best, offsets_of(counts)[:-1]), counts)
        return dict(zip(files.tolist(), np.where(is_best, 0, 1 - best).round(4).tolist(), strict=True))
