"""The BirdCLEF competitions' tables."""

from __future__ import annotations

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gmil_core.formats.column_values import to_numbers
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers.importer import Importer, cells_of, with_cells


def _birdclef_soundscapes(sheet: ColumnSheet) -> ColumnSheet:
    """Each row is the five seconds up to `seconds`, and has spaces between its names."""
    starts = pa.array(to_numbers(cells_of(sheet, "seconds")) - 5).cast(pa.string())
    sheet = with_cells(sheet, "birds", pc.replace_substring(cells_of(sheet, "birds"), " ", ";"))
    table = sheet.table.append_column(str(len(sheet.header)), starts)
    return replace(sheet, header=[*sheet.header, "seconds - 5"], table=table)


RECORDINGS = Importer(
    "BirdCLEF",
    ["primary_label"],
    {"species": ["primary_label", "secondary_labels"], "value": [], "date": [], "time": []},
)
SOUNDSCAPES = Importer(
    "BirdCLEF",
    ["audio_id", "seconds", "birds"],
    {"file": ["audio_id"], "species": ["birds"], "value": [], "start": ["seconds - 5"], "end": ["seconds"]},
    names_by_prefix=True,
    rewrite=_birdclef_soundscapes,
)
