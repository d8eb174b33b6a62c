"""The methods side by side on held-out files."""

import streamlit as st

from gmil_core.pipeline.samples import SAMPLES
from gmil_core.project.files.inventory import look
from gmil_core.project.models.comparisons import EXPERIMENT, OWN_LABELS, load_comparison
from gmil_core.ui.access import check_files
from gmil_core.ui.compare.results import show_experiment, show_own_labels
from gmil_core.ui.compare.setup import experiment_controls, start_button, truth_controls
from gmil_core.ui.compare.verdict import show_verdict
from gmil_core.ui.frame import DATA, page
from gmil_core.ui.home import sample_button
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
    loaded = load_comparison(species, mode)
    stale = False
    with st.container():  # always one element, so that the controls below keep their places
        if loaded:
            stale = warn_if_stale(species, loaded[1], "Compare again")
            show_verdict(loaded[0])

    with st.expander("Compare again", stale, icon=":material/tune:") if loaded else st.container():
        has_truth = truth_controls(species, look(check_files(species.project)).source)
        if mode == OWN_LABELS:
            start_button(species, "Compare on my labels")
        elif has_truth:
            experiment_controls(species)
        else:
            st.info("This experiment makes file labels from true segment labels, so it needs those. Choose them above.")

    if loaded and mode == EXPERIMENT:
        show_experiment(species, loaded[0])
    elif loaded:
        show_own_labels(species, loaded[0])
    if mode == EXPERIMENT and species.project.sample != (frogs := SAMPLES["frogs"]).name:
        st.caption("The threshold matters only where files hold anything from a few calls to many, as in this sample:")
        sample_button(frogs, "Open the simulated frog choruses", width="content")
