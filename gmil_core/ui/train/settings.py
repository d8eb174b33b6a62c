"""The Train page's settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gmil_core.limits import SEGMENTS_PER_FILE
from gmil_core.model.labeler_table import LABELERS, labeler_class
from gmil_core.model.labelers.threshold import ThresholdLabeler
from gmil_core.model.settings import TrainSettings
from gmil_core.project.species import Species
from gmil_core.ui.widgets import stored

SOLVERS = {"fast": "Accelerated EM", "em": "Plain EM, step for step"}


def _save(species: Species, name: str, value: Any) -> None:
    species.change(training=replace(species.settings.training, **{name: value}))


def _count_box(label: str, current: int | None, save: Callable[[Any], None], placeholder: str) -> None:
    bounds = {"min_value": 1, "max_value": max(SEGMENTS_PER_FILE, current or 0)}
    stored(st.number_input, label, current, save, step=1, value=None, placeholder=placeholder, **bounds)


def _what_the_threshold_does(settings: TrainSettings) -> str:
    if settings.threshold is None:
        return "Left empty, it is learned from your labels. If one call was enough for you to write yes, enter 1."
    if settings.case == ThresholdLabeler.case:
        return f"A file with {settings.threshold} or more is a yes, and one with fewer a no."
    if settings.preset != "paper":
        return f"This is kept: from {settings.threshold} up, a yes is at least as likely as a no."
    if settings.case is None:
        return "This is kept, as the published model uses a fixed count unless you choose otherwise."
    return f"In the published Case {settings.case} this is **only where training starts**. The curve may end elsewhere."


def labeler_controls(species: Species) -> None:
    settings = species.settings.training
    titles = {0: "Choose for me"} | {case: f"{labeler_class(case).title} (Case {case})" for case in LABELERS}
    stored(
        st.radio,
        "When did you call a file a yes? (labeler case)",
        settings.case or 0,
        lambda case: _save(species, "case", case or None),
        options=list(titles),
        format_func=titles.get,
    )
    st.caption(labeler_class(settings.case).about if settings.case else "Whichever fits your labels best.")
    label = "How many segments make a yes? (count threshold)"
    _count_box(label, settings.threshold, partial(_save, species, "threshold"), "Learn it")
    st.caption(_what_the_threshold_does(settings))


def other_settings(species: Species) -> None:
    settings = species.settings.training

    def setter(name: str) -> Callable[[Any], None]:
        return partial(_save, species, name)

    stored(
        st.toggle,
        "Use the published model alone",
        settings.preset == "paper",
        lambda on: _save(species, "preset", "paper" if on else "default"),
        help="The linear model exactly as published. It marks too few segments, and trusts every label.",
    )
    with st.expander("Advanced"):
        number = {"min_value": 0.0, "step": 0.01, "value": None, "format": "%g", "placeholder": "Choose for me"}
        stored(st.number_input, "Smoothing (L2 penalty)", settings.l2, setter("l2"), **number)
        label = "Case 1: counts from this up share one chance (m)"
        _count_box(label, settings.table_size, setter("table_size"), "Choose for me")
        solvers = {"options": list(SOLVERS), "format_func": SOLVERS.get}
        stored(st.selectbox, "Solver", settings.solver, setter("solver"), **solvers)
        stored(st.number_input, "Most iterations", settings.max_iter, setter("max_iter"), min_value=1, step=100)
        stored(st.number_input, "Random seed", settings.seed, setter("seed"), min_value=0, max_value=2**31 - 1)
