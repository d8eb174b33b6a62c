"""Telling, from a file's first lines, whether a person marked its stretches or BirdNET did."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from gmil_core.errors import InputError
from gmil_core.formats.cells import FILE_HEADERS, find_column, header_key
from gmil_core.media.audio.annotations.events import RAVEN_FILE_HEADERS
from gmil_core.media.sources.file_names import has_media_suffix

BYTES_LOOKED_AT = 8192
LINES_LOOKED_AT = 12
NUMBER = r"\d*[.,]?\d+(?:[eE][+-]?\d+)?"
AUDACITY_LINE = re.compile(rf" *-?{NUMBER} *\t *-?{NUMBER} *(\t.*)?")
SCORED_LINE = re.compile(rf"{NUMBER}\t{NUMBER}\t[^\t]+\t[01][.,]\d+\s*")
BIRDNET_NAMES = ({"commonname", "speciescode"}, {"commonname", "scientificname"}, {"speciesname"})
BIRDNET_STARTS = {"begintime(s)", "start(s)", "start", "starttime", "starts", "offset"}
GUESSES = {"autoid", "autoid*", "top1match", "top1match*"}  # in Kaleidoscope's layout
OWN_CANDIDATES = {"starts", "scientificname", "confidence", "verdict"}  # as `gmil find` lists them


def _first_lines(content: bytes) -> list[str]:
    """Only their ASCII, which is the same in every encoding."""
    text = content[:BYTES_LOOKED_AT].replace(b"\0", b"").decode("ascii", "ignore")
    return [line for line in text.replace('"', "").splitlines() if line.strip(" \t\x1a")][:LINES_LOOKED_AT]


def _first_rows(content: bytes) -> list[list[str]]:
    return [[cell.strip() for cell in re.split(r"[,;\t|]", line)] for line in _first_lines(content)]


def has_headers(content: bytes, names: Iterable[str]) -> bool:
    wanted = set(map(header_key, names))
    return any(wanted <= set(map(header_key, cells)) for cells in _first_rows(content))


def is_marked_table(content: bytes, title: str) -> bool:
    """A Raven selection table, or Audacity labels. One with a column of files not by Raven is a sheet like others."""
    if not (lines := _first_lines(content)):
        return title.casefold().endswith(".txt")
    if AUDACITY_LINE.fullmatch(lines[0]):
        return True
    rows = _first_rows(content)
    header = next((cells for cells in rows if find_column(cells, ["Begin Time (s)"]) is not None), None)
    if header is None or find_column(header, FILE_HEADERS) is not None:
        return False
    below = (cell for cells in rows[rows.index(header) :] for cell in cells)
    return find_column(header, RAVEN_FILE_HEADERS) is not None or not any(map(has_media_suffix, below))


def birdnet_refusal(title: str) -> InputError:
    return InputError(
        f"{title} holds BirdNET's results or another program's guesses, which are candidates and never labels or "
        "truth. Add them under 'Files' on the Data page, or list them with `gmil find` and give that table, filled "
        "in, as verdicts. If a person has checked every row, delete the column of confidences."
    )


def is_birdnet_header(cells: Sequence[str]) -> bool:
    keys = set(map(header_key, cells))
    if keys >= OWN_CANDIDATES or (keys & GUESSES and not any(key.startswith("manualid") for key in keys)):
        return True
    return "confidence" in keys and bool(keys & BIRDNET_STARTS) and any(names <= keys for names in BIRDNET_NAMES)


def is_birdnet_results(content: bytes, title: str) -> bool:
    """In any of its forms as text. Its Audacity labels have a fourth cell, and are empty if it heard nothing."""
    if not (lines := _first_lines(content)):
        return "birdnet" in PurePosixPath(title).name.casefold()
    return bool(SCORED_LINE.fullmatch(lines[0])) or any(map(is_birdnet_header, _first_rows(content)))
