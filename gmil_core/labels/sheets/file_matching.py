"""Which file each name in a sheet means."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmil_core.bags import Array
from gmil_core.errors import InputError, name_some
from gmil_core.formats.column_values import clean_texts, coded
from gmil_core.formats.totals import total_rows
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.importers.camtrap_dp import MEDIA_ID, OBSERVATIONS, event_rows
from gmil_core.labels.sheets.roles import Layout
from gmil_core.labels.statements import FileRef
from gmil_core.media.sources.file_names import NameIndex, stems_of

ROWS_AT_A_TIME = 200_000
UNMATCHED_LISTED = 100_000
NO_FILE = -1
NO_NAME = -2
TOTAL = -3
EVENT = -4


@dataclass(frozen=True)
class RowMatches:
    """The file that each typed name means, the names that fit none, and a complaint for each that fits several.

    ``rows`` has, for each table, each row's place in ``refs``, or else NO_FILE, NO_NAME, TOTAL or EVENT.
    """

    files: dict[str, FileRef] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    refs: list[FileRef] = field(default_factory=list)
    rows: list[Array] = field(default_factory=list)


def _typed_names(layout: Layout) -> Iterator[tuple[int, pa.Array]]:
    """In parts, each with its first row."""
    sheet = layout.table.sheet
    for start in range(0, len(sheet) if layout["file"] else 0, ROWS_AT_A_TIME):
        part = sheet.part(start, start + ROWS_AT_A_TIME)
        names = pc.utf8_trim_whitespace(part.cells(layout["file"][0]))
        for column in layout["folder"]:
            folders = pc.utf8_rtrim(pc.utf8_trim_whitespace(part.cells(column)), "/\\")
            alone = pc.or_(pc.equal(names, ""), pc.equal(folders, ""))
            names = pc.if_else(alone, names, pc.binary_join_element_wise(folders, names, "/"))
        yield start, names


def names_by_id(layouts: Iterable[Layout]) -> dict[str, str]:
    """Camtrap DP's observations name a file by an id, which its table of media explains."""
    names: dict[str, str] = {}
    for layout in layouts:
        sheet = layout.table.sheet
        if layout.table.importer and (column := sheet.column(MEDIA_ID)) is not None and column not in layout["file"]:
            for start, typed in _typed_names(layout):
                ids = sheet.part(start, start + len(typed)).cells(column)
                names |= dict(zip(clean_texts(ids), clean_texts(typed), strict=True))
    return names


def _names_by_prefix(names: Iterable[str]) -> dict[str, str]:
    found = defaultdict(list)
    for name in names:
        found[name.rpartition("/")[2].partition("_")[0]].append(name)
    return {prefix: fits[0] for prefix, fits in found.items() if len(fits) == 1}


def _one_row_to_a_file(
    found: Mapping[str, str], index: NameIndex, first_row: Mapping[str, str], ambiguous: dict[str, str]
) -> dict[str, str]:
    """Rows for other folders' files, or other formats, must not claim a file that has a row of its own."""
    exact = {name for typed, name in found.items() if index.is_exact(typed, name)}
    kept = {typed: name for typed, name in found.items() if name not in exact or index.is_exact(typed, name)}
    roots = {typed: index.folders_dropped(typed, name) for typed, name in kept.items()}
    under = defaultdict(set)
    claims = defaultdict(list)
    for typed, name in kept.items():
        under[roots[typed]].add(name)
        claims[name].append(typed)
    complete = [root for root, names in under.items() if len(names) == len(claims)]
    if len(complete) == 1:
        return {typed: name for typed, name in kept.items() if roots[typed] == complete[0]}
    for name, rivals in claims.items():
        if len({roots[typed] for typed in rivals}) > 1:
            for typed in rivals:
                del kept[typed]
                ambiguous[typed] = (
                    f"{first_row[typed]}: {name_some(rivals)} are in different folders, and each could be '{name}'. "
                    "Keep the rows of one folder, or use the folder that holds them all."
                )
    return kept


def look_up(
    first_row: Mapping[str, str], files: FileIndex, identified: Mapping[str, FileRef], aliases: Mapping[str, str]
) -> tuple[dict[str, FileRef], dict[str, str]]:
    known = {typed: file for typed, file in identified.items() if typed in first_row}
    open_names = {typed: aliases.get(typed, typed) for typed in first_row if typed not in known}
    index = NameIndex(files.contents if open_names else ())
    taken = {files.find(file) for file in known.values()}
    places = {meant: first_row[typed] for typed, meant in open_names.items()}
    found = {}
    doubts = {}
    for meant, where in places.items():
        try:
            if (name := index.find(meant, where)) and name not in taken:
                found[meant] = name
        except InputError as error:
            doubts[meant] = str(error)
    found = _one_row_to_a_file(found, index, places, doubts)
    matched = {typed: files.ref(found[meant]) for typed, meant in open_names.items() if meant in found}
    return known | matched, {typed: doubts[meant] for typed, meant in open_names.items() if meant in doubts}


def match_rows(
    layouts: Sequence[Layout], files: FileIndex, identified: Mapping[str, FileRef], aliases: Mapping[str, str]
) -> RowMatches:
    """Names that are not yet ``identified`` are looked for among the files."""
    if any(layout.table.importer and layout.table.importer.names_by_prefix for layout in layouts):
        aliases = {**_names_by_prefix(files.contents), **aliases}
    stems = stems_of(pa.array([*files.contents, *identified, *aliases], pa.string())).unique()
    numbers: dict[str, int] = {}
    first_row: dict[str, str] = {}
    rows = [np.full(len(layout.table.sheet), NO_FILE, dtype=np.int32) for layout in layouts]
    for layout, codes in zip(layouts, rows, strict=True):
        for start, names in _typed_names(layout):
            # Most names of a large sheet are repeats or are of other files, and Arrow finds that out much faster.
            encoded = names.dictionary_encode()
            hopeful = np.flatnonzero(pc.is_in(stems_of(encoded.dictionary), stems))
            firsts = start + np.unique(encoded.indices, return_index=True)[1][hopeful]
            of_distinct = np.full(len(encoded.dictionary), NO_FILE)
            for at, row, typed in zip(hopeful, firsts, clean_texts(encoded.dictionary.take(hopeful)), strict=True):
                if typed not in numbers:
                    numbers[typed] = len(numbers)
                    first_row[typed] = layout.table.sheet.where(row)
                of_distinct[at] = numbers[typed]
            codes[start : start + len(names)] = of_distinct[encoded.indices]
    first_row.pop("", None)
    found, ambiguous = look_up(first_row, files, identified, aliases)

    refs = {file: number for number, file in enumerate(dict.fromkeys(found.values()))}
    of_typed = np.array([*(refs[found[typed]] if typed in found else NO_FILE for typed in numbers), NO_FILE], np.int32)
    rows = [of_typed[codes] for codes in rows]
    unmatched: dict[str, None] = {}
    for layout, codes in zip(layouts, rows, strict=True):
        if not layout["file"] or (codes >= 0).all():
            continue
        codes[total_rows(layout.table.sheet, layout["file"][0]) & (codes < 0)] = TOTAL
        if layout.table.importer is OBSERVATIONS:
            codes[event_rows(layout.table.sheet)] = EVENT
        for start, names in _typed_names(layout):
            part = codes[start : start + len(names)]
            part[(part == NO_FILE) & np.asarray(pc.equal(names, ""))] = NO_NAME
            if len(unmatched) < UNMATCHED_LISTED:
                unmatched |= dict.fromkeys(coded(names.filter(part == NO_FILE))[0])
    listed = [typed for typed in unmatched if typed and typed not in ambiguous][:UNMATCHED_LISTED]
    return RowMatches(found, listed, list(ambiguous.values()), list(refs), rows)
