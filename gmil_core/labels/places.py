"""Rows that speak of a stretch of a recording, or of a point in a photo."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import MOST_LISTED, Message, Option
from gmil_core.formats.cells import header_key
from gmil_core.formats.column_values import are_unknown, coded, to_numbers
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.text import QuestionError
from gmil_core.media.sources.folders import medium_of

STRETCH = ("start_s", "end_s")
POINT = ("x", "y")
CLOCK = re.compile(r"\d+(:[0-5]\d){1,2}([.,]\d+)?")
FIRST_HOUR = re.compile(r"0?0(:[0-5]\d){2}([.,]\d+)?|\d+:[0-5]\d[.,]\d+")
MILLISECONDS = re.compile(r"ms[)\]]?$")
NOWHERE = -1.0
POINT_S = 0.001  # how long a moment that was marked in a recording is taken to last
ROWS_AT_A_TIME = 200_000
Place = tuple[float, ...]


def clock_seconds(text: str) -> float:
    """From minutes:seconds, or hours:minutes:seconds."""
    if not CLOCK.fullmatch(text):
        return np.nan
    return reduce(lambda total, part: 60 * total + float(part), text.replace(",", ".").split(":"), 0.0)


def _numbers(sheet: ColumnSheet, column: int, rows: Array, problems: list[str]) -> Array:
    cells = sheet.part(rows[0], rows[-1] + 1).cells(column).take(rows - rows[0])
    numbers = np.array(to_numbers(cells))
    blank = are_unknown(cells)
    if len(others := np.flatnonzero(np.isnan(numbers) & ~blank)):
        texts, codes = coded(cells.take(others))
        numbers[others] = np.array([clock_seconds(text) for text in texts])[codes]
    bad = np.flatnonzero(~(numbers >= 0) & ~blank)
    numbers[bad] = np.nan
    for at in bad[:MOST_LISTED].tolist():
        text = cells[at].as_py()
        problems.append(f"{sheet.where(rows[at])}: {sheet.header[column]} must be a number from 0 up, not '{text}'.")
    in_milliseconds = MILLISECONDS.search(header_key(sheet.header[column]))
    return np.where(blank, NOWHERE, numbers / (1000 if in_milliseconds else 1))


def _pair(
    sheet: ColumnSheet, roles: Mapping[str, Sequence[int]], pair: Sequence[str], rows: Array, problems: list[str]
) -> Array:
    columns = [column for role in pair for column in roles.get(role, [])]
    numbers = np.full((len(rows), 2), NOWHERE)
    for side, column in enumerate(columns):
        for start in range(0, len(rows), ROWS_AT_A_TIME):
            numbers[start : start + ROWS_AT_A_TIME, side] = _numbers(
                sheet, column, rows[start : start + ROWS_AT_A_TIME], problems
            )
    if len(half := np.flatnonzero((numbers[:, 0] < 0) != (numbers[:, 1] < 0))):
        names = " and ".join(sheet.header[column] for column in columns)
        if len(columns) == 1:
            raise QuestionError(
                Message(
                    f"{sheet.where(rows[half[0]])}, has only one of {' and '.join(pair)}: '{names}'. "
                    f"Choose the other, or none for both, with ",
                    Option("--column", f"{pair[1]}=NAME"),
                    ".",
                )
            )
        for row in rows[half[:MOST_LISTED]]:
            problems.append(f"{sheet.where(row)}, has only one of {names}. Fill in both, or neither.")
        numbers[half] = np.nan
    return numbers


def _place_columns(name: str) -> tuple[str, ...]:
    return tuple(medium.place_columns[:2]) if (medium := medium_of(name)) else ()


def read_places(
    sheet: ColumnSheet,
    roles: Mapping[str, Sequence[int]],
    rows: Array,
    files: Array,
    names: Sequence[str],
    problems: list[str],
) -> Array:
    """Two numbers for each of ``rows``: NOWHERE for the whole file, and NaN where it adds to the ``problems``.

    ``files`` are the rows' places in ``names``.
    """
    by_length = bool(roles.get("duration")) and not roles.get("end")
    places = np.full((len(rows), 2), NOWHERE)
    for columns, pair in ((STRETCH, ("start", "duration" if by_length else "end")), (POINT, POINT)):
        if not any(roles.get(role) for role in pair):
            continue
        numbers = _pair(sheet, roles, pair, rows, problems)
        placed = numbers[:, 0] >= 0
        fits = np.array([_place_columns(name) == columns for name in names], dtype=bool)
        if len(wrong := np.flatnonzero(placed & ~fits[files])):
            headers = " and ".join(sheet.header[column] for role in pair for column in roles[role])
            raise QuestionError(
                Message(
                    f"{sheet.where(rows[wrong[0]])}, has {headers}, which '{names[files[wrong[0]]]}' cannot have. "
                    f"Leave them blank, or choose none with ",
                    Option("--column", f"{pair[0]}=none"),
                    ".",
                )
            )
        if columns == STRETCH:
            if by_length:
                numbers[placed, 1] = numbers[placed].sum(axis=1).round(6)
            wrong = np.flatnonzero(placed & (numbers[:, 1] <= numbers[:, 0]))
            for row, (start, end) in zip(rows[wrong[:MOST_LISTED]], numbers[wrong], strict=False):
                problems.append(
                    f"{sheet.where(row)}, ends at {end:g}, which is not after its start at {start:g}. Correct it."
                )
            numbers[wrong] = np.nan
        given = (numbers != NOWHERE).any(axis=1)
        places[given] = numbers[given]
    return places


def overlap_any(files: Array, stretches: Array, others: Array) -> Array:
    """Which stretches share time with one of their file's that ``others`` flags."""
    if not others.any():
        return np.zeros(len(files), dtype=bool)
    starts, ends = (stretches + (files * (stretches.max() + 2))[:, None]).T  # the files, laid end to end
    order = np.argsort(starts[others])
    reach = np.maximum.accumulate(ends[others][order])
    before = np.searchsorted(starts[others][order], ends)
    return np.asarray((before > 0) & (reach[before - 1] > starts))


def stretches_around(spared: Iterable[Place]) -> list[Place]:
    """All of a recording but these stretches."""
    gaps: list[Place] = []
    reached = 0.0
    for start, end in sorted(spared):
        if start > reached:
            gaps.append((reached, start))
        reached = max(reached, end)
    return [*gaps, (reached, np.inf)]


def are_clips(files: Array, stretches: Array) -> bool:
    """Unlike events, clips have one length, and some follow one another with no gap."""
    lengths = stretches[:, 1] - stretches[:, 0]
    if np.isclose(lengths, np.median(lengths)).mean() <= 0.5:
        return False
    order = np.lexsort((stretches[:, 0], files))
    starts, ends = stretches[order].T
    touch = (np.diff(files[order]) == 0) & np.isclose(starts[1:], ends[:-1])
    return bool(touch.any())
