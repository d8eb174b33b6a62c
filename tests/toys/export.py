"""A toy export: how many segments of each file are marked."""

import pandas as pd

from gmil_core.exports.export import TableExport


class Tally(TableExport):
    label = "the tally (CSV)"
    file_name = "tally.csv"
    about = "Marks per file."

    def rows(self, part, results):
        return pd.DataFrame({"file": part.segments.names, "marks": part.marks_per_file})
