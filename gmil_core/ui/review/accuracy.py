"""Measuring: a random sample that is checked blind, and then its figures."""

from __future__ import annotations

from functools import partial

import streamlit as st

from gmil_core.bags import UNKNOWN
from gmil_core.errors import count_of
from gmil_core.exports.accuracy import in_words
from gmil_core.labels.verdicts import UNSURE
from gmil_core.media.photo.medium import PHOTO
from gmil_core.pipeline.measuring.measurement import Measurement
from gmil_core.pipeline.measuring.point_drawing import points_for
from gmil_core.pipeline.measuring.validation import MORE, SAMPLE_SIZE
from gmil_core.project.checking.measuring import open_draws
from gmil_core.project.species import Species
from gmil_core.summaries.choices import MEASURE
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.modes.measuring import MeasuringMode
from gmil_core.ui.modes.mode import Mode, scene_id
from gmil_core.ui.review.sources import Questions
from gmil_core.ui.summaries.accuracy import show_accuracy
from gmil_core.ui.summaries.choices import exclusive_control, findings_for
from gmil_core.ui.widgets import action, explain, forget_kept, kept, md, stored

ASKING = "asking"  # in the address, so that a refresh returns to the checks
WHY_MARKS = (
    "How much of what is marked is right, and how much was missed? To find out, gmil draws places at random from all "
    "the files, marked or not, and you check them without seeing their scores. A hundred take about five minutes. "
    "The model does not learn from these checks, so they go on measuring it when you teach it more."
)
WHY_CANDIDATES = (
    "From which confidence can BirdNET be trusted for this species? To find out, gmil draws its candidates at random "
    "from every band of confidence, and you check them without seeing it. A hundred take about five minutes."
)


def _ask(which: str | None) -> None:
    forget_kept()
    if which:
        st.query_params[ASKING] = which
    else:
        st.query_params.pop(ASKING, None)


def _offer_cutoff(species: Species, measured: Measurement) -> None:
    settings = species.settings
    wanted = settings.precision_percent
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "I need a precision of (%)"
        st.markdown(label, width="content")
        limits = {"min_value": 50, "max_value": 99, "width": 150, "label_visibility": "collapsed"}
        stored(st.number_input, label, wanted, lambda new: species.change(precision_percent=new), **limits)
    if found := measured.for_precision(wanted / 100, settings.cutoff):
        st.markdown(
            f"The lowest cut-off that is shown to reach it is **{found.cutoff:g}**. There, precision is "
            f"{in_words(found.precision)}, and recall is {in_words(found.recall)}."
        )
    else:
        st.markdown(f"These checks show no cut-off to reach {wanted}%. Draw more, teach the model, or ask for less.")
    if settings.cutoff_from_precision:
        if found:
            st.success(f"This cut-off is in use. It is chosen anew for {wanted}% whenever the model or checks change.")
        back = action(lambda: species.change(cutoff_from_precision=False))
        st.button(f"Go back to a cut-off of {settings.cutoff:g}", on_click=back)
    elif found:
        st.button("Use this cut-off", on_click=action(lambda: species.change(cutoff_from_precision=True)))


def _asked(questions: Questions) -> Mode | None:
    species = questions.species
    run = questions.run
    if (which := st.query_params.get(ASKING)) == "unsure" and run:
        identity = scene_id(species, which, questions.layout)
        checks = kept("queue", identity, lambda: open_draws(species, run, UNSURE))
        return MeasuringMode(species, run, checks, id=identity, mode=questions.layout) if checks else None
    return questions.mode(MEASURE) if which else None


def accuracy_view(questions: Questions) -> None:
    species = questions.species
    run = questions.run
    if mode := _asked(questions):
        workbench(mode.then(partial(_ask, None)))
        st.button("Stop here and see the figures", on_click=_ask, args=(None,))
        return
    findings = findings_for({species: run})
    if not run and not any((each.answers == UNKNOWN).any() or len(each.validation.curve) for each in findings.checked):
        st.info(f"There are no marks or unchecked candidates of {md(species.name)} to measure.")
        return
    buttons = st.container(horizontal=True)
    if not (is_measured := show_accuracy(findings)):
        st.markdown(WHY_MARKS if run else WHY_CANDIDATES)
    with buttons:
        label = f"Draw {MORE} more" if is_measured else f"Draw {SAMPLE_SIZE} places to check"
        if run and run.segments.medium is PHOTO:
            points = points_for(findings.every[0].sites_and_times, MORE if is_measured else SAMPLE_SIZE)
            label = f"Draw {points} {'more' if is_measured else 'places to check'}"
        if run and (blank := open_draws(species, run)):
            label = f"Check the remaining {len(blank):,}"
        st.button(label, on_click=_ask, args=("blank",), type="primary")
        if run and (unsure := open_draws(species, run, UNSURE)):
            st.button(f"Look again at {count_of(len(unsure), 'unsure one')}", on_click=_ask, args=("unsure",))
        exclusive_control(species.project)
    for results in findings.every:
        for note in results.measurement.notes:
            st.info(explain(note))
        if is_measured or species.settings.cutoff_from_precision:
            _offer_cutoff(species, results.measurement)
