"""Raven tables and Audacity labels, however many, as one label sheet. They are read once, when they are given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

import pandas as pd

from gmil_core import limits
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import check_size, header_key, is_unknown, to_number
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.importers.importer import UNNAMED_TARGET
from gmil_core.labels.importers.raven import ANY_RECORDING, MARKED_TIMES, OWN_RECORDING
from gmil_core.labels.places import POINT_S
from gmil_core.labels.statements import GivenSheet
from gmil_core.labels.text import yes_or_no
from gmil_core.media.audio.annotations.events import Event, read_selections
from gmil_core.media.audio.annotations.truth import as_in_life, recordings_named
from gmil_core.media.audio.reading.recorder_tags import expansion_or_one
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source
from gmil_core.media.truth import stem_that_fits

START, END = MARKED_TIMES
COLUMNS = [OWN_RECORDING, START, END]
PLAIN_HEADERS = ("annotation", "class", "tags")
FOLDERS_TRIED = 4
Row = dict[str, object]


def _row(recording: str, event: Event, headers: dict[str, str]) -> Row:
    """``headers`` has the spelling of each column, by its key."""
    said = {headers.setdefault(header_key(header), header): text for header, text in event.remarks.items() if text}
    start = round(event.start_s, 6)
    return {OWN_RECORDING: recording, START: start, END: round(max(event.end_s, start + POINT_S), 6), **said}


def _with_labels(table: pd.DataFrame, class_header: str | None) -> pd.DataFrame:
    """Stretches that name no species are each a yes, unless they say yes or no themselves. An empty table is a no."""
    texts = {header: {text for text in table[header].dropna() if not is_unknown(text)} for header in table.columns[3:]}
    classes = texts.get(class_header or "")
    if classes == {UNNAMED_TARGET}:  # as we write them for a species with no name
        table = table.drop(columns=class_header)
    elif classes and None not in map(yes_or_no, classes):
        is_plain = header_key(class_header or "") in PLAIN_HEADERS and UNNAMED_TARGET not in table
        return table.rename(columns={class_header: UNNAMED_TARGET}) if is_plain else table
    elif classes or any(
        None not in map(yes_or_no, own) or None in map(to_number, own) for own in texts.values() if own
    ):
        return table
    return table.assign(**{UNNAMED_TARGET: table[START].isna().map({False: "yes", True: "no"})})


def _path_of(typed: str, title: str, index: NameIndex, source: Source) -> Path | None:
    if len(fits := sorted(index.fits(typed))) > 1:
        raise InputError(
            f"{title} could be about any of {name_some(fits)}. Put the tables into folders named like those of the "
            "recordings, and give the folder or ZIP that holds them all."
        )
    return source.paths.get(fits[0]) if fits else None


def _from_best_folder(tables: Mapping[str, bytes], index: NameIndex) -> dict[str, bytes]:
    """Of the folders that all the tables lie in, keep only as many as help to tell their recordings apart."""
    levels = zip(*(name.split("/")[:-1] for name in tables), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    choices = [[name.split("/", depth)[-1] for name in tables] for depth in range(shared, -1, -1)[:FOLDERS_TRIED]]
    best = max(
        choices, key=lambda names: sum(len(index.fits(stem_that_fits(name, index) or "")) == 1 for name in names)
    )
    return dict(zip(best, tables.values(), strict=True))


def marked_sheet(title: str, tables: Mapping[str, bytes], source: Source, notes: Sequence[str] = ()) -> GivenSheet:
    check_size(title, sum(map(len, tables.values())), limits.MARKED_BYTES)
    index = NameIndex(source.names)
    headers = {header_key(name): f"{name} (own)" for name in (*COLUMNS, ANY_RECORDING)}
    class_header = None
    rows: list[Row] = []
    empty = []
    spanning = False
    channels = set()
    for name, content in _from_best_folder(tables, index).items():
        events, own_header = read_selections(content, name)
        if own_header:  # each table may head its species differently
            class_header = class_header or headers.setdefault(header_key(own_header), own_header)
        typed = recordings_named(name, {event.file for event in events} or {""}, index)
        channels |= {event.channel for event in events}
        spanning |= len(set(typed.values())) > 1
        factors = {file: expansion_or_one(_path_of(text, name, index, source)) for file, text in typed.items()}
        for event in events:
            row = _row(typed[event.file], as_in_life(event, factors[event.file]), headers)
            if own_header and class_header and event.name:
                del row[headers[header_key(own_header)]]
                row[class_header] = event.name
            rows.append(row)
        empty += [] if events else [typed[""]]
    count = f"{title} holds {count_of(len(rows), 'stretch', 'stretches')} in {count_of(len(tables), 'table')}."
    with_stretches = {name for typed in {str(row[OWN_RECORDING]) for row in rows} for name in index.fits(typed)}
    table = pd.DataFrame([*rows, *({OWN_RECORDING: each} for each in empty if not index.fits(each) & with_stretches)])
    table = _with_labels(table.reindex(columns=[*COLUMNS, *table.columns.drop(COLUMNS, errors="ignore")]), class_header)
    content = csv_bytes(table.rename(columns={OWN_RECORDING: ANY_RECORDING}) if spanning else table)
    if channels - {1}:
        on = " and ".join(f"channel {number}" for number in sorted(channels))
        notes = [*notes, f"Its selections are on {on}. If you analyse another channel, they may not be heard there."]
    return GivenSheet(title=title, content=content, notes=(count, *notes))
