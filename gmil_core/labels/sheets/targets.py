"""What a label sheet has labels for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from gmil_core.errors import InputError, Message, Option, name_some, sentences
from gmil_core.formats.cells import header_key, spelling_key
from gmil_core.formats.column_values import clean_texts
from gmil_core.labels.importers.importer import UNNAMED_TARGET
from gmil_core.labels.sheets.roles import LABEL_HEADERS, SPECIES, Layout, find_layout
from gmil_core.labels.sheets.species_names import species_in
from gmil_core.labels.sheets.tables import LabelSheet, LabelTable
from gmil_core.labels.statements import SheetReading
from gmil_core.labels.text import QuestionError


@lru_cache(maxsize=32)
def _layouts(sheet: LabelSheet, chosen: tuple[tuple[str, str], ...], by_content: bool) -> list[Layout]:
    tables = [table for table in sheet.tables if by_content or table.tab == 0]
    return [find_layout(table, dict(chosen), by_content=by_content) for table in tables]


def chosen_columns(reading: SheetReading) -> Mapping[str, str]:
    return ({"site": reading.group} if reading.group else {}) | reading.columns


def layouts_of(sheet: LabelSheet, reading: SheetReading | None = None) -> list[Layout]:
    """One for each table. With no ``reading``, as the sheet's content tells."""
    if reading is None:
        return _layouts(sheet, (), True)
    return _layouts(sheet, tuple(chosen_columns(reading).items()), reading.by_content)


def _with_files(sheet: LabelSheet, reading: SheetReading | None) -> list[Layout]:
    layouts = layouts_of(sheet, reading)
    return [layout for layout in layouts if layout["file"]] or layouts


@lru_cache(maxsize=32)
def species_listed(table: LabelTable, column: int) -> list[str]:
    cells = clean_texts(table.sheet.table.column(column).unique())
    return list(dict.fromkeys(name for cell in cells for name in species_in(cell)))


def listed_in(layout: Layout) -> list[str]:
    return [name for column in layout["species"] for name in species_listed(layout.table, column)]


def is_bare_events(layout: Layout) -> bool:
    """Stretches with nothing else said of them: each is the target."""
    if layout.table.importer and layout.table.importer.each_row_is_a_call:
        return not layout["species"]
    has_more = layout.labels or layout.lists or any(layout[role] for role in ("species", "site", "date", "time"))
    return bool(layout["start"]) and not has_more and not layout.table.importer


def is_unnamed(layout: Layout) -> bool:
    """Stretches that are of whichever species reads them."""
    plain = layout.names(layout.labels) == [UNNAMED_TARGET] and not layout["species"]
    return is_bare_events(layout) or (layout.table.marks_stretches and plain)


def _targets_of(layout: Layout) -> list[str]:
    if is_bare_events(layout):
        return [UNNAMED_TARGET]
    if [header_key(name) for name in layout.names(layout["value"])] == [UNNAMED_TARGET] and layout["file"]:
        sheet = layout.table.sheet
        if len(sheet.table.column(layout["file"][0]).unique()) == len(sheet):  # a plain sheet, with a remark
            return layout.names(layout["value"])
    if layout.table.marks_stretches and layout["species"]:
        return sorted(listed_in(layout))
    return sorted(listed_in(layout)) + layout.names(layout.labels)


def targets_in(sheet: LabelSheet, reading: SheetReading | None = None) -> list[str]:
    """The species that the sheet lists, and its label columns. It reads no label and looks for no file."""
    found: dict[str, str] = {}
    for layout in _with_files(sheet, reading):
        for name in _targets_of(layout):
            found.setdefault(spelling_key(name) if names_a_species(name) else "", name)
    return list(found.values())


def names_a_species(target: str) -> bool:
    """False for a general header such as `label`."""
    return header_key(target) not in map(header_key, LABEL_HEADERS)


def label_column(layout: Layout, target: str) -> int | None:
    """The column that speaks of this target alone."""
    column = layout.table.sheet.column(target)
    is_list = column in layout["species"] and any(re.fullmatch(pattern, header_key(target)) for pattern in SPECIES)
    if column is not None and not is_list and column not in layout["file"]:
        is_listed = target.casefold() in map(str.casefold, listed_in(layout))
        return None if is_listed and column not in layout.labels else column
    plain = [column for column in layout.labels if not names_a_species(layout.table.sheet.header[column])]
    return plain[0] if plain and (is_unnamed(layout) or not names_a_species(target)) else None


def spelled_in(sheet: LabelSheet, target: str, reading: SheetReading | None = None) -> str | None:
    """The column or listed species, as the sheet spells it."""
    for layout in _with_files(sheet, reading):
        if (column := label_column(layout, target)) is not None:
            return target if is_unnamed(layout) else layout.table.sheet.header[column]
        if spelled := [name for name in listed_in(layout) if spelling_key(name) == spelling_key(target)]:
            return spelled[0]
    return target if any(map(is_bare_events, layouts_of(sheet, reading))) else None


def require_rows(sheet: LabelSheet) -> None:
    if not any(len(table.sheet) for table in sheet.tables):
        why = " ".join(note for table in sheet.tables for note in table.sheet.notes)
        raise InputError(f"{sheet.title} has no labels, only a header. Add a row for each file. {why}".strip())


def choose_target(sheet: LabelSheet, target: str | None, reading: SheetReading | None = None) -> str:
    """None stands for the sheet's only one."""
    require_rows(sheet)
    if target and (spelled := spelled_in(sheet, target, reading)):
        return spelled
    targets = targets_in(sheet, reading)
    lists = [
        each.table.sheet.header[column]
        for each in layouts_of(sheet, reading)
        for column in each.lists
        if not targets or spelling_key(target or "") in map(spelling_key, species_listed(each.table, column))
    ]
    if lists:
        raise QuestionError(
            Message(
                f"In {sheet.title}, any of {name_some(lists, 8)} could name the species. Choose with ",
                Option("--column", "species=NAME"),
                ".",
            )
        )
    if target is None and len(targets) == 1:
        return targets[0]
    if target is None or not targets:
        found = f"has labels for {name_some(targets, 8)}" if targets else "has no label column"
        raise InputError(
            Message(f"{sheet.title} {found}. Choose one with ", Option("--target"), ", or name a column 'label'.")
        )
    refusal = f"{sheet.title} has no labels for '{target}'. Choose one of {name_some(targets, 12)}."
    raise InputError(sentences(refusal, *sheet.tables[0].sheet.notes))


def tells_of_sites_and_times(sheet: LabelSheet, reading: SheetReading | None = None) -> bool:
    return any(layout[role] for layout in layouts_of(sheet, reading) for role in ("site", "date", "time"))
