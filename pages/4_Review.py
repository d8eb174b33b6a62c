"""Checking segments at the speed of listening, and a cut-off with a measured precision."""

import streamlit as st

from gmil_core.ui.checking import note_set_aside, show_changes
from gmil_core.ui.frame import page
from gmil_core.ui.results import has_labels, require_run, train_button
from gmil_core.ui.review.controls import cutoff_view, order_control, queue_view, viewing_controls
from gmil_core.ui.widgets import in_address

MODES = {"single": "One at a time", "gallery": "Gallery", "cutoff": "A cut-off you can defend"}

with page(
    "Review", "Each verdict is saved at once, corrects the results, and teaches the model when you retrain."
) as species:
    run = require_run(species, mention_verdicts=False)
    checked = run.answers(species)
    note_set_aside(checked.set_aside)
    show_changes(species)
    work, controls = st.columns([7, 2], gap="medium")
    with work:
        mode = in_address(
            st.segmented_control, "View", "view", list(MODES), format_func=MODES.get, label_visibility="collapsed"
        )
    with controls:
        order = order_control() if mode != "cutoff" else ""
        viewing = viewing_controls(species, run)
        if has_labels(species):
            train_button(species, "Retrain", width="stretch")
    with work:
        if mode == "cutoff":
            cutoff_view(species, run, checked.answers, viewing)
        else:
            queue_view(species, run, checked.answers, order, viewing, as_gallery=mode == "gallery")
