"""Ranks within groups, by which queues are spread over files, sites and days."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import Array, offsets_of, positions_within
from gmil_core.media.medium import Segments


def files_of_rows(segments: Segments) -> Array:
    return np.repeat(np.arange(len(segments.names)), segments.sizes)


def rank_within(values: Array, groups: Array) -> Array:
    """0 for each group's highest value, then 1, 2..."""
    ranks = np.empty(len(values), int)
    ranks[np.lexsort((-values, groups))] = positions_within(offsets_of(np.bincount(groups)))
    return ranks
