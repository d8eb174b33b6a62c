"""Sheets that other programs write, where their columns mean more than their content tells."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmil_core.errors import count_of
from gmil_core.formats.cells import find_column
from gmil_core.formats.column_values import are_unknown, matches, to_numbers
from gmil_core.formats.columns import ColumnSheet

MEDIA_ID = "mediaID"
UNNAMED_TARGET = "label"
# The sheet that Raven tables and Audacity labels are turned into. Its first header tells which kind they were.
OWN_RECORDING = "Table's recording"
ANY_RECORDING = "Selection's recording"
MARKED_TIMES = ("Marked from (s)", "Marked to (s)")
OWN_EVENTS = ("file", "event", "start_s", "end_s", "segments", "posterior")


@dataclass(frozen=True)
class Tool:
    """Known by having all of ``headers``. Unless it ``has_own_columns``, the user's, no other column holds labels."""

    name: str
    headers: Sequence[str]
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    has_own_columns: bool = False
    kind: str | None = None
    names_by_prefix: bool = False  # `7019` stands for `7019_COR_20190904.ogg`
    marks_stretches: bool = False  # each row is a call that someone marked, and never a clip
    rewrite: Callable[[ColumnSheet], ColumnSheet] = lambda sheet: sheet


def _cells(sheet: ColumnSheet, name: str) -> pa.Array:
    return sheet.cells(sheet.require(name))


def _with_cells(sheet: ColumnSheet, name: str, cells: pa.Array) -> ColumnSheet:
    column = sheet.require(name)
    return replace(sheet, table=sheet.table.set_column(column, str(column), cells))


def _camtrap_observations(sheet: ColumnSheet) -> ColumnSheet:
    """With no name, only the observation's type tells an empty photo from one that nobody has looked at."""
    types = _cells(sheet, "observationType")
    names = _cells(sheet, "scientificName")
    unnamed = pc.if_else(matches(types, "blank|human|vehicle"), "none", "unknown")
    sheet = _with_cells(sheet, "scientificName", pc.if_else(are_unknown(names), unnamed, names))
    events = are_unknown(_cells(sheet, MEDIA_ID))
    if not events.any():
        return sheet
    note = (
        f"Not used in {sheet.title}: {count_of(int(events.sum()), 'observation')} of a whole event, with no {MEDIA_ID}."
    )
    return replace(sheet.take(np.flatnonzero(~events)), notes=(*sheet.notes, note))


def _own_events(sheet: ColumnSheet) -> ColumnSheet:
    """Those of a target with no name are each a yes, for whichever species reads them."""
    if sheet.column("species") is not None and not matches(_cells(sheet, "species"), UNNAMED_TARGET).all():
        return sheet
    sheet = _with_cells(sheet, "posterior", pa.repeat("yes", len(sheet)))
    renamed = {sheet.require("posterior"): UNNAMED_TARGET, sheet.column("species"): ""}
    return replace(sheet, header=[renamed.get(column, name) for column, name in enumerate(sheet.header)])


def _timelapse(sheet: ColumnSheet) -> ColumnSheet:
    if sheet.column("species") is None or sheet.column("empty") is None:
        return sheet
    names = _cells(sheet, "species")
    empty = are_unknown(names) & matches(_cells(sheet, "empty"), "(?i)true")
    return _with_cells(sheet, "species", pc.if_else(empty, "none", names))


def _raven(sheet: ColumnSheet) -> ColumnSheet:
    """In a table over several files, the begin and end times run on from one file to the next."""
    begin, end, offset = (
        to_numbers(_cells(sheet, name)) for name in ("Begin Time (s)", "End Time (s)", "File Offset (s)")
    )
    return _with_cells(sheet, "End Time (s)", pa.array(np.round(offset + end - begin, 6)).cast(pa.string()))


def _coralnet_cover(sheet: ColumnSheet) -> ColumnSheet:
    unconfirmed = int(matches(_cells(sheet, "Annotation status"), "(?i)unconfirmed").sum())
    note = (
        f"{sheet.title} has {count_of(unconfirmed, 'photo')} whose cover no person confirmed. It is used all the same."
    )
    return replace(sheet, notes=(*sheet.notes, note)) if unconfirmed else sheet


def _birdclef_soundscapes(sheet: ColumnSheet) -> ColumnSheet:
    """Each row is the five seconds up to `seconds`, and has spaces between its names."""
    starts = pa.array(to_numbers(_cells(sheet, "seconds")) - 5).cast(pa.string())
    sheet = _with_cells(sheet, "birds", pc.replace_substring(_cells(sheet, "birds"), " ", ";"))
    table = sheet.table.append_column(str(len(sheet.header)), starts)
    return replace(sheet, header=[*sheet.header, "seconds - 5"], table=table)


TOOLS = (
    Tool("Kaleidoscope", ["IN FILE", "OFFSET", "DURATION"], {"file": ["IN FILE"], "value": []}),
    Tool("Timelapse", ["File", "RelativePath", "DateTime"], has_own_columns=True, rewrite=_timelapse),
    Tool(
        "Camtrap DP",
        [MEDIA_ID, "observationType", "scientificName"],
        {"file": [MEDIA_ID], "species": ["scientificName"], "value": [], "date": []},
        rewrite=_camtrap_observations,
    ),
    Tool("Camtrap DP", [MEDIA_ID, "filePath", "fileMediatype"], {"species": [], "value": []}),
    Tool("CoralNet", ["Annotation status", "Points"], has_own_columns=True, kind="share", rewrite=_coralnet_cover),
    Tool("CoralNet", ["Name", "Row", "Column"], {"file": ["Name"], "x": ["Column"], "y": ["Row"], "value": []}),
    Tool(
        "BirdCLEF",
        ["primary_label"],
        {"species": ["primary_label", "secondary_labels"], "value": [], "date": [], "time": []},
    ),
    Tool(
        "BirdCLEF",
        ["audio_id", "seconds", "birds"],
        {"file": ["audio_id"], "species": ["birds"], "value": [], "start": ["seconds - 5"], "end": ["seconds"]},
        names_by_prefix=True,
        rewrite=_birdclef_soundscapes,
    ),
    Tool(
        "Raven",
        ["Begin Time (s)", "End Time (s)", "File Offset (s)"],
        {"start": ["File Offset (s)"], "end": ["End Time (s)"], "value": []},
        rewrite=_raven,
    ),
    *(
        Tool(
            "Raven or Audacity",
            [recording, *MARKED_TIMES],
            {"file": [recording], "start": MARKED_TIMES[:1], "end": MARKED_TIMES[1:]},
            has_own_columns=True,
            marks_stretches=True,
        )
        for recording in (OWN_RECORDING, ANY_RECORDING)
    ),
    # An event's `datetime` is not its file's.
    Tool("gmil", OWN_EVENTS, {"species": ["species"], "date": []}, marks_stretches=True, rewrite=_own_events),
)


def tool_of(sheet: ColumnSheet) -> Tool | None:
    return next(
        (tool for tool in TOOLS if all(find_column(sheet.header, [name]) is not None for name in tool.headers)), None
    )
