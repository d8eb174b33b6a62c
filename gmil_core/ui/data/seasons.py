"""The Data page's further folders and ZIPs."""

from __future__ import annotations

from typing import Any

import streamlit as st

from gmil_core.project.files.seasons import add_season, add_zip, remove_season
from gmil_core.project.models.applying import APPLYING, apply_models, has_model
from gmil_core.project.species import Species
from gmil_core.ui.access import typed_path
from gmil_core.ui.frame import start
from gmil_core.ui.widgets import action, confirmed, md, uploader


def _list_folders(species: Species, area: str) -> None:
    project = species.project
    for name, location in project.settings.locations.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            where = f"read in place from {md(location.path)}" if location.in_place else "kept in the project"
            st.markdown(f"**{md(name) or 'The first files'}** &nbsp; :gray[{where}]", width="stretch")
            fate = "are left out; nothing on disk changes" if location.in_place else "are deleted for good"
            warning = f"Its files {fate}. Their labels and checks are kept, and apply again if they return."
            remove = action(remove_season, project, name, area=area)
            confirmed("Remove", warning, remove, f"season/{location.path}", type="tertiary")


def seasons_step(species: Species, area: str) -> None:
    project = species.project

    def apply() -> None:
        if has_model(project):
            start(species, APPLYING, apply_models)

    def add_path() -> None:
        add_season(project, typed_path(st.session_state["next season"]))
        apply()

    def add_upload(upload: Any) -> None:
        add_zip(project, upload.name, upload)
        apply()

    with st.expander("Add another folder or season", key="seasons"):
        then = " The model marks them at once, and your checks on them join the next training."
        st.caption("The files above stay." + (then if has_model(project) else ""))
        on_disk, uploaded = st.columns(2, gap="large")
        with on_disk, st.form("another season", border=False, clear_on_submit=True):
            st.text_input(
                "Another folder or ZIP on this computer", key="next season", placeholder="Paste its full path"
            )
            st.form_submit_button("Add these files", on_click=action(add_path, area=area))
        with uploaded:
            uploader("Or upload a ZIP", add_upload, area, type="zip")
        if project.settings.seasons:
            _list_folders(species, area)
