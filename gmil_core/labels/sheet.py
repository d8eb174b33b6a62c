"""Label sheets: which column says what."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import FILE_HEADERS, Sheet, has_file_column, header_key, is_unknown, read_sheet
from gmil_core.labels.places import POINT, STRETCH
from gmil_core.labels.text import FileLabel, parse_label, parse_labels

UNNAMED_TARGET = "label"
LABEL_HEADERS = ("label", "labels", "file_label", "presence", "present")
SPECIES_HEADERS = ("species", "species list", "taxon", "taxa", "class", "classes", "tags")
SITE_HEADERS = ("site", "group", "station", "location", "plot", "site id", "site name")
TIME_HEADERS = ("datetime", "timestamp", "recorded", "date")
OTHER_HEADERS = (
    "time",
    "notes",
    "note",
    "comment",
    "comments",
    "observer",
    "id",
    "lat",
    "lon",
    "latitude",
    "longitude",
    *STRETCH,
    *POINT,
)
NO_SPECIES = {"none", "nothing", "-", "noise", "background", "no", "absent", "0"}


@lru_cache(maxsize=8)
def read_label_sheet(content: bytes, title: str) -> Sheet:
    return read_sheet(content, title, has_file_column, "a 'file' column and a 'label' column")


def _is_label(text: str) -> bool:
    for kind in ("count", "share"):
        try:
            parse_label(text, kind, "")
        except InputError:
            continue
        return True
    return False


def _species_in(cell: str) -> list[str]:
    return [" ".join(name.split()) for name in re.split(r"[;,|\n]", cell) if name.strip()]


def _species_column(sheet: Sheet) -> int | None:
    """The column that lists species by name, if there is one."""
    for header in SPECIES_HEADERS:
        if (column := sheet.column(header)) is not None:
            filled = [cells[column] for _, cells in sheet.rows if not is_unknown(cells[column])]
            if sum(map(_is_label, filled)) < len(filled) / 2:
                return column
    return None


def targets_in(sheet: Sheet) -> list[str]:
    """What the sheet has labels for: its label columns, else the species that it lists."""
    if (column := sheet.column(*LABEL_HEADERS)) is not None:
        return [sheet.header[column]]
    listing = _species_column(sheet)
    reserved = {header_key(name) for name in ("", *FILE_HEADERS, *SITE_HEADERS, *TIME_HEADERS, *OTHER_HEADERS)}
    columns = [i for i, name in enumerate(sheet.header) if header_key(name) not in reserved and i != listing]
    readable = [i for i in columns if any(cells[i] and _is_label(cells[i]) for _, cells in sheet.rows)]
    listed: dict[str, str] = {}
    if listing is not None:
        for _, cells in sheet.rows:
            for name in _species_in(cells[listing]):
                if name.casefold() not in NO_SPECIES and not is_unknown(name):
                    listed.setdefault(name.casefold(), name)
    return sorted(listed.values()) + [sheet.header[i] for i in (readable if readable or listed else columns)]


def names_a_species(target: str) -> bool:
    """Unlike a header such as `label`."""
    return header_key(target) not in map(header_key, LABEL_HEADERS)


def choose_target(sheet: Sheet, target: str | None) -> str:
    """The column or listed species, as the sheet spells it. None stands for its only one."""
    targets = targets_in(sheet)
    if target is None:
        if len(targets) != 1:
            found = f"has labels for {name_some(targets, 8)}" if targets else "has no label column"
            raise InputError(f"{sheet.title} {found}. Choose one with --target, or name a column 'label'.")
        return targets[0]
    if (column := sheet.column(target)) is not None and column != _species_column(sheet):
        return sheet.header[column]
    if spelled := [name for name in targets if name.casefold() == target.casefold()]:
        return spelled[0]
    raise InputError(f"{sheet.title} has no labels for '{target}'. Choose one of {name_some(targets, 12)}.")


def is_listed(sheet: Sheet, target: str) -> bool:
    """Whether the target is a name in a column of species, rather than a column."""
    return sheet.column(target) in (None, _species_column(sheet))


def label_cells(sheet: Sheet, target: str, kind: str | None) -> Sequence[FileLabel | None]:
    """The target's label in each row."""
    if is_listed(sheet, target) and (listing := _species_column(sheet)) is not None:
        kind = "presence"
        texts = [
            "" if is_unknown(cell) else "yes" if target.casefold() in map(str.casefold, _species_in(cell)) else "no"
            for cell in (cells[listing] for _, cells in sheet.rows)
        ]
    else:
        column = sheet.require(target)
        texts = [cells[column] for _, cells in sheet.rows]
    places = (f"{sheet.title}, row {number}" for number, _ in sheet.rows)
    return list(parse_labels(dict(zip(places, texts, strict=True)), kind).values())


def site_column(sheet: Sheet, group: str | None) -> int | None:
    return sheet.require(group) if group else sheet.column(*SITE_HEADERS)


def time_columns(sheet: Sheet) -> list[int]:
    return [column for column in (sheet.column(*TIME_HEADERS), sheet.column("time")) if column is not None]


def tells_of_visits(sheet: Sheet) -> bool:
    return site_column(sheet, None) is not None or bool(time_columns(sheet))
