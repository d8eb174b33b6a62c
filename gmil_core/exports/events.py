"""Marked segments that touch, as events."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta, timezone

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.exports.export import Part, Results, TableExport
from gmil_core.labels.visits import Visits
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.recorder_tags import expansion_or_one, silences_left_out
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.events import event_boxes, rows_by_event

COLUMNS = ["file", "event", *AUDIO.place_columns, "segments", "posterior"]


def event_table(annotation: Annotation) -> pd.DataFrame:
    """Marked segments that touch, in time and in frequency, as one row with their highest posterior."""
    segments = annotation.segments
    rows, firsts = rows_by_event(segments, annotation.marked)
    if not len(rows):
        return pd.DataFrame(columns=COLUMNS)
    files = np.searchsorted(segments.offsets, rows[firsts], side="right") - 1
    boxes = event_boxes(annotation.saved, segments, rows, firsts).round(6)
    return pd.DataFrame(
        {
            "file": np.array(segments.names, dtype=object)[files],
            "event": np.arange(len(files)) - np.searchsorted(files, files),
            **dict(zip(AUDIO.place_columns, boxes.T, strict=True)),
            "segments": np.diff(firsts, append=len(rows)),
            "posterior": np.maximum.reduceat(annotation.posterior[rows], firsts),
        }
    )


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
