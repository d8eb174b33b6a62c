"""What became of every file."""

from __future__ import annotations

from copy import deepcopy

from gmil_core.exports.export import Results, SummaryExport
from gmil_core.formats.table_writing import csv_bytes


class ReportTable(SummaryExport):
    label = "the report (CSV)"
    file_name = "report.csv"
    about = "One row per file: ok, warning or skipped, and why."

    def content(self, results: Results) -> bytes:
        report = deepcopy(results.report)
        report.note_visits(results.visits)
        return csv_bytes(report.table())
