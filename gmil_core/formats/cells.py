"""Any sheet as rows of text: whatever its encoding, separator or title rows."""

from __future__ import annotations

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet

from gmil_core import limits
from gmil_core.errors import InputError, name_some

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
WORKBOOK_START = b"PK\x03\x04"
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
UNKNOWN_WORDS = {"", "?", "na", "n/a", "#n/a", "nan"}
SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
FILE_HEADERS = ("file", "filename", "filepath", "path", "recording", "image", "photo", "bag", "audiofile", "soundfile")
# Spreadsheets run a cell that starts so. A leading apostrophe keeps it text; `unguard` takes it off.
FORMULA = re.compile(r"'*[=+\-@\t\r]")

IsHeader = Callable[[Sequence[str]], bool]
Row = tuple[int, list[str]]


def guard(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def clean(cell: str) -> str:
    return unguard(unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff\x1a"))


def is_unknown(text: str) -> bool:
    return text.strip().casefold() in UNKNOWN_WORDS


def header_key(cell: str) -> str:
    """`File Name`, `file_name` and `filename` are one header."""
    return re.sub(r"[\s_.\-]", "", clean(cell).casefold())


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The column with the earliest of ``names``."""
    keys = [header_key(cell) for cell in header]
    return next((keys.index(key) for name in names if (key := header_key(name)) in keys), None)


def to_number(cell: str) -> float | None:
    """A finite number with a decimal point or comma, else None."""
    text = cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", text) else None


@dataclass(frozen=True)
class Sheet:
    """A header, and rows of as many cells, each with the number that a spreadsheet shows beside it."""

    title: str
    header: list[str]
    rows: list[Row]

    def column(self, *names: str) -> int | None:
        found = find_column(self.header, names)
        if found is not None and sum(header_key(cell) == header_key(self.header[found]) for cell in self.header) > 1:
            raise InputError(f"{self.title} has two columns named '{self.header[found]}'. Rename or remove one.")
        return found

    def require(self, *names: str) -> int:
        found = self.column(*names)
        if found is None:
            raise InputError(
                f"{self.title} has no column '{names[0]}'. Its columns are {name_some(self.header, 12)}: "
                "name one of them, or add the column."
            )
        return found


def read_bytes(path: Path, limit: int = limits.SHEET_BYTES) -> bytes:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    check_size(path.name, path.stat().st_size, limit)
    return path.read_bytes()


def check_size(title: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{title} is {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB. Split it up.")


def decode(content: bytes, title: str) -> str:
    refusal = f"{title} is not a text sheet or an .xlsx workbook. Save it as CSV (UTF-8) or .xlsx."
    # DOS ends a file with Ctrl-Z, which chardet takes for binary. The only accent may be in the last row.
    found = chardet.detect(content.rstrip(b"\x1a\r\n"), include_encodings=ENCODINGS, max_bytes=len(content) + 1)
    if found["encoding"] is None:
        raise InputError(refusal)
    try:
        text = content.decode(found["encoding"])
    except UnicodeDecodeError as error:
        raise InputError(refusal) from error
    if "\0" in text:
        raise InputError(refusal)
    return text.rstrip("\x1a")


def text_rows(text: str, separator: str, title: str) -> Iterator[Row]:
    number = 0
    try:
        lines = (line[0] for line in LINE.finditer(text))  # StringIO would copy the text, at four bytes a character
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(f"{title}, row {number + 1}, cannot be read. Look there for an unclosed quote.") from error


def _workbook_cell(value: object, number_format: str) -> str:
    if isinstance(value, datetime.datetime | datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in number_format:
            return f"{100 * value:.10g}%"
        if re.fullmatch("0+", number_format) and value == int(value):
            return f"{int(value):0{len(number_format)}d}"
    return "" if value is None else str(value)


def _workbook_tabs(content: bytes, title: str) -> list[list[Row]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(f"{title}, unpacked,", sum(entry.file_size for entry in archive.infolist()), limits.TABLE_BYTES)
        tabs = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        for tab in tabs:
            tab.reset_dimensions()  # some programs write a wrong size
        return [
            [
                (number, [_workbook_cell(cell.value, cell.number_format or "") for cell in cells])
                for number, cells in enumerate(tab.iter_rows(), 1)
            ]
            for tab in tabs
        ]
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for damaged files
        raise InputError(f"{title} is not a readable .xlsx workbook. Save it again as .xlsx or CSV.") from error


def _skip_to_header(rows: Iterator[Row], is_header: IsHeader) -> Row | None:
    return next((row for row in islice(rows, HEADER_SEARCH_ROWS) if is_header(row[1])), None)


def _no_header(title: str, expected: str) -> InputError:
    return InputError(f"{title} has no header row with {expected}. Add one above the data.")


def separator_and_header(text: str, title: str, is_header: IsHeader, expected: str) -> tuple[str, Row]:
    """The separator that gives the widest header, and that header."""
    if not text or text.isspace():
        raise InputError(f"{title} is empty. It needs {expected}.")
    candidates = [
        (separator, header)
        for separator in SEPARATORS
        if (header := _skip_to_header(text_rows(text, separator, title), is_header))
    ]
    if not candidates:
        raise _no_header(title, expected)
    return max(candidates, key=lambda candidate: len(candidate[1][1]))


def rows_from_header(content: bytes, title: str, is_header: IsHeader, expected: str) -> tuple[Row, Iterator[Row]]:
    """The header row, and the rows after it as they stand. ``expected`` describes the header for messages."""
    if content.startswith(WORKBOOK_START):
        for tab in _workbook_tabs(content, title):
            rows = iter(tab)
            if header := _skip_to_header(rows, is_header):
                return header, rows
        raise _no_header(title, expected)
    text = decode(content, title)
    separator, header = separator_and_header(text, title, is_header, expected)
    return header, islice(text_rows(text, separator, title), header[0], None)


def too_many_cells(title: str, number: int, cells: int, headers: int) -> InputError:
    return InputError(
        f"{title}, row {number}, has {cells} cells under {headers} headers. "
        "Put quotes around any value that holds the separator."
    )


def filled_rows(rows: Iterable[Row], header: Sequence[str], title: str) -> Iterator[Row]:
    """Rows as wide as the header, leaving out empty rows and repeats of the header."""
    width = len(header)
    for number, cells in rows:
        if not any(cell.strip() for cell in cells) or cells == header:
            continue
        if any(cell.strip() for cell in cells[width:]):
            raise too_many_cells(title, number, len(cells), width)
        yield number, cells[:width] + [""] * (width - len(cells))


def read_sheet(content: bytes, title: str, is_header: IsHeader, expected: str) -> Sheet:
    check_size(title, len(content), limits.SHEET_BYTES)
    (_, header), rest = rows_from_header(content, title, is_header, expected)
    rows = [(number, [clean(cell) for cell in cells]) for number, cells in filled_rows(rest, header, title)]
    for number, cells in rows:
        # A quote left open swallows the rows below it, which then look like the lines of one cell.
        for cell in cells:
            lines = cell.splitlines()[1:]
            if lines and any(all(Counter(line)[mark] == len(header) - 1 for line in lines) for mark in SEPARATORS):
                raise InputError(f"{title}, row {number}, has a quote that is not closed. Close or remove it.")
    return Sheet(title, [clean(cell) for cell in header], rows)


def has_file_column(cells: Sequence[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) >= 2 and find_column(cells, FILE_HEADERS) is not None
