"""Checking at the speed of listening, which teaches the model, and measuring how right the marks are."""

import streamlit as st

from gmil_core.project.labelling.birdnet_results import result_ids
from gmil_core.project.models.runs import RUN, load_run
from gmil_core.ui.checking import note_set_aside
from gmil_core.ui.frame import DATA, busy, page
from gmil_core.ui.results import has_labels, has_no_model, require_run, train_button
from gmil_core.ui.review.accuracy import accuracy_view
from gmil_core.ui.review.example import ask_for_example
from gmil_core.ui.review.from_birdnet import candidates_view, may_have_candidates
from gmil_core.ui.review.queue import queue_view
from gmil_core.ui.review.verdict_list import verdict_list
from gmil_core.ui.widgets import in_address, next_step

VIEWS = {
    "single": "One at a time",
    "gallery": "Gallery",
    "candidates": "From BirdNET",
    "accuracy": "How right is it?",
    "verdicts": "All checks",
}

with page("Review", "Each check is saved at once, and the model learns from every page of them.") as species:
    has_files = species.project.data_path is not None
    if species.result_id(RUN) is None and not busy(species) and has_files and result_ids(species.project):
        st.query_params.setdefault("view", "candidates")
    offered = [view for view in VIEWS if view != "candidates" or may_have_candidates(species.project)]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        looks = {"format_func": VIEWS.get, "label_visibility": "collapsed"}
        view = in_address(st.segmented_control, "View", "view", offered, **looks)
        if has_files and (view == "candidates" or has_labels(species)):
            if (run := load_run(species)) is None:
                train_button(species, "Train")
            elif not (run.follows_checks or run.trained_elsewhere):
                train_button(species, "Train again")
    if view in ("candidates", "verdicts") and not has_files:
        next_step(DATA, "Add files")
    elif view == "candidates":
        candidates_view(species)
    elif view == "verdicts":
        verdict_list(species)
    elif has_files and has_no_model(species) and not has_labels(species):
        ask_for_example(species)
    else:
        run = require_run(species, for_checking=view != "accuracy")
        note_set_aside(run.answers(species).set_aside)
        if view == "accuracy":
            accuracy_view(species, run)
        else:
            queue_view(species, run, view)
