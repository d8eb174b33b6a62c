"""What one program's layout tells of a sheet."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from gmil_core.bags import Array
from gmil_core.formats.column_values import matches
from gmil_core.formats.columns import ColumnSheet

UNNAMED_TARGET = "label"


@dataclass(frozen=True)
class Importer:
    """Known by having all of ``headers``. Unless it ``has_own_columns``, the user's, no other column holds labels."""

    name: str
    headers: Sequence[str]
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    has_own_columns: bool = False
    kind: str | None = None
    names_by_prefix: bool = False  # `7019` stands for `7019_COR_20190904.ogg`
    marks_stretches: bool = False  # each row is a call that someone marked, and never a clip
    each_row_is_a_call: bool = False  # of the target, unless a column names the species
    in_stored_pixels: bool = False  # its points ignore the turn that a photo's EXIF asks for
    guesses: Callable[[ColumnSheet], Array] = lambda sheet: np.zeros(len(sheet), bool)  # rows that no person gave
    rewrite: Callable[[ColumnSheet], ColumnSheet] = lambda sheet: sheet


def cells_of(sheet: ColumnSheet, name: str) -> pa.Array:
    return sheet.cells(sheet.require(name))


def rows_where(sheet: ColumnSheet, name: str, pattern: str) -> Array:
    """None, if there is no such column."""
    return (
        np.zeros(len(sheet), bool) if sheet.column(name) is None else matches(cells_of(sheet, name), f"(?i){pattern}")
    )


def with_cells(sheet: ColumnSheet, name: str, cells: pa.Array) -> ColumnSheet:
    column = sheet.require(name)
    return replace(sheet, table=sheet.table.set_column(column, str(column), cells))
