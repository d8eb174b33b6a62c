"""Which project and species this tab has open."""

from __future__ import annotations

import streamlit as st

from gmil_core.project.project import Project, project_keys
from gmil_core.project.species import Species


def choose(species: Species) -> None:
    st.session_state["open"] = (species.project.key, str(species.id))
    st.query_params.from_dict({"project": species.project.key, "species": str(species.id)})


def open_species() -> Species | None:
    """The address survives a refresh, the session a page switch, and the disk a restart."""
    key, number = st.session_state.get("open", (None, None))
    if "project" in st.query_params:
        key = st.query_params["project"]
        number = st.query_params.get("species")
    if not (key := key or next(iter(project_keys()), None)):
        return None
    every = Species.all_of(Project.open(key))
    species = next((each for each in every if str(each.id) == number), every[0])
    st.session_state["open"] = (key, str(species.id))
    if (st.query_params.get("project"), st.query_params.get("species")) != st.session_state["open"]:
        st.query_params.update(project=key, species=str(species.id))
    return species


def close() -> None:
    st.session_state.pop("open", None)
    st.query_params.clear()
