"""Raven tables, and the sheet that Raven tables and Audacity labels are turned into."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from gmil_core.formats.column_values import to_numbers
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers.importer import Importer, cells_of, with_cells

# The sheet that Raven tables and Audacity labels are turned into. Its first header tells which kind they were.
OWN_RECORDING = "Table's recording"
ANY_RECORDING = "Selection's recording"
MARKED_TIMES = ("Marked from (s)", "Marked to (s)")


def _raven(sheet: ColumnSheet) -> ColumnSheet:
    """In a table over several files, the begin and end times run on from one file to the next."""
    begin, end, offset = (
        to_numbers(cells_of(sheet, name)) for name in ("Begin Time (s)", "End Time (s)", "File Offset (s)")
    )
    return with_cells(sheet, "End Time (s)", pa.array(np.round(offset + end - begin, 6)).cast(pa.string()))


OVER_SEVERAL_FILES = Importer(
    "Raven",
    ["Begin Time (s)", "End Time (s)", "File Offset (s)"],
    {"start": ["File Offset (s)"], "end": ["End Time (s)"], "value": []},
    rewrite=_raven,
)
MARKED = tuple(
    Importer(
        "Raven or Audacity",
        [recording, *MARKED_TIMES],
        {"file": [recording], "start": MARKED_TIMES[:1], "end": MARKED_TIMES[1:]},
        has_own_columns=True,
        marks_stretches=True,
    )
    for recording in (OWN_RECORDING, ANY_RECORDING)
)
