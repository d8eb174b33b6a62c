"""Settings, training, and what was learned."""

import streamlit as st

from gmil_core.project.runs import load_run
from gmil_core.ui.checking import show_changes
from gmil_core.ui.frame import ANNOTATE, DATA, page
from gmil_core.ui.results import has_labels, show_report, train_button, warn_if_stale
from gmil_core.ui.train import settings_form, show_label_problems, show_model
from gmil_core.ui.widgets import explained, next_step

with page("Train", "Learn from the file labels what a single segment is like. The defaults suit most data.") as species:
    if not has_labels(species):
        st.info("No file has a label yet, so there is nothing to learn from.")
        next_step(DATA, "Add files and labels")
        st.stop()
    settings_form(species)
    trained = species.result_id("run") is not None
    train_button(species, "Train again" if trained else "Train", type="secondary" if trained else "primary")
    with explained():
        if run := load_run(species):
            st.divider()
            st.session_state["stale"] = warn_if_stale(species, run.inputs)
            next_step(ANNOTATE, "Next: see what was found")
            annotation = run.annotation(species)
            show_changes(species)
            show_model(species, run, annotation)
            show_label_problems(annotation)
            show_report(run.report)
