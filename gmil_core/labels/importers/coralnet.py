"""CoralNet's tables of cover and of points."""

from __future__ import annotations

from gmil_core.bags import Array
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers.importer import Importer, rows_where


def _by_the_robot(sheet: ColumnSheet) -> Array:
    return rows_where(sheet, "Annotator", "robot") | rows_where(sheet, "Annotation status", "unconfirmed")


COVER = Importer("CoralNet", ["Annotation status", "Points"], has_own_columns=True, kind="share", guesses=_by_the_robot)
POINTS = Importer(
    "CoralNet",
    ["Name", "Row", "Column"],
    {"file": ["Name"], "x": ["Column"], "y": ["Row"], "species": ["Label", "Label code"], "value": []},
    in_stored_pixels=True,
    guesses=_by_the_robot,
)
