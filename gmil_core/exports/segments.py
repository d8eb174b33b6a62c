"""The segment table."""

from __future__ import annotations

import pandas as pd

from gmil_core.exports.export import Results, TableExport
from gmil_core.pipeline.annotation import Annotation


class SegmentTable(TableExport):
    label = "segments (CSV)"
    file_name = "segments.csv"
    about = "One row per segment."
    metavar = "CSV|PARQUET"
    required = True

    def rows(self, part: Annotation, results: Results) -> pd.DataFrame:
        return part.segment_table()

    def details(self, results: Results) -> str:
        marked = sum(results.marks.values())
        return f"Of {results.segments:,}, {marked:,} are labelled 1 at a cut-off of {results.saved.cutoff:g}."
