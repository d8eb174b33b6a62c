"""The tables in a label sheet: one to a tab, or several below one another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmil_core import limits
from gmil_core.errors import InputError, count_of
from gmil_core.formats.cells import (
    Row,
    check_size,
    clean,
    find_column,
    has_file_column,
    header_key,
    is_unknown,
    to_number,
)
from gmil_core.formats.column_values import are_unknown, clean_texts, matches
from gmil_core.formats.columns import ColumnSheet, read_tabs
from gmil_core.labels.importers.catalog import importer_of
from gmil_core.labels.importers.importer import Importer
from gmil_core.labels.importers.megadetector import is_json
from gmil_core.labels.text import yes_or_no
from gmil_core.media.sources.file_names import has_media_suffix

ROWS_AT_A_TIME = 20_000
TEXTS_SAMPLED = 200


@dataclass(frozen=True, eq=False)
class LabelTable:
    sheet: ColumnSheet
    tab: int
    importer: Importer | None
    guessed: ColumnSheet | None = None  # the rows that a program gave, which are no labels
    _samples: dict[int, list[str]] = field(default_factory=dict)

    @property
    def marks_stretches(self) -> bool:
        return bool(self.importer and self.importer.marks_stretches)

    def sample(self, column: int) -> list[str]:
        """The column's first distinct texts, unknowns aside."""
        if column not in self._samples:
            self._samples[column] = []
            for start in range(0, len(self.sheet), ROWS_AT_A_TIME):
                distinct = self.sheet.part(start, start + ROWS_AT_A_TIME).cells(column).unique()[:TEXTS_SAMPLED]
                if texts := [text for text in dict.fromkeys(clean_texts(distinct)) if not is_unknown(text)]:
                    self._samples[column] = texts
                    break
        return self._samples[column]


@dataclass(frozen=True, eq=False)
class LabelSheet:
    title: str
    tables: list[LabelTable]
    other_tabs: list[str]  # with no table in them

    @property
    def header(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.tables for name in table.sheet.header if name))


def _filled(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if (text := clean(cell))]


def _above_the_files(top: Sequence[Row]) -> list[Row]:
    rows = (row for row in top if len(row[1]) >= 2 and _filled(row[1]))
    return list(takewhile(lambda row: len(_filled(row[1])) < 2 or not any(map(has_media_suffix, row[1])), rows))


def _header_by_name(top: Sequence[Row]) -> Row | None:
    return next((row for row in _above_the_files(top) if has_file_column(row[1])), None)


def _header_by_place(top: Sequence[Row]) -> Row | None:
    """The first row with the most filled cells, if it holds no data and a table follows it."""
    above = _above_the_files(top)
    header = max(above, key=lambda row: len(_filled(row[1])) + (not row[1][0].strip()), default=None)
    if header is None or len(texts := _filled(header[1])) < 2:
        return None
    below = [cells for number, cells in top if number > header[0] and _filled(cells)]
    is_data = any(to_number(text) is not None or yes_or_no(text) is not None for text in texts[:2])
    return header if below and len(below[0]) >= 2 and not is_data else None


def _is_later_header(cells: list[str], sheet: ColumnSheet) -> bool:
    shared = {*map(header_key, _filled(cells))} & {*map(header_key, sheet.header)}
    return (has_file_column(cells) or len(shared) >= 2) and not any(map(has_media_suffix, cells))


def _stacked(sheet: ColumnSheet) -> Iterator[ColumnSheet]:
    """Split at each later header. One that repeats the first exactly has been left out already."""
    if not len(sheet):
        yield sheet
        return
    names = pa.array([name.lower() for name in sheet.header if name])
    repeats = np.zeros(len(sheet), dtype=bool)
    for cells in sheet.table.columns[:2]:
        repeats |= np.concatenate([pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(c)), names) for c in cells.chunks])
    # A species may be called as a column is, but a header is rare and names no file.
    rows = np.flatnonzero(repeats)[:TEXTS_SAMPLED]
    texts = {int(row): [clean(cells[int(row)].as_py()) for cells in sheet.table.columns] for row in rows}
    headers = {row: cells for row, cells in texts.items() if _is_later_header(cells, sheet)}
    for start, stop in pairwise([-1, *headers, len(sheet)]):
        part = sheet.part(start + 1, stop)
        if start < 0:
            yield part
        else:
            title = f"{sheet.title} from row {sheet.row_numbers[start]}"
            yield replace(part, title=title, header=headers[start], notes=())


def _with_whole_names(sheet: ColumnSheet) -> ColumnSheet:
    """An epithet alone may be of many genera, so one that stands beside its genus is joined to it."""
    genus, epithet = (find_column(sheet.header, names) for names in (["genus"], ["specificEpithet", "species"]))
    if genus is None or epithet is None:
        return sheet
    genera, epithets = (pc.utf8_trim_whitespace(sheet.cells(column)) for column in (genus, epithet))
    names = pc.if_else(are_unknown(epithets), genera, pc.binary_join_element_wise(genera, epithets, " "))
    names = pc.if_else(~are_unknown(genera) & (matches(epithets, r"\S+") | are_unknown(epithets)), names, epithets)
    header = [{genus: "", epithet: "species"}.get(column, name) for column, name in enumerate(sheet.header)]
    return replace(sheet, header=header, table=sheet.table.set_column(epithet, str(epithet), names))


def _imported(sheet: ColumnSheet, tab: int) -> LabelTable:
    if not (importer := importer_of(sheet)):
        return LabelTable(sheet, tab, None)
    sheet = importer.rewrite(sheet)
    if not (guesses := importer.guesses(sheet)).any():
        return LabelTable(sheet, tab, importer)
    note = (
        f"Not used in {sheet.title}: {count_of(int(guesses.sum()), 'row')} by a program, which no person confirmed. "
        "`gmil find` lists them as candidates to check."
    )
    people = replace(sheet.take(np.flatnonzero(~guesses)), notes=(*sheet.notes, note))
    return LabelTable(people, tab, importer, sheet.take(np.flatnonzero(guesses)))


@lru_cache(maxsize=8)
def read_label_sheet(content: bytes, title: str) -> LabelSheet:
    check_size(title, len(content), limits.SHEET_BYTES)
    if is_json(content) and b"detection_categories" in content:
        raise InputError(
            f"{title} holds MegaDetector's guesses, which are no labels. `gmil find` lists them as candidates to check."
        )
    finders = (_header_by_name, _header_by_place)
    tabs, others = read_tabs(content, title, finders, "a 'file' column and a 'label' column")
    tables = []
    for number, tab in enumerate(tabs):
        for part in _stacked(tab):
            tables.append(_imported(_with_whole_names(part), number))
    return LabelSheet(title, tables, others)
