"""Verdicts from a sheet: `file,segment,verdict`, an exported segment table, or the app's log of verdicts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import (
    FILE_HEADERS,
    Sheet,
    find_column,
    has_file_column,
    is_unknown,
    read_sheet,
    to_number,
)
from gmil_core.formats.totals import TOTAL
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.sheet import names_a_species
from gmil_core.labels.text import yes_or_no
from gmil_core.labels.verdict_log import read_log
from gmil_core.labels.verdicts import SegmentAnswers, answer_segments
from gmil_core.media.file_names import NameIndex
from gmil_core.media.medium import Medium
from gmil_core.media.segments import Segments

ROUNDING = 0.006


def read_verdict_sheet(content: bytes, title: str) -> Sheet:
    def is_header(cells: Sequence[str]) -> bool:
        return has_file_column(cells) and find_column(cells, ["verdict", "answer"]) is not None

    return read_sheet(content, title, is_header, "the columns 'file', 'segment' and 'verdict'")


def has_verdicts(sheet: Sheet) -> bool:
    column = sheet.require("verdict", "answer")
    return not all(is_unknown(cells[column]) for _, cells in sheet.rows)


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
    if column is None or not others:
        return sheet
    if not alone or any(cells[column].casefold() == target.casefold() for _, cells in sheet.rows):
        return replace(sheet, rows=[row for row in sheet.rows if row[1][column] not in others])
    return sheet


def _without_totals(sheet: Sheet, files: FileIndex) -> Sheet:
    column = sheet.require(*FILE_HEADERS)
    totals = {text for text in {cells[column] for _, cells in sheet.rows} if re.fullmatch(TOTAL, text)}
    totals = {text for text in totals if not NameIndex(files.contents).fits(text)}
    return replace(sheet, rows=[row for row in sheet.rows if row[1][column] not in totals])


def _check_place(sheet: Sheet, row: tuple[int, list[str]], segments: Segments, at: int) -> None:
    number, cells = row
    for name, value in zip(segments.medium.place_columns[:2], segments.boxes[at], strict=False):
        column = sheet.column(name)
        if column is not None and (stated := to_number(cells[column])) is not None and abs(stated - value) > ROUNDING:
            file = segments.file_of(at)
            raise InputError(
                f"{sheet.title}, row {number}: segment {at - segments.offsets[file]} of '{segments.names[file]}' now "
                f"has {name} {value:g}, not {stated:g}. Cut the files as they were cut when they were checked."
            )


def _numbered_verdicts(sheet: Sheet, segments: Segments, files: FileIndex) -> SegmentAnswers:
    columns = (sheet.require(*FILE_HEADERS), sheet.require("segment"), sheet.require("verdict"))
    names = NameIndex(files.contents)
    numbers = {name: file for file, name in enumerate(segments.names)}
    sizes = segments.sizes
    answers = no_verdicts(segments)
    first_row: dict[int, int] = {}
    skipped = 0
    for number, cells in sheet.rows:
        typed, segment_text, text = (cells[column] for column in columns)
        where = f"{sheet.title}, row {number}"
        if is_unknown(text) or text.casefold() == "unsure":
            continue
        if (verdict := yes_or_no(text)) is None:
            raise InputError(f"{where}: '{text}' is not a verdict. Write 1 or 0, or leave it blank if unchecked.")
        if (name := names.find(typed, where)) is None:
            raise InputError(f"{where}: there is no file '{typed}'. Correct the name, or delete the row.")
        if (file := numbers.get(name)) is None:
            skipped += 1
            continue
        segment = to_number(segment_text)
        if segment is None or not segment.is_integer() or re.fullmatch(r"[1-9]\d{0,2}[.,]000", segment_text):
            raise InputError(
                f"{where}: '{segment_text}' is not a segment's number. Write digits only, counting from 0."
            )
        if not 0 <= segment < sizes[file]:
            raise InputError(
                f"{where}: '{name}' has {sizes[file]} segments, counted from 0, and none is '{segment_text}'. "
                "Cut the files as they were cut when they were checked."
            )
        at = int(segments.offsets[file] + segment)
        _check_place(sheet, (number, cells), segments, at)
        if first_row.setdefault(at, number) != number and answers[at] != verdict:
            raise InputError(f"{sheet.title}, rows {first_row[at]} and {number}, disagree about one segment. Keep one.")
        answers[at] = verdict
    return SegmentAnswers(answers, skipped)


def files_with_verdicts(sheet: Sheet, files: FileIndex, medium: Medium) -> set[str]:
    sheet = _without_totals(sheet, files)
    if (verdict := sheet.column("verdict")) is None:
        return {name for each in read_log(sheet, files, medium) if (name := files.find(each.file))}
    column = sheet.require(*FILE_HEADERS)
    names = NameIndex(files.contents)
    rows = {cells[column]: number for number, cells in reversed(sheet.rows) if not is_unknown(cells[verdict])}
    return {name for typed, number in rows.items() if (name := names.find(typed, f"{sheet.title}, row {number}"))}


def answers_from_sheet(sheet: Sheet, segments: Segments, files: FileIndex) -> SegmentAnswers:
    """``files`` includes the skipped ones, whose verdicts are set aside."""
    sheet = _without_totals(sheet, files)
    if sheet.column("verdict") is not None:
        return _numbered_verdicts(sheet, segments, files)
    verdicts = read_log(sheet, files, segments.medium)
    if verdicts and not any(files.find(verdict.file) for verdict in verdicts):
        raise InputError(
            f"No verdict in {sheet.title} is about these files: it names {name_some({v.file.name for v in verdicts})}. "
            "Use it with the files that were checked."
        )
    return answer_segments(segments, files, verdicts)
