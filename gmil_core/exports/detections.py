"""Detections by site and date."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.errors import InputError, count_of, name_some
from gmil_core.exports.export import Results, SummaryExport
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.visits import Visits

NO_SITE = "unknown site"
NO_DATES = (
    "No file has a date, so there can be no table by date. Add a 'date' column to the label sheet, "
    "or keep the recorders' file names, such as 20260503_053000.WAV."
)


def _detections(results: Results) -> tuple[pd.DataFrame, list[str]]:
    """1 if any segment is marked, 0 if none is, missing if no file was usable; and the files with no date."""
    visits = results.visits
    visits.check_times()
    marks = results.marks
    times = {name: visits.time(name) for name in dict.fromkeys([*visits.source.names, *marks])}
    rows = [
        (visits.site(name) or NO_SITE, time.date().isoformat(), float(marks[name] > 0) if name in marks else np.nan)
        for name, time in times.items()
        if time
    ]
    if not rows:
        raise InputError(NO_DATES)
    table = pd.DataFrame(rows, columns=["site", "date", "found"]).groupby(["site", "date"]).found.max().unstack()
    undated = [name for name, time in times.items() if not time]
    return table.astype("Int8").rename_axis(columns=None).reset_index(), undated


class DetectionTable(SummaryExport):
    label = "detections (CSV)"
    file_name = "detections.csv"
    about = "Sites by dates, for occupancy models: 1 found, 0 recorded but not found, NA no usable file."

    def check_visits(self, visits: Visits) -> None:
        visits.check_times()
        if not any(map(visits.time, visits.source.names)):
            raise InputError(NO_DATES)

    def content(self, results: Results) -> bytes:
        table, undated = _detections(results)
        if undated:
            results.notices.append(f"Left out of the detections for want of a date: {name_some(undated)}.")
        return csv_bytes(table, missing="NA")

    def details(self, results: Results) -> str:
        table, undated = _detections(results)
        left_out = f" Left out for want of a date: {count_of(len(undated), 'file')}." if undated else ""
        return f"{count_of(len(table), 'site')} by {count_of(table.shape[1] - 1, 'date')}.{left_out}"
