"""Any sheet as Arrow columns of text: the rows that `cells` finds, at the speed that a large sheet needs."""

from __future__ import annotations

import csv
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.formats.cells import (
    WORKBOOK_START,
    IsHeader,
    Row,
    clean,
    decode,
    filled_rows,
    rows_from_header,
    separator_and_header,
    text_rows,
    too_many_cells,
)

BLOCK_BYTES = 2**23  # a row must fit in one

# Rows with the same number of cells, and their row numbers in rising order.
Group = tuple[pa.Table, Array]


@dataclass(frozen=True)
class ColumnSheet:
    """A cleaned header, and under it a column of text for each name, with no nulls and not yet cleaned."""

    title: str
    header: list[str]
    table: pa.Table
    row_numbers: Array  # as a spreadsheet shows them

    def __len__(self) -> int:
        return len(self.row_numbers)

    def cells(self, column: int) -> pa.Array:
        return self.table.column(column).combine_chunks()

    def part(self, start: int, stop: int) -> ColumnSheet:
        return replace(self, table=self.table[start:stop], row_numbers=self.row_numbers[start:stop])


def read_columns(content: bytes, title: str, is_header: IsHeader, expected: str) -> ColumnSheet:
    """Leaves out title rows, empty rows and repeats of the header. ``expected`` describes the header for messages."""
    if content.startswith(WORKBOOK_START):
        header, rest = rows_from_header(content, title, is_header, expected)
        table, numbers = _group_of(list(filled_rows(rest, header[1], title)), len(header[1]))
    else:
        text = decode(content, title)
        separator, header = separator_and_header(text, title, is_header, expected)
        content = _without_spaces_before_quotes(text, separator).encode()
        del text  # as large as the file
        groups = _parse(content, separator, len(header[1]), title)
        table, numbers = _merge([_filled(group, header) for group in groups], len(header[1]), title)
    return ColumnSheet(title, [clean(cell) for cell in header[1]], table, numbers)


def _column_names(width: int) -> list[str]:
    return [str(column) for column in range(width)]


def _group_of(rows: Sequence[Row], width: int) -> Group:
    columns = [pa.array([cells[column] for _, cells in rows], pa.string()) for column in range(width)]
    return pa.table(columns, _column_names(width)), np.array([number for number, _ in rows], dtype=int)


def _without_spaces_before_quotes(text: str, separator: str) -> str:
    """Arrow sees a quote only as a cell's first character, and people type `a, "b"`."""
    if ' "' not in text:
        return text
    quoted_cell = rf'(?<![^{re.escape(separator)}\r\n]) *("[^"]*(?:""[^"]*)*"?)'
    return re.sub(quoted_cell, r"\1", text)


def _groups_by_width(content: bytes, separator: str, width: int) -> Iterator[Group]:
    """Arrow reads rows of one width, so each other width is set aside and read on its own."""
    set_aside: dict[int, dict[int, str]] = defaultdict(dict)

    def put_aside(row: arrow_csv.InvalidRow) -> str:
        set_aside[row.actual_columns][row.number] = row.text
        return "skip"

    def read(rows: bytes, cells: int) -> pa.Table:
        names = _column_names(cells)
        return arrow_csv.read_csv(
            pa.BufferReader(rows),
            # Only a reader without threads knows row numbers.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=put_aside
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    table = read(content, width)
    skipped = np.array([number for rows in set_aside.values() for number in rows], dtype=int)
    yield table, np.delete(np.arange(1, len(table) + len(skipped) + 1), skipped - 1)
    for cells, rows in set_aside.items():
        # The empty first line keeps Arrow from taking a row's first character for a byte order mark.
        yield read("\n".join(["", *rows.values()]).encode(), cells)[1:], np.array(list(rows))


def _parse(content: bytes, separator: str, width: int, title: str) -> list[Group]:
    def name_any_unclosed_quote() -> None:
        deque(text_rows(content.decode(), separator, title), maxlen=0)

    try:
        groups = list(_groups_by_width(content, separator, width))
    except pa.ArrowInvalid as error:
        name_any_unclosed_quote()
        raise InputError(f"{title} has a row too long to read. Check its line ends, or remove columns.") from error
    lengths = (pc.max(pc.binary_length(cells)).as_py() or 0 for table, _ in groups for cells in table.columns)
    if max(lengths) > csv.field_size_limit():
        name_any_unclosed_quote()
    return groups


def _rows_equal_to(table: pa.Table, texts: Sequence[str]) -> Array:
    """Which rows hold these texts, apart from the spaces around them."""
    equal = np.ones(len(table), dtype=bool)
    for cells, text in zip(table.columns, texts, strict=True):
        rows = np.flatnonzero(equal)
        if not len(rows):
            break
        equal[rows] = pc.equal(pc.utf8_trim_whitespace(cells.filter(equal)), text.strip()).to_numpy()
    return equal


def _blank_rows(table: pa.Table) -> Array:
    return _rows_equal_to(table, [""] * table.num_columns)


def _filled(group: Group, header: Row) -> Group:
    """The rows below the header that are neither empty nor the header again."""
    table, numbers = group
    header_number, names = header
    start = int(np.searchsorted(numbers, header_number, side="right"))
    table = table[start:]
    numbers = numbers[start:]
    unwanted = _blank_rows(table)
    if table.num_columns == len(names):
        unwanted |= _rows_equal_to(table, names)
    return (table.filter(~unwanted), numbers[~unwanted]) if unwanted.any() else (table, numbers)


def _with_width(table: pa.Table, width: int) -> pa.Table:
    padding = [pa.repeat("", len(table))] * (width - table.num_columns)
    return pa.table(table.columns[:width] + padding, _column_names(width))


def _merge(groups: Sequence[Group], width: int, title: str) -> Group:
    """All rows in their order, as wide as the header."""
    overfull = [
        (number, table.num_columns)
        for table, numbers in groups
        if table.num_columns > width
        for number in numbers[~_blank_rows(table.select(range(width, table.num_columns)))][:1]
    ]
    if overfull:
        number, cells = min(overfull)
        raise too_many_cells(title, number, cells, width)
    merged = pa.concat_tables([_with_width(table, width) for table, _ in groups])
    numbers = np.concatenate([numbers for _, numbers in groups])
    if (np.diff(numbers) > 0).all():
        return merged, numbers
    order = np.argsort(numbers)
    return merged.take(order), numbers[order]
