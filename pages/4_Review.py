"""The one place to check, at the speed of listening."""

import streamlit as st

from gmil_core.project.labelling.birdnet_results import result_ids
from gmil_core.ui.checking import note_set_aside
from gmil_core.ui.frame import DATA, page
from gmil_core.ui.results import has_labels, has_no_model, require_run, train_button
from gmil_core.ui.review.example import ask_for_example
from gmil_core.ui.review.queue import queue_view
from gmil_core.ui.review.team import team_menu
from gmil_core.ui.review.verdict_list import verdict_list
from gmil_core.ui.widgets import in_address, next_step

VIEWS = {"single": "One at a time", "gallery": "Gallery", "verdicts": "All checks"}

with page("Review", "Each check is saved at once, and any model learns from every page of them.") as species:
    project = species.project
    has_files = project.data_path is not None
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        looks = {"format_func": VIEWS.get, "label_visibility": "collapsed"}
        view = in_address(st.segmented_control, "View", "view", list(VIEWS), **looks)
    needs_no_model = bool(result_ids(project)) or st.query_params.get("order") in ("second", "disputed")
    if view == "verdicts" and not has_files:
        next_step(DATA, "Add files")
    elif view == "verdicts":
        with bar:
            team_menu(project)
        verdict_list(species)
    elif has_files and has_no_model(species) and needs_no_model:
        queue_view(species, None, view, bar)
    elif has_files and has_no_model(species) and not has_labels(species):
        ask_for_example(species)
    elif has_files and has_no_model(species):
        st.info("A model must first learn from your labels and checks. It then chooses what to ask you.")
        train_button(species, "Train", type="primary")
    else:
        run = require_run(species, for_checking=st.query_params.get("order") != "measure")
        note_set_aside(run.answers(species).set_aside)
        queue_view(species, run, view, bar)
        if not (run.follows_checks or run.trained_elsewhere):
            with bar:
                train_button(species, "Train again")
