"""The top of the Train page: the button, whether anything was learned, and what to do next."""

from __future__ import annotations

import streamlit as st

from gmil_core.errors import count_of
from gmil_core.pipeline.checking.labelling_order import tally
from gmil_core.project.files.inventory import look
from gmil_core.project.labelling.examples import saved_example
from gmil_core.project.labelling.labels import current_labelling, segment_checks
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.frame import ANNOTATE, REVIEW
from gmil_core.ui.results import apply_button, has_new_files, train_all_button, train_button
from gmil_core.ui.widgets import explain, next_step
from gmil_core.ui.wording import JUDGEMENTS

ADVICE = {
    "yes": "Look at what it marked, and measure how right the marks are before you report them.",
    "no": "Do not use its marks as they are. Teach it by checking, as it learns from every page. If that does not "
    "help, look at the labels, or cut the files to suit your species.",
    "unknown": "Teach it by checking: it learns from every page, and tells you when it can judge.",
}


def first_training(species: Species) -> None:
    places = segment_checks(species, look(species.project).index)
    if example := saved_example(species):
        places.append((example.name, True))
    counted = tally(
        [*look(species.project).source.names, *(name for name, _ in places)], current_labelling(species), places
    )
    checks = counted.yes_places + counted.no_places
    within = f", and {count_of(checks, 'check')}" if checks else ""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        train_button(species, "Train", type="primary", width=160)
        train_all_button(species)
        st.markdown(
            f"You have {count_of(counted.yes, 'file')} with it, {counted.no:,} without{within}. {counted.advice}"
        )


def show_verdict(species: Species, run: Run, *, stale: bool) -> None:
    learned = run.saved.model.summary.judgement
    box, icon = {
        "yes": (st.success, "check_circle"),
        "no": (st.error, "cancel"),
        "unknown": (st.info, "help"),
    }[learned.answer]
    words = f"**{JUDGEMENTS[learned.answer]}** {explain(learned.evidence)} {ADVICE[learned.answer]}"
    box(words, icon=f":material/{icon}:")
    if run.trained_elsewhere:
        st.warning(
            "**This model came from a file, without its labels.** Training here replaces it with one that knows only "
            "this project's labels and checks. To add to what it knows, add these files to its own project on Data."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if stale:
            train_button(species, "Train again", type="primary")
        elif learned.answer == "yes":
            next_step(ANNOTATE, "Next: see what was found")
        else:
            next_step(REVIEW, "Next: teach it by checking")
        if not stale:
            train_button(species, "Train again")
        train_all_button(species)
        if stale and has_new_files(species, run):
            apply_button(species)
        if stale or learned.answer != "yes":
            st.page_link(ANNOTATE, label="See the marks as they are")
        else:
            st.page_link(REVIEW, label="Teach it more")
            st.page_link(REVIEW, label="How right are the marks?", query_params={"order": "measure"})
