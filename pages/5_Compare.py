"""The methods side by side on held-out files."""

import streamlit as st

from gmil_core.project.comparisons import EXPERIMENT, OWN_LABELS, load_comparison
from gmil_core.project.inventory import current_source
from gmil_core.ui.access import check_files
from gmil_core.ui.compare.results import show_experiment, show_own_labels
from gmil_core.ui.compare.setup import experiment_controls, start_button, truth_controls
from gmil_core.ui.frame import DATA, page
from gmil_core.ui.results import warn_if_stale
from gmil_core.ui.widgets import in_address, next_step

MODES = {OWN_LABELS: "Can I trust this model?", EXPERIMENT: "The threshold experiment"}

with page(
    "Compare", "Train on some files, test on the others, and see how this model does beside other methods."
) as species:
    if species.project.data_path is None:
        st.info("There are no files to compare on yet.")
        next_step(DATA, "Add files and labels")
        st.stop()
    mode = in_address(
        st.segmented_control, "View", "view", list(MODES), format_func=MODES.get, label_visibility="collapsed"
    )
    has_truth = truth_controls(species, current_source(check_files(species.project)))
    if mode == OWN_LABELS:
        start_button(species, "Compare on my labels")
    elif has_truth:
        experiment_controls(species)
    else:
        st.info("This experiment makes file labels from true segment labels, so it needs those. Choose them above.")

    if loaded := load_comparison(species, mode):
        comparison, inputs = loaded
        st.divider()
        warn_if_stale(species, inputs, "Compare again")
        if mode == EXPERIMENT:
            show_experiment(comparison)
        else:
            show_own_labels(species, comparison)
