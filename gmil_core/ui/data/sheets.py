"""The Data page's label sheets: adding them, how each is read, and removing them."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.formats.cells import read_bytes
from gmil_core.labels.labelling import Labelling, SheetOutcome
from gmil_core.labels.sheet import read_label_sheet, targets_in
from gmil_core.media.table.reading import TABLE_SUFFIXES
from gmil_core.project.sheets import Fate, FateNeededError, change_reading, give_sheet, point_at, remove_sheet
from gmil_core.project.species import Species
from gmil_core.ui.opening import choose
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, confirmed, explain, md, show_complaint, stored, uploader

AREA = "sheets"
QUESTION = "column question"
SHEETS_OFFERED = 3
KINDS = {
    "": "Tell from the labels",
    "presence": "Yes or no",
    "count": "Counts: 0, 3-5, 10+",
    "share": "Shares: 0%, 25-50%",
}


def _sheets_beside(species: Species) -> list[Path]:
    """Sheets that came along with the files."""
    folder = species.project.data_path
    if folder is None or not folder.is_dir():
        return []
    found = [path for pattern in ("*.csv", "*.xlsx", "*/*.csv", "*/*.xlsx") for path in sorted(folder.glob(pattern))]
    return [path for path in found if not path.name.startswith(".")][:SHEETS_OFFERED]


def _point(species: Species, sheet: int, target: str, fate: Fate | None = None) -> None:
    st.session_state.pop(QUESTION, None)
    try:
        choose(point_at(species, sheet, target or None, reviewer(), fate))
    except FateNeededError:
        st.session_state[QUESTION] = (species, sheet, target)


def _ask_fate(species: Species, sheet: int, target: str) -> None:
    ledger = species.project.ledger
    verdicts = count_of(len(ledger.verdicts(species.id)), "verdict")
    typed = count_of(len({each.file for each in ledger.typed(species.id)}), "typed label")
    old = md(species.name)
    new = md(target)
    st.warning(f"**{old}** has {verdicts} and {typed}, besides any from other sheets. What becomes of them?")
    choices = {
        Fate.STAYS: f"Leave them with {old}, and make {new} a species of its own",
        Fate.APPLIES: f"Keep them: {new} is the same species",
        Fate.DELETED: f"Delete them for good, and look for {new} instead",
    }
    for fate, label in choices.items():
        answer = action(_point, species, sheet, target, fate, area=AREA)
        st.button(label, on_click=answer, type="primary" if fate is Fate.STAYS else "secondary")
    st.button("Cancel", on_click=st.session_state.pop, args=(QUESTION, None), type="tertiary")


def _reading_controls(species: Species, outcome: SheetOutcome) -> None:
    reading = outcome.reading
    sheet = read_label_sheet(outcome.given.content, outcome.given.title)

    def choice(label: str, current: str | None, save: Any, names: dict[str, str]) -> None:
        options = {"options": list(names), "format_func": names.get, "key": f"{label}/{reading.sheet}"}
        stored(st.selectbox, label, current or "", save, AREA, **options)

    def change(**fields: Any) -> None:
        change_reading(species, replace(reading, who=reviewer(), **fields))

    with st.container():
        targets = {name: name for name in [*targets_in(sheet), reading.target] if name}
        choice(
            "Labels from",
            reading.target,
            lambda name: _point(species, reading.sheet, name),
            {"": "No column"} | targets,
        )
    with st.container(horizontal=True):
        if reading.target:
            choice("Kind of label", reading.kind, lambda kind: change(kind=kind or None), KINDS)
        if len(sheet.header) > 2:
            columns = {"": "Find it for me"} | {name: name for name in sheet.header if name}
            choice("Site", reading.group, lambda name: change(group=name or None), columns)


def _show_sheet(species: Species, outcome: SheetOutcome) -> None:
    given = outcome.given
    title = md(given.title)
    with st.container(horizontal=True, vertical_alignment="center"):
        origin = (
            f"from {md(given.who)}, {datetime.fromisoformat(given.when).astimezone():%d %b %Y, %H:%M}"
            if given.when
            else ""
        )
        st.markdown(f"**{title}** &nbsp; :gray[{origin}]" if origin else f"**{title}**", width="stretch")
        warning = f"{md(species.name)} loses the labels from {title}. Other sheets, typed labels and verdicts stay."
        remove = action(remove_sheet, species, given.id, area=AREA)
        confirmed("Remove the sheet", warning, remove, f"sheet/{given.id}", type="tertiary")
    _reading_controls(species, outcome)
    if (question := st.session_state.get(QUESTION)) and question[:2] == (species, given.id):
        _ask_fate(*question)
    elif outcome.problem:
        st.error(explain(outcome.problem), icon=":material/error:")
    elif target := outcome.reading.target:
        st.caption(
            f"Labels were read from {title}, under '{md(target)}', for {count_of(len(outcome.says.labels), 'file')}."
        )
    else:
        st.info(
            f"{title} gives {md(species.name)} no labels, only any sites and dates. Choose a column to change that."
        )
    if unmatched := outcome.unmatched:
        with st.expander(f"{count_of(len(unmatched), 'name')} in the sheet matched no file", icon=":material/warning:"):
            st.dataframe(pd.DataFrame({"Name in the sheet": unmatched}), hide_index=True)


def sheet_list(species: Species, said: Labelling) -> None:
    def receive(upload: Any) -> None:
        give_sheet(species, upload.name, upload.getvalue(), reviewer())

    def use(path: Path) -> None:
        give_sheet(species, path.name, read_bytes(path), reviewer())

    uploader("A sheet with a 'file' column and a 'label' column. Sheets add up.", receive, AREA, type=TABLE_SUFFIXES)
    show_complaint(AREA)
    titles = {outcome.given.title for outcome in said.sheets}
    for path in _sheets_beside(species):
        if path.name not in titles:
            st.button(
                f"Use {md(path.name)}, found with the files", key=str(path), on_click=action(use, path, area=AREA)
            )
    for outcome in said.sheets:
        with st.container(border=True):
            _show_sheet(species, outcome)
