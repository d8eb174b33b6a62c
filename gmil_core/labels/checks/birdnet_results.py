"""BirdNET-Analyzer's results, in any of its forms, as one table. They are candidates, and never labels."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import FILE_HEADERS, WORKBOOK_START, check_size, decode, find_column
from gmil_core.formats.column_values import clean_texts, to_numbers
from gmil_core.formats.columns import ColumnSheet, read_columns
from gmil_core.labels.places import clock_seconds
from gmil_core.media.audio.annotations.events import END_HEADERS, RAVEN_FILE_HEADERS, START_HEADERS
from gmil_core.media.audio.annotations.marked_tables import AUDACITY_LINE
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.zips import unpack_zip
from gmil_core.media.truth import stem_that_fits, truth_files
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


PART_BYTES = 2**22  # a longer table is read in parts, so that memory does not grow with it
PART_ROWS = 50_000
LARGEST_BYTES = 2 * 10**9
SCHEMA = pa.schema([(name, pa.string() if name in ("recording", *NAMES) else pa.float64()) for name in COLUMNS])

GivenTable = tuple[str, bytes | Path]  # a file by its path as far as that is known, or a folder on disk


@dataclass(frozen=True, eq=False)
class BirdnetResults:
    """``parquet`` has the COLUMNS, with each recording as the results name it and its seconds as it plays."""

    title: str
    parquet: bytes
    notes: Sequence[str] = ()

    @classmethod
    def of_parts(cls, title: str, parts: Iterable[pd.DataFrame]) -> BirdnetResults:
        waiting: list[pa.Table] = []
        with pq.ParquetWriter(packed := io.BytesIO(), SCHEMA, compression="zstd") as writer:
            for part in chain(parts, [None]):
                if part is not None and len(part):
                    waiting.append(pa.Table.from_pandas(part, SCHEMA, preserve_index=False))
                if waiting and (part is None or len(waiting) >= 1000 or sum(map(len, waiting)) >= PART_ROWS):
                    writer.write_table(pa.concat_tables(waiting).combine_chunks())
                    waiting.clear()
        return cls(title, packed.getvalue())

    def __len__(self) -> int:
        return int(pq.read_metadata(pa.BufferReader(self.parquet)).num_rows)

    def parts(self, columns: Sequence[str], common: Collection[str] | None = None) -> Iterator[pd.DataFrame]:
        """Of all species, or of those with these ``common`` names."""
        file = pq.ParquetFile(pa.BufferReader(self.parquet), read_dictionary=["recording", *NAMES])
        for batch in file.iter_batches(PART_ROWS, columns=columns, use_threads=False):
            part = batch.to_pandas(ignore_metadata=True)
            yield part if common is None else part[part.common.isin(common)]

    @cached_property
    def recordings(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts(["recording"]) for name in part.recording.unique()))


def _is_header(cells: Sequence[str]) -> bool:
    wanted = (CONFIDENCE_HEADERS, (*START_HEADERS, "OFFSET"), (*COMMON_HEADERS, "Scientific name", BOTH_NAMES))
    return len(cells) >= len(wanted) and all(find_column(cells, names) is not None for names in wanted)


def _parquet_sheets(title: str, stream: IO[bytes]) -> Iterator[ColumnSheet]:
    try:
        file = pq.ParquetFile(stream)
        check_size(f"{title}, unpacked,", file.metadata.num_rows * 100, LARGEST_BYTES)  # as its rows are in a CSV
        done = 0
        for batch in file.iter_batches(PART_ROWS):
            texts = pa.table([pc.fill_null(cells.cast(pa.string()), "") for cells in batch.columns], batch.column_names)
            yield ColumnSheet(title, batch.column_names, texts, np.arange(len(batch)) + done + 1)
            done += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{title} is not a whole Parquet file. Run BirdNET again, or give another form.") from error


def _sheet(title: str, content: bytes) -> ColumnSheet:
    expected = "BirdNET's start, species and confidence"
    first = content[:200].replace(b"\0", b"").decode("ascii", "ignore").strip().partition("\n")[0].strip()
    if not AUDACITY_LINE.fullmatch(first.replace('"', "")):
        return read_columns(content, title, _is_header, expected)
    if first.count("\t") < 3:
        raise InputError(f"{title} has labels with no confidence. What a person marked goes on the Data page.")
    sheet = read_columns((AUDACITY_HEADER + decode(content, title)).encode(), title, _is_header, expected)
    return replace(sheet, row_numbers=sheet.row_numbers - 1)


def _sheets(title: str, stream: IO[bytes], size: int) -> Iterator[ColumnSheet]:
    """One table, in parts."""
    start = stream.read(200)
    stream.seek(0)
    if start.startswith(b"PAR1"):
        yield from _parquet_sheets(title, stream)
    elif size <= PART_BYTES or b"\0" in start or start.startswith(WORKBOOK_START):  # these have no lines to cut at
        check_size(title, size, limits.SHEET_BYTES)
        if (content := stream.read()).strip():
            yield _sheet(title, content)
    else:
        lines = stream.readlines(PART_BYTES)
        yield (first := _sheet(title, b"".join(lines)))
        head = lines[: first.row_numbers[0] - 1] if len(first) else lines
        passed = len(lines) - len(head)
        while lines := stream.readlines(PART_BYTES):
            part = _sheet(title, b"".join(head + lines))
            yield replace(part, row_numbers=part.row_numbers + passed)
            passed += len(lines)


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


def _tables(given: Iterable[GivenTable], scratch: Path) -> list[tuple[str, bytes | Path, int]]:
    """Each by its path, with its size."""
    tables: list[GivenTable] = []
    for number, (title, content) in enumerate(given):
        if isinstance(content, Path) and not content.exists():
            raise InputError(f"There is no file or folder {content}. Check the path.")
        if title.casefold().endswith(".zip"):
            archive = content if isinstance(content, Path) else io.BytesIO(content)
            unpack_zip(archive, PurePosixPath(title).name, content := scratch / str(number), durable=False)
            content.mkdir(exist_ok=True)
            tables += truth_files(content, SUFFIXES).items()
        elif isinstance(content, Path) and content.is_dir():
            tables += ((f"{title}/{name}", path) for name, path in truth_files(content, SUFFIXES).items())
        else:
            tables.append((title, content))
    return [
        (title, content, content.stat().st_size if isinstance(content, Path) else len(content))
        for title, content in tables
        if not SIDE_FILE.search(title)
    ]


def on_disk(path: Path) -> GivenTable:
    return path.absolute().as_posix(), path


def read_results(given: Sequence[GivenTable], names: Iterable[str], progress: Progress = silent) -> BirdnetResults:
    """Of files, folders and ZIPs, for recordings of these ``names``. One bad table does not stop the others."""
    title = PurePosixPath(given[0][0]).name + (f" and {len(given) - 1:,} more" if len(given) > 1 else "")
    index = NameIndex(names)
    refused: dict[str, InputError] = {}
    answered = set()

    def parts(tables: Sequence[tuple[str, bytes | Path, int]]) -> Iterator[pd.DataFrame]:
        check_size(title, total := sum(size for *_, size in tables), LARGEST_BYTES)
        done = 0
        for name, content, size in tables:
            is_begun = False
            with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
                try:
                    for sheet in _sheets(PurePosixPath(name).name, stream, size):
                        progress("Reading the tables", (done + stream.tell()) / total)
                        yield pd.DataFrame(dict(zip(COLUMNS, _columns(sheet, name, index), strict=True)))
                        is_begun = True
                        if any(_texts(sheet, "verdict")):
                            answered.add(sheet.title)
                except InputError as error:
                    if is_begun:  # half a table would pass for the whole
                        raise
                    refused[PurePosixPath(name).name] = error
            done += size

    with TemporaryDirectory() as scratch:
        results = BirdnetResults.of_parts(title, parts(_tables(given, Path(scratch))))
    reason = next(iter(refused.values()), None)
    if not len(results):
        raise reason or InputError(f"{title} holds no detections by BirdNET. Check that it is the right one.")
    notes = [f"Not read: {count_of(len(refused), 'file')} ({name_some(refused)}). {reason}"] if refused else []
    if answered:
        notes.append(f"Not read: the verdicts in {name_some(sorted(answered))}. Its rows are taken as unchecked.")
    return replace(results, notes=notes)
