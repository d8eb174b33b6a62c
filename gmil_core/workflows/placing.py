"""Verdicts belong to a place in a file. This finds the segments that they settle, however the file is now cut."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.workflows.survey import Layout

YES, NO, UNSURE = 1, 0, 2
# So much of one place must lie within the other.
MOSTLY = 0.8


@dataclass(frozen=True)
class Verdict:
    """``box`` is as in the layout of the time; for a photo, ``shape`` is the segment's packed mask."""

    file: str
    segment: int
    box: tuple[float, ...]
    shape: bytes | None
    answer: int


@dataclass(frozen=True)
class Placed:
    """Each segment's YES, NO, UNSURE or UNKNOWN, and how many verdicts settle no segment of this cut."""

    answers: Array
    set_aside: int

    @property
    def verdicts(self) -> Array:
        return np.where(self.answers == UNSURE, UNKNOWN, self.answers).astype(np.int8)


def verdict_on(layout: Layout, row: int, answer: int) -> Verdict:
    file = int(np.searchsorted(layout.offsets, row, side="right")) - 1
    segment, shape = row - int(layout.offsets[file]), None
    if layout.medium == "photo":
        from gmil_core.media.photos import pack_regions, unpack_regions

        shape = pack_regions(unpack_regions(layout.regions[file]) == segment).tobytes()
    return Verdict(layout.names[file], segment, tuple(layout.boxes[row].tolist()), shape, answer)


def _shared(starts: Array, ends: Array, start: float, end: float) -> Array:
    return np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)


def _carry_in_sound(boxes: Array, verdicts: Sequence[Verdict]) -> list[tuple[Verdict, Array]]:
    """A yes settles a segment that contains it; it cannot say which of several smaller ones holds the call.

    A no settles a segment that rejected sound covers.
    """
    start, end, low, high = boxes.T
    settled, covering, covered = [], [], np.zeros(len(boxes))
    for verdict in verdicts:
        first, last, bottom, top = verdict.box
        time, band = _shared(start, end, first, last), _shared(low, high, bottom, top)
        if verdict.answer == YES:
            settled.append((verdict, (time >= MOSTLY * (last - first)) & (band >= MOSTLY * (top - bottom))))
        else:
            covering.append((verdict, touching := (time > 1e-6) & (band >= MOSTLY * (high - low))))
            # Verdicts come in time order, so this adds only what no earlier one covered.
            earlier = max((other.box[1] for other, _ in covering[:-1]), default=0.0)
            covered += touching * _shared(start, end, max(first, earlier), last)
    return [(verdict, touching & (covered >= MOSTLY * (end - start))) for verdict, touching in covering] + settled


def _carry_in_photo(packed: Array, verdicts: Sequence[Verdict]) -> list[tuple[Verdict, Array]]:
    """A segment is settled if it lies mostly within regions that were given one answer."""
    from gmil_core.media.photos import unpack_regions

    regions, settled = unpack_regions(packed), []
    masks = [(verdict, unpack_regions(np.frombuffer(verdict.shape or b"", np.uint8))) for verdict in verdicts]
    sizes = np.bincount(regions.ravel())
    for answer in (NO, YES):
        alike = [(verdict, mask) for verdict, mask in masks if verdict.answer == answer and mask.shape == regions.shape]
        if alike:
            inside = np.bincount(regions.ravel(), np.any([mask for _, mask in alike], axis=0).ravel()) >= MOSTLY * sizes
            settled += [
                (verdict, inside & (np.bincount(regions[mask], minlength=len(sizes)) > 0)) for verdict, mask in alike
            ]
    return settled


def place_verdicts(layout: Layout, verdicts: Sequence[Verdict]) -> Placed:
    """``verdicts`` are in the order given; a later one on the same place replaces an earlier."""
    answers, files = (
        np.full(layout.offsets[-1], UNKNOWN, np.int8),
        {name: file for file, name in enumerate(layout.names)},
    )
    latest = {(verdict.file, verdict.box or verdict.segment): verdict for verdict in verdicts}
    exact, moved, set_aside = {}, defaultdict[int, list[Verdict]](list), 0
    for verdict in latest.values():
        file = files.get(verdict.file)
        fits = file is not None and len(verdict.box) == layout.boxes.shape[1]
        row = int(layout.offsets[file or 0]) + verdict.segment
        if fits and row < layout.offsets[(file or 0) + 1] and tuple(layout.boxes[row].tolist()) == verdict.box:
            exact[row] = verdict.answer
        elif verdict.answer in (YES, NO):
            set_aside += 1
            if fits and verdict.box:
                moved[file or 0].append(verdict)
    for file, others in moved.items():
        if layout.medium == "photo":
            carried = _carry_in_photo(layout.regions[file], others)
        else:
            carried = _carry_in_sound(layout.boxes[layout.rows(file)], sorted(others, key=lambda verdict: verdict.box))
        for verdict, segments in carried:
            answers[layout.rows(file)][segments] = verdict.answer
            set_aside -= bool(segments.any())
    answers[list(exact)] = list(exact.values())
    return Placed(answers, set_aside)
