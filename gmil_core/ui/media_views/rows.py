"""Showing a feature table's bags."""

from __future__ import annotations

import pandas as pd

from gmil_core.pipeline.annotation import Annotation
from gmil_core.plots.segments import annotated_rows
from gmil_core.ui.media_views.clicks import clickable_chart
from gmil_core.ui.media_views.view import FindFile, MediaView


class RowsView(MediaView):
    def show_file(self, file: FindFile, one: Annotation, table: pd.DataFrame) -> None:
        clickable_chart(annotated_rows(table, one.saved.cutoff), f"chart/{one.segments.names[0]}")
