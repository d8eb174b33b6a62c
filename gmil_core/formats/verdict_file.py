"""Checked segments from a sheet: `file,segment,verdict`. An exported segment table is such a sheet."""

from __future__ import annotations

from collections.abc import Mapping

from gmil_core.errors import InputError
from gmil_core.formats.cells import FILE_HEADERS, Sheet, find_column, has_file_column, read_sheet, to_number
from gmil_core.formats.label_text import is_unknown, yes_or_no
from gmil_core.formats.names import NameIndex


def read_verdict_sheet(content: bytes, title: str) -> Sheet:
    def is_header(cells: list[str]) -> bool:
        return has_file_column(cells) and find_column(cells, ["verdict"]) is not None

    return read_sheet(content, title, is_header, "the columns 'file', 'segment' and 'verdict'")  # type: ignore[arg-type]


def match_verdicts(sheet: Sheet, sizes: Mapping[str, int | None]) -> dict[tuple[str, int], tuple[int, int]]:
    """(file, segment) to its verdict and its row's place in the sheet. A size of None marks a skipped file."""
    columns = sheet.require(*FILE_HEADERS), sheet.require("segment"), sheet.require("verdict")
    index, found = NameIndex(sizes), dict[tuple[str, int], tuple[int, int]]()
    for place, (number, cells) in enumerate(sheet.rows):
        (typed, segment_text, text), where = (cells[column] for column in columns), f"{sheet.title}, row {number}"
        if is_unknown(text) or text.casefold() == "unsure":
            continue
        if (verdict := yes_or_no(text)) is None:
            raise InputError(f"{where}: '{text}' is not a verdict. Write 1 or 0, or leave it blank if unchecked.")
        if (name := index.find(typed, where)) is None:
            raise InputError(f"{where}: there is no file '{typed}'. Correct the name, or delete the row.")
        if (size := sizes[name]) is None:
            continue
        segment = to_number(segment_text)
        if segment is None or segment != int(segment) or not 0 <= segment < size:
            raise InputError(
                f"{where}: '{name}' has {size} segments, counted from 0, and none is '{segment_text}'. "
                "Cut the files as they were cut when they were checked."
            )
        earlier, first = found.setdefault((name, int(segment)), (verdict, place))
        if earlier != verdict:
            raise InputError(
                f"{sheet.title}, rows {sheet.rows[first][0]} and {number}, disagree about one segment. Keep one."
            )
    return found
