"""The Data page's second step: one label per file, from a sheet or typed in."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from gmil_core.errors import InputError, count_of
from gmil_core.formats.cells import header_key, read_bytes
from gmil_core.formats.feature_table import TABLE_SUFFIXES
from gmil_core.formats.label_sheet import LABEL_HEADERS, labels_from_folders, targets_in
from gmil_core.formats.output import csv_bytes
from gmil_core.project.project import UNNAMED
from gmil_core.project.runs import fingerprint
from gmil_core.project.species import Species
from gmil_core.ui.data_files import uploader
from gmil_core.ui.widgets import action, explained, md, show_complaint, stored
from gmil_core.workflows.source import Source

AREA = "labels"
SHEETS_OFFERED = 3
KINDS = {
    "": "Tell from the labels",
    "presence": "Yes or no",
    "count": "Counts: 0, 3-5, 10+",
    "share": "Shares: 0%, 25-50%",
}


def _use_sheet(species: Species, title: str, content: bytes) -> None:
    species.set_sheet(title, content)
    species.put("group", None)
    species.put("sheet_is_new", True)


def _sheets_beside(species: Species, source: Source) -> list[Path]:
    """Sheets that came along with the files."""
    folder = species.project.data_path
    if source.table or folder is None or not folder.is_dir():
        return []
    found = [path for pattern in ("*.csv", "*.xlsx", "*/*.csv", "*/*.xlsx") for path in sorted(folder.glob(pattern))]
    return [path for path in found if not path.name.startswith(".")][:SHEETS_OFFERED]


def _sheet_choices(species: Species, source: Source) -> None:
    def receive(upload: Any) -> None:
        _use_sheet(species, upload.name, upload.getvalue())

    uploader("A sheet with a 'file' column and a 'label' column", receive, AREA, type=TABLE_SUFFIXES)
    if (sheet := species.sheet()) is None:
        for path in _sheets_beside(species, source):
            use = action(lambda path=path: _use_sheet(species, path.name, read_bytes(path)), area=AREA)
            st.button(f"Use {md(path.name)}, found with the files", key=str(path), on_click=use)
        return
    targets = targets_in(sheet)
    if species.get("target") not in targets:
        species.put("target", targets[0] if len(targets) == 1 else None)
    if len(targets) > 1:
        label, hint = "Which species or column?", "Choose one"
        stored(
            st.selectbox,
            label,
            species.get("target"),
            partial(species.put, "target"),
            AREA,
            options=targets,
            placeholder=hint,
        )


def _site_choice(species: Species, header: list[str]) -> None:
    if len(header) > 2:
        choices = {
            "options": ["", *filter(None, header)],
            "format_func": lambda name: name or "A column named site, or the folder",
        }
        current = species.get("group") if species.get("group") in header else ""
        stored(st.selectbox, "Site", current, lambda name: species.put("group", name or None), AREA, **choices)


def _apply_sheet(species: Species, source: Source) -> list[str]:
    """Bring the saved labels in line with the sheet. Returns its names that fit no file."""
    sheet = species.sheet()
    if sheet and species.get("target") is None and targets_in(sheet):
        st.info(f"{md(sheet.title)} has labels for several things. Choose one above.")
        return []
    found = species.match_sheet(source.names) or labels_from_folders(source.names)
    state = fingerprint([{name: vars(label) for name, label in found.labels.items()}, found.sites, found.times])
    if is_new := species.get("sheet_is_new"):
        species.put("sheet_is_new", False)
    if sheet:
        _site_choice(species, sheet.header)
    if is_new or (state != species.get("sheet_state") and (sheet or found.labels)):
        species.adopt(found, over_typed=bool(is_new))
        species.put("sheet_state", state)
        named_by_sheet = species.name == UNNAMED or (sheet and species.name in set(targets_in(sheet)) - {found.target})
        if named_by_sheet and header_key(found.target) not in map(header_key, LABEL_HEADERS):
            species.rename(found.target)
            st.rerun()
    if sheet:
        st.caption(f"Labels were read from {md(sheet.title)}, under '{md(found.target)}'.")
    return found.unmatched


def _kind_choice(species: Species) -> None:
    def save(kind: str) -> None:
        species.put("label_kind", kind or None)

    stored(
        st.selectbox,
        "Kind of label",
        species.get("label_kind") or "",
        save,
        AREA,
        options=list(KINDS),
        format_func=KINDS.get,
    )


def _advice_on_kinds(species: Species, source: Source) -> None:
    kinds = {label.kind for label in species.labels().values()}
    unit = (
        "A count is of **segments** that hold the target, not of birds or plants: one bird singing for 2 s "
        "fills four half-second windows."
    )
    if kinds == {"presence"}:
        example = "percent cover (0-5%, 25-50%)" if source.medium == "photo" else "rough counts (1-2, 3-5, 10+)"
        st.info(f"**Can you say how much?** In place of a plain yes, {example} give better marks. {unit}")
    elif "count" in kinds:
        st.caption(f"{unit} Revise counts if you change how the files are cut. They need only be roughly right.")


def _summary(species: Species, source: Source, unmatched: list[str]) -> None:
    saved = species.labels()
    labels = [saved[name] for name in source.names if name in saved]
    yes = sum(label.present for label in labels)
    figures = {"With it": yes, "Without it": len(labels) - yes, "No label": len(source.names) - len(labels)}
    for column, (name, number) in zip(st.columns(3), figures.items(), strict=True):
        column.metric(name, f"{number:,}")
    st.caption("Files with no label are not learned from, but their segments are labelled too.")
    if unmatched:
        with st.expander(f"{count_of(len(unmatched), 'name')} in the sheet matched no file", icon=":material/warning:"):
            st.dataframe(pd.DataFrame({"Name in the sheet": unmatched}), hide_index=True)


def _label_table(species: Species, source: Source) -> None:
    labels, names = species.labels(), source.names
    table = pd.DataFrame({"file": names, "label": [labels[name].text if name in labels else "" for name in names]})
    # Streamlit replays a table's edits over new data, so a new sheet or file list gets a new table.
    key = "label table/" + fingerprint([species.project.key, species.id, names, species.get("sheet_state")])

    def save() -> None:
        complaints = []
        for row, cells in st.session_state[key]["edited_rows"].items():
            if (text := (cells.get("label") or "").strip()) != table.label[int(row)]:
                try:
                    species.type_labels({names[int(row)]: text})
                except InputError as error:
                    complaints.append(f"Not saved. {error}")
        if complaints:
            raise InputError(" ".join(complaints[:3]))

    columns = {"file": st.column_config.TextColumn("File"), "label": st.column_config.TextColumn("Label (type here)")}
    changed = action(save, area="label table")
    st.data_editor(
        table, key=key, on_change=changed, disabled=["file"], column_config=columns, hide_index=True, height=320
    )
    show_complaint("label table")
    st.download_button(
        "Download as a sheet", csv_bytes(table), "labels.csv", "text/csv", type="tertiary", on_click="ignore"
    )


def labels_step(species: Species, source: Source) -> None:
    st.subheader("2. One label per file", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        stored(st.text_input, "What are you looking for?", species.name, species.rename, AREA)
        _kind_choice(species)
        unmatched: list[str] = []
        with st.container(), explained():
            _sheet_choices(species, source)
            unmatched = _apply_sheet(species, source)
        show_complaint(AREA)
        _summary(species, source, unmatched)
    with right:
        st.caption("Or type beside each file: yes, no, a count (3-5) or a share (25-50%). Blank means unknown.")
        _label_table(species, source)
        _advice_on_kinds(species, source)
