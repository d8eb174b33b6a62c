"""What surrounds every page: the open project, the sidebar, and any job that is running."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import streamlit as st

from gmil_core.progress import Progress
from gmil_core.project.jobs import Job, forget_job, latest_job, start_job
from gmil_core.project.project import FilesMovedError, Project, project_keys
from gmil_core.project.species import Species
from gmil_core.ui.access import check_readable, typed_path
from gmil_core.ui.widgets import action, explained, md, show_complaint, stored
from gmil_core.workflows.source import Source

HOME, DATA, TRAIN, ANNOTATE = "app.py", "pages/1_Data.py", "pages/2_Train.py", "pages/3_Annotate.py"
REVIEW, EXPORT = "pages/4_Review.py", "pages/6_Export.py"
STYLE = """<style>
[data-testid="stMainBlockContainer"] {padding: 3rem 3rem 4rem}
[data-testid="stSidebarNavItems"] li:first-child [data-testid="stMarkdownContainer"] p {font-size: 0}
[data-testid="stSidebarNavItems"] li:first-child [data-testid="stMarkdownContainer"] p::after {
    content: "Home"; font-size: 0.875rem}
</style>"""


def set_up(title: str) -> None:
    st.set_page_config(f"{title} · gmil", "🐦", layout="wide", initial_sidebar_state=240)
    st.html(STYLE)
    st.session_state["asked for folder"] = False


def choose(species: Species) -> None:
    st.session_state["open"] = (species.project.key, str(species.id))
    st.query_params.from_dict({"project": species.project.key, "species": str(species.id)})


def _open_species() -> Species | None:
    """The address survives a refresh, the session a page switch, and the disk a restart."""
    key, number = st.session_state.get("open", (None, None))
    if "project" in st.query_params:
        key, number = st.query_params["project"], st.query_params.get("species")
    if not (key := key or next(iter(project_keys()), None)):
        return None
    every = Species.all_of(Project.open(key))
    species = next((each for each in every if str(each.id) == number), every[0])
    st.session_state["open"] = (key, str(species.id))
    if (st.query_params.get("project"), st.query_params.get("species")) != st.session_state["open"]:
        st.query_params.update(project=key, species=str(species.id))
    return species


def source_of(project: Project) -> Source:
    if project.reads_in_place and project.data_path:
        check_readable(project.data_path)
    return project.source()


def start(species: Species, title: str, work: Callable[[Species, Progress], None]) -> None:
    source_of(species.project)
    for place in (
        species.project.network,
        (truth := species.project.get("truth", {})).get("in_place") and Path(truth["path"]),
    ):
        if place:
            check_readable(place)
    start_job(species.project.key, title, partial(work, species))


def busy(species: Species) -> bool:
    return bool((job := latest_job(species.project.key)) and job.running)


@st.fragment(run_every=0.5)
def _watch(job: Job) -> None:
    if not job.running:
        st.rerun()
    bar, button = st.columns([6, 1], vertical_alignment="bottom")
    bar.progress(min(max(job.fraction, 0.0), 1.0), f"**{job.title}.** {md(job.stage)}…")
    button.button("Cancel", on_click=job.cancel, width="stretch")


def _show_job(project: Project) -> None:
    job = latest_job(project.key)
    with st.container():
        if job and job.running:
            _watch(job)
        elif job and (job.error or job.cancelled):
            if job.error:
                st.error(f"**{job.title} did not finish.** {md(job.error)}", icon=":material/error:")
            else:
                st.info(f"{job.title} was cancelled. Earlier results are unchanged.")
            st.button("Dismiss", on_click=action(forget_job, project.key), type="tertiary")


def ask_for_folder(project: Project, error: FilesMovedError) -> None:
    if st.session_state.get("asked for folder"):  # several parts of one page may miss the files
        return
    st.session_state["asked for folder"] = True
    st.warning(md(error), icon=":material/folder_off:")
    with st.form("moved", border=False):
        st.text_input("Where the files are now", key="moved to")
        st.form_submit_button(
            "Use this folder", on_click=action(lambda: project.relocate(typed_path(st.session_state["moved to"])))
        )


def _sidebar(species: Species) -> None:
    project = species.project
    with st.sidebar:
        st.caption("Project")
        st.markdown(f"**{md(project.name)}**")
        every = {each.id: each.name for each in Species.all_of(project)}
        if len(every) > 1:
            switch = {"options": list(every), "format_func": every.get}
            stored(st.selectbox, "Looking for", species.id, lambda number: choose(Species(project, number)), **switch)
        else:
            st.caption(f"Looking for: {md(species.name)}")
        with (
            st.popover("Add a species", type="tertiary"),
            st.form("another species", clear_on_submit=True, border=False),
        ):
            st.text_input("Another species in the same files", key="another")
            st.form_submit_button(
                "Add", on_click=action(lambda: choose(species.add_another(st.session_state["another"])))
            )
        with st.popover("Rename the project", type="tertiary"):
            stored(st.text_input, "Project name", project.name, project.rename)
        if project.get("sample"):
            st.badge("Simulated data", icon=":material/science:", color="orange")


@contextmanager
def page(title: str, purpose: str) -> Iterator[Species]:
    """Set a page up for the open project. Bad input anywhere in it becomes a message."""
    set_up(title)
    st.header(title, anchor=False)
    st.caption(purpose)
    species = None
    with explained():
        species = _open_species()
    if species is None:
        st.page_link(HOME, label="Open a sample or start a project on Home", icon=":material/home:")
        st.stop()
    if st.session_state.get("page") != title:  # another page may have added verdicts
        st.session_state["page"], st.session_state["bench/identity"] = title, None
    with explained():
        _sidebar(species)
        _show_job(species.project)
        show_complaint()
        try:
            yield species
        except FilesMovedError as error:
            ask_for_folder(species.project, error)
