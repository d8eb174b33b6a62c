"""The log of verdicts."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from gmil_core.exports.export import SummaryExport
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.checks.verdict_log import log_table
from gmil_core.summaries.results import Results


class VerdictLog(SummaryExport):
    label = "checks (CSV)"
    file_name = "verdicts.csv"
    about = "Every check, with who gave it and when."
    commands = ()  # only the app collects them

    def content(self, every: Sequence[Results]) -> bytes:
        medium = every[0].saved.extractor.settings.medium
        tables = [log_table(results.verdicts, results.files, medium, results.saved.target) for results in every]
        return csv_bytes(pd.concat([table for table in tables if len(table)] or tables))
