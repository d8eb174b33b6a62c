"""Reading timed annotations: Raven tables, Audacity labels and sheets of events."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import (
    FILE_HEADERS,
    WORKBOOK_START,
    Sheet,
    clean,
    decode,
    find_column,
    is_unknown,
    to_number,
)
from gmil_core.formats.columns import read_sheet

START_HEADERS = (
    *("Begin Time (s)", "start_s", "start", "Start (s)", "start time", "Start Time (s)", "begin"),
    *("onset_s", "onset", "Onset (s)", "event_onset"),
)
END_HEADERS = (
    *("End Time (s)", "end_s", "end", "End (s)", "end time", "stop"),
    *("offset_s", "offset", "Offset (s)", "event_offset"),
)
CLASS_HEADERS = ("species", "annotation", "class", "label", "Scientific name", "Common name", "Species Code", "tags")
AUDACITY_HEADER = "Annotation"
QUOTED = re.compile(r'^"(.*)"$')  # as R writes texts
RAVEN_FILE_HEADERS = ("Begin Path", "Begin File")
# Raven's own measurements, and what people note beside the class.
NO_CLASS = re.compile(
    r"view$|channel$|selection$|(begin|end|delta) |.*\((s|hz|db[ \w/]*|u|bits|frames|samples)\)$"
    r"|.*\b(date|time|file|path)\b"
    r"|notes?$|comments?$|remarks?$|observer$|annotator$|reviewer$|quality$|confidence$|site$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Event:
    """``file`` is blank where the table is for one recording and does not name it.

    ``as_played``: it was marked in a sound editor, which knows nothing of time expansion.
    ``remarks`` has whatever a person may have typed beside it, by header.
    """

    file: str
    start_s: float
    end_s: float
    name: str
    low_hz: float = 0.0
    high_hz: float = float("inf")
    as_played: bool = False
    channel: int = 1
    remarks: Mapping[str, str] = field(default_factory=dict)


def _span(first: str, second: str, where: str, unit: str) -> tuple[float, float]:
    low = to_number(first)
    high = to_number(second)
    if low is None or high is None or not 0 <= low <= high:
        raise InputError(
            f"{where}: '{first}' to '{second}' is not a span in {unit}. Write two numbers, the smaller first."
        )
    return low, high


def _audacity_events(lines: list[list[str]], title: str) -> list[Event]:
    events: list[Event] = []
    for number, cells in enumerate(lines, 1):
        where = f"{title}, row {number}"
        first, second, *rest = [*map(clean, cells), ""]
        third = next(filter(None, rest), "")
        if first == "\\" and events:
            if min(to_number(second) or 0, to_number(third) or 0) >= 0:  # Audacity writes -1 for an open end
                last = events.pop()
                events.append(Event("", last.start_s, last.end_s, last.name, *_span(second, third, where, "Hz")))
        elif first or second:
            events.append(Event("", *_span(first, second, where, "seconds"), third))
    return [replace(event, as_played=True, remarks={AUDACITY_HEADER: event.name}) for event in events]


def _typed_columns(sheet: Sheet) -> list[int]:
    return [
        column
        for column, header in enumerate(sheet.header)
        if header and not NO_CLASS.match(header.replace("_", " ")) and find_column([header], FILE_HEADERS) is None
    ]


def _class_column(sheet: Sheet, named: str | None) -> int | None:
    """The named column, a usual one that is filled in, or else the only one with words that could be classes."""
    if named and sheet.rows:
        return sheet.require(named)
    for column in map(sheet.column, CLASS_HEADERS):
        if column is not None and any(cells[column] for _, cells in sheet.rows):
            return column
    worded = [
        column
        for column in _typed_columns(sheet)
        if any(not is_unknown(cells[column]) and to_number(cells[column]) is None for _, cells in sheet.rows)
    ]
    if len(worded) > 1:
        raise InputError(
            f"In {sheet.title}, the class could be in {name_some((sheet.header[column] for column in worded), 8)}. "
            "Name that column 'Species' or 'Annotation'."
        )
    return worded[0] if worded else None


def _table_events(sheet: Sheet, name: int | None) -> list[Event]:
    start = sheet.require(*START_HEADERS)
    end = sheet.require(*END_HEADERS)
    typed = _typed_columns(sheet)
    file = sheet.column(*RAVEN_FILE_HEADERS, *FILE_HEADERS)
    offset = sheet.column("File Offset (s)")
    low = sheet.column("Low Freq (Hz)", "low_hz")
    high = sheet.column("High Freq (Hz)", "high_hz")
    selection = sheet.column("Selection")
    channel = sheet.column("Channel")
    events = dict[object, Event]()
    if (
        offset is None
        and sheet.column(*RAVEN_FILE_HEADERS) is not None
        and len({row[file or 0] for _, row in sheet.rows}) > 1
    ):
        raise InputError(
            f"{sheet.title} spans several recordings but has no 'File Offset (s)'. Add that measurement in Raven."
        )
    for number, cells in sheet.rows:
        where = f"{sheet.title}, row {number}"
        start_s, end_s = _span(cells[start], cells[end], where, "seconds")
        if offset is not None:
            within = _span(cells[offset], cells[offset], where, "seconds")[0]
            end_s += within - start_s
            start_s = within
        band = (
            _span(cells[low], cells[high], where, "Hz") if low is not None and high is not None and cells[high] else ()
        )
        event = Event("" if file is None else cells[file], start_s, end_s, "" if name is None else cells[name], *band)
        # A selection stands once for each of Raven's views.
        key = number if selection is None else (cells[selection], event.file, start_s)
        if key not in events or "spectrogram" in " ".join(cells).casefold():
            remarks = {sheet.header[column]: cells[column] for column in typed}
            heard_on = int((channel is not None and to_number(cells[channel])) or 1)
            events[key] = replace(event, as_played=selection is not None, remarks=remarks, channel=heard_on)
    return list(events.values())


def _is_header(cells: Sequence[str]) -> bool:
    return find_column(cells, START_HEADERS) is not None and find_column(cells, END_HEADERS) is not None


def _labels_or_table(content: bytes, title: str) -> list[Event] | Sheet:
    if not content.startswith(WORKBOOK_START):
        lines = [[QUOTED.sub(r"\1", cell) for cell in line.split("\t")] for line in decode(content, title).splitlines()]
        first = next((cells for cells in lines if "".join(cells).strip()), None)
        if first is None or (len(first) > 1 and all(to_number(cell) is not None for cell in first[:2])):
            return _audacity_events(lines, title)
    return read_sheet(content, title, _is_header, "'start_s' and 'end_s' (or Raven's times)")


def read_events(content: bytes, title: str, class_column: str | None = None) -> list[Event]:
    """From a Raven table, Audacity labels, or a sheet with start and end times in seconds."""
    found = _labels_or_table(content, title)
    return _table_events(found, _class_column(found, class_column)) if isinstance(found, Sheet) else found


def read_selections(content: bytes, title: str) -> tuple[list[Event], str | None]:
    """The same, with the header of the classes. Where that is in doubt, the events have only their remarks."""
    found = _labels_or_table(content, title)
    if not isinstance(found, Sheet):
        return found, AUDACITY_HEADER if any(event.name for event in found) else None
    column = None
    with suppress(InputError):
        column = _class_column(found, None)
    events = [replace(event, as_played=True) for event in _table_events(found, column)]
    return events, None if column is None else found.header[column]
