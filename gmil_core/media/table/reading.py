"""Feature tables: a `bag` column and numeric columns, one row per segment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gmil_core import limits
from gmil_core.bags import Array, Bags, offsets_of
from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import FILE_HEADERS, find_column, has_file_column, header_key, read_bytes
from gmil_core.formats.column_values import are_blank, are_unknown, as_floats, clean_texts, holds, matches, to_numbers
from gmil_core.formats.columns import ColumnSheet, read_columns
from gmil_core.formats.totals import note_on_totals, total_rows

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
# Columns that give the answer or merely number the rows, even when they hold numbers.
NOT_FEATURES = ("", "class", "label", "filelabel", "truth", "verdict", "segment", "site", "group", "unnamed:0")
IN_THOUSANDS = r"[+-]?[1-9]\p{Nd}{0,2}([,.'\s\p{Z}]\p{Nd}{3})+([.,]\p{Nd}+)?"
EXPECTED = "a 'bag' column and numeric feature columns"
ROWS_AT_A_TIME = 20_000
ROWS_SAMPLED = 200


@dataclass(frozen=True)
class FeatureTable:
    """Rows are grouped by bag, in order of first appearance."""

    names: list[str]
    bags: Bags
    columns: tuple[str, ...]
    others: dict[str, Array]  # the columns that are not features, as text
    notes: tuple[str, ...] = ()


def _is_numeric(sheet: ColumnSheet, column: int) -> bool:
    cells = sheet.cells(column)[:: max(1, len(sheet) // ROWS_SAMPLED)]
    filled = np.count_nonzero(~are_unknown(cells))
    numbers = np.count_nonzero(~np.isnan(to_numbers(cells)) | matches(cells, IN_THOUSANDS))
    return bool(filled and numbers >= filled / 2)


def _first_cell(sheet: ColumnSheet, columns: Sequence[int], flagged: Array) -> tuple[str, str]:
    """Where the first flagged cell is, and its text."""
    row, index = np.unravel_index(flagged.argmax(), flagged.shape)
    column = columns[int(index)]
    where = f"{sheet.title}, row {sheet.row_numbers[row]}, column '{sheet.header[column]}'"
    return where, sheet.cells(column)[int(row)].as_py().strip()


def _has_both_marks(sheet: ColumnSheet, columns: Sequence[int]) -> bool:
    return all(any(holds(sheet.table.column(column), mark) for column in columns) for mark in ".,")


def _refuse_thousands(sheet: ColumnSheet, columns: Sequence[int], values: Array, both_marks: bool) -> None:
    """1,200 passes for a decimal only in a table that has no decimal point, and 1.200 if it has no comma."""
    doubtful = np.isnan(values) | both_marks
    if doubtful.any():
        doubtful &= np.column_stack([matches(sheet.cells(column), IN_THOUSANDS) for column in columns])
    if doubtful.any():
        where, cell = _first_cell(sheet, columns, doubtful)
        raise InputError(
            f"{where}, has '{cell}', and the table may have thousands separators. "
            "Save it without them, and with one kind of decimal mark."
        )


def _numbers(sheet: ColumnSheet, columns: Sequence[int], both_marks: bool) -> Array:
    try:
        values = np.column_stack([as_floats(sheet.cells(column)) for column in columns])
    except ValueError:
        values = np.column_stack([to_numbers(sheet.cells(column)) for column in columns])
    if both_marks or np.isnan(values).any():
        _refuse_thousands(sheet, columns, values, both_marks)
    if not np.isfinite(values).all():
        where, cell = _first_cell(sheet, columns, ~np.isfinite(values))
        raise InputError(
            f"{where}, has {repr(cell) if cell else 'a blank (NaN)'} where a finite number is needed. "
            "Fill it in, or remove the row or the column."
        )
    return values


def _require_bags(sheet: ColumnSheet, bag_column: int) -> None:
    unnamed = sheet.row_numbers[are_blank(sheet.cells(bag_column))]
    if len(unnamed):
        raise InputError(
            f"{sheet.title}, row {unnamed[0]}, names no bag. Fill in its '{sheet.header[bag_column]}' cell."
        )


def _without_totals(sheet: ColumnSheet, bag_column: int) -> ColumnSheet:
    """Rows of one name that follow one another are a bag, whatever it is called."""
    totals = total_rows(sheet, bag_column)
    rows = np.flatnonzero(totals)
    names = clean_texts(sheet.cells(bag_column).take(rows))
    in_a_run = (np.diff(rows) == 1) & (names[1:] == names[:-1]) & (names[1:] != "")
    totals[rows[np.isin(names, names[1:][in_a_run])]] = False
    if not totals.any() or totals.all():
        return sheet
    return replace(sheet.take(np.flatnonzero(~totals)), notes=(*sheet.notes, *note_on_totals(sheet, totals)))


def _feature_columns(sheet: ColumnSheet, bag_column: int, exclude: Sequence[str]) -> list[int]:
    reserved = {*NOT_FEATURES, *map(header_key, exclude)}
    candidates = [i for i, name in enumerate(sheet.header) if i != bag_column and header_key(name) not in reserved]
    top = sheet.part(0, ROWS_AT_A_TIME)
    numeric = [i for i in candidates if _is_numeric(top, i)]
    if not numeric:
        raise InputError(f"{sheet.title} has no numeric feature column. A feature table needs {EXPECTED}.")
    return numeric


def read_feature_table(path: Path, exclude: Sequence[str] = ()) -> FeatureTable:
    """``exclude`` names further columns that are not features, such as the truth."""
    title = path.name
    sheet = read_columns(read_bytes(path, limits.TABLE_BYTES), title, has_file_column, EXPECTED)
    header = sheet.header
    if repeated := sorted(name for name, count in Counter(header).items() if name and count > 1):
        raise InputError(f"{title} has more than one column named {name_some(repeated)}. Rename or remove the extras.")
    if not len(sheet):
        raise InputError(f"{title} has a header but no rows. Add a row for each segment.")
    bag_column = find_column(header, ("bag", *FILE_HEADERS)) or 0
    sheet = _without_totals(sheet, bag_column)
    numeric = _feature_columns(sheet, bag_column, exclude)
    both_marks = _has_both_marks(sheet, numeric)

    codes, names = pd.factorize(clean_texts(sheet.cells(bag_column)))
    order = np.argsort(codes, kind="stable")
    destinations = np.argsort(order)
    features = np.empty((len(sheet), len(numeric)))
    for start in range(0, len(sheet), ROWS_AT_A_TIME):
        stop = start + ROWS_AT_A_TIME
        part = sheet.part(start, stop)
        features[destinations[start:stop]] = _numbers(part, numeric, both_marks)
        _require_bags(part, bag_column)

    used = {bag_column, *numeric}
    others = {name: clean_texts(sheet.cells(i))[order] for i, name in enumerate(header) if name and i not in used}
    bags = Bags(features, offsets_of(np.bincount(codes)))
    return FeatureTable(list(names), bags, tuple(header[i] for i in numeric), others, sheet.notes)
