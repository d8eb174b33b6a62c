"""The segment table."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from gmil_core.exports.export import TableExport
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.events import clock_times
from gmil_core.summaries.results import Results


class SegmentTable(TableExport):
    label = "segments (CSV)"
    file_name = "segments.csv"
    about = "One row per segment."
    metavar = "CSV|PARQUET"
    required = True

    def rows(self, part: Annotation, results: Results) -> pd.DataFrame:
        segments = part.segments
        sites_and_times = results.sites_and_times
        starts = segments.boxes[:, 0] if segments.medium.in_sequence else np.zeros(segments.offsets[-1])
        times = [
            clock_times(name, starts[segments.rows(file)], sites_and_times) for file, name in enumerate(segments.names)
        ]
        sites = np.array([sites_and_times.site(name) for name in segments.names], object)
        return part.segment_table().assign(site=np.repeat(sites, segments.sizes), datetime=[*chain(*times)])

    def details(self, every: Sequence[Results]) -> str:
        marked = sum(sum(results.marks.values()) for results in every)
        cutoffs = {results.saved.cutoff for results in every}
        cutoff = f"a cut-off of {min(cutoffs):g}" if len(cutoffs) == 1 else "their species' cut-offs"
        return f"Of {sum(results.segments for results in every):,} rows, {marked:,} are marked at {cutoff}."
