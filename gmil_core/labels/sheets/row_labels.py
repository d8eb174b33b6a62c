"""What each row of a table says of one target, whether the table is wide, long or a list."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import MOST_LISTED, InputError, Message, Option, name_some
from gmil_core.formats.cells import header_key, spelling_key, to_number
from gmil_core.formats.column_values import are_unknown, coded
from gmil_core.labels.scales import COVER_RANGES, HIGHEST_CLASS, SCALE_SIGNS, SCALES
from gmil_core.labels.sheets.roles import COVER, INDIVIDUALS, Layout
from gmil_core.labels.sheets.species_names import Mention, lookalikes, mention_of
from gmil_core.labels.sheets.targets import is_bare_events, label_column, listed_in
from gmil_core.labels.text import (
    NO,
    YES,
    FileLabel,
    UnclearKindError,
    notes_on_column,
    parse_label,
    parse_labels,
    stated_kind,
    yes_or_no,
)


class Weight(IntEnum):
    """Where rows speak of one file or place, those of the highest weight count, and they must agree."""

    SILENT = 0
    IMPLIED_NO = 1  # the row names another species
    NOTHING_THERE = 2
    DOUBT = 3
    STATED = 4
    SEEN = 5  # among counts of individuals, one group seen is enough


@dataclass
class RowLabels:
    """Each row's place in ``labels``, and its weight. ``columns`` are those that were read."""

    codes: Array
    weights: Array
    labels: list[FileLabel | None] = field(default_factory=lambda: [None, NO, YES])
    columns: list[int] = field(default_factory=list)
    kind: str | None = None
    is_listed: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def flagged(self, *, present: bool) -> Array:
        return np.array([label is not None and label.present == present for label in self.labels])[self.codes]


UNKNOWN_CODE, NO_CODE, YES_CODE = range(3)


def _kind_by_header(layout: Layout, column: int, texts: list[str], *, beside_species: bool) -> str | None:
    """What bare numbers are, where the header leaves no doubt."""
    key = header_key(layout.table.sheet.header[column])
    if named := [scale for scale in SCALES if re.search(rf"{header_key(scale)}(?!a)", key)]:
        return named[0]
    if any(stated_kind(text.casefold()) or text.casefold() in SCALE_SIGNS for text in texts):
        return None
    if layout.table.importer and layout.table.importer.kind:
        return layout.table.importer.kind
    if re.fullmatch(COVER, key):
        filled = [text for text in texts if text and (yes_or_no(text) is None or to_number(text) == 1)]
        numbers = [to_number(text) for text in filled if re.search(r"\d", text)]
        may_be_classes = all(number in range(HIGHEST_CLASS + 1) for number in numbers)
        return "share" if re.search("%|percent|pct", key) or not may_be_classes else None
    if (
        layout.by_content
        and not re.fullmatch(INDIVIDUALS, key)
        and (ranges := sorted(COVER_RANGES.intersection(texts)))
    ):
        raise UnclearKindError(
            Message(
                f"{layout.table.sheet.title}: '{ranges[0]}' could be a count of segments, or a share in percent. "
                "Say which it is with ",
                Option("--label-kind"),
                ".",
            )
        )
    return "individuals" if beside_species and re.fullmatch(INDIVIDUALS, key) else None


def _read_column(layout: Layout, column: int, used: Array, kind: str | None, into: RowLabels) -> Array:
    sheet = layout.table.sheet
    rows = np.flatnonzero(used)
    texts, codes = coded(sheet.table.column(column).filter(used))
    firsts = rows[np.unique(codes, return_index=True)[1]]
    into.kind = kind or _kind_by_header(layout, column, texts, beside_species=into.is_listed)
    in_percent = bool(layout.table.importer and layout.table.importer.kind) or "%" in sheet.header[column]
    unread: dict[str, str] = {}
    by_place = dict(zip(map(sheet.where, firsts), texts, strict=True))
    labels = parse_labels(by_place, into.kind, in_percent=in_percent, unread=unread)
    kinds = {code: unread[where] for code, where in enumerate(by_place) if where in unread}
    for at in np.flatnonzero(np.isin(codes, list(kinds)))[:MOST_LISTED]:
        try:
            parse_label(texts[codes[at]], kinds[codes[at]], sheet.where(rows[at]))
        except InputError as error:
            into.problems.append(str(error))
    into.notes += notes_on_column(label for label in labels.values() if label)
    if into.kind == "individuals" and not kind:
        into.notes.append(
            Message(
                f"'{sheet.header[column]}' is taken to count individuals: 0 is no, and more is yes. "
                "If it counts segments, say so with ",
                Option("--label-kind"),
                ".",
            )
        )
    result = np.zeros(len(sheet), dtype=np.int32)
    result[rows] = codes + len(into.labels)
    into.labels += labels.values()
    into.columns.append(column)
    return result


def _stated(labels: RowLabels, codes: Array, blank: Weight) -> Array:
    seen = Weight.SEEN if labels.kind == "individuals" else Weight.STATED
    weights = [blank if label is None else seen if label.present else Weight.STATED for label in labels.labels]
    return np.array(weights, dtype=np.int8)[codes]


def _heed_marking(layout: Layout, target: str, result: RowLabels) -> None:
    """A stretch with no name may be the target's. A row with no stretch stands for an empty table."""
    sheet = layout.table.sheet
    if not any(mention_of(target, name) == Mention.NAMED for name in listed_in(layout)):
        result.weights[:] = Weight.SILENT  # or a species under another name would have its calls read as no
        result.notes.append(
            f"{sheet.title} has no stretch of '{target}', so it is not used for it. "
            f"It has {name_some(listed_in(layout), 8)}: if one is the same species, spell it the same."
        )
        return
    silent = result.weights == Weight.SILENT
    unplaced = np.all([are_unknown(sheet.cells(column)) for column in layout["start"]], axis=0)
    result.weights[silent] = np.where(unplaced, Weight.NOTHING_THERE, Weight.DOUBT)[silent]
    result.codes[silent] = np.where(unplaced, NO_CODE, UNKNOWN_CODE)[silent]


def _read_lists(layout: Layout, target: str, used: Array, kind: str | None, result: RowLabels) -> None:
    sheet = layout.table.sheet
    alone = set(map(spelling_key, listed_in(layout)))
    for place, column in enumerate(layout["species"]):
        texts, codes = coded(sheet.table.column(column))
        mentions = np.array([mention_of(target, text, alone) for text in texts], dtype=np.int8)[codes]
        values = np.full(len(sheet), YES_CODE)
        if place < len(layout["value"]):
            values = _read_column(layout, layout["value"][place], used, kind, result)
        absent = np.array([label is not None and not label.present for label in result.labels])[values]
        # Programs fill in a count of 0 before anyone has looked.
        nothing = (mentions == Mention.NOTHING_THERE) | (
            (mentions == Mention.BLANK) & absent & (not layout.table.importer)
        )
        weights = np.select(
            [mentions == Mention.NAMED, nothing, absent, mentions == Mention.DOUBTFUL, mentions == Mention.ANOTHER],
            [
                _stated(result, values, Weight.DOUBT),
                Weight.NOTHING_THERE,
                Weight.SILENT,
                Weight.DOUBT,
                Weight.IMPLIED_NO,
            ],
        )
        said = np.select([weights >= Weight.STATED, weights == Weight.DOUBT], [values, UNKNOWN_CODE], NO_CODE)
        weightier = weights > result.weights
        result.codes[weightier] = said[weightier]
        result.weights[weightier] = weights[weightier]
    if layout.table.marks_stretches:
        _heed_marking(layout, target, result)
    if similar := lookalikes(target, listed_in(layout)):
        result.notes.append(f"Not counted as '{target}': {name_some(similar)}. If it is the same, spell it the same.")


def row_labels(layout: Layout, target: str | None, kind: str | None, used: Array) -> RowLabels:
    """Rows that are not ``used`` are not read. A table that does not speak of the target is silent throughout."""
    result = RowLabels(np.zeros(len(used), dtype=np.int32), np.zeros(len(used), dtype=np.int8))
    if target is None:
        return result
    if (column := label_column(layout, target)) is not None:
        result.codes = _read_column(layout, column, used, kind, result)
        result.weights = _stated(result, result.codes, Weight.SILENT)
    elif layout["species"]:
        result.is_listed = True
        _read_lists(layout, target, used, kind, result)
    elif is_bare_events(layout):
        result.codes[:] = YES_CODE
        result.weights[:] = Weight.STATED
    result.weights[~used] = Weight.SILENT
    return result
