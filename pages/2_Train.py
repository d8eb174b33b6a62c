"""One button, whether anything was learned, and the rule that makes a file a yes."""

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.project.models.runs import load_run
from gmil_core.ui.frame import DATA, page
from gmil_core.ui.learning import wait_for_learning
from gmil_core.ui.results import has_labels, note_unlearned_checks, train_all_button, warn_if_stale
from gmil_core.ui.train.community import show_community
from gmil_core.ui.train.model import show_model
from gmil_core.ui.train.rule import show_rule, show_rule_as_set
from gmil_core.ui.train.settings import labeler_controls, other_settings
from gmil_core.ui.train.verdict import first_training, show_verdict
from gmil_core.ui.widgets import explain, next_step

with page("Train", "Learn from your labels and checks what a single segment of your species is like.") as species:
    if not has_labels(species):
        st.info("There is no label or check to learn from yet. One example of your species is enough to start.")
        with st.container(horizontal=True):
            next_step(DATA, "Add files and labels")
            if species.project.data_path:
                train_all_button(species)
        show_community(species)
        st.stop()
    stale = False
    with st.container():  # always one element, so that the settings below keep their places
        try:
            wait_for_learning([species])
            run = load_run(species)
        except InputError as error:  # damaged results must leave the button
            run = None
            st.error(explain(error))
        if run:
            stale = warn_if_stale(species, run.inputs, mention_verdicts=False)
            note_unlearned_checks(species, run)
            show_verdict(species, run, stale=stale)
        else:
            first_training(species)
    show_community(species)
    controls, picture = st.columns([2, 3], gap="large")
    with controls:
        labeler_controls(species)
        other_settings(species)
    if run:
        annotation = run.annotation(species)
        with picture:
            show_rule(species, run, annotation, stale=stale)
        show_model(species, run, annotation)
    else:
        with picture:
            show_rule_as_set(species.settings.training)
