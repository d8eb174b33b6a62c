"""The Compare page's controls: where the truth comes from, and starting a comparison."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gmil_core.media.sources.source import Source
from gmil_core.project.labelling.truths import load_truth, name_truth, upload_truth
from gmil_core.project.models.comparisons import run_comparison
from gmil_core.project.species import Species
from gmil_core.ui.access import check_truth, typed_path
from gmil_core.ui.frame import busy, start
from gmil_core.ui.widgets import action, explained, md, show_complaint, stored, uploader

AREA = "truth"
LARGEST_T = 30
EVERY_T_UP_TO = 5


def _truth_files(species: Species, source: Source) -> None:
    def receive(uploads: list[Any]) -> None:
        upload_truth(species, [(upload.name, upload) for upload in uploads], source)

    def name_path(text: str) -> None:
        name_truth(species, typed_path(text), source)

    uploader(f"{source.medium.truth_form}, loose or zipped", receive, AREA, accept_multiple_files=True)
    files = species.settings.truth.files
    stored(st.text_input, "Or their folder on disk", files.path if files and files.in_place else "", name_path, AREA)


def truth_controls(species: Species, source: Source) -> bool:
    """Returns whether there is a truth to use."""
    choice = species.settings.truth

    def save(**fields: Any) -> None:
        species.change(truth=replace(species.settings.truth, **fields))

    own = "files" if source.medium.truth_suffixes else "column"
    kinds = {"none": "I have none", own: source.medium.truth_form, "verdicts": "My checks from Review"}
    kind = choice.kind if choice.kind in kinds else "none"
    with st.expander(f"True segment labels: {kinds[kind]}"):
        stored(st.radio, "Where from?", kind, lambda new: save(kind=new), options=list(kinds), format_func=kinds.get)
        if kind == "files":
            _truth_files(species, source)
        elif kind == "column":
            current = choice.column if choice.column in source.other_columns else None
            stored(
                st.selectbox, "Column", current, lambda new: save(column=new, positive=()), options=source.other_columns
            )
    show_complaint(AREA)
    classes = []
    with st.container(), explained():
        check_truth(species)
        if truth := load_truth(species, source):
            classes = truth.classes
            if truth.unmatched:
                st.warning(md(truth.unmatched_in_words), icon=":material/warning:")
    if len(classes) > 1 or choice.positive:
        positive = [name for name in choice.positive if name in classes]
        stored(st.multiselect, "Positive classes", positive, lambda new: save(positive=tuple(new)), options=classes)
    return bool(classes) or kind == "verdicts"


def start_button(species: Species, label: str, thresholds: tuple[int, ...] = ()) -> None:
    begin = action(start, species, "Comparing", partial(run_comparison, thresholds))
    st.button(label, on_click=begin, disabled=busy(species), type="primary", icon=":material/play_arrow:")


def _sweep_up_to(t: int) -> tuple[int, ...]:
    return tuple(range(1, t + 1)) if t <= EVERY_T_UP_TO else (1, t // 2 + 1, t)


def experiment_controls(species: Species) -> None:
    slider, sweeping = st.columns([2, 1], vertical_alignment="center", gap="large")
    settings = species.settings
    t = settings.experiment_threshold or settings.training.threshold or 3
    label = "A file is a yes when it has at least t positive segments"
    stored(
        slider.slider,
        label,
        t,
        lambda new: species.change(experiment_threshold=new),
        min_value=1,
        max_value=max(LARGEST_T, t),
    )
    sweep = stored(sweeping.toggle, "Sweep from 1 up to t", settings.sweep, lambda on: species.change(sweep=on))
    steps = _sweep_up_to(t) if sweep else (t,)
    start_button(species, f"Run the experiment at t = {', '.join(map(str, steps))}", steps)
    st.caption(
        "Every method is trained for each t and fold, which takes some minutes. You can use other pages meanwhile."
    )
