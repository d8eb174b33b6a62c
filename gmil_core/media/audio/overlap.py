"""What an answer about a box of time and frequency implies for other boxes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gmil_core.bags import Array
from gmil_core.media.segments import MOSTLY

Box = tuple[float, ...]


def _shared(starts: Array, ends: Array, start: float, end: float) -> Array:
    return np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)


def containing(boxes: Array, accepted: Sequence[Box]) -> list[Array]:
    """A yes settles a segment that contains it; it cannot say which of several smaller ones holds the call."""
    start, end, low, high = boxes.T
    return [
        (_shared(start, end, first, last) >= MOSTLY * (last - first))
        & (_shared(low, high, bottom, top) >= MOSTLY * (top - bottom))
        for first, last, bottom, top in accepted
    ]


def covered_by(boxes: Array, rejected: Sequence[Box]) -> list[Array]:
    """A no settles a segment that it and the other rejected boxes cover."""
    start, end, low, high = boxes.T
    touched = []
    covered = np.zeros(len(boxes))
    reached = 0.0
    for first, last, bottom, top in sorted(rejected):
        in_band = _shared(low, high, bottom, top) >= MOSTLY * (high - low)
        touched.append(in_band & (_shared(start, end, first, last) > 1e-6))
        covered += touched[-1] * _shared(start, end, max(first, reached), last)  # only what no earlier one covered
        reached = max(reached, last)
    return [touching & (covered >= MOSTLY * (end - start)) for touching in touched]
