"""Timelapse, for camera traps."""

from __future__ import annotations

import pyarrow.compute as pc

from gmil_core.formats.column_values import are_unknown, matches
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers.importer import Importer, cells_of, with_cells


def _timelapse(sheet: ColumnSheet) -> ColumnSheet:
    if sheet.column("species") is None or sheet.column("empty") is None:
        return sheet
    names = cells_of(sheet, "species")
    empty = are_unknown(names) & matches(cells_of(sheet, "empty"), "(?i)true")
    return with_cells(sheet, "species", pc.if_else(empty, "none", names))


TIMELAPSE = Importer("Timelapse", ["File", "RelativePath", "DateTime"], has_own_columns=True, rewrite=_timelapse)
