"""The controls that say how a species reads one sheet."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gmil_core.labels.sheet_outcome import SheetOutcome
from gmil_core.labels.sheets.tables import read_label_sheet
from gmil_core.labels.sheets.targets import chosen_columns, names_a_species, targets_in
from gmil_core.media.medium import Medium
from gmil_core.project.labelling.sheets import change_column, change_reading
from gmil_core.project.species import Species
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import stored

AREA = "sheets"
KINDS = {
    "": "Tell from the labels",
    "presence": "Yes or no",
    "count": "Counts of segments: 0, 3-5, 10+",
    "share": "Shares: 0%, 25-50%",
    "individuals": "Individuals: above 0 is yes",
    "braun-blanquet": "Braun-Blanquet: r, +, 1 to 5",
    "domin": "Domin: 1 to 10",
    "daubenmire": "Daubenmire: 1 to 6",
    "dafor": "DAFOR: D, A, F, O, R",
}
UNLISTED = {"": "Not said", "unknown": "Unknown: not checked", "no": "No: checked, none there"}
UNMARKED = {"": "Not said", "unknown": "Unknown: only examples are marked", "no": "No: every call is marked"}
ROLE_TITLES = {
    "file": "File",
    "folder": "Folder",
    "species": "Species",
    "value": "Value",
    "site": "Site",
    "date": "Date",
    "time": "Time of day",
}
PLACE_TITLES = {
    "start_s": {"start": "Start, in the file", "end": "End, in the file", "duration": "Duration"},
    "x": {"x": "x", "y": "y"},
}
# Headers are stripped, so none can be mistaken for these.
FOUND = " found"
NO_COLUMN = " none"


def _choice(outcome: SheetOutcome, label: str, current: str | None, save: Any, names: dict[str, str]) -> None:
    key = f"{label}/{outcome.reading.sheet}"
    stored(st.selectbox, label, current or "", save, AREA, options=list(names), format_func=names.get, key=key)


def _columns(species: Species, outcome: SheetOutcome, medium: Medium) -> None:
    reading = outcome.reading
    chosen = chosen_columns(reading)
    header = {name: name for layout in outcome.layouts for name in layout.table.sheet.header if name}
    titles = dict(ROLE_TITLES)
    for column, roles in PLACE_TITLES.items():
        if column in medium.place_columns or any(layout[role] for layout in outcome.layouts for role in roles):
            titles |= roles

    def save(role: str, name: str) -> None:
        change_column(species, reading.sheet, role, {FOUND: None, NO_COLUMN: ""}.get(name, name), reviewer())

    for place, (role, title) in enumerate(titles.items()):
        if place % 2 == 0:
            row = st.columns(2)
        found = ", ".join(dict.fromkeys(name for layout in outcome.layouts for name in layout.names(layout[role])))
        names = {FOUND: "Find it for me" if role in chosen else f"Found: {found or 'none'}", NO_COLUMN: "No column"}
        current = chosen.get(role, FOUND) or NO_COLUMN
        with row[place % 2]:
            _choice(
                outcome, title, current, partial(save, role), names | header | {current: names.get(current, current)}
            )


def reading_controls(species: Species, outcome: SheetOutcome, medium: Medium, point: Callable[[str], None]) -> None:
    reading = outcome.reading
    if not outcome.layouts:
        return

    def change(**fields: Any) -> None:
        change_reading(species, replace(reading, who=reviewer(), **fields))

    names = [*targets_in(read_label_sheet(outcome.given.content, outcome.given.title), reading), reading.target]
    subject = species.settings.subject
    if subject and names_a_species(subject) and any(layout["species"] for layout in outcome.layouts):
        # A list in which the species never comes up still says where it was not.
        names += [] if subject.casefold() in (name.casefold() for name in names if name) else [subject]
    with st.container():
        _choice(
            outcome, "Labels from", reading.target, point, {"": "No column"} | {name: name for name in names if name}
        )
    with st.container(horizontal=True):
        if reading.target:
            _choice(outcome, "Kind of label", reading.kind, lambda kind: change(kind=kind or None), KINDS)
            _choice(outcome, "Files left out", reading.unlisted, lambda word: change(unlisted=word or None), UNLISTED)
    if reading.target and any(layout["start"] for layout in outcome.layouts):
        _choice(outcome, "Time not marked", reading.unmarked, lambda word: change(unmarked=word or None), UNMARKED)
    with st.expander("Columns", key=f"columns/{reading.sheet}"):
        _columns(species, outcome, medium)
