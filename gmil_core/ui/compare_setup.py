"""The Compare page's controls: where the truth comes from, and starting a comparison."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gmil_core.project.comparisons import TruthChoice, load_truth, run_comparison, truth_path
from gmil_core.project.species import Species
from gmil_core.ui.access import check_readable, typed_path
from gmil_core.ui.data_files import uploader
from gmil_core.ui.frame import busy, start
from gmil_core.ui.widgets import action, explained, show_complaint, stored
from gmil_core.workflows.source import Source

AREA = "truth"
FILE_KINDS = {
    "audio": "Raven tables, Audacity labels or a CSV of timed events",
    "photo": "Masks, one PNG for each photo",
}
LARGEST_T, EVERY_T_UP_TO = 30, 5


def _truth_files(species: Species, source: Source) -> None:
    def receive(uploads: list[Any]) -> None:
        species.project.add_truth([(upload.name, upload) for upload in uploads])

    def name_path(text: str) -> None:
        species.project.put("truth", {"path": str(typed_path(text).resolve()), "in_place": True})

    uploader(f"{FILE_KINDS[source.medium]}, loose or zipped", receive, AREA, accept_multiple_files=True)
    place = species.project.get("truth", {})
    stored(st.text_input, "Or their folder on disk", place["path"] if place.get("in_place") else "", name_path, AREA)


def truth_controls(species: Species, source: Source) -> bool:
    """Returns whether there is a truth to use."""
    choice = TruthChoice.of(species)
    own = {"column": "A column of the table"} if source.table else {"files": FILE_KINDS[source.medium]}
    kinds = {"none": "I have none", **own, "verdicts": "My verdicts from Review"}
    kind, classes = choice.kind if choice.kind in kinds else "none", list[str]()
    with st.expander(f"True segment labels: {kinds[kind]}"):
        stored(
            st.radio,
            "Where from?",
            kind,
            lambda new: replace(choice, kind=new).save(species),
            options=list(kinds),
            format_func=kinds.get,
        )
        if kind == "files":
            _truth_files(species, source)
        elif kind == "column" and source.table:
            columns = list(source.table.others)
            current = choice.column if choice.column in columns else None
            stored(st.selectbox, "Column", current, lambda new: TruthChoice(kind, new).save(species), options=columns)
    show_complaint(AREA)
    with st.container(), explained():
        if kind == "files" and species.project.get("truth", {}).get("in_place") and (path := truth_path(species)):
            check_readable(path)
        if truth := load_truth(species, source):
            classes = truth.classes
    if len(classes) > 1 or choice.positive:
        positive = [name for name in choice.positive if name in classes]
        stored(
            st.multiselect,
            "Positive classes",
            positive,
            lambda new: replace(choice, positive=tuple(new)).save(species),
            options=classes,
        )
    return bool(classes) or kind == "verdicts"


def start_button(species: Species, label: str, thresholds: tuple[int, ...] = ()) -> None:
    begin = action(start, species, "Comparing", partial(run_comparison, thresholds))
    st.button(label, on_click=begin, disabled=busy(species), type="primary", icon=":material/play_arrow:")


def _sweep_up_to(t: int) -> tuple[int, ...]:
    return tuple(range(1, t + 1)) if t <= EVERY_T_UP_TO else (1, t // 2 + 1, t)


def experiment_controls(species: Species) -> None:
    slider, sweeping = st.columns([2, 1], vertical_alignment="center", gap="large")
    t = species.get("t", species.train_settings.threshold or 3)
    label = "A file is a yes when it has at least t positive segments"
    stored(slider.slider, label, t, partial(species.put, "t"), min_value=1, max_value=max(LARGEST_T, t))
    sweep = stored(sweeping.toggle, "Sweep from 1 up to t", species.get("sweep", True), partial(species.put, "sweep"))
    steps = _sweep_up_to(t) if sweep else (t,)
    start_button(species, f"Run the experiment at t = {', '.join(map(str, steps))}", steps)
    st.caption(
        "Every method is trained for each t and fold, which takes some minutes. You can use other pages meanwhile."
    )
