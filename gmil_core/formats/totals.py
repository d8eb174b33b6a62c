"""Rows that sum up the rows above them."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import count_of
from gmil_core.formats.column_values import are_blank, matches
from gmil_core.formats.columns import ColumnSheet

TOTAL = r"(?i)((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|suma|gesamt|mean|average|all images|итого|合計) ?:?"
ROWS_AT_A_TIME = 200_000


def total_rows(sheet: ColumnSheet, name_column: int) -> Array:
    """Those that have a word such as Total for a name, or have no name and such a word elsewhere."""
    found = np.zeros(len(sheet), dtype=bool)
    for start in range(0, len(sheet), ROWS_AT_A_TIME):
        part = sheet.part(start, start + ROWS_AT_A_TIME)
        names = part.cells(name_column)
        found[start : start + len(part)] = matches(names, TOTAL)
        if len(nameless := np.flatnonzero(are_blank(names))):
            rows = part.take(nameless)
            for column in range(len(sheet.header)):
                found[start + nameless] |= matches(rows.cells(column), TOTAL)
    return found


def note_on_totals(sheet: ColumnSheet, totals: Array) -> list[str]:
    numbers = sheet.row_numbers[totals]
    if not len(numbers):
        return []
    more = f", and so {'is' if len(numbers) == 2 else 'are'} {count_of(len(numbers) - 1, 'other')}" * (len(numbers) > 1)
    return [f"{sheet.title}, row {numbers[0]}, is left out as a total of other rows{more}."]


def without_totals(sheet: ColumnSheet) -> ColumnSheet:
    """For a sheet whose first column names its rows."""
    return sheet.take(np.flatnonzero(~total_rows(sheet, 0)))
