"""Which row of a sheet belongs to which file, and what the rows say of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from gmil_core.errors import InputError
from gmil_core.formats.cells import FILE_HEADERS, Sheet, is_unknown
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.places import POINT, STRETCH, Place, place_in
from gmil_core.labels.sheet import is_listed, label_cells, site_column, time_columns
from gmil_core.labels.statements import FileRef, SheetReading
from gmil_core.labels.text import FileLabel
from gmil_core.media.file_names import NameIndex


@dataclass(frozen=True)
class RowMatches:
    """The file that each typed name means, the names that fit none, and a complaint for each that fits several."""

    files: dict[str, FileRef]
    unmatched: list[str]
    ambiguous: list[str]


@dataclass(frozen=True)
class SheetSays:
    labels: dict[FileRef, FileLabel] = field(default_factory=dict)
    within: dict[FileRef, dict[Place, FileLabel]] = field(default_factory=dict)
    sites: dict[FileRef, str] = field(default_factory=dict)
    times: dict[FileRef, str] = field(default_factory=dict)


def match_rows(sheet: Sheet, files: FileIndex, identified: Mapping[str, FileRef]) -> RowMatches:
    """Names that are not yet ``identified`` are looked for among the files."""
    column = sheet.require(*FILE_HEADERS)
    open_rows = {cells[column]: number for number, cells in sheet.rows if cells[column] not in identified}
    open_rows.pop("", None)
    index = NameIndex(files.contents if open_rows else ())
    found = {}
    ambiguous = {}
    for typed, number in open_rows.items():
        try:
            if name := index.find(typed, f"{sheet.title}, row {number}"):
                found[typed] = name
        except InputError as error:
            ambiguous[typed] = str(error)
    # A row for another folder's file of the same name must not claim a file that has a row of its own.
    taken = {files.find(file) for file in identified.values()}
    exact = {name for typed, name in found.items() if index.is_exact(typed, name)}
    matched = {
        typed: files.ref(name)
        for typed, name in found.items()
        if name not in taken and (name not in exact or index.is_exact(typed, name))
    }
    unmatched = [typed for typed in open_rows if typed not in matched and typed not in ambiguous]
    return RowMatches({**identified, **matched}, unmatched, list(ambiguous.values()))


def read_rows(sheet: Sheet, reading: SheetReading, files: Mapping[str, FileRef]) -> SheetSays:
    if not sheet.rows:
        raise InputError(f"{sheet.title} has no labels, only a header. Add a row for each file.")
    file_column = sheet.require(*FILE_HEADERS)
    site = site_column(sheet, reading.group)
    times = time_columns(sheet)
    labels = label_cells(sheet, reading.target, reading.kind) if reading.target else [None] * len(sheet.rows)
    listed = bool(reading.target and is_listed(sheet, reading.target))

    places = {name: column for name in (*STRETCH, *POINT) if (column := sheet.column(name)) is not None}

    says = SheetSays()
    first_row = {}
    for (number, cells), label in zip(sheet.rows, labels, strict=True):
        if label and not cells[file_column]:
            raise InputError(f"{sheet.title}, row {number}, has a label but no file name. Fill it in or delete it.")
        if (file := files.get(cells[file_column])) is None:
            continue
        if site is not None and not is_unknown(cells[site]):
            says.sites[file] = cells[site]
        if when := " ".join(cells[column] for column in times).strip():
            says.times[file] = when
        if label is None:
            continue
        place = place_in({name: cells[at] for name, at in places.items()}, file.name, f"{sheet.title}, row {number}")
        earlier = says.within.get(file, {}).get(place) if place else says.labels.get(file)
        if earlier is None or (listed and label.present):  # a list of species may take a row for each
            if place:
                says.within.setdefault(file, {})[place] = label
            else:
                says.labels[file] = label
            first_row[file, place] = number
        elif not listed and earlier.spelled_out != label.spelled_out:
            raise InputError(
                f"{sheet.title}, rows {first_row[file, place]} and {number}, disagree about '{file.name}': "
                f"'{earlier.text}' and '{label.text}'. Keep one of them."
            )
    return says
