"""What Camtrap DP's observations of whole events say of their frames.

An event's frames are its deployment's media from its start to its end, both included.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import MOST_LISTED
from gmil_core.formats.column_values import clean_texts
from gmil_core.formats.columns import ColumnSheet
from gmil_core.formats.dates import read_moment
from gmil_core.labels.importers.importer import cells_of
from gmil_core.labels.sheets.row_labels import RowLabels, Weight
from gmil_core.labels.statements import FileRef
from gmil_core.labels.text import FileLabel


@dataclass(frozen=True)
class Frame:
    deployment: str
    time: float
    file: FileRef


@dataclass(frozen=True)
class Event:
    """A ``label`` of None is a doubt, as of an animal that nobody could name."""

    deployment: str
    start: float
    end: float
    label: FileLabel | None


def _texts(sheet: ColumnSheet, name: str, rows: Array) -> Array:
    return np.full(len(rows), "") if sheet.column(name) is None else clean_texts(cells_of(sheet, name).take(rows))


def _seconds(sheet: ColumnSheet, name: str, rows: Array) -> Array:
    """NaN where there is no time. The standard asks for an offset; times without one are compared as they stand."""
    moments = map(read_moment, _texts(sheet, name, rows))
    times = (each.time if each and each.has_clock else None for each in moments)
    return np.array([time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else np.nan for time in times])


def frames_in(media: ColumnSheet, files: Array, refs: Sequence[FileRef]) -> list[Frame]:
    """``files`` has each row's place in ``refs``."""
    rows = np.flatnonzero(files >= 0)
    frames = zip(_texts(media, "deploymentID", rows), _seconds(media, "timestamp", rows), files[rows], strict=True)
    return [Frame(deployment, time, refs[file]) for deployment, time, file in frames if np.isfinite(time)]


def events_in(observations: ColumnSheet, rows: Array, labels: RowLabels) -> list[Event]:
    """From these ``rows``. Of an event's observations, the weightiest counts."""
    rows = rows[np.argsort(labels.weights[rows], kind="stable")]
    rows = rows[labels.weights[rows] > Weight.SILENT]
    starts, ends = (_seconds(observations, name, rows) for name in ("eventStart", "eventEnd"))
    for row in np.sort(rows[~(starts <= ends)])[:MOST_LISTED]:
        labels.problems.append(
            f"{observations.where(row)}, has no mediaID, so it needs an eventStart and an eventEnd that is no earlier, "
            "such as 2026-05-03T05:30:00Z. Fill them in."
        )
    spans = zip(_texts(observations, "deploymentID", rows), starts, ends, strict=True)
    return [
        Event(*span, labels.labels[code]) for span, code in dict(zip(spans, labels.codes[rows], strict=True)).items()
    ]


def frame_labels(events: Iterable[Event], frames: Iterable[Frame]) -> tuple[dict[FileRef, FileLabel], int]:
    """And how many events have no frame. Where events overlap, a yes counts, then a doubt, and then the shortest."""
    by_deployment = defaultdict(list)
    for frame in sorted(set(frames), key=lambda each: each.time):
        by_deployment[frame.deployment].append(frame)
    labels: dict[FileRef, FileLabel | None] = {}
    empty = 0
    for event in sorted(events, key=lambda each: (each.label.present if each.label else 0.5, each.start - each.end)):
        own = by_deployment[event.deployment]
        first = bisect_left(own, event.start, key=lambda each: each.time)
        own = own[first : bisect_right(own, event.end, key=lambda each: each.time)]
        empty += not own
        label = event.label
        if label and len(own) > 1:
            name = f"{event.deployment} {event.start} {event.end}"
            label = replace(label, text=f"{label.text} (event)", event=name)
        labels |= {frame.file: label for frame in own}
    return {file: label for file, label in labels.items() if label}, empty
