"""The Data page's second step: one label per file, from sheets or typed in."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of, name_some
from gmil_core.labels.folder_names import sheet_in_files
from gmil_core.labels.labelling import Labelling
from gmil_core.media.medium import Medium
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.checking.labelling_order import tally
from gmil_core.pipeline.reading.first_look import spread
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.labelling.labels import confirm_same_files, current_labelling, segment_checks
from gmil_core.project.labelling.sheets import give_sheet
from gmil_core.project.species import Species
from gmil_core.ui.data.findings import FILES_AT_ONCE, usable_names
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


def _totals(species: Species, inventory: Inventory, said: Labelling) -> None:
    counted = tally(usable_names(species.project, inventory.source), said, segment_checks(species, inventory.index))
    figures = {"With it": counted.yes, "Without it": counted.no, "No label": counted.unlabelled}
    for column, (name, number) in zip(st.columns(3), figures.items(), strict=True):
        column.metric(name, f"{number:,}")
    st.caption("Files that will be skipped are not counted. Files with no label are marked too.")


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
        st.button("They are the same: use their labels and checks", on_click=same, help=hint)
    if gone := sorted({file.name for file in said.set_aside} - set(replaced)):
        st.caption(f"What was said of {md(name_some(gone))} is kept, and applies again if those files return.")


def _offer_carried_labels(species: Species, source: Source, said: Labelling) -> None:
    def use() -> None:
        if whole := sheet_in_files(source, source.names):
            give_sheet(species, whole.title, whole.content, reviewer())

    found = sheet_in_files(source, spread(source.names, FILES_AT_ONCE))
    if found and found.title not in (sheet.given.title for sheet in said.sheets):
        st.button(f"Take labels from {md(found.title)}", on_click=action(use, area=AREA), icon=":material/sell:")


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
            _offer_carried_labels(species, source, said)
        with st.container():
            _conflicts(said)
            _set_aside(species, inventory, said)
        _totals(species, inventory, said)
    with right:
        typing_table(species, source.names, said)
        _advice_on_kinds(said, source.medium)
