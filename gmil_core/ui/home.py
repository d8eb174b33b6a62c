"""Home: samples and projects."""

from __future__ import annotations

import threading
from datetime import datetime
from typing import Literal

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.pipeline.samples import Sample
from gmil_core.project.project import Project, project_keys, shelf
from gmil_core.project.samples import sample_project
from gmil_core.project.species import Species
from gmil_core.ui.frame import ANNOTATE, DATA, OVERVIEW, busy, start
from gmil_core.ui.opening import choose
from gmil_core.ui.sidebar import delete_project_button
from gmil_core.ui.widgets import explain, explained, md, show_complaint

COMPARE = "pages/5_Compare.py"


def _compile_inference() -> None:
    from gmil_core import bag_posterior

    bag_posterior([0.5], [1, 1])


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Compile or load the inference while the user reads the page."""
    threading.Thread(target=_compile_inference, daemon=True).start()


def _go(species: Species) -> None:
    choose(species)
    project = species.project
    if project.sample:
        st.switch_page(ANNOTATE)
    st.switch_page(OVERVIEW if project.has_results else DATA)


def sample_button(
    sample: Sample, label: str, *, primary: bool = False, width: Literal["stretch", "content"] = "stretch"
) -> None:
    if st.button(label, type="primary" if primary else "secondary", width=width):
        from gmil_core.project.models.training import TRAINING, train  # slow to import, and Home must not wait for it

        with explained():
            species = sample_project(sample)
            if not species.result_id("run") and not busy(species):
                start(species, TRAINING, train)
            if sample.table:  # it has nothing to hear or see, and is there for the experiment
                choose(species)
                st.switch_page(COMPARE, query_params={"view": "experiment"})
            _go(species)


def new_project_form() -> None:
    with st.form("new project", border=False):
        name = st.text_input("Project name", placeholder="Spring survey", label_visibility="collapsed")
        if st.form_submit_button("Start a project", width="stretch"):
            with explained():
                _go(Species.all_of(Project.create(name.strip() or "My survey"))[0])


def other_ways_in() -> None:
    # These import the model, which Home must not wait for.
    if st.toggle("Open a project archive"):
        from gmil_core.project.archives import open_archive

        if upload := st.file_uploader("A project ZIP from the Export page", type="zip"):
            with explained():
                _go(Species.all_of(open_archive(upload, upload.name))[0])
    if st.toggle("Apply a saved model to a folder"):
        from gmil_core.ui.applying import apply_form

        apply_form()


def project_list() -> None:
    if not (keys := project_keys()):
        return
    st.subheader("Your projects", anchor=False)
    show_complaint()
    for key in keys:
        project = Project.on_shelf(key)
        name = key
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            try:
                name = project.name
                changed = datetime.fromtimestamp(project.path.stat().st_mtime)
                st.markdown(f"**{md(name)}** &nbsp; :gray[changed {changed:%d %b %Y, %H:%M}]", width="stretch")
                if st.button("Open", key=f"open/{key}"):
                    _go(Species.all_of(Project.open(key))[0])
            except InputError as error:
                st.error(explain(error))
            delete_project_button(project, name, type="tertiary")
    st.caption(f"Everything is saved as you go, in {md(shelf())}.")
