"""Marked segments that touch, as events."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.media.audio.medium import AUDIO
from gmil_core.metadata.sites_and_times import SitesAndTimes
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


def clock_times(name: str, starts_s: Array, sites_and_times: SitesAndTimes) -> list[str]:
    moment = sites_and_times.dating(name).moment
    if not (moment and moment.has_clock):
        return [""] * len(starts_s)
    clock = moment.time.replace(tzinfo=None, microsecond=0)
    zone = moment.time.isoformat(timespec="seconds").removeprefix(clock.isoformat())
    after = np.round(1000 * starts_s + moment.time.microsecond // 1000).astype("timedelta64[ms]")
    return [time + zone for time in np.datetime_as_string(np.datetime64(clock, "ms") + after).tolist()]
