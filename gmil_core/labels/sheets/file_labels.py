"""What the rows of a table, taken together, say of each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import MOST_LISTED, Message, Option, refuse_all
from gmil_core.formats.cells import is_unknown, spelling_key
from gmil_core.formats.column_values import are_unknown, clean_texts
from gmil_core.formats.totals import note_on_totals
from gmil_core.labels.importers.camtrap_dp import MEDIA
from gmil_core.labels.places import NOWHERE, STRETCH, Place, are_clips, overlap_any, read_places, stretches_around
from gmil_core.labels.sheets.event_labels import Event, Frame, events_in, frames_in
from gmil_core.labels.sheets.file_matching import EVENT, NO_FILE, NO_NAME, TOTAL
from gmil_core.labels.sheets.roles import Layout
from gmil_core.labels.sheets.row_labels import NO_CODE, UNKNOWN_CODE, YES_CODE, RowLabels, Weight, row_labels
from gmil_core.labels.sheets.targets import is_bare_events
from gmil_core.labels.statements import FileRef, SheetReading
from gmil_core.labels.text import UNMARKED, FileLabel, QuestionError


@dataclass
class SheetLabels:
    labels: dict[FileRef, FileLabel] = field(default_factory=dict)
    sites: dict[FileRef, str] = field(default_factory=dict)
    times: dict[FileRef, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class TableLabels(SheetLabels):
    """``covered`` are the files that the table speaks for. ``columns`` are those whose labels were read."""

    layout: Layout
    within: dict[FileRef, dict[Place, FileLabel]] = field(default_factory=dict)
    named: set[FileRef] = field(default_factory=set)
    covered: set[FileRef] = field(default_factory=set)
    columns: list[int] = field(default_factory=list)
    kind: str | None = None
    speaks: bool = False
    is_listed: bool = False
    is_events: bool = False
    unmatched_rows: int = 0
    frames: list[Frame] = field(default_factory=list)  # of a camera trap, in Camtrap DP's media
    event_rows: int = 0
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _last_texts(layout: Layout, columns: Sequence[int], files: Array, refs: Sequence[FileRef]) -> dict[FileRef, str]:
    """From each file's last row that has any."""
    if not columns:
        return {}
    rows = np.flatnonzero(files >= 0)[::-1]
    cells = [layout.table.sheet.table.column(column).take(rows).combine_chunks() for column in columns]
    filled = np.flatnonzero(~np.all([are_unknown(each) for each in cells], axis=0))
    numbers, firsts = np.unique(files[rows[filled]], return_index=True)
    texts = zip(*(clean_texts(each.take(filled[firsts])) for each in cells), strict=True)
    return {
        refs[number]: " ".join(text for text in row if not is_unknown(text))
        for number, row in zip(numbers, texts, strict=True)
    }


@dataclass
class _Rows:
    """The rows that say something of a file, as parallel arrays."""

    numbers: Array
    files: Array
    places: Array
    codes: Array
    weights: Array

    def take(self, which: Array) -> _Rows:
        return _Rows(*(values[which] for values in vars(self).values()))

    def joined(self, other: _Rows) -> _Rows:
        if not len(other.files):
            return self
        return _Rows(*(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def placed(self) -> Array:
        return self.places[:, 0] >= 0


def _as_events(rows: _Rows) -> _Rows:
    """Whoever lists a file's events has been through the file, so they speak for the whole of it too."""
    placed = np.flatnonzero(rows.placed)
    whole = rows.take(placed[np.unique(rows.files[placed] * len(Weight) + rows.weights[placed], return_index=True)[1]])
    whole.places[:] = NOWHERE
    whole.codes[whole.weights >= Weight.STATED] = YES_CODE
    own = rows.take((rows.weights >= Weight.STATED) | ~rows.placed)
    whole = whole.take(~np.isin(whole.files, own.files[~own.placed & (own.weights >= Weight.STATED)]))
    return own.joined(whole)


def _weightiest(rows: _Rows, labels: RowLabels, says: TableLabels, refs: Sequence[FileRef]) -> _Rows:
    """One row for each file and place, sorted by both."""
    rows = rows.take(np.lexsort((rows.numbers, -rows.weights, rows.places[:, 1], rows.places[:, 0], rows.files)))
    is_first = np.ones(len(rows.files), dtype=bool)
    is_first[1:] = (np.diff(rows.files) != 0) | (np.diff(rows.places, axis=0) != 0).any(axis=1)
    first = np.flatnonzero(is_first)[np.cumsum(is_first) - 1]
    meanings = np.unique([label.spelled_out if label else "" for label in labels.labels], return_inverse=True)[1]
    differs = meanings[rows.codes] != meanings[rows.codes[first]]
    for rival in np.flatnonzero(differs & (rows.weights == rows.weights[first]))[:MOST_LISTED]:
        pair = [first[rival], rival]
        sheet = says.layout.table.sheet
        one, other = sheet.row_numbers[rows.numbers[pair]]
        texts = " and ".join(f"'{label.text}'" for code in rows.codes[pair] if (label := labels.labels[code]))
        labels.problems.append(
            f"{sheet.title}, rows {one} and {other}, disagree about '{refs[rows.files[rival]].name}': "
            f"{texts}. Keep one of them."
        )
    return rows.take(is_first & (rows.weights != Weight.DOUBT))


def _fill(says: TableLabels, rows: _Rows, labels: RowLabels, refs: Sequence[FileRef]) -> None:
    found = np.array(labels.labels, dtype=object)
    whole = rows.take(~rows.placed)
    says.labels = {refs[file]: label for file, label in zip(whole.files, found[whole.codes], strict=True)}
    rows = rows.take(rows.placed)
    # Clips have the same times in every file, and so share their tuples.
    distinct, which = np.unique(rows.places @ np.array([1, 1j]), return_inverse=True)
    places = np.fromiter(zip(distinct.real.tolist(), distinct.imag.tolist(), strict=True), dtype=object)
    for start, stop in pairwise([*np.flatnonzero(np.diff(rows.files, prepend=-1)), len(rows.files)]):
        pairs = zip(places[which[start:stop]], found[rows.codes[start:stop]], strict=True)
        says.within[refs[rows.files[start]]] = says.within.get(refs[rows.files[start]], {}) | dict(pairs)


def _rest_as_no(rows: _Rows, absent: Array, says: TableLabels, refs: Sequence[FileRef]) -> _Rows:
    """Where every call is marked, a file with none is a no, and so is the rest of any other."""
    doubtful = rows.take(rows.placed & (rows.weights == Weight.DOUBT))
    spared: dict[int, list[Place]] = {file: [] for file in np.unique(rows.files[rows.placed & ~absent]).tolist()}
    for file, place in zip(doubtful.files.tolist(), doubtful.places.tolist(), strict=True):
        spared[file].append(tuple(place))
    for file, places in spared.items():
        says.within[refs[file]] = dict.fromkeys(stretches_around(places), UNMARKED)
    none = rows.take(rows.placed & ~np.isin(rows.files, list(spared)))
    none.places[:] = NOWHERE
    none.codes[:] = NO_CODE
    none.weights[:] = Weight.IMPLIED_NO
    return rows.joined(none)


def _read_stretches(
    says: TableLabels, rows: _Rows, labels: RowLabels, refs: Sequence[FileRef], reading: SheetReading
) -> _Rows:
    unmarked = reading.unmarked
    layout = says.layout
    table = layout.table
    absent = labels.flagged(present=False)[rows.numbers]
    says.covered = {refs[file] for file in np.unique(rows.files[~absent])}
    says_no = (absent & (rows.weights > Weight.IMPLIED_NO) & (rows.placed | (not labels.is_listed))).any()
    if table.marks_stretches:
        says.is_events = labels.is_listed or not says_no
    else:
        placed = rows.take(rows.placed)
        says.is_events = not says_no and not (labels.is_listed and are_clips(placed.files, placed.places))
    if unmarked == "unknown":  # the stretches are only examples, and say nothing of the rest
        says.is_events = False
        says.covered = says.named
    # Under our own headers, a row speaks of its stretch alone.
    whole_files = says.is_events and labels.is_listed and layout.names(layout["start"]) != [STRETCH[0]]
    # Two species may call at once.
    others = rows.placed & absent & (rows.weights < Weight.STATED)
    disputed = np.zeros(len(others), dtype=bool)
    if labels.is_listed and (table.marks_stretches or not whole_files):
        overlapping = overlap_any(rows.files, rows.places, rows.placed & ~absent)
        disputed = overlapping & others & (table.marks_stretches | (rows.weights == Weight.IMPLIED_NO))
    kept = rows.take(~disputed)
    if unmarked == "no":
        kept = _rest_as_no(kept, absent[~disputed], says, refs)
    elif unmarked == "unknown" and table.marks_stretches:
        kept = kept.take(kept.placed)
    if whole_files:
        in_yes_files = np.isin(rows.files, rows.files[~absent])
        kept = _as_events(kept).joined(rows.take(others & ~disputed & in_yes_files & table.marks_stretches))
        if not (reading.others_are_no or unmarked == "no"):  # whoever marked those may not have listened for this one
            kept = kept.take(kept.placed | (kept.weights != Weight.IMPLIED_NO))
    if table.marks_stretches and says.is_events and not unmarked:
        says.notes.append(
            Message(
                f"The time between the stretches of {table.sheet.title} is unknown. "
                "If every call in those files is marked, say that it is a no with ",
                Option("--unmarked"),
                ".",
            )
        )
    return kept


def _read_labels(
    says: TableLabels, labels: RowLabels, files: Array, refs: Sequence[FileRef], reading: SheetReading
) -> None:
    layout = says.layout
    sheet = layout.table.sheet
    problems = labels.problems
    for row in np.flatnonzero((files == NO_NAME) & (labels.weights > Weight.SILENT))[:MOST_LISTED]:
        problems.append(f"{sheet.where(row)}, has a label but no file name. Fill it in or delete it.")
    if reading.unmarked == "no" and layout["start"] and labels.weights.any():  # a stretch with no label stays unknown
        blank = (labels.weights == Weight.SILENT) & ~are_unknown(sheet.cells(layout["start"][0]))
        labels.weights[blank] = Weight.DOUBT
        labels.codes[blank] = UNKNOWN_CODE
    numbers = np.flatnonzero((files >= 0) & (labels.weights > Weight.SILENT)).astype(np.int32)
    places = read_places(sheet, layout.roles, numbers, files[numbers], [file.name for file in refs], problems)
    rows = _Rows(numbers, files[numbers], places, labels.codes[numbers], labels.weights[numbers])
    if np.isnan(places).any():
        rows = rows.take(np.isfinite(places.sum(axis=1)))
    says.covered = says.named
    if layout["start"] and rows.placed.any():
        rows = _read_stretches(says, rows, labels, refs, reading)
    rows = _weightiest(rows, labels, says, refs)
    if says.event_rows:
        says.events = events_in(sheet, np.flatnonzero(files == EVENT), labels)
    refuse_all(problems)
    _fill(says, rows, labels, refs)


def read_rows(layout: Layout, reading: SheetReading, files: Array, refs: Sequence[FileRef]) -> TableLabels:
    """``files`` has each row's place in ``refs``, as `match_rows` gives it."""
    sheet = layout.table.sheet
    labels = row_labels(layout, reading.target, reading.kind, files != TOTAL)
    says = TableLabels(
        layout=layout,
        sites=_last_texts(layout, layout["site"], files, refs),
        times=_last_texts(layout, layout["date"] + layout["time"], files, refs),
        named={refs[file] for file in np.unique(files[files >= 0])},
        columns=labels.columns,
        kind=labels.kind,
        speaks=bool(reading.target and (labels.columns or labels.is_listed or is_bare_events(layout))),
        is_listed=labels.is_listed,
        unmatched_rows=int(np.count_nonzero(files == NO_FILE)),
        frames=frames_in(sheet, files, refs) if layout.table.importer is MEDIA else [],
        event_rows=int(np.count_nonzero(files == EVENT)),
        notes=[*sheet.notes, *note_on_totals(sheet, files == TOTAL), *labels.notes],
    )
    spellings = {spelling_key(site): site for site in says.sites.values()}
    if odd := [site for site in says.sites.values() if spellings[spelling_key(site)] != site]:
        other = spellings[spelling_key(odd[0])]
        says.notes.append(f"'{odd[0]}' and '{other}' are read as two sites. If they are one, spell them the same.")
    if says.speaks and reading.by_content:
        for role, question in layout.questions.items():
            if role != "value" or labels.is_listed:
                raise QuestionError(Message(f"In {sheet.title}, ", question))
    if says.speaks:
        _read_labels(says, labels, files, refs, reading)
    return says
