"""Starting from one example, which may be a file from elsewhere."""

from __future__ import annotations

from typing import Any

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.media.medium import Medium
from gmil_core.project.files.inventory import look
from gmil_core.project.labelling.examples import forget_example, saved_example
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files
from gmil_core.ui.finding import find_like_upload
from gmil_core.ui.frame import DATA
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.widgets import action, md, next_step, uploader

PLACE_LABELS = {"start_s": "From (s)", "end_s": "To (s)", "x": "x (pixels)", "y": "y (pixels)"}


def example_menu(species: Species, medium: Medium) -> None:
    if not (view := VIEWS[medium]).has_pictures:
        return
    keys = {f"example/{name}": PLACE_LABELS[name] for name in medium.place_columns[:2]}

    def receive(upload: Any) -> None:
        place = [st.session_state[key] for key in keys if st.session_state.get(key) is not None]
        if len(place) == 1:
            raise InputError(f"Fill in both {' and '.join(keys.values())}, or neither. Then upload the example again.")
        find_like_upload(species, upload.name, upload.getvalue(), place)

    example = saved_example(species)
    label = "Your example" if example else "Upload an example"
    # Named for the example, so that it closes when there is a new one.
    with st.popover(label, icon=":material/upload:", key=f"upload/{example}"):
        if example:
            place = f", {view.place_in_words(example.place)}," if example.place else ""
            st.markdown(f"**{md(example.name)}**{place} counts as a yes. Another upload takes its place.")
            if example.uploaded and not example.uploaded_path(species.project).is_file():
                st.warning("It is not on this computer, so the model cannot learn from it. Upload it again.")
            st.button("Remove the example", on_click=action(forget_example, species))
        st.caption("To use only part of a file, first say where.")
        for column, (key, name) in zip(st.columns(2), keys.items(), strict=True):
            column.number_input(name, min_value=0.0, value=None, key=key)
        uploader(f"An example {medium.noun}", receive, "page")


def ask_for_example(species: Species) -> None:
    """Review's queue, before there is anything to learn from."""
    medium = look(check_files(species.project)).source.medium
    if not (view := VIEWS[medium]).has_pictures:
        st.info("There is nothing to check until a model is trained.")
        next_step(DATA, "Add labels")
        return
    st.info(
        f"One example is enough to start. Point one out under **{view.labelling_title}** on Data and press **Find more "
        "like this**, or upload one. gmil then asks you to check other places, and learns from every page of checks."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link(
            DATA, label="Select one in your files", icon=":material/ads_click:", query_params={"view": "listen"}
        )
        example_menu(species, medium)
