"""The sidebar: the open project and its species."""

from __future__ import annotations

import streamlit as st

from gmil_core.errors import count_of
from gmil_core.project.deleting import delete_project
from gmil_core.project.labelling.sheets import add_species, delete_species
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.opening import choose, close
from gmil_core.ui.who import reviewer, reviewer_box
from gmil_core.ui.widgets import action, confirmed, forget_kept, md, rename_form, stored


def delete_project_button(project: Project, name: str, **options: object) -> None:
    def delete() -> None:
        forget_kept()
        delete_project(project)
        close()

    warning = (
        f"This deletes **{md(name)}** for good, with its labels, checks, models and uploaded files. "
        "Files that it reads from a folder on disk are not touched."
    )
    confirmed("Delete the project", warning, action(delete), f"project/{project.key}", **options)


def _delete_species_button(species: Species) -> None:
    ledger = species.project.ledger
    verdicts = count_of(len(ledger.verdicts(species.id)), "check")
    warning = f"This deletes **{md(species.name)}** for good, with its labels, {verdicts} and model. The files stay."
    key = f"species/{species.project.key}/{species.id}"
    confirmed("Delete the species", warning, action(delete_species, species), key, type="tertiary")


def sidebar(species: Species) -> None:
    project = species.project
    with st.sidebar:
        st.caption("Project")
        st.markdown(f"**{md(project.name)}**")
        if project.sample:
            st.badge("Simulated data", icon=":material/science:", color="orange")
        every = {each.id: each.name for each in Species.all_of(project)}
        if len(every) > 1:
            switch = {"options": list(every), "format_func": every.get}
            stored(st.selectbox, "Looking for", species.id, lambda number: choose(Species(project, number)), **switch)
        else:
            st.caption(f"Looking for: {md(species.name)}")
        with (
            st.popover("Add a species", type="tertiary", icon=":material/add:", key=f"add/{len(every)}"),
            st.form("another species", clear_on_submit=True, border=False),
        ):
            st.text_input("Another species in the same files", key="another")
            add = action(lambda: choose(add_species(species, st.session_state["another"], reviewer())))
            st.form_submit_button("Add", on_click=add)
        with st.popover("Rename", type="tertiary", icon=":material/edit:", key=f"names/{project.name}/{species.name}"):
            rename_form("Project name", project.name, project.rename, f"project/{project.key}")
            rename_form("Species name", species.name, species.rename, f"species/{species.id}")
        reviewer_box()
        if len(every) > 1:
            _delete_species_button(species)
        delete_project_button(project, project.name, type="tertiary")
