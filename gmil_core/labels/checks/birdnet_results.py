"""BirdNET-Analyzer's results, in any of its forms, as one table. They are candidates, and never labels."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import FILE_HEADERS, check_size, decode, find_column
from gmil_core.formats.column_values import clean_texts, to_numbers
from gmil_core.formats.columns import ColumnSheet, read_columns
from gmil_core.labels.given_files import Given
from gmil_core.labels.places import clock_seconds
from gmil_core.media.audio.annotations.events import END_HEADERS, RAVEN_FILE_HEADERS, START_HEADERS
from gmil_core.media.audio.annotations.marked_tables import AUDACITY_LINE
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.zips import texts_in_zip
from gmil_core.media.truth import stem_that_fits
from gmil_core.progress import Progress, silent

SUFFIXES = (".txt", ".tsv", ".csv", ".xlsx", ".parquet")
NAMES = ("common", "scientific", "code")
COLUMNS = ["recording", "start_s", "end_s", *NAMES, "confidence"]
CONFIDENCE_HEADERS = ("Confidence", "TOP1DIST", "MATCH RATIO")
COMMON_HEADERS = ("Common name", "TOP1MATCH", "TOP1MATCH*", "AUTO ID", "AUTO ID*", "species")
BOTH_NAMES = "species_name"  # `Turdus merula_Eurasian Blackbird`; earlier versions have a comma
AUDACITY_HEADER = f"Start (s)\tEnd (s)\t{BOTH_NAMES}\tConfidence\n"
NOTHING_HEARD = ("", "nocall", "NoID", "Noise")
# What it writes beside its results.
SIDE_FILE = re.compile(r"(analysis_params|analyze-params)\.csv$|\.list\.txt$", re.IGNORECASE)
OWN_ENDING = re.compile(r"\.birdnet\.[^/]*$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class BirdnetResults:
    """``table`` has the COLUMNS, with each recording as the results name it and its seconds as it plays."""

    title: str
    table: pd.DataFrame
    notes: Sequence[str] = ()


def _is_header(cells: Sequence[str]) -> bool:
    wanted = (CONFIDENCE_HEADERS, (*START_HEADERS, "OFFSET"), (*COMMON_HEADERS, "Scientific name", BOTH_NAMES))
    return len(cells) >= len(wanted) and all(find_column(cells, names) is not None for names in wanted)


def _parquet_sheet(title: str, content: bytes) -> ColumnSheet:
    try:
        file = pq.ParquetFile(io.BytesIO(content))
        check_size(f"{title}, unpacked,", file.metadata.num_rows * 100, limits.SHEET_BYTES)  # as its rows are in a CSV
        table = file.read()
        texts = [pc.fill_null(cells.cast(pa.string()), "") for cells in table.columns]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{title} is not a whole Parquet file. Run BirdNET again, or give another form.") from error
    return ColumnSheet(title, table.column_names, pa.table(texts, table.column_names), np.arange(len(table)) + 1)


def _sheet(title: str, content: bytes) -> ColumnSheet:
    if content.startswith(b"PAR1"):
        return _parquet_sheet(title, content)
    expected = "BirdNET's start, species and confidence"
    first = content[:200].replace(b"\0", b"").decode("ascii", "ignore").strip().partition("\n")[0].strip()
    if not AUDACITY_LINE.fullmatch(first.replace('"', "")):
        return read_columns(content, title, _is_header, expected)
    if first.count("\t") < 3:
        raise InputError(f"{title} has labels with no confidence. What a person marked goes on the Data page.")
    sheet = read_columns((AUDACITY_HEADER + decode(content, title)).encode(), title, _is_header, expected)
    return replace(sheet, row_numbers=sheet.row_numbers - 1)


def _numbers(sheet: ColumnSheet, headers: Sequence[str]) -> Array:
    cells = sheet.cells(column := sheet.require(*headers))
    numbers = np.array(to_numbers(cells))
    on_clock = np.flatnonzero(np.isnan(numbers))  # the `birdnet` package writes 00:00:03.00
    numbers[on_clock] = [clock_seconds(text) for text in clean_texts(cells.take(on_clock))]
    if len(bad := np.flatnonzero(np.isnan(numbers))):
        raise InputError(
            f"{sheet.where(bad[0])}: {sheet.header[column]} is '{cells[int(bad[0])].as_py()}', which is not a number. "
            "Give the results as BirdNET-Analyzer wrote them."
        )
    return numbers


def _texts(sheet: ColumnSheet, *headers: str) -> Array:
    column = sheet.column(*headers)
    return np.full(len(sheet), "", object) if column is None else clean_texts(sheet.cells(column))


def _times(sheet: ColumnSheet) -> tuple[Array, Array]:
    if sheet.column("IN FILE") is not None:
        start = _numbers(sheet, ["OFFSET"])
        length = _numbers(sheet, ["DURATION"])
    else:
        start = _numbers(sheet, START_HEADERS)
        length = _numbers(sheet, END_HEADERS) - start
        if sheet.column("File Offset (s)") is not None:  # a combined Raven table's times run on from file to file
            start = _numbers(sheet, ["File Offset (s)"])
    # To hundredths, so that the forms agree.
    start, end = np.round([start, start + length], 2)
    if len(bad := np.flatnonzero((start < 0) | (end < start))):
        raise InputError(f"{sheet.where(bad[0])}: {start[bad[0]]:g} to {end[bad[0]]:g} s is not a stretch. Mend it.")
    return start, end


def _names(sheet: ColumnSheet) -> tuple[Array, Array]:
    """The common ones, or else the scientific; and the scientific."""
    common = _texts(sheet, *COMMON_HEADERS)
    scientific = _texts(sheet, "Scientific name")
    if sheet.column(BOTH_NAMES) is not None:
        parts = [re.split(r"_|,\s", both, maxsplit=1) for both in _texts(sheet, BOTH_NAMES)]
        scientific, common = (np.array([each[at] for each in parts], object) for at in (0, -1))
    return np.where(common == "", scientific, common), scientific


def _recordings(sheet: ColumnSheet, title: str, index: NameIndex) -> Array:
    """By their paths; or, where those fit no file, by the name of a table that is about one recording."""
    paths = _texts(sheet, "IN FILE", *RAVEN_FILE_HEADERS, *FILE_HEADERS, "input")
    if sheet.column("IN FILE") is not None:
        folders = zip(_texts(sheet, "INDIR"), _texts(sheet, "FOLDER"), paths, strict=True)
        paths = np.array(["/".join(filter(None, parts)) for parts in folders], object)
    if len(distinct := set(paths)) != 1 or index.fits(path := distinct.pop()):
        return paths
    stem = OWN_ENDING.sub("", title)
    if not (own := (stem if index.fits(stem) else stem_that_fits(title, index)) or path or (stem != title and stem)):
        raise InputError(
            f"{sheet.title} does not say which recordings it is about. Name it after its one recording, "
            "or give the results as CSV or Raven tables."
        )
    return np.full(len(sheet), own, object)


def _columns(sheet: ColumnSheet, title: str, index: NameIndex) -> list[Array]:
    start, end = _times(sheet)
    common, scientific = _names(sheet)
    rest = (_texts(sheet, "Species Code"), _numbers(sheet, CONFIDENCE_HEADERS).round(4))
    heard = ~np.isin(common, NOTHING_HEARD) & (start < end)
    return [each[heard] for each in (_recordings(sheet, title, index), start, end, common, scientific, *rest)]


def _tables(given: Iterable[Given]) -> list[tuple[str, bytes]]:
    """Each by its path, as far as that is known."""
    tables: list[tuple[str, bytes]] = []
    for title, content in given:
        if not isinstance(content, bytes):
            tables += ((f"{title}/{name}", text) for name, text in content.items())
        elif title.casefold().endswith(".zip"):
            tables += texts_in_zip(content, PurePosixPath(title).name, SUFFIXES).items()
        else:
            tables.append((title, content))
    return [(title, content) for title, content in tables if content.strip() and not SIDE_FILE.search(title)]


def read_results(given: Sequence[Given], names: Iterable[str], progress: Progress = silent) -> BirdnetResults:
    """Of files, folders and ZIPs, for recordings of these ``names``. One bad table does not stop the others."""
    title = PurePosixPath(given[0][0]).name + (f" and {len(given) - 1:,} more" if len(given) > 1 else "")
    tables = _tables(given)
    check_size(title, sum(len(content) for _, content in tables), limits.SHEET_BYTES)
    index = NameIndex(names)
    read = []
    refused = []
    answered = []
    for done, (name, content) in enumerate(tables):
        progress("Reading the tables", done / len(tables))
        try:
            sheet = _sheet(PurePosixPath(name).name, content)
            read.append(_columns(sheet, name, index))
            if any(_texts(sheet, "verdict")):
                answered.append(sheet.title)
        except InputError as error:
            refused.append((PurePosixPath(name).name, error))
    reason = refused[0][1] if refused else None
    if not any(len(columns[0]) for columns in read):
        raise reason or InputError(f"{title} holds no detections by BirdNET. Check that it is the right one.")
    table = pd.DataFrame(dict(zip(COLUMNS, map(np.concatenate, zip(*read, strict=True)), strict=True)))
    notes = [f"Not read: {count_of(len(refused), 'file')} ({name_some(dict(refused))}). {reason}"] if refused else []
    if answered:
        notes.append(f"Not read: the verdicts in {name_some(answered)}. Its rows are taken as unchecked.")
    return BirdnetResults(title, table.astype(dict.fromkeys(["recording", *NAMES], "category")), notes)
