"""What the model made of labelled files that it had not seen. Its figures travel with the model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from gmil_core.bags import Array, Labels, sum_within
from gmil_core.media.medium import Segments

MOST_MARKS = 100  # kept for each file, and so the most that a rule can ask for
CUTOFFS = np.arange(101) / 100


@dataclass(frozen=True)
class HeldOut:
    """For each file: its site, whether it was said to hold the target, and its length (0 if it has none).

    ``highest`` has a row of its segments' highest probabilities, falling, and filled up with -1. ``reaching``
    counts them all, at each of the CUTOFFS; formats 1 and 2 lack it.
    """

    names: list[str]
    sites: list[str]
    present: Array
    seconds: Array
    highest: Array
    reaching: Array | None = None

    @classmethod
    def of(cls, segments: Segments, labels: Labels, logits: Array, site_of: Callable[[str], str]) -> HeldOut:
        """A file known only by its verdicts is left out: it was most likely checked because it had marks.

        So is one labelled no in which the target was found after all.
        """
        present = labels.without_verdicts().holding
        files = np.flatnonzero(present | (labels.negative & (sum_within(labels.found, segments.offsets) == 0)))
        highest = np.full((len(files), min(MOST_MARKS, segments.sizes.max())), -1, np.float32)
        reaching = np.zeros((len(files), len(CUTOFFS)), np.int32)
        for row, counts, file in zip(highest, reaching, files.tolist(), strict=True):
            own = np.sort(expit(logits[segments.rows(file)]))
            row[: len(own)] = own[::-1][: len(row)]
            counts[:] = len(own) - np.searchsorted(own, CUTOFFS)
        names = [segments.names[file] for file in files]
        seconds = segments.extents[files, 0] * segments.medium.in_sequence
        return cls(names, [site_of(name) for name in names], present[files], seconds, highest, reaching)

    def anonymous(self) -> HeldOut:
        return replace(self, names=[""] * len(self.names), sites=[""] * len(self.sites))

    def marks(self, cutoff: float) -> Array:
        """How many segments of each file would have been marked."""
        counted = 0 if self.reaching is None else self.reaching[:, np.searchsorted(CUTOFFS, cutoff)]
        return np.maximum((self.highest >= cutoff).sum(axis=1), counted)
