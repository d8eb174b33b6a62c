"""What the Train page shows of a trained model, below its rule."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.pipeline.training.learned import training_notes
from gmil_core.plots.curves import history_figure
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.checking import show_changes
from gmil_core.ui.frame import ANNOTATE
from gmil_core.ui.results import show_report
from gmil_core.ui.widgets import chart, explain


def _show_label_problems(annotation: Annotation) -> None:
    if label_noise := annotation.saved.model.tolerance.label_noise:
        st.warning(
            f"About {label_noise:.0%} of the file labels look wrong. The model allows for that, but mending them helps."
        )
    if problems := annotation.label_problems():
        with st.expander(
            f"{count_of(len(problems), 'file label')} to look at again", icon=":material/help:", expanded=True
        ):
            st.dataframe(pd.DataFrame(problems.items(), columns=["File", "Why"]), hide_index=True)
            st.page_link(ANNOTATE, label="See these files", query_params={"show": "Doubted or conflicting labels"})


def _show_fit(saved: SavedModel) -> None:
    fit = saved.model.fit
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.markdown("**How learning from the file labels went**")
        for note in training_notes(saved):
            st.caption(explain(note))
        if fit.converged:
            st.caption("A curve that levels off means that training is complete.")
        else:
            st.warning(f"{fit.stop_reason} Allow more iterations under Advanced.")
    with right:
        chart(history_figure(fit.history))


def show_model(species: Species, run: Run, annotation: Annotation) -> None:
    model = run.saved.model
    st.divider()
    columns = st.columns(3)
    columns[0].metric("Segments marked", f"{annotation.marked.sum():,} of {len(annotation.marked):,}")
    columns[1].metric(
        "Files with a marked segment", f"{(annotation.marks_per_file > 0).sum():,} of {len(run.segments.names):,}"
    )
    columns[2].metric("Segments that make a yes", f"{model.threshold} or more")
    show_changes(species)
    _show_label_problems(annotation)
    if model.fit.history:  # a model from checks alone has no fit to file labels
        _show_fit(run.saved)
    elif note := run.saved.extractor.prior_note:
        st.caption(explain(note))
    show_report(run.report)
