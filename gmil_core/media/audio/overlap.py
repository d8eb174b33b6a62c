"""What an answer about a box of time and frequency implies for other boxes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.media.medium import Segments
from gmil_core.media.segments import MOSTLY

Box = tuple[float, ...]
SAME_S = 1e-6


def _shared(starts: Array, ends: Array, start: float, end: float) -> Array:
    return np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)


def seconds_within(one: Segments, first: float, last: float, bottom: float = 0, top: float = np.inf) -> Array:
    """How long each segment of one recording lies within a stretch, and within its band if it has one."""
    duration = one.extents[0, 0]
    if not (0 <= first < last and first < duration):
        raise InputError(
            f"{first:g} to {last:g} s is not a stretch of '{one.names[0]}', which lasts {duration:.2f} s. "
            "Give a start within it, and a later end."
        )
    start, end, low, high = one.boxes.T
    return _shared(start, end, first, last) * (_shared(low, high, bottom, top) > 0)


def containing(boxes: Array, accepted: Sequence[Box]) -> list[Array]:
    """A yes settles a segment that contains it; it cannot say which of several smaller ones holds the call.

    It also settles the very same window in a narrower band, as a band is chosen to hold the calls.
    """
    start, end, low, high = boxes.T
    settled = []
    for first, last, bottom, top in accepted:
        same_time = (np.abs(start - first) <= SAME_S) & (np.abs(end - last) <= SAME_S)
        height = np.where(same_time, np.minimum(high - low, top - bottom), top - bottom)
        in_time = _shared(start, end, first, last) >= MOSTLY * (last - first)
        settled.append(in_time & (_shared(low, high, bottom, top) >= MOSTLY * height))
    return settled


def covered_by(boxes: Array, rejected: Sequence[Box]) -> list[Array]:
    """A no settles a segment that it and the other rejected boxes cover."""
    start, end, low, high = boxes.T
    touched = []
    covered = np.zeros(len(boxes))
    reached = 0.0
    for first, last, bottom, top in sorted(rejected):
        in_band = _shared(low, high, bottom, top) >= MOSTLY * (high - low)
        touched.append(in_band & (_shared(start, end, first, last) > SAME_S))
        covered += touched[-1] * _shared(start, end, max(first, reached), last)  # only what no earlier one covered
        reached = max(reached, last)
    return [touching & (covered >= MOSTLY * (end - start)) for touching in touched]
