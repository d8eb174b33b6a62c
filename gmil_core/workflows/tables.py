"""Summaries of an annotation: merged events, one row per file, and detections by site and date."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gmil_core.bags import Array, Labels, sum_within
from gmil_core.errors import InputError
from gmil_core.model.trained import TrainedModel
from gmil_core.workflows.annotation import Annotation
from gmil_core.workflows.places import Places

EVENT_COLUMNS = ["file", "event", "start_s", "end_s", "low_hz", "high_hz", "segments", "posterior"]
INTERVAL = (0.025, 0.975)
# A file's segments err together, not one by one, so each end of an interval also shifts all their logits this far.
SHARED_ERROR = 2.5
NO_SITE = "unknown site"


def event_table(annotation: Annotation) -> pd.DataFrame:
    """Marked segments that touch, in time and in frequency, as one row with their highest posterior."""
    layout, rows = annotation.layout, []
    for file, name in enumerate(layout.names):
        within, events = layout.rows(file), list[list[float]]()
        marked = annotation.marked[within]
        for (start, end, low, high), posterior in zip(
            layout.boxes[within][marked], annotation.posterior[within][marked], strict=True
        ):
            for event in events[:-9:-1]:
                if start <= event[1] + 1e-6 and low < event[3] and event[2] < high:
                    event[1:] = (
                        max(event[1], end),
                        min(event[2], low),
                        max(event[3], high),
                        event[4] + 1,
                        max(event[5], posterior),
                    )
                    break
            else:
                events.append([start, end, low, high, 1, posterior])
        rows += [(name, number, *event) for number, event in enumerate(events)]
    return pd.DataFrame(rows, columns=EVENT_COLUMNS).round(dict.fromkeys(EVENT_COLUMNS[2:6], 6))


def count_interval(model: TrainedModel, logits: Array, labels: Labels) -> list[int]:
    """For one file."""
    shifted = (model.infer_counts(logits + shift, labels) for shift in (-SHARED_ERROR, SHARED_ERROR))
    return [int(np.searchsorted(np.cumsum(found.count), level)) for found, level in zip(shifted, INTERVAL, strict=True)]


def amounts(annotation: Annotation) -> pd.DataFrame:
    """Each file's expected count with its interval; for photos, percent cover too."""
    layout = annotation.layout
    files = map(annotation.of_file, range(len(layout.names)))
    low, high = np.transpose([count_interval(one.saved.model, one.logits, one.labels) for one in files])
    expected = sum_within(annotation.posterior, layout.offsets)
    low, high = np.minimum(low, np.floor(expected + 0.05)), np.maximum(high, np.ceil(expected - 0.05))
    table = pd.DataFrame(
        {"expected_count": expected.round(3), "count_low": low.astype(int), "count_high": high.astype(int)}
    )
    if layout.medium == "photo":
        cover = (
            100 * sum_within(annotation.posterior * layout.boxes[:, 4], layout.offsets) / layout.extents.prod(axis=1)
        )
        ends = [
            cover + 100 * part / layout.sizes
            for part in (0, np.minimum(low - expected, 0), np.maximum(high - expected, 0))
        ]
        table[["cover", "cover_low", "cover_high"]] = np.clip(np.transpose(ends), 0, 100).round(1)
    return table


def file_table(annotation: Annotation, places: Places) -> pd.DataFrame:
    table = annotation.overview()
    table.insert(1, "site", [places.site(name) for name in table.file])
    table.insert(2, "time", [time.isoformat(" ") if (time := places.time(name)) else "" for name in table.file])
    if annotation.layout.medium == "audio":
        table["channel"] = str(annotation.saved.describer.settings.channel or "mix")
    return table.join(amounts(annotation))


def detection_table(marked: Mapping[str, int], places: Places) -> tuple[pd.DataFrame, list[str]]:
    """Sites by dates: 1 if any segment is marked, 0 if none is, missing if no file was usable.

    ``marked`` counts the marks of each usable file. Also returns the files left out for want of a date.
    """
    times = {name: places.time(name) for name in dict.fromkeys([*places.source.names, *marked])}
    visits = [
        (places.site(name) or NO_SITE, time.date().isoformat(), float(marked[name] > 0) if name in marked else np.nan)
        for name, time in times.items()
        if time
    ]
    if not visits:
        raise InputError(
            "No file has a date, so there can be no table by date. Add a 'date' column to the label sheet, "
            "or keep the recorders' file names, such as 20260503_053000.WAV."
        )
    table = pd.DataFrame(visits, columns=["site", "date", "found"]).groupby(["site", "date"]).found.max().unstack()
    return table.astype("Int8").rename_axis(columns=None).reset_index(), [
        name for name, time in times.items() if not time
    ]
