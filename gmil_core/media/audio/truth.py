"""True segment labels from timed annotations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.formats.cells import read_bytes
from gmil_core.media.audio.events import Event, read_events
from gmil_core.media.file_names import NameIndex
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.segments import Segments
from gmil_core.media.table.reading import TABLE_SUFFIXES
from gmil_core.media.truth import Truth, file_meant, no_match, truth_files

UNNAMED_CLASS = "unnamed"
SLIVER_S = 1e-3


def timed_truth(path: Path, names: Sequence[str], column: str | None) -> Truth:
    """A recording with no table of its own is unknown; one that a single sheet for all leaves out holds nothing."""
    index = NameIndex(names)
    events = defaultdict[str, list[Event]](list)
    tables = truth_files(path, TABLE_SUFFIXES)
    for title, table in tables.items():
        own = file_meant(title, index)
        matched = False
        if own:
            events[own] += []
        for event in read_events(read_bytes(table), title, column):
            if name := (index.find(event.file, title) if event.file else None) or (None if event.file else own):
                events[name].append(event)
                matched = True
        if matched and not own and len(tables) == 1:
            events.update({name: [] for name in names if name not in events})
    if not events:
        raise no_match(path, names)

    def label(segments: Segments, segmenter: Segmenter, positive: Collection[str]) -> Array:
        truth = np.full(len(segments.boxes), UNKNOWN)
        for file, name in enumerate(segments.names):
            if name in events:
                wanted = [event for event in events[name] if (event.name or UNNAMED_CLASS).casefold() in positive]
                truth[segments.rows(file)] = _touched(segments.boxes[segments.rows(file)], wanted, segmenter.tiles)
        return truth

    return Truth(sorted({event.name or UNNAMED_CLASS for each in events.values() for event in each}), label)


def _touched(boxes: Array, events: Sequence[Event], tiled: bool) -> Array:
    """A window is positive if it overlaps an event at all; a syllable, if by half of the shorter of the two."""
    start, end, low, high = boxes.T
    touched = np.zeros(len(boxes), bool)
    for event in events:
        overlap = np.minimum(end, event.end_s) - np.maximum(start, event.start_s)
        length = event.end_s - event.start_s
        needed = min(SLIVER_S, length) if tiled else np.minimum(end - start, length) / 2
        touched |= (overlap >= needed) & (low < event.high_hz) & (event.low_hz < high)
    return touched
