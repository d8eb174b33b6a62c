"""True segment labels from timed annotations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.formats.cells import HEADER_SEARCH_ROWS, WORKBOOK_START, read_bytes, workbook_tabs
from gmil_core.media.audio.annotations.events import Event, read_events
from gmil_core.media.audio.annotations.marked_tables import birdnet_refusal, is_birdnet_header, is_birdnet_results
from gmil_core.media.audio.reading.recorder_tags import expansion_or_one
from gmil_core.media.medium import Segments
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source
from gmil_core.media.table.reading import TABLE_SUFFIXES
from gmil_core.media.truth import Truth, file_meant, no_match, refuse_column, stem_that_fits, truth_files

UNNAMED_CLASS = "unnamed"
SLIVER_S = 1e-3


def recordings_named(title: str, files: Collection[str], index: NameIndex) -> dict[str, str]:
    """The name to look up for each of the ``files`` that a table's rows have, where a blank is the table's own.

    A table that is named after a recording is about that one, even if another folder has the same name, or the
    recording has been renamed since the table was made.
    """
    own = stem_that_fits(title, index)
    own_stems = {PureWindowsPath(name).stem.casefold() for name in index.fits(own)} if own else set()

    def is_own(file: str) -> bool:
        renamed = len(files) == 1 and not index.fits(file)
        return not file or renamed or PureWindowsPath(file).stem.casefold() in own_stems

    return {file: own if own and is_own(file) else file or title for file in files}


def as_in_life(event: Event, factor: int) -> Event:
    """Raven and Audacity show a time-expanded file as it plays."""
    if not event.as_played:
        return event
    return replace(
        event,
        start_s=event.start_s / factor,
        end_s=event.end_s / factor,
        low_hz=event.low_hz * factor,
        high_hz=event.high_hz * factor,
    )


def _events_by_people(content: bytes, title: str, column: str | None) -> list[Event]:
    tabs = workbook_tabs(content, title).values() if content.startswith(WORKBOOK_START) else ()
    tops = (cells for tab in tabs for _, cells in tab[:HEADER_SEARCH_ROWS])
    if is_birdnet_results(content, title) or any(map(is_birdnet_header, tops)):
        raise birdnet_refusal(title)
    return read_events(content, title, column)


def timed_truth(path: Path, names: Sequence[str], column: str | None, paths: Mapping[str, Path] | None = None) -> Truth:
    """A recording with no table of its own is unknown; one that a single sheet for all leaves out holds nothing."""
    index = NameIndex(names)
    events = defaultdict[str, list[Event]](list)
    unmatched = []
    tables = truth_files(path, TABLE_SUFFIXES)
    for title, table in tables.items():
        own = file_meant(title, index)
        found = _events_by_people(read_bytes(table), title, column)
        typed = recordings_named(title, {event.file for event in found}, index)
        recordings = {file: index.find(text, title) for file, text in typed.items()}
        meant = [recordings[event.file] for event in found]
        if own:
            events[own] += []
        elif not found:
            unmatched.append(title)
        for name, event in zip(meant, found, strict=True):
            if name:
                events[name].append(event)
            else:
                unmatched.append(event.file or title)
        if any(meant) and not own and len(tables) == 1:
            events.update({name: [] for name in names if name not in events})
    if not events:
        raise no_match(path, names)

    def label(segments: Segments, segmenter: Segmenter, positive: Collection[str]) -> Array:
        truth = np.full(len(segments.boxes), UNKNOWN)
        for file, name in enumerate(segments.names):
            if name in events:
                factor = expansion_or_one(paths.get(name) if paths else None)
                wanted = [
                    as_in_life(event, factor)
                    for event in events[name]
                    if (event.name or UNNAMED_CLASS).casefold() in positive
                ]
                truth[segments.rows(file)] = _touched(segments.boxes[segments.rows(file)], wanted, segmenter.tiles)
        return truth

    classes = sorted({event.name or UNNAMED_CLASS for each in events.values() for event in each})
    return Truth(classes, label, unmatched=list(dict.fromkeys(unmatched)))


def read_truth(source: Source, path: Path | None, column: str | None) -> Truth | None:
    if path:
        return timed_truth(path, source.names, column, source.paths)
    refuse_column(column)
    return None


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
