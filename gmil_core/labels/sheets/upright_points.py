"""Points that another program gave in a photo's stored pixels, as points in the upright photo."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gmil_core.formats.column_values import clean_texts, to_numbers
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.sheets.tables import LabelTable
from gmil_core.media.photo.pictures import QUARTER_TURNS, stored_layout
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source

# The EXIF orientations that reverse the stored x and the stored y, before any quarter turn swaps them.
REVERSE_X = (2, 3, 7, 8)
REVERSE_Y = (3, 4, 6, 7)


def upright_points(table: LabelTable, source: Source) -> bytes | None:
    """The whole table as CSV. None if no point moves."""
    if not (table.importer and table.importer.in_stored_pixels):
        return None
    sheets = [sheet for sheet in (table.sheet, table.guessed) if sheet is not None]
    rows = pd.concat([sheet.table.to_pandas() for sheet in sheets], ignore_index=True)
    file, across, down = (table.sheet.require(*table.importer.roles[role]) for role in ("file", "x", "y"))
    names = np.concatenate([clean_texts(sheet.cells(file)) for sheet in sheets])
    x, y = (np.concatenate([to_numbers(sheet.cells(column)) for sheet in sheets]) for column in (across, down))
    index = NameIndex(source.paths)
    moved = np.zeros(len(rows), bool)
    for name, own in pd.Series(names).groupby(names).indices.items():
        if len(fits := index.fits(name)) == 1 and (layout := stored_layout(source.paths[min(fits)])):
            orientation, width, height = layout
            x[own] = width - 1 - x[own] if orientation in REVERSE_X else x[own]
            y[own] = height - 1 - y[own] if orientation in REVERSE_Y else y[own]
            if orientation in QUARTER_TURNS:
                x[own], y[own] = y[own], x[own]
            moved[own] = orientation > 1
    moved &= np.isfinite(x + y)
    for column, values in ((across, x), (down, y)):
        rows.loc[moved, rows.columns[column]] = [f"{value:g}" for value in values[moved]]
    return csv_bytes(rows.set_axis(table.sheet.header, axis=1)) if moved.any() else None
