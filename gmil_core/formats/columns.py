"""The one reader of sheets. Arrow parses them into columns of text, at the speed that a large sheet needs."""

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

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.formats.cells import (
    HEADER_SEARCH_ROWS,
    WORKBOOK_START,
    FindHeader,
    Headed,
    IsHeader,
    Row,
    Sheet,
    check_size,
    clean,
    filled_rows,
    first_row_that,
    no_header,
    refuse_swallowed_rows,
    separator_and_header,
    text_and_encoding,
    text_rows,
    too_many_cells,
    workbook_tabs,
)
from gmil_core.formats.column_values import clean_texts
from gmil_core.formats.encodings import note_on_encoding

BLOCK_BYTES = 2**23  # a row must fit in one

# Rows with the same number of cells, and their row numbers in rising order.
Group = tuple[pa.Table, Array]


@dataclass(frozen=True)
class ColumnSheet(Headed):
    """A cleaned header, and under it a column of text for each name, with no nulls and not yet cleaned."""

    table: pa.Table
    row_numbers: Array  # as a spreadsheet shows them
    notes: tuple[str, ...] = ()  # what a person should know of how it was read

    def __len__(self) -> int:
        return len(self.row_numbers)

    def cells(self, column: int) -> pa.Array:
        return self.table.column(column).combine_chunks()

    def where(self, row: int) -> str:
        return f"{self.title}, row {self.row_numbers[row]}"

    def as_rows(self) -> Sheet:
        """With its cells cleaned."""
        columns = [clean_texts(self.cells(column)) for column in range(len(self.header))]
        rows = zip(self.row_numbers.tolist(), map(list, zip(*columns, strict=True)), strict=True)
        return Sheet(self.title, self.header, list(rows))

    def part(self, start: int, stop: int) -> ColumnSheet:
        return replace(self, table=self.table[start:stop], row_numbers=self.row_numbers[start:stop])

    def take(self, rows: Array) -> ColumnSheet:
        return replace(self, table=self.table.take(rows), row_numbers=self.row_numbers[rows])


def _workbook_sheets(content: bytes, title: str, finders: Sequence[FindHeader]) -> Iterator[ColumnSheet | str]:
    tabs = {name: rows for name, rows in workbook_tabs(content, title).items() if any(any(row[1]) for row in rows)}
    for name, rows in tabs.items():
        tab = f"{title}, tab '{name}'" if len(tabs) > 1 else title
        if header := next(filter(None, (find(rows[:HEADER_SEARCH_ROWS]) for find in finders)), None):
            number, names = header
            # A workbook's cells cannot shift, so those beside the table are only remarks.
            below = [(row, cells[: len(names)]) for row, cells in rows[number:]]
            yield ColumnSheet(tab, [*map(clean, names)], *_group_of([*filled_rows(below, names, tab)], len(names)))
        else:
            yield tab


def _text_sheet(content: bytes, title: str, finders: Sequence[FindHeader], expected: str) -> ColumnSheet:
    text, encoding = text_and_encoding(content, title)
    separator, header = separator_and_header(text, title, finders, expected)
    if encoding not in ("ascii", "utf-8") or ' "' in text or content.endswith(b"\x1a"):
        content = _without_spaces_before_quotes(text, separator).encode()
    del text  # as large as the file
    groups = _parse(content, separator, len(header[1]), title)
    table, numbers = _merge([_filled(group, header) for group in groups], len(header[1]), title)
    if b'"' in content:
        for row, cell in sorted(_cells_of_several_lines(table)):
            refuse_swallowed_rows(clean(cell), table.num_columns, title, numbers[row])
    return ColumnSheet(title, [*map(clean, header[1])], table, numbers, (*note_on_encoding(encoding, title),))


def read_tabs(
    content: bytes, title: str, finders: Sequence[FindHeader], expected: str
) -> tuple[list[ColumnSheet], list[str]]:
    """The tabs that have a header, and the titles of the others. ``expected`` describes the header for messages.

    Leaves out title rows, empty rows and repeats of the header.
    """
    if not content.startswith(WORKBOOK_START):
        return [_text_sheet(content, title, finders, expected)], []
    tabs = list(_workbook_sheets(content, title, finders))
    if not (sheets := [tab for tab in tabs if isinstance(tab, ColumnSheet)]):
        raise no_header(title, expected)
    return sheets, [tab for tab in tabs if isinstance(tab, str)]


def read_columns(content: bytes, title: str, is_header: IsHeader, expected: str) -> ColumnSheet:
    """The first tab that has the header."""
    (first, *others), _ = read_tabs(content, title, [first_row_that(is_header)], expected)
    return replace(first, notes=(*first.notes, *(f"Not read: {tab.title}." for tab in others)))


def read_sheet(content: bytes, title: str, is_header: IsHeader, expected: str) -> Sheet:
    """The same as rows."""
    check_size(title, len(content), limits.SHEET_BYTES)
    return read_columns(content, title, is_header, expected).as_rows()


def _cells_of_several_lines(table: pa.Table) -> Iterator[tuple[int, str]]:
    for cells in table.columns:
        for row in np.flatnonzero(pc.match_substring_regex(cells, r"[\r\n]").to_numpy()):
            yield int(row), cells[int(row)].as_py()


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
    last, _ = max(groups, key=lambda group: group[1].max(initial=0))
    if max(lengths) > csv.field_size_limit() or any(_cells_of_several_lines(last[-1:])):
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
