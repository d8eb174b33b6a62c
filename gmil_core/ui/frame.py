"""What surrounds every page: the open project, the sidebar, and any job that is running."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import ceil

import streamlit as st

from gmil_core.errors import count_of
from gmil_core.project.files.changes import relocate
from gmil_core.project.files.inventory import FilesMovedError, look
from gmil_core.project.files.seasons import remove_season
from gmil_core.project.interruptions import Work, forget_interruption, interruption, run_noted
from gmil_core.project.jobs import Job, forget_job, latest_job, start_job
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files_and_network, check_truth, typed_path
from gmil_core.ui.opening import open_species
from gmil_core.ui.sidebar import sidebar
from gmil_core.ui.widgets import action, confirmed, explain, explained, forget_kept, md, show_complaint

HOME = "app.py"
OVERVIEW = "pages/0_Overview.py"
DATA = "pages/1_Data.py"
EXPLORE = "pages/1_Explore.py"
TRAIN = "pages/2_Train.py"
ANNOTATE = "pages/3_Annotate.py"
REVIEW = "pages/4_Review.py"
RESULTS = "pages/6_Results.py"
EXPORT = "pages/7_Export.py"
STYLE = """<style>
[data-testid="stMainBlockContainer"] {padding: 1.5rem 2rem 4rem}
[data-testid="stHeader"] {background: none}
[data-testid="stHeader"], [data-testid="stToolbar"] {pointer-events: none}
[data-testid="stHeader"] button {pointer-events: auto}
.st-key-page_title h2 {padding: 0 0 1rem; font-size: 1.75rem}
.st-key-stale [data-testid="stAlertContainer"] {padding: 0.45rem 1rem}
.st-key-downloads {position: fixed; bottom: 1rem; right: 2rem; width: 22rem; z-index: 99; padding: 1rem;
    backdrop-filter: blur(1rem); border: 1px solid #8886; border-radius: 0.5rem}
[data-testid="stSidebarUserContent"] [data-testid="stVerticalBlock"] {gap: 0.4rem}
/* An upload shows as one bar (see upload_progress.js), and only a file that failed keeps its chip. */
[data-testid="stFileChips"] > div > div:not(:has([aria-invalid="true"])) {display: none}
[data-testid="stFileChips"]::before {content: attr(data-progress); display: block; width: 24rem; padding-bottom: 0.6rem;
    background: linear-gradient(90deg, #0072B2 var(--done, 0%), #8884 0) bottom / 100% 0.4rem no-repeat}
/* Streamlit dims what is waiting for the server, but the workbench goes on meanwhile. */
.st-key-workbench {opacity: 1 !important}
/* A place kept for a message takes no room while it is empty. */
[data-testid="stLayoutWrapper"]:has(> [data-testid="stVerticalBlock"]:empty) {display: none}
[data-testid="stSidebarNavItems"] li:first-child [data-testid="stMarkdownContainer"] p {font-size: 0}
[data-testid="stSidebarNavItems"] li:first-child [data-testid="stMarkdownContainer"] p::after {
    content: "Home"; font-size: 0.875rem}
</style>"""


def set_up(title: str) -> None:
    st.set_page_config(f"{title} · gmil", "🐦", layout="wide", initial_sidebar_state=240)
    st.html(STYLE)
    st.session_state["asked for folder"] = False


def start(species: Species, title: str, work: Work) -> None:
    look(check_files_and_network(species.project))
    check_truth(species)
    start_job(species.project.key, title, partial(run_noted, title, work, species))


def busy(species: Species) -> bool:
    return bool((job := latest_job(species.project.key)) and job.running)


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds >= 5400:
        return f" About {seconds / 3600:.1f} hours left of this step."
    span = count_of(round(seconds / 60), "minute") if seconds >= 55 else f"{5 * ceil(seconds / 5) or 5} seconds"
    return f" About {span} left of this step."


@st.fragment(run_every=0.5)
def _watch(job: Job) -> None:
    if not job.running:
        st.rerun()
    bar, button = st.columns([6, 1], vertical_alignment="bottom")
    bar.progress(min(max(job.fraction, 0.0), 1.0), f"**{job.title}.** {md(job.stage)}…{_time_left(job.seconds_left)}")
    button.button("Cancel", on_click=job.cancel, width="stretch")


def _show_interruption(project: Project) -> None:
    if not (job := interruption(project)):
        return
    from gmil_core.project.models import (
        applying,
        training,  # slow to import, and Home must not wait for them
    )

    resumable = {
        training.TRAINING: training.train,
        training.TRAINING_ALL: training.train_all,
        applying.APPLYING: applying.apply_models,
    }
    species = Species(project, job.species)
    work = resumable.get(job.title) if species in Species.all_of(project) else None
    mend = "The files that it finished are not done again." if work else "Start it again when you need it."
    st.warning(f"**{md(job.title)} was interrupted** when gmil stopped. Earlier results are unchanged. {mend}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if work:
            st.button("Resume", on_click=action(start, species, job.title, work), type="primary")
        st.button("Dismiss", on_click=action(forget_interruption, project), type="tertiary")


def _show_job(project: Project) -> None:
    job = latest_job(project.key)
    with st.container():
        if job and job.running:
            _watch(job)
        elif job and (job.error or job.cancelled):
            if job.error:
                st.error(f"**{job.title} did not finish.** {explain(job.error)}", icon=":material/error:")
            else:
                st.info(f"{job.title} was cancelled. Earlier results are unchanged.")
            st.button("Dismiss", on_click=action(forget_job, project.key), type="tertiary")
        else:
            _show_interruption(project)


def ask_for_folder(project: Project, error: FilesMovedError) -> None:
    if st.session_state.get("asked for folder"):  # several parts of one page may miss the files
        return
    st.session_state["asked for folder"] = True
    st.warning(md(error), icon=":material/folder_off:")
    with st.form("moved", border=False):
        st.text_input("Where the files are now", key="moved to")
        use = action(lambda: relocate(project, typed_path(st.session_state["moved to"]), error.season))
        st.form_submit_button("Use this folder", on_click=use)
    if project.settings.seasons:
        warning = "The project goes on with its other folders. Labels and checks apply again if the files return."
        confirmed("Go on without them", warning, action(remove_season, project, error.season), f"away/{error.season}")


@contextmanager
def page(title: str, purpose: str) -> Iterator[Species]:
    """Set a page up for the open project. Bad input anywhere in it becomes a message."""
    set_up(title)
    with st.container(horizontal=True, vertical_alignment="center", key="page_title"):
        st.header(title, anchor=False, width="content")
        st.caption(purpose)
    species = None
    with explained():
        species = open_species()
    if species is None:
        st.page_link(HOME, label="Open a sample or start a project on Home", icon=":material/home:")
        st.stop()
    if st.session_state.get("page") != title:  # another page may have added verdicts
        st.session_state["page"] = title
        forget_kept()
    with explained():
        sidebar(species)
        _show_job(species.project)
        show_complaint()
        try:
            yield species
        except FilesMovedError as error:
            ask_for_folder(species.project, error)
