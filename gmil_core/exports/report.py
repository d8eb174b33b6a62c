"""What became of every file."""

from __future__ import annotations

from collections.abc import Sequence

from gmil_core.exports.export import Results, SummaryExport
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.pipeline.report import Report


class ReportTable(SummaryExport):
    label = "the report (CSV)"
    file_name = "report.csv"
    about = "One row per file: ok, warning or skipped, and why."

    def content(self, every: Sequence[Results]) -> bytes:
        report = Report.joined([results.report() for results in every])
        report.note_visits(every[0].visits)
        return csv_bytes(report.table())
