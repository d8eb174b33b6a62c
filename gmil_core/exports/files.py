"""One row per file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.bags import sum_within
from gmil_core.exports.export import Results, TableExport
from gmil_core.labels.visits import Visits
from gmil_core.pipeline.annotation import Annotation


def _amounts(annotation: Annotation) -> pd.DataFrame:
    """Each file's expected count with its interval, and its percent cover if it has an area."""
    segments = annotation.segments
    files = map(annotation.of_file, range(len(segments.names)))
    low, high = np.transpose([annotation.saved.model.count_interval(one.logits, one.labels) for one in files])
    expected = sum_within(annotation.posterior, segments.offsets)
    low = np.minimum(low, np.floor(expected + 0.05))
    high = np.maximum(high, np.ceil(expected - 0.05))
    table = pd.DataFrame(
        {"expected_count": expected.round(3), "count_low": low.astype(int), "count_high": high.astype(int)}
    )
    if (cover := segments.medium.percent_cover(segments, annotation.posterior)) is not None:
        offsets = {"cover": 0, "cover_low": np.minimum(low - expected, 0), "cover_high": np.maximum(high - expected, 0)}
        for column, count in offsets.items():
            table[column] = np.clip(cover + 100 * count / segments.sizes, 0, 100).round(1)
    return table


class FileTable(TableExport):
    label = "files (CSV)"
    file_name = "files.csv"
    about = "One row per file: the chance that it holds the target, and how much of it, with an interval."

    def rows(self, part: Annotation, results: Results) -> pd.DataFrame:
        table = part.overview()
        moments = [results.visits.dating(name).moment for name in table.file]
        table.insert(1, "site", [results.visits.site(name) for name in table.file])
        table.insert(2, "time", [f"{moment.time:%Y-%m-%d %H:%M:%S}" if moment else "" for moment in moments])
        table = table.assign(**part.segments.medium.file_columns(part.saved.extractor.settings)).join(_amounts(part))
        offsets = [moment.time.utcoffset() if moment else None for moment in moments]
        hours = [np.nan if each is None else each.total_seconds() / 3600 for each in offsets]
        return table.assign(utc_offset=hours, species=part.saved.target)

    def check_visits(self, visits: Visits) -> None:
        visits.check_times()

    def details(self, every: Sequence[Results]) -> str:
        every[0].visits.check_times()
        return ""
