"""The top of the Train page: the button, whether anything was learned, and what to do next."""

from __future__ import annotations

import streamlit as st

from gmil_core.errors import count_of
from gmil_core.pipeline.offering import tally
from gmil_core.project.finding import load_finder
from gmil_core.project.labels import current_labelling
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.frame import ANNOTATE, DATA, REVIEW
from gmil_core.ui.results import apply_button, has_labels, has_new_files, train_all_button, train_button
from gmil_core.ui.widgets import explain, next_step

HEADLINES = {
    "yes": "It learned something.",
    "no": "It learned nothing that holds for new files.",
    "unknown": "It cannot tell whether it learned anything.",
}
ADVICE = {
    "yes": "Look at what it marked, then check some marks in Review before you report them.",
    "no": "Do not use its marks. Label more files of both kinds, point out a few examples within them, or cut the "
    "files to suit your species. Then train again.",
    "unknown": "Judge its marks yourself before you use them, or label more files of both kinds and train again.",
}


def has_something_to_learn_from(species: Species) -> bool:
    """Labels of files, of stretches or points, or verdicts."""
    if species.project.data_path is None:
        return False
    if has_labels(species) or species.project.ledger.verdicts(species.id):
        return True
    return bool(current_labelling(species).within)


def first_training(species: Species) -> None:
    said = current_labelling(species)
    cut = load_finder(species.project)
    counted = tally((), said, cut.segments, cut.answers(species).verdicts) if cut else tally((), said)
    places = counted.yes_places + counted.no_places
    within = f", and {count_of(places, 'answer')} within files" if places else ""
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
    words = f"**{HEADLINES[learned.answer]}** {explain(learned.evidence)} {ADVICE[learned.answer]}"
    box(words, icon=f":material/{icon}:")
    if run.trained_elsewhere:
        st.warning(
            "**This model came from a file, without its labels.** Training here replaces it with one that knows only "
            "this project's labels and verdicts. To add to what it knows, add these files to its own project on Data."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if stale:
            train_button(species, "Train again", type="primary")
        elif learned.answer == "no":
            next_step(DATA, "Next: add labels")
        else:
            next_step(ANNOTATE, "Next: see what was found")
        if not stale:
            train_button(species, "Train again")
        train_all_button(species)
        if stale and has_new_files(species, run):
            apply_button(species)
        if stale or learned.answer == "no":
            st.page_link(ANNOTATE, label="See the marks as they are")
        elif learned.answer == "yes":
            st.page_link(REVIEW, label="Check some marks")
        else:
            st.page_link(DATA, label="Add labels")
