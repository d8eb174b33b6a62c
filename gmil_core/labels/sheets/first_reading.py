"""Roles that only the files, or the target's name, can tell. They are settled once, and saved with the reading."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import FILE_HEADERS, find_column, header_key
from gmil_core.formats.column_values import clean_texts
from gmil_core.labels.sheets.roles import Layout, name_files
from gmil_core.labels.sheets.tables import TEXTS_SAMPLED, LabelSheet
from gmil_core.labels.sheets.targets import chosen_columns, layouts_of, names_a_species, species_listed, spelled_in
from gmil_core.labels.statements import SheetReading
from gmil_core.media.sources.file_names import NameIndex


def _top(layout: Layout, column: int) -> list[str]:
    return list(clean_texts(layout.table.sheet.part(0, TEXTS_SAMPLED).cells(column)))


def _named(texts: Iterable[str], index: NameIndex) -> set[str]:
    """The files that some text names beyond doubt."""
    return {name for text in set(texts) if len(fits := index.fits(text)) == 1 for name in fits}


def _file_column(layout: Layout, index: NameIndex) -> list[int] | None:
    """The column that names the files best. None keeps the one found by its header; several means a tie."""
    table = layout.table
    usual = layout["file"]
    columns = [column for column, name in enumerate(table.sheet.header) if name and names_a_species(name)]
    likely = [
        column
        for column in columns
        if name_files(table.sample(column)) or find_column(layout.names([column]), FILE_HEADERS) is not None
    ]
    scores = {column: len(_named(table.sample(column), index)) for column in [*usual, *likely]}
    if not any(index.fits(text) for column in scores for text in table.sample(column)):
        # Small numbers may fit files by chance, so another column must name about as many as the usual one has.
        least = len(table.sample(usual[0])) / 2 if usual else 0
        hits = {column: sum(bool(index.fits(text)) for text in table.sample(column)) for column in columns}
        scores = {column: count for column, count in hits.items() if count > least}
    most = max(scores.values(), default=0)
    best = [column for column, score in scores.items() if score == most > 0]
    if not best or (
        usual and usual[0] in best and (table.importer or find_column(layout.names(usual), FILE_HEADERS) == 0)
    ):
        return None
    readings = {tuple(frozenset(index.fits(text)) for text in _top(layout, column)) for column in best}
    return best if len(readings) > 1 else None if best[:1] == usual else best[:1]


def _folder_column(layout: Layout, index: NameIndex) -> int | None:
    """Where names fit several files, the one column that tells them apart."""
    names = _top(layout, layout["file"][0])
    doubtful = [row for row, name in enumerate(names) if len(index.fits(name)) > 1]
    found = []
    for column in range(len(layout.table.sheet.header)) if doubtful else ():
        folders = _top(layout, column)
        if layout.names([column])[0] and all(len(index.fits(f"{folders[r]}/{names[r]}")) == 1 for r in doubtful):
            found.append(column)
    return found[0] if len(found) == 1 else None


def _with(reading: SheetReading, role: str, name: str) -> SheetReading:
    return replace(reading, columns=reading.columns | {role: name})


def check_columns(sheets: Collection[LabelSheet], names: Iterable[str]) -> None:
    header = list(dict.fromkeys(name for sheet in sheets for name in sheet.header))
    for name in names:
        if name and header_key(name) not in map(header_key, header):
            raise InputError(
                f"{' or '.join(sheet.title for sheet in sheets)} has no column '{name}'. "
                f"Its columns are {name_some(header, 12)}: name one of them, or add the column."
            )


def settled(sheet: LabelSheet, reading: SheetReading, files: Iterable[str], wanted: Iterable[str] = ()) -> SheetReading:
    """``wanted`` are names that the target may have."""
    reading = replace(reading, by_content=True, others_are_no=False)
    index = NameIndex(files)
    for layout in layouts_of(sheet, reading) if "file" not in reading.columns else ():
        if best := _file_column(layout, index):
            reading = _with(reading, "file", layout.names(best)[0] if len(best) == 1 else "")
            break
    for layout in layouts_of(sheet, reading) if "folder" not in reading.columns else ():
        if layout["file"] and not layout["folder"] and (column := _folder_column(layout, index)) is not None:
            name = layout.names([column])[0]
            reading = _with(reading, "folder", name)
            if column in layout["site"] and "site" not in chosen_columns(reading):
                reading = _with(reading, "site", name)
            break
    for target in wanted if "species" not in reading.columns else ():
        if spelled_in(sheet, target, reading):
            break
        holders = {
            layout.names([column])[0]
            for layout in layouts_of(sheet, reading)
            for column in layout.lists + layout.labels[:1]
            if len(layout["species"]) < 2
            and target.casefold() in map(str.casefold, species_listed(layout.table, column))
        }
        if len(holders) == 1:
            return _with(reading, "species", holders.pop())
    return reading
