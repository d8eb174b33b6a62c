"""Find more like this: a gallery of what resembles an example. It needs no model."""

from __future__ import annotations

from typing import Any

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.labels.verdicts import YES
from gmil_core.media.medium import Medium
from gmil_core.project.finding import chosen_example, describe_files, load_finder
from gmil_core.project.inventory import look
from gmil_core.project.species import Species
from gmil_core.project.staleness import changed_since
from gmil_core.ui.access import check_files
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.desks.desk import scene_id
from gmil_core.ui.desks.queues import FindDesk
from gmil_core.ui.finding import DESCRIBING, find_like_upload
from gmil_core.ui.frame import DATA, busy, start
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.widgets import action, md, uploader

PLACE_LABELS = {"start_s": "From (s)", "end_s": "To (s)", "x": "x (pixels)", "y": "y (pixels)"}


def _upload_control(species: Species, medium: Medium) -> None:
    keys = {f"example/{name}": PLACE_LABELS[name] for name in medium.place_columns[:2]}

    def receive(upload: Any) -> None:
        place = [st.session_state[key] for key in keys if st.session_state.get(key) is not None]
        if len(place) == 1:
            raise InputError(f"Fill in both {' and '.join(keys.values())}, or neither. Then upload the example again.")
        find_like_upload(species, upload.name, upload.getvalue(), place)

    # Named for the example, so that it closes when there is a new one.
    with st.popover("Upload an example", icon=":material/upload:", key=f"upload/{chosen_example(species)}"):
        st.caption("To use only part of it, first say where.")
        for column, (key, label) in zip(st.columns(2), keys.items(), strict=True):
            column.number_input(label, min_value=0.0, value=None, key=key)
        uploader(f"An example {medium.noun}", receive, "page")


def find_view(species: Species) -> None:
    medium = look(check_files(species.project)).source.medium
    view = VIEWS[medium]
    if not view.has_pictures:
        st.info("A feature table has nothing to see or hear, so there is no gallery of similar segments.")
        return
    finder = load_finder(species.project)
    example = chosen_example(species)
    given = species.project.ledger.verdicts(species.id)
    has_yes = any(verdict.answer == YES and not verdict.place.is_stretch for verdict in given)
    describe = action(start, species, DESCRIBING, describe_files)
    with st.container(horizontal=True, vertical_alignment="center"):
        if example:
            place = f", {view.place_in_words(example.place)}" if example.place else ""
            st.markdown(f"Like **{md(example.name)}**{place}{', and your yeses' * has_yes}", width="content")
        _upload_control(species, medium)
        st.page_link(
            DATA, label="Select one in your files", icon=":material/ads_click:", query_params={"view": "listen"}
        )
        if finder and (changed := changed_since(finder.inputs, species)):
            hint = f"{' and '.join(changed).capitalize()} changed after the files were described."
            st.button(
                "Describe the files again",
                on_click=describe,
                help=hint,
                icon=":material/update:",
                disabled=busy(species),
            )
    if finder and (example or has_yes):
        identity = scene_id("find", species, example, id(finder))
        workbench(FindDesk(species, finder, id=identity, question=f"Which are {species.name}?"))
    elif busy(species):
        st.info("The most similar segments will appear here. You can use other pages meanwhile.")
    else:
        st.info(
            f"Select one example under **{view.labelling_title}** on Data, or on Annotate, and press **Find more like "
            "this**; or upload one. You get the most similar segments of all your files, to confirm or reject. "
            "Each page of answers improves the next."
        )
        if example or has_yes:
            st.button("Find more like my yeses" if has_yes else "Find more like it", on_click=describe, type="primary")
