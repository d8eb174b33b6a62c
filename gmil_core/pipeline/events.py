"""Marked segments that touch, as events: a row of the table, and a thing to check with one answer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.media.audio.features.pitch import call_bands
from gmil_core.media.medium import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.ranks import files_of_rows, rank_within

LOOK_BACK = 8  # events that may still be going on, at other pitches


def event_numbers(segments: Segments, marked: Array) -> Array:
    """For each segment its event, named by the event's first row; UNKNOWN if it is not marked.

    Segments join if they touch in time and overlap in frequency. Where there is no time, each stands alone.
    """
    numbers = np.where(marked, np.arange(len(marked)), UNKNOWN)
    if not segments.medium.in_sequence:
        return numbers
    for file in np.unique(files_of_rows(segments)[marked]):
        within = segments.rows(file)
        rows = within.start + np.flatnonzero(marked[within])
        going_on: dict[int, tuple[float, float, float]] = {}
        for row, (start, end, low, high) in zip(rows.tolist(), segments.boxes[rows].tolist(), strict=True):
            for first, (until, bottom, top) in reversed(going_on.items()):
                if start <= until + 1e-6 and low < top and bottom < high:
                    going_on[first] = (max(until, end), min(bottom, low), max(top, high))
                    numbers[row] = first
                    break
            else:
                going_on[row] = (end, low, high)
                if len(going_on) > LOOK_BACK:
                    del going_on[next(iter(going_on))]
    return numbers


def rows_by_event(segments: Segments, marked: Array) -> tuple[Array, Array]:
    """The marked rows, event by event, and where among them each event starts."""
    rows = np.flatnonzero(marked)
    numbers = event_numbers(segments, marked)[rows]
    order = np.argsort(numbers, kind="stable")
    return rows[order], np.flatnonzero(np.diff(numbers[order], prepend=UNKNOWN))


def event_boxes(saved: SavedModel, segments: Segments, rows: Array, firsts: Array) -> Array:
    """The box around each event's segments. Windows span the whole band, so theirs is narrowed to the call."""
    boxes = np.minimum.reduceat(segments.boxes[rows], firsts)
    boxes[:, 1::2] = np.maximum.reduceat(segments.boxes[rows, 1::2], firsts)
    if segments.spectra is not None:
        low, high = call_bands(segments.spectra[rows], firsts, saved.extractor.settings, saved.pitch).T
        fits = low < boxes[:, 3]  # a recording may hold less than the band
        boxes[fits, 2:] = np.column_stack([low, np.minimum(high, boxes[:, 3])])[fits]
    return boxes


@dataclass(frozen=True)
class Events:
    """The same events as the table of events has. In a queue, each is stood for by one of its rows."""

    numbers: Array
    strength: Array

    @classmethod
    def of(cls, annotation: Annotation) -> Events:
        return cls(event_numbers(annotation.segments, annotation.marked), annotation.logits)

    def leading(self, offered: Array) -> Array:
        """Narrow a mask to the likeliest offered segment of each event."""
        rows = np.flatnonzero(offered & (self.numbers != UNKNOWN))
        leading = np.zeros(len(offered), bool)
        leading[rows[rank_within(self.strength[rows], self.numbers[rows]) == 0]] = True
        return leading

    def rows_with(self, row: int) -> Array:
        """All the rows of this row's event, in order. An unmarked row stands alone."""
        return np.array([row]) if self.numbers[row] == UNKNOWN else np.flatnonzero(self.numbers == self.numbers[row])
