"""The tables of a Camtrap DP package."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from gmil_core.bags import Array
from gmil_core.errors import count_of
from gmil_core.formats.column_values import are_unknown, matches
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers.importer import Importer, cells_of, rows_where, with_cells

MEDIA_ID = "mediaID"
EVENT_HEADERS = ("deploymentID", "eventStart", "eventEnd")


def _camtrap_observations(sheet: ColumnSheet) -> ColumnSheet:
    """With no name, only the observation's type tells an empty photo from one that nobody has looked at."""
    types = cells_of(sheet, "observationType")
    names = cells_of(sheet, "scientificName")
    unnamed = pc.if_else(matches(types, "blank|human|vehicle"), "none", "unknown")
    sheet = with_cells(sheet, "scientificName", pc.if_else(are_unknown(names), unnamed, names))
    events = event_rows(sheet)
    if not events.any() or all(sheet.column(name) is not None for name in EVENT_HEADERS):
        return sheet
    note = (
        f"Not used in {sheet.title}: {count_of(int(events.sum()), 'observation')} of a whole event, "
        f"for want of one of the columns {', '.join(EVENT_HEADERS)}."
    )
    return replace(sheet.take(np.flatnonzero(~events)), notes=(*sheet.notes, note))


def event_rows(observations: ColumnSheet) -> Array:
    """An observation of a whole event names no file."""
    return are_unknown(cells_of(observations, MEDIA_ID))


OBSERVATIONS = Importer(
    "Camtrap DP",
    [MEDIA_ID, "observationType", "scientificName"],
    {"file": [MEDIA_ID], "species": ["scientificName"], "value": [], "date": []},
    guesses=lambda sheet: rows_where(sheet, "classificationMethod", "machine"),
    rewrite=_camtrap_observations,
)
MEDIA = Importer("Camtrap DP", [MEDIA_ID, "filePath", "fileMediatype"], {"species": [], "value": []})
