"""The log of verdicts."""

from __future__ import annotations

from gmil_core.exports.export import Results, SummaryExport
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.verdict_log import log_table


class VerdictLog(SummaryExport):
    label = "verdicts (CSV)"
    file_name = "verdicts.csv"
    about = "Every verdict, with who gave it and when."
    commands = ()  # only the app collects them

    def content(self, results: Results) -> bytes:
        saved = results.saved
        return csv_bytes(log_table(results.verdicts, results.files, saved.extractor.settings.medium, saved.target))
