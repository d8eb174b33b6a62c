"""gmil's own table of events."""

from __future__ import annotations

from dataclasses import replace

import pyarrow as pa

from gmil_core.formats.column_values import matches
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers.importer import UNNAMED_TARGET, Importer, cells_of, with_cells

OWN_EVENTS = ("file", "event", "start_s", "end_s", "segments", "posterior")


def _own_events(sheet: ColumnSheet) -> ColumnSheet:
    """Events that were exported without a species name count as yeses for any species that reads them."""
    if sheet.column("species") is not None and not matches(cells_of(sheet, "species"), UNNAMED_TARGET).all():
        return sheet
    sheet = with_cells(sheet, "posterior", pa.repeat("yes", len(sheet)))
    renamed = {sheet.require("posterior"): UNNAMED_TARGET, sheet.column("species"): ""}
    return replace(sheet, header=[renamed.get(column, name) for column, name in enumerate(sheet.header)])


# An event's `datetime` is not its file's.
EVENTS = Importer("gmil", OWN_EVENTS, {"species": ["species"], "date": []}, marks_stretches=True, rewrite=_own_events)
