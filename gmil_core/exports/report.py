"""What became of every file."""

from __future__ import annotations

from collections.abc import Sequence

from gmil_core.exports.export import SummaryExport
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.pipeline.report import Report
from gmil_core.summaries.results import Results


class ReportTable(SummaryExport):
    label = "what became of each file (CSV)"
    file_name = "report.csv"
    about = "One row per file: ok, warning or skipped, and why."

    def content(self, every: Sequence[Results]) -> bytes:
        report = Report.joined([results.report() for results in every])
        report.note_sites_and_times(every[0].sites_and_times)
        return csv_bytes(report.table())
