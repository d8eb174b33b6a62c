"""Label sheets: which column says what, and which row belongs to which file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import FILE_HEADERS, Sheet, has_file_column, header_key, read_sheet
from gmil_core.formats.label_text import FileLabel, is_unknown, parse_label, parse_labels
from gmil_core.formats.names import NameIndex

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
)
NO_SPECIES = {"none", "nothing", "-", "noise", "background", "no", "absent", "0"}
FOLDER_LABELS = {"positive": "yes", "negative": "no"}


@dataclass(frozen=True)
class SheetLabels:
    """One species' labels, by file name, and what else the sheet says of each file."""

    target: str
    kind: str
    labels: dict[str, FileLabel]
    sites: dict[str, str] = field(default_factory=dict)
    times: dict[str, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # names in the sheet that fit no file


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


def _label_cells(sheet: Sheet, target: str | None) -> tuple[str, list[str], bool]:
    """The target's name, its label in each row, and whether that came from a list of species."""
    targets, listing = targets_in(sheet), _species_column(sheet)
    if target is None:
        if len(targets) != 1:
            found = f"has labels for {name_some(targets, 8)}" if targets else "has no label column"
            raise InputError(f"{sheet.title} {found}. Choose one with --target, or name a column 'label'.")
        target = targets[0]
    column = sheet.column(target)
    if column is not None and column != listing:
        return sheet.header[column], [cells[column] for _, cells in sheet.rows], False
    known = {name.casefold(): name for name in targets}
    if listing is None or target.casefold() not in known:
        raise InputError(f"{sheet.title} has no labels for '{target}'. Choose one of {name_some(targets, 12)}.")
    answers = [
        "" if is_unknown(cell) else "yes" if target.casefold() in map(str.casefold, _species_in(cell)) else "no"
        for cell in (cells[listing] for _, cells in sheet.rows)
    ]
    return known[target.casefold()], answers, True


def _match_rows(sheet: Sheet, files: Sequence[str]) -> list[str | None]:
    index, column = NameIndex(files), sheet.require(*FILE_HEADERS)
    typed = [cells[column] for _, cells in sheet.rows]
    matched = [index.find(cells[column], f"{sheet.title}, row {number}") for number, cells in sheet.rows]
    # A row for another folder's file of the same name must not claim a file that has a row of its own.
    claimed = {name for text, name in zip(typed, matched, strict=True) if name and index.is_exact(text, name)}
    return [
        None if name in claimed and name and not index.is_exact(text, name) else name
        for text, name in zip(typed, matched, strict=True)
    ]


def match_sheet(
    sheet: Sheet, files: Sequence[str], *, target: str | None = None, kind: str | None = None, group: str | None = None
) -> SheetLabels:
    """The labels of one target for the given files."""
    file_column = sheet.require(*FILE_HEADERS)
    site_column = sheet.require(group) if group else sheet.column(*SITE_HEADERS)
    time_columns = [column for column in (sheet.column(*TIME_HEADERS), sheet.column("time")) if column is not None]
    if not sheet.rows:
        raise InputError(f"{sheet.title} has no labels, only a header. Add a row for each file.")
    target, texts, listed = _label_cells(sheet, target)
    places = [f"{sheet.title}, row {number}" for number, _ in sheet.rows]
    kind, parsed = parse_labels(dict(zip(places, texts, strict=True)), "presence" if listed else kind)

    result, first_row = SheetLabels(target, kind, {}), {}
    for (number, cells), name, label in zip(sheet.rows, _match_rows(sheet, files), parsed.values(), strict=True):
        if name is None:
            if label and not cells[file_column]:
                raise InputError(f"{sheet.title}, row {number}, has a label but no file name. Fill it in or delete it.")
            result.unmatched.extend(filter(None, [cells[file_column]]))
            continue
        if site_column is not None and not is_unknown(cells[site_column]):
            result.sites[name] = cells[site_column]
        if when := " ".join(cells[column] for column in time_columns).strip():
            result.times[name] = when
        if label is None:
            continue
        earlier = result.labels.get(name)
        if earlier is None or (listed and label.present):  # a list of species may take a row for each
            result.labels[name], first_row[name] = label, number
        elif not listed and (earlier.kind, earlier.low, earlier.high) != (label.kind, label.low, label.high):
            raise InputError(
                f"{sheet.title}, rows {first_row[name]} and {number}, disagree about '{name}': "
                f"'{earlier.text}' and '{label.text}'. Keep one of them."
            )
    if len(result.unmatched) == sum(bool(cells[file_column]) for _, cells in sheet.rows):
        raise InputError(
            f"No name in {sheet.title} matches a file. The sheet has {name_some(result.unmatched)}; "
            f"the files are {name_some(files)}. Write the files' names in the '{sheet.header[file_column]}' column."
        )
    return result


def labels_from_folders(files: Iterable[str]) -> SheetLabels:
    """Yes for files under `positive/`, no for files under `negative/`."""
    labels = {}
    for name in files:
        words = [FOLDER_LABELS[part] for part in name.casefold().split("/")[:-1] if part in FOLDER_LABELS]
        if words:
            answer = int(words[-1] == "yes")
            labels[name] = FileLabel(words[-1], "presence", answer, answer)
    return SheetLabels("label", "presence", labels)
