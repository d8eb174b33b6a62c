"""A sheet of verdicts, and which of its rows are about a species: a table of checks, or the app's log."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from gmil_core.errors import InputError, Message, Option, name_some
from gmil_core.formats.cells import FILE_HEADERS, Row, Sheet, find_column, has_file_column, is_unknown
from gmil_core.formats.columns import read_sheet
from gmil_core.formats.totals import TOTAL
from gmil_core.labels.checks.class_points import as_verdicts, has_classes
from gmil_core.labels.checks.verdict_log import read_log
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.sheets.species_names import name_key
from gmil_core.labels.sheets.targets import names_a_species
from gmil_core.labels.statements import Verdict
from gmil_core.media.medium import Medium
from gmil_core.media.sources.file_names import NameIndex


def read_verdict_sheet(content: bytes, title: str, classes: Sequence[str] = ()) -> Sheet:
    def is_header(cells: Sequence[str]) -> bool:
        return has_file_column(cells) and (find_column(cells, ["verdict", "answer"]) is not None or has_classes(cells))

    sheet = read_sheet(content, title, is_header, "the columns 'file' and 'verdict'")
    return as_verdicts(sheet, classes) if has_classes(sheet.header) else sheet


def has_verdicts(sheet: Sheet) -> bool:
    column = sheet.require("verdict", "answer")
    return not all(is_unknown(cells[column]) for _, cells in sheet.rows)


def lists_places(sheet: Sheet) -> bool:
    """Stretches or points, as a table of candidates or of things to check does."""
    return sheet.column("segment") is None and sheet.column("verdict") is not None


def _answered(sheet: Sheet) -> Sheet:
    column = sheet.require("verdict")
    return replace(sheet, rows=[row for row in sheet.rows if not is_unknown(row[1][column])])


def species_answered(sheet: Sheet) -> list[str]:
    """Those that have a verdict in it."""
    return other_species_in(sheet if sheet.column("verdict") is None else _answered(sheet), "")


def rows_naming(sheet: Sheet, target: str) -> list[Row]:
    columns = [column for name in ("species", "scientific_name") if (column := sheet.column(name)) is not None]
    own = {
        name for name in {cells[at] for _, cells in sheet.rows for at in columns} if name_key(name) == name_key(target)
    }
    return [row for row in sheet.rows if any(row[1][at] in own for at in columns)]


def _candidates_for(sheet: Sheet, target: str, *, alone: bool) -> Sheet:
    """Such a table has every species that BirdNET heard, so none but the only one answered is taken on trust."""
    if (own := rows_naming(sheet, target)) or not alone:
        return replace(sheet, rows=own)
    if len(answered := species_answered(sheet)) > 1:
        raise InputError(
            Message(
                f"{sheet.title} has verdicts on {name_some(answered)}, and none of them is the target. Name one with ",
                Option("--target"),
                ", as it is called there.",
            )
        )
    return sheet


def other_species_in(sheet: Sheet, target: str) -> list[str]:
    """The species that the sheet names, apart from the target."""
    column = sheet.column("species")
    named = set() if column is None else {cells[column] for _, cells in sheet.rows if cells[column]}
    return sorted(name for name in named if name.casefold() != target.casefold() and names_a_species(name))


def rows_for(sheet: Sheet, target: str, *, alone: bool) -> Sheet:
    """The target's rows. If it is ``alone``, a sheet that calls it by another name, or by none, is all about it."""
    others = other_species_in(sheet, target)
    column = sheet.column("species")
    if not alone and (column is None or not all(names_a_species(row[column] or "label") for _, row in sheet.rows)):
        raise InputError(
            f"{sheet.title} does not say which species each verdict is about. Add a 'species' column, and fill it in."
        )
    if lists_places(sheet):
        return _candidates_for(sheet, target, alone=alone)
    if column is None or not others:
        return sheet
    if not alone or any(cells[column].casefold() == target.casefold() for _, cells in sheet.rows):
        return replace(sheet, rows=[row for row in sheet.rows if row[1][column] not in others])
    return sheet


def is_log(sheet: Sheet) -> bool:
    return sheet.column("verdict") is None


def logged_verdicts(sheet: Sheet, files: FileIndex, medium: Medium) -> list[Verdict]:
    """Of the app's log. ``files`` includes the skipped ones."""
    column = sheet.require(*FILE_HEADERS)
    names = NameIndex(files.contents)
    rows = [row for row in sheet.rows if not re.fullmatch(TOTAL, row[1][column]) or names.fits(row[1][column])]
    verdicts = read_log(replace(sheet, rows=rows), files, medium)
    if verdicts and not any(files.find(verdict.file) for verdict in verdicts):
        raise InputError(
            f"No verdict in {sheet.title} is about these files: it names {name_some({v.file.name for v in verdicts})}. "
            "Use it with the files that were checked."
        )
    return verdicts
