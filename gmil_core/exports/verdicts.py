"""The log of verdicts."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from gmil_core.exports.export import SummaryExport
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.checks.verdict_log import log_table
from gmil_core.summaries.records import Records


class VerdictLog(SummaryExport):
    label = "checks (CSV)"
    file_name = "verdicts.csv"
    about = "Every check, with who gave it and when."
    commands = ()  # only the app collects them
    needs_model = False

    def content(self, every: Sequence[Records]) -> bytes:
        medium = every[0].medium
        tables = [log_table(results.verdicts, results.files, medium, results.target) for results in every]
        return csv_bytes(pd.concat([table for table in tables if len(table)] or tables))
