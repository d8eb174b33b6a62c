"""Feature tables: a `bag` column and numeric columns, one row per segment."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from gmil_core import limits
from gmil_core.bags import Array, Bags, offsets_of
from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import (
    FILE_HEADERS,
    Row,
    clean,
    filled_rows,
    find_column,
    has_file_column,
    header_key,
    read_bytes,
    rows_from_header,
    to_number,
)
from gmil_core.formats.label_text import is_unknown

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
# Columns that give the answer or merely number the rows, even when they hold numbers.
NOT_FEATURES = ("", "class", "label", "filelabel", "truth", "verdict", "segment", "site", "group", "unnamed:0")
IN_THOUSANDS = re.compile(r"\s*[+-]?[1-9]\d{0,2}([,.'\s]\d{3})+([.,]\d+)?\s*")
ROWS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class FeatureTable:
    """Rows are grouped by bag, in order of first appearance."""

    names: list[str]
    bags: Bags
    columns: tuple[str, ...]
    others: dict[str, Array]  # the columns that are not features, as text


def _is_numeric(rows: Sequence[Row], column: int) -> bool:
    filled = [cells[column] for _, cells in rows if not is_unknown(cells[column])]
    numbers = sum(to_number(cell) is not None or bool(IN_THOUSANDS.fullmatch(cell)) for cell in filled)
    return bool(filled) and numbers >= len(filled) / 2


def _refuse_thousands(rows: Sequence[Row], columns: Sequence[int], header: Sequence[str], title: str) -> None:
    """1,200 passes for a decimal only in a table that has no decimal point, and 1.200 if it has no comma."""
    marks = {mark for _, cells in rows for column in columns for mark in ".," if mark in cells[column]}
    for number, cells in rows:
        for column in columns:
            if IN_THOUSANDS.fullmatch(cell := cells[column]) and (len(marks) == 2 or to_number(cell) is None):
                raise InputError(
                    f"{title}, row {number}, column '{header[column]}', has '{cell.strip()}', and the table may have "
                    "thousands separators. Save it without them, and with one kind of decimal mark."
                )


def _numbers(rows: Sequence[Row], columns: Sequence[int], header: Sequence[str], title: str) -> Array:
    try:
        values = np.array([[cells[column] for column in columns] for _, cells in rows], dtype=float)
    except ValueError:
        _refuse_thousands(rows, columns, header, title)
        values = np.array([[to_number(cells[column]) for column in columns] for _, cells in rows], dtype=float)
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        number, cells = rows[row]
        cell = cells[columns[column]].strip()
        raise InputError(
            f"{title}, row {number}, column '{header[columns[column]]}', has {repr(cell) if cell else 'a blank (NaN)'} "
            "where a finite number is needed. Fill it in, or remove the row or the column."
        )
    return values


def read_feature_table(path: Path, exclude: Sequence[str] = ()) -> FeatureTable:
    """``exclude`` names further columns that are not features, such as the truth."""
    title, expected = path.name, "a 'bag' column and numeric feature columns"
    (_, typed), rest = rows_from_header(read_bytes(path, limits.TABLE_BYTES), title, has_file_column, expected)
    header, rows = [clean(cell) for cell in typed], filled_rows(rest, typed, title)
    bag_column = find_column(header, ("bag", *FILE_HEADERS)) or 0
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{title} has more than one column named {name_some(repeated)}. Rename or remove the extras.")

    chunk = list(islice(rows, ROWS_AT_A_TIME))
    if not chunk:
        raise InputError(f"{title} has a header but no rows. Add a row for each segment.")
    reserved = {*NOT_FEATURES, *map(header_key, exclude)}
    candidates = [i for i, name in enumerate(header) if i != bag_column and header_key(name) not in reserved]
    numeric = [i for i in candidates if _is_numeric(chunk[:: max(1, len(chunk) // 200)], i)]
    texts: dict[int, list[str]] = {i: [] for i in range(len(header)) if i not in numeric}
    if not numeric:
        raise InputError(f"{title} has no numeric feature column. A feature table needs {expected}.")
    blocks = []
    while chunk:
        blocks.append(_numbers(chunk, numeric, header, title))
        for column, values in texts.items():
            values.extend(clean(cells[column]) for _, cells in chunk)
        for number, cells in chunk:
            if not cells[bag_column].strip():
                raise InputError(f"{title}, row {number}, names no bag. Fill in its '{header[bag_column]}' cell.")
        chunk = list(islice(rows, ROWS_AT_A_TIME))

    codes, names = pd.factorize(np.array(texts.pop(bag_column), dtype=object))
    order = np.argsort(codes, kind="stable")
    bags = Bags(np.concatenate(blocks)[order], offsets_of(np.bincount(codes)))
    others = {header[i]: np.array(values, dtype=object)[order] for i, values in texts.items() if header[i]}
    return FeatureTable(list(names), bags, tuple(header[i] for i in numeric), others)
