"""CoralNet's tables of cover and of points."""

from __future__ import annotations

from dataclasses import replace

from gmil_core.errors import count_of
from gmil_core.formats.column_values import matches
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers.importer import Importer, cells_of


def _coralnet_cover(sheet: ColumnSheet) -> ColumnSheet:
    unconfirmed = int(matches(cells_of(sheet, "Annotation status"), "(?i)unconfirmed").sum())
    note = (
        f"{sheet.title} has {count_of(unconfirmed, 'photo')} whose cover no person confirmed. It is used all the same."
    )
    return replace(sheet, notes=(*sheet.notes, note)) if unconfirmed else sheet


COVER = Importer(
    "CoralNet", ["Annotation status", "Points"], has_own_columns=True, kind="share", rewrite=_coralnet_cover
)
POINTS = Importer("CoralNet", ["Name", "Row", "Column"], {"file": ["Name"], "x": ["Column"], "y": ["Row"], "value": []})
