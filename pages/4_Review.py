"""Checking segments at the speed of listening, finding more like one, and measuring how right the marks are."""

import streamlit as st

from gmil_core.project.candidates import result_ids
from gmil_core.project.runs import RUN
from gmil_core.ui.checking import note_set_aside, show_changes
from gmil_core.ui.frame import DATA, busy, page
from gmil_core.ui.results import has_labels, require_run, train_button
from gmil_core.ui.review.accuracy import accuracy_view
from gmil_core.ui.review.candidates import candidates_view, may_have_candidates
from gmil_core.ui.review.find import find_view
from gmil_core.ui.review.queue import queue_view
from gmil_core.ui.review.verdict_list import verdict_list
from gmil_core.ui.widgets import in_address, next_step

VIEWS = {
    "single": "One at a time",
    "gallery": "Gallery",
    "find": "Find more like this",
    "candidates": "From BirdNET",
    "accuracy": "How right is it?",
    "verdicts": "All verdicts",
}

with page(
    "Review", "Each verdict is saved at once, corrects the results, and teaches the model when you retrain."
) as species:
    is_trained = species.result_id(RUN) is not None
    if not is_trained and not busy(species) and species.project.data_path:
        st.query_params.setdefault("view", "candidates" if result_ids(species.project) else "find")
    offered = [view for view in VIEWS if view != "candidates" or may_have_candidates(species.project)]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        looks = {"format_func": VIEWS.get, "label_visibility": "collapsed"}
        view = in_address(st.segmented_control, "View", "view", offered, **looks)
        if species.project.data_path and (view in ("find", "candidates") or has_labels(species)):
            train_button(species, "Retrain" if is_trained else "Train")
    if view in ("find", "candidates", "verdicts") and not species.project.data_path:
        next_step(DATA, "Add files")
    elif view == "find":
        find_view(species)
    elif view == "candidates":
        candidates_view(species)
    elif view == "verdicts":
        verdict_list(species)
    else:
        run = require_run(species, mention_verdicts=False)
        note_set_aside(run.answers(species).set_aside)
        if view == "accuracy":
            accuracy_view(species, run)
        else:
            queue_view(species, run, view)
        show_changes(species)
