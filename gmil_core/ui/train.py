"""The Train page's settings, and what it shows of a trained model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.model.labeler_table import LABELERS, labeler_class
from gmil_core.pipeline.annotation import Annotation
from gmil_core.plots.curves import history_figure, phi_figure
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.project.training import fit_all_cases, fitted_cases
from gmil_core.ui.frame import ANNOTATE, busy, start
from gmil_core.ui.widgets import action, chart, stored

SOLVERS = {"fast": "Accelerated EM", "em": "Plain EM, step for step"}


def _cases() -> dict[int, tuple[str, str]]:
    """Each one's title and caption; 0 leaves the choice to the program."""
    labelers = {case: labeler_class(case) for case in LABELERS}
    offered = {case: (f"{labeler.title} (Case {case})", labeler.about) for case, labeler in labelers.items()}
    return {0: ("Choose for me", "The best fit to your labels."), **offered}


def settings_form(species: Species) -> None:
    settings = species.settings.training
    cases = _cases()

    def setter(name: str) -> Callable[[Any], None]:
        return lambda value: species.change(training=replace(species.settings.training, **{name: value}))

    left, right = st.columns(2, gap="large")
    choices = {
        "options": list(cases),
        "format_func": lambda case: cases[case][0],
        "captions": [about for _, about in cases.values()],
    }
    label = "When did you call a file a yes? (labeler case)"
    stored(left.radio, label, settings.case or 0, lambda case: setter("case")(case or None), **choices)
    with right:
        label = "How many segments make a yes? (count threshold)"
        hint = "Leave it empty to learn it from the labels. If one call was enough for you to write yes, enter 1."
        whole = {"min_value": 1, "step": 1, "value": None}
        stored(st.number_input, label, settings.threshold, setter("threshold"), placeholder="Learn it", **whole)
        st.caption(hint)
        hint = "The linear model exactly as published. It marks too few segments, and trusts every label."
        published = settings.preset == "paper"
        label = "Use the published model alone"
        stored(st.toggle, label, published, lambda on: setter("preset")("paper" if on else "default"), help=hint)
        with st.expander("Advanced"):
            automatic = {"placeholder": "Choose for me"}
            label = "Smoothing (L2 penalty)"
            number = {"min_value": 0.0, "step": 0.01, "value": None, "format": "%g"}
            stored(st.number_input, label, settings.l2, setter("l2"), **number, **automatic)
            label = "Case 1: counts from this up share one chance (m)"
            stored(st.number_input, label, settings.table_size, setter("table_size"), **whole, **automatic)
            stored(
                st.selectbox,
                "Solver",
                settings.solver,
                setter("solver"),
                options=list(SOLVERS),
                format_func=SOLVERS.get,
            )
            stored(st.number_input, "Most iterations", settings.max_iter, setter("max_iter"), min_value=1, step=100)
            stored(st.number_input, "Random seed", settings.seed, setter("seed"), min_value=0, max_value=2**31 - 1)


def _phi_panel(species: Species, run: Run, annotation: Annotation) -> None:
    model = run.saved.model
    st.markdown("**How the count of segments turns into a yes**")
    if not (annotation.labels.presence == 1).any():
        st.caption("No file is labelled with a plain yes, so there is no such rule to learn.")
        return
    yes, no = annotation.label_support()
    counts = np.arange(len(yes))
    curves = {f"This model (Case {model.settings.case})": model.fit.labeler.phi(counts)}
    cases = fitted_cases(species, run)
    if cases and st.toggle("Overlay the three cases", value=True):
        curves |= {f"Case {labeler.case}": labeler.phi(counts) for labeler in cases}
    chart(phi_figure(curves, (yes, no)))
    st.caption("The bars show how many files the model puts at each count. Trust the curve least where they are low.")
    if not cases:
        begin = action(start, species, "Fitting the three cases", fit_all_cases)
        st.button("Overlay the three cases", on_click=begin, disabled=busy(species) or st.session_state["stale"])


def show_label_problems(annotation: Annotation) -> None:
    if slip := annotation.saved.model.tolerance.slip:
        st.warning(
            f"About {slip:.0%} of the file labels look wrong. The model allows for that, but mending them helps."
        )
    if problems := annotation.label_problems():
        with st.expander(
            f"{count_of(len(problems), 'file label')} to look at again", icon=":material/help:", expanded=True
        ):
            st.dataframe(pd.DataFrame(problems.items(), columns=["File", "Why"]), hide_index=True)
            st.page_link(ANNOTATE, label="See these files", query_params={"show": "Doubted or conflicting labels"})


def show_model(species: Species, run: Run, annotation: Annotation) -> None:
    model = run.saved.model
    columns = st.columns(3)
    columns[0].metric("Segments marked", f"{annotation.marked.sum():,} of {len(annotation.marked):,}")
    columns[1].metric(
        "Files with a marked segment", f"{(annotation.marks_per_file > 0).sum():,} of {len(run.segments.names):,}"
    )
    columns[2].metric("Segments that make a yes", f"{model.threshold} or more")
    left, right = st.columns([3, 2], gap="large")
    with left:
        _phi_panel(species, run, annotation)
    with right:
        st.markdown("**How training went**")
        chart(history_figure(model.fit.history))
        if model.fit.converged:
            st.caption(f"{model.fit.stop_reason} A curve that levels off means that training is complete.")
        else:
            st.warning(f"{model.fit.stop_reason} Allow more iterations under Advanced.")
