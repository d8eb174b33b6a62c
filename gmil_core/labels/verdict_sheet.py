"""Verdicts from a sheet: `file,segment,verdict`, an exported table of segments or candidates, or the app's log."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import (
    FILE_HEADERS,
    Row,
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
from gmil_core.labels.local_labels import Within
from gmil_core.labels.sheet import names_a_species
from gmil_core.labels.species_names import name_key
from gmil_core.labels.text import NO, YES, yes_or_no
from gmil_core.labels.verdict_log import read_log
from gmil_core.labels.verdicts import SegmentAnswers, answer_segments, latest_by_stretch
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


def lists_stretches(sheet: Sheet) -> bool:
    """As a table of candidates does."""
    return sheet.column("segment") is None and None not in map(sheet.column, ("verdict", "start_s", "end_s"))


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
        return _answered(replace(sheet, rows=own))
    if len(answered := species_answered(sheet)) > 1:
        raise InputError(
            f"{sheet.title} has verdicts on {name_some(answered)}, and none of them is the target. "
            "Name one with --target, as it is called there."
        )
    return _answered(sheet)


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
    if lists_stretches(sheet):
        return _candidates_for(sheet, target, alone=alone)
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


def _settled_rows(sheet: Sheet, files: FileIndex) -> Iterator[tuple[Row, str, int]]:
    """Those that say yes or no, each with its file and its verdict."""
    file_column = sheet.require(*FILE_HEADERS)
    verdict_column = sheet.require("verdict")
    names = NameIndex(files.contents)
    for number, cells in sheet.rows:
        typed = cells[file_column]
        text = cells[verdict_column]
        where = f"{sheet.title}, row {number}"
        if is_unknown(text) or text.casefold() == "unsure":
            continue
        if (verdict := yes_or_no(text)) is None:
            raise InputError(f"{where}: '{text}' is not a verdict. Write 1 or 0, or leave it blank if unchecked.")
        if (name := names.find(typed, where)) is None:
            raise InputError(f"{where}: there is no file '{typed}'. Correct the name, or delete the row.")
        yield (number, cells), name, verdict


def _listed_stretches(sheet: Sheet, files: FileIndex) -> dict[tuple[str, float, float], int]:
    columns = (sheet.require("start_s"), sheet.require("end_s"))
    first: dict[tuple[str, float, float], tuple[int, int]] = {}
    for (number, cells), name, verdict in _settled_rows(sheet, files):
        start, end = (to_number(cells[column]) for column in columns)
        if start is None or end is None or not 0 <= start < end:
            raise InputError(f"{sheet.title}, row {number}: start_s and end_s must be seconds, the smaller first.")
        row, earlier = first.setdefault((name, start, end), (number, verdict))
        if earlier != verdict:
            raise InputError(f"{sheet.title}, rows {row} and {number}, disagree about one stretch. Keep one.")
    return {stretch: verdict for stretch, (_, verdict) in first.items()}


def stretches_from_sheet(sheet: Sheet, files: FileIndex, medium: Medium) -> Within:
    """Its verdicts on stretches, as their labels."""
    sheet = _without_totals(sheet, files)
    answers = {}
    if lists_stretches(sheet):
        if not medium.in_sequence:
            raise InputError(f"{sheet.title} has verdicts on stretches of time, which a {medium.noun} does not have.")
        answers = _listed_stretches(sheet, files)
    elif sheet.column("verdict") is None:
        answers = {key: each.answer for key, each in latest_by_stretch(read_log(sheet, files, medium), files).items()}
    labels = {1: YES, 0: NO}
    return {(name, (start, end)): labels[said] for (name, start, end), said in answers.items() if said in labels}


def _numbered_verdicts(sheet: Sheet, segments: Segments, files: FileIndex) -> SegmentAnswers:
    segment_column = sheet.require("segment")
    numbers = {name: file for file, name in enumerate(segments.names)}
    sizes = segments.sizes
    answers = no_verdicts(segments)
    first_row: dict[int, int] = {}
    skipped = 0
    for (number, cells), name, verdict in _settled_rows(sheet, files):
        segment_text = cells[segment_column]
        where = f"{sheet.title}, row {number}"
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
    if lists_stretches(sheet):
        return SegmentAnswers(no_verdicts(segments), 0)
    if sheet.column("verdict") is not None:
        return _numbered_verdicts(sheet, segments, files)
    verdicts = read_log(sheet, files, segments.medium)
    if verdicts and not any(files.find(verdict.file) for verdict in verdicts):
        raise InputError(
            f"No verdict in {sheet.title} is about these files: it names {name_some({v.file.name for v in verdicts})}. "
            "Use it with the files that were checked."
        )
    return answer_segments(segments, files, verdicts)
