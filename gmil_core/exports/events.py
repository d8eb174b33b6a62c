"""Marked segments that touch, as events."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import timedelta, timezone

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.exports.export import Part, Results, TableExport
from gmil_core.labels.visits import Visits
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.recorder_tags import expansion_or_one, silences_left_out
from gmil_core.pipeline.annotation import Annotation

COLUMNS = ["file", "event", *AUDIO.place_columns, "segments", "posterior"]
LOOK_BACK = 8  # events that may still be going on, at other pitches


@dataclass
class _Event:
    start_s: float
    end_s: float
    low_hz: float
    high_hz: float
    segments: int
    posterior: float

    def touches(self, later: _Event) -> bool:
        return later.start_s <= self.end_s + 1e-6 and later.low_hz < self.high_hz and self.low_hz < later.high_hz

    def take_in(self, later: _Event) -> None:
        self.end_s = max(self.end_s, later.end_s)
        self.low_hz = min(self.low_hz, later.low_hz)
        self.high_hz = max(self.high_hz, later.high_hz)
        self.segments += later.segments
        self.posterior = max(self.posterior, later.posterior)


def _merged(boxes: Array, posteriors: Array) -> list[_Event]:
    events: list[_Event] = []
    for (start_s, end_s, low_hz, high_hz), posterior in zip(boxes, posteriors, strict=True):
        new = _Event(start_s, end_s, low_hz, high_hz, 1, posterior)
        if earlier := next((event for event in reversed(events[-LOOK_BACK:]) if event.touches(new)), None):
            earlier.take_in(new)
        else:
            events.append(new)
    return events


def event_table(annotation: Annotation) -> pd.DataFrame:
    """Marked segments that touch, in time and in frequency, as one row with their highest posterior."""
    segments = annotation.segments
    rows = []
    for file, name in enumerate(segments.names):
        within = segments.rows(file)
        marked = annotation.marked[within]
        events = _merged(segments.boxes[within][marked], annotation.posterior[within][marked])
        rows += [(name, number, *astuple(event)) for number, event in enumerate(events)]
    return pd.DataFrame(rows, columns=COLUMNS).round(dict.fromkeys(AUDIO.place_columns, 6))


def events_as_played(one: Part, results: Results) -> pd.DataFrame:
    """One file's events where a sound editor shows them, which for a time-expanded file is later and lower."""
    tables = [event_table(each).assign(species=each.saved.target) for each in one]
    events = pd.concat([table for table in tables if len(table)] or tables).sort_values("start_s", kind="stable")
    factor = expansion_or_one(results.visits.source.paths.get(one[0].segments.names[0]))
    events[["start_s", "end_s"]] *= factor
    events[["low_hz", "high_hz"]] /= factor
    return events


def clock_times(name: str, starts_s: Array, visits: Visits) -> list[str]:
    moment = visits.dating(name).moment
    if not (moment and moment.has_clock):
        return [""] * len(starts_s)
    if path := visits.source.paths.get(name):
        with suppress(OSError):
            places, missing = silences_left_out(path)
            starts_s = starts_s + np.append(0, missing.cumsum())[np.searchsorted(places, starts_s)]
    first = moment.time.replace(tzinfo=timezone(offset)) if (offset := moment.time.utcoffset()) else moment.time
    return [(first + timedelta(seconds=round(start, 3))).isoformat(timespec="milliseconds") for start in starts_s]


class EventTable(TableExport):
    label = "events (CSV)"
    file_name = "events.csv"
    about = "Marked segments that touch, merged into one row."
    medium = AUDIO

    def rows(self, part: Annotation, results: Results) -> pd.DataFrame:
        events = event_table(part)
        sites = []
        times = []
        for name, starts in events.groupby("file", sort=False).start_s:
            sites += [results.visits.site(name)] * len(starts)
            times += clock_times(name, starts.to_numpy(), results.visits)
        return events.assign(species=part.saved.target, site=sites, datetime=times)
