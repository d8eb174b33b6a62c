"""What a sheet's cells and headers mean, and finding its header under any title rows. `columns` reads the rest."""

from __future__ import annotations

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gmil_core import limits
from gmil_core.errors import InputError, name_some, sizes_in_words
from gmil_core.formats.encodings import encoding_of

WORKBOOK_START = b"PK\x03\x04"
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
UNKNOWN_WORDS = {"", "?", "na", "n/a", "#n/a", "nan"}
SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
NUMBER_SIGNS = str.maketrans(",\N{FULLWIDTH FULL STOP}\N{MINUS SIGN}", "..-")
FILE_HEADERS = ("file", "filename", "filepath", "path", "recording", "image", "photo", "bag", "audiofile", "soundfile")
# Spreadsheets run a cell that starts so. A leading apostrophe keeps it text; `unguard` takes it off.
FORMULA = re.compile(r"'*[=+\-@\t\r]")

IsHeader = Callable[[Sequence[str]], bool]
Row = tuple[int, list[str]]
FindHeader = Callable[[Sequence[Row]], Row | None]  # among the first rows


def guard(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def clean(cell: str) -> str:
    return unguard(unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff\x1a"))


def is_unknown(text: str) -> bool:
    return text.strip().casefold() in UNKNOWN_WORDS


def spelling_key(name: str) -> str:
    """`Tawny owl`, `TAWNY  OWL.` and the same in full-width letters are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def header_key(cell: str) -> str:
    """`File Name`, `file_name` and `filename` are one header."""
    return re.sub(r"[\s_.\-]", "", clean(cell).casefold())


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The column with the earliest of ``names``."""
    keys = [header_key(cell) for cell in header]
    return next((keys.index(key) for name in names if (key := header_key(name)) in keys), None)


def to_number(cell: str) -> float | None:
    """A finite number with a decimal point or comma, else None."""
    text = cell.strip().translate(NUMBER_SIGNS)
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", text) else None


@dataclass(frozen=True)
class Headed:
    title: str
    header: list[str]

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


@dataclass(frozen=True)
class Sheet(Headed):
    """A header, and rows of as many cells, each with the number that a spreadsheet shows beside it."""

    rows: list[Row]


def read_bytes(path: Path, limit: int = limits.SHEET_BYTES) -> bytes:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    check_size(path.name, path.stat().st_size, limit)
    return path.read_bytes()


def check_size(title: str, size: int, limit: int) -> None:
    if size > limit:
        found, allowed = sizes_in_words(size, limit)
        raise InputError(f"{title} is {found}; the limit is {allowed}. Split it up.")


def text_and_encoding(content: bytes, title: str) -> tuple[str, str]:
    refusal = f"{title} is not a text sheet or an .xlsx workbook. Save it as CSV (UTF-8) or .xlsx."
    if 0 < content.count(b"\0") < len(content) / 20:  # too few for UTF-16
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        refusal += f" If it is text, remove the NUL character from line {line}."
    if (encoding := encoding_of(content)) is None:
        raise InputError(refusal)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(refusal) from error
    if "\0" in text:
        raise InputError(refusal)
    return text.rstrip("\x1a"), encoding


def decode(content: bytes, title: str) -> str:
    return text_and_encoding(content, title)[0]


def _unclosed_quote(title: str, number: int) -> InputError:
    return InputError(f"{title}, row {number}, has a quote that is not closed. Close or remove it.")


def text_rows(text: str, separator: str, title: str, *, quotes_must_close: bool = True) -> Iterator[Row]:
    number = 0
    ended = []

    def lines() -> Iterator[str]:
        yield from (line[0] for line in LINE.finditer(text))  # StringIO would copy the text, at four bytes a character
        ended.append(True)

    try:
        for number, cells in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True), 1):
            # Only within a quote does the reader look past a row's last line.
            if ended and quotes_must_close and re.search(r"[\r\n]\s*\S", cells[-1]):
                raise _unclosed_quote(title, number)
            yield number, cells
    except csv.Error as error:
        raise InputError(f"{title}, row {number + 1}, cannot be read. Look there for an unclosed quote.") from error


def refuse_swallowed_rows(cell: str, width: int, title: str, number: int) -> None:
    """Two stray quotes swallow the rows between them, which then look like the lines of one cell."""
    lines = cell.splitlines()[1:]
    if lines and any(all(line.count(mark) == width - 1 for line in lines) for mark in SEPARATORS):
        raise _unclosed_quote(title, number)


def _workbook_cell(value: object, number_format: str) -> str:
    if isinstance(value, datetime.datetime | datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in number_format:
            return f"{100 * value:.10g}%"
        if re.fullmatch("0+", number_format) and value == int(value):
            return f"{int(value):0{len(number_format)}d}"
    return "" if value is None else str(value)


def workbook_tabs(content: bytes, title: str) -> dict[str, list[Row]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(f"{title}, unpacked,", sum(entry.file_size for entry in archive.infolist()), limits.TABLE_BYTES)
        tabs = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        for tab in tabs:
            tab.reset_dimensions()  # some programs write a wrong size
        return {
            tab.title: [
                (number, [_workbook_cell(cell.value, cell.number_format or "") for cell in cells])
                for number, cells in enumerate(tab.iter_rows(), 1)
            ]
            for tab in tabs
        }
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for damaged files
        raise InputError(f"{title} is not a readable .xlsx workbook. Save it again as .xlsx or CSV.") from error


def first_row_that(is_header: IsHeader) -> FindHeader:
    return lambda top: next((row for row in top if is_header(row[1])), None)


def no_header(title: str, expected: str) -> InputError:
    return InputError(f"{title} has no header row with {expected}. Add one above the data.")


def separator_and_header(text: str, title: str, finders: Sequence[FindHeader], expected: str) -> tuple[str, Row]:
    """The separator that gives the widest header, and that header, by the first finder to find any."""
    if not text or text.isspace():
        raise InputError(f"{title} is empty. It needs {expected}.")
    tops: dict[str, list[Row]] = {separator: [] for separator in SEPARATORS}
    errors = []
    for separator, top in tops.items():
        try:
            top.extend(islice(text_rows(text, separator, title, quotes_must_close=False), HEADER_SEARCH_ROWS))
        except InputError as error:  # the separator may be the wrong one, or the header may lie above
            errors.append(error)
    for find in finders:
        if candidates := [(separator, header) for separator, top in tops.items() if (header := find(top))]:
            return max(candidates, key=lambda candidate: len(candidate[1][1]))
    raise errors[0] if errors else no_header(title, expected)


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


def has_file_column(cells: Sequence[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) >= 2 and find_column(cells, FILE_HEADERS) is not None
