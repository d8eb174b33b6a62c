"""The Data page's second step: one label per file, from sheets or typed in."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of, name_some
from gmil_core.labels.labelling import Labelling
from gmil_core.media.medium import Medium
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.labelling.labels import confirm_same_files, current_labelling
from gmil_core.project.species import Species
from gmil_core.ui.data.sheets import sheet_list
from gmil_core.ui.data.typing_table import typing_table
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, explain, md, show_complaint, stored

AREA = "labels"


def _advice_on_kinds(said: Labelling, medium: Medium) -> None:
    kinds = {label.kind for label in said.labels.values()}
    unit = (
        "A count is of **segments** that hold the target, not of birds or plants: one bird singing for 2 s "
        "fills four half-second windows."
    )
    for note in said.notes:
        st.info(explain(note))
    if kinds == {"presence"} and not said.within:
        example = VIEWS[medium].amounts_example
        st.info(f"**Can you say how much?** In place of a plain yes, {example} give better marks. {unit}")
    elif "count" in kinds:
        st.caption(f"{unit} Revise counts if you change how the files are cut. They need only be roughly right.")


def _totals(said: Labelling, files: int) -> None:
    present = {name: label.present for name, label in said.labels.items()}
    present |= {name: True for (name, _), label in said.within.items() if label.present and name not in said.labels}
    in_part = {name for name, _ in said.within} - present.keys()
    yes = sum(present.values())
    figures = {"With it": yes, "Without it": len(present) - yes, "No label": files - len(present) - len(in_part)}
    for column, (name, number) in zip(st.columns(3), figures.items(), strict=True):
        column.metric(name, f"{number:,}")
    if in_part:
        st.caption(
            f"Besides these, {count_of(len(in_part), 'file')} with a no for some parts, and no label for the rest."
        )
    st.caption("Files with no label are not learned from, but their segments are labelled too.")


def _conflicts(said: Labelling) -> None:
    if said.refused:
        st.warning(f"{count_of(len(said.refused), 'typed label')} cannot be read: {md(name_some(said.refused))}.")
    if disagreements := said.disagreements:
        st.warning(
            f"**The labels of {count_of(len(disagreements), 'file')} disagree.** The latest counts. "
            "Type the right label, or remove a sheet.",
            icon=":material/warning:",
        )
        st.dataframe(pd.DataFrame(disagreements.items(), columns=["File", "Labels"]), hide_index=True)


def _set_aside(species: Species, inventory: Inventory, said: Labelling) -> None:
    files = inventory.index
    replaced = sorted({file.name for file in said.set_aside if files.was_replaced(file)})
    if replaced:
        st.warning(
            f"**The content of {count_of(len(replaced), 'file')} has changed** ({md(name_some(replaced))}). What was "
            "said of the earlier content is kept, but is not used for the new.",
            icon=":material/warning:",
        )
        hint = "For files that were only converted or retagged, or a table with new features for the same segments."
        same = action(confirm_same_files, species, reviewer(), area=AREA)
        st.button("They are the same: use their labels and verdicts", on_click=same, help=hint)
    if gone := sorted({file.name for file in said.set_aside} - set(replaced)):
        st.caption(f"What was said of {md(name_some(gone))} is kept, and applies again if those files return.")


def labels_step(species: Species, inventory: Inventory) -> None:
    st.subheader("2. One label per file", anchor=False)
    source = inventory.source
    said = current_labelling(species, inventory)
    left, right = st.columns(2, gap="large")
    with left:
        stored(st.text_input, "What are you looking for?", species.name, species.rename, AREA)
        show_complaint(AREA)
        with st.container():
            sheet_list(species, said, inventory)
        with st.container():
            _conflicts(said)
            _set_aside(species, inventory, said)
        _totals(said, len(source.names))
    with right:
        typing_table(species, source.names, said)
        _advice_on_kinds(said, source.medium)
