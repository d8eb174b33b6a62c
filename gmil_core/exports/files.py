"""One row per file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.bags import sum_within
from gmil_core.exports.export import TableExport
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.results import Results


def _amounts(annotation: Annotation) -> pd.DataFrame:
    """Each file's expected count, and its percent cover if it has an area.

    The columns for intervals are blank: only measuring checks give true ones, and one file has too few.
    """
    segments = annotation.segments
    expected = sum_within(annotation.posterior, segments.offsets)
    table = pd.DataFrame({"expected_count": expected.round(3), "count_low": np.nan, "count_high": np.nan})
    weights = annotation.marked if annotation.saved.model.context.by_area else annotation.posterior
    if (cover := segments.medium.percent_cover(segments, weights)) is not None:
        table = table.assign(cover=np.clip(cover, 0, 100).round(1), cover_low=np.nan, cover_high=np.nan)
    return table


class FileTable(TableExport):
    label = "files (CSV)"
    file_name = "files.csv"
    about = "One row per file: the chance that it holds the target, and how much of it."

    def rows(self, part: Annotation, results: Results) -> pd.DataFrame:
        table = part.overview()
        moments = [results.sites_and_times.dating(name).moment for name in table.file]
        table.insert(1, "site", [results.sites_and_times.site(name) for name in table.file])
        table.insert(2, "time", [f"{moment.time:%Y-%m-%d %H:%M:%S}" if moment else "" for moment in moments])
        table = table.assign(**part.segments.medium.file_columns(part.saved.extractor.settings)).join(_amounts(part))
        offsets = [moment.time.utcoffset() if moment else None for moment in moments]
        hours = [np.nan if each is None else each.total_seconds() / 3600 for each in offsets]
        return table.assign(utc_offset=hours, species=part.saved.target)

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        sites_and_times.check_times()

    def details(self, every: Sequence[Results]) -> str:
        every[0].sites_and_times.check_times()
        return ""
