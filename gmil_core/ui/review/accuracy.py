"""How right the marks are, from a random sample that is checked blind."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gmil_core.bags import UNKNOWN
from gmil_core.errors import count_of
from gmil_core.evaluation.accuracy import Accuracy
from gmil_core.exports.accuracy import AccuracyTable, in_words, percent, whole_in_words
from gmil_core.labels.checks.measuring import MeasuringCheck
from gmil_core.labels.verdicts import UNSURE
from gmil_core.metadata.schedule import NO_SITE
from gmil_core.pipeline.measuring.measurement import FEWEST_AT_A_SITE, FEWEST_CHECKS, Measurement
from gmil_core.project.checking.measuring import draw_sample, measurement_of
from gmil_core.project.models.runs import RUN, Run
from gmil_core.project.species import Species
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.downloads import download_button
from gmil_core.ui.modes.measuring import MeasuringMode
from gmil_core.ui.modes.mode import scene_id
from gmil_core.ui.summaries.choices import download, findings_for
from gmil_core.ui.who import reviewer
from gmil_core.ui.widgets import action, explain, forget_kept, kept, md, stored

FIRST_SAMPLE = 100
MORE = 50
ASKING = "asking"  # in the address, so that a refresh returns to the checks
ASKED = {"blank": UNKNOWN, "unsure": UNSURE}
TABLE = AccuracyTable("accuracy")


def _ask(which: str | None) -> None:
    forget_kept()
    if which:
        st.query_params[ASKING] = which
    else:
        st.query_params.pop(ASKING, None)


def _draw(species: Species, run: Run, size: int, who: str) -> None:
    draw_sample(species, run, size, who)
    _ask("blank")


def _check_blind(species: Species, run: Run, identity: str, checks: Sequence[MeasuringCheck]) -> None:
    workbench(MeasuringMode(species, run, checks, partial(_ask, None), id=identity))
    st.button("Stop here and see the figures", on_click=_ask, args=(None,))


def _show_figures(species: Species, run: Run, found: Accuracy) -> None:
    name = md(species.name)
    whole = whole_in_words(run.segments.medium)
    precision = f"{in_words(found.precision)} of what is marked is {name}." if found.marked else "Nothing is marked."
    recall = f"The marks catch {in_words(found.recall)} of all {name}."
    if np.isnan(found.recall.estimate):
        recall = f"No check has found {name} yet, so there is no telling how much is missed."
    amount = f"{name} makes up {in_words(found.amount, 1)} of {whole}. The marks cover {percent(found.marked)}."
    with st.container(border=True):
        st.markdown(f"**Precision.** {precision}\n\n**Recall.** {recall}\n\n**Amount.** {amount}")
        st.caption(
            f"From {count_of(found.checks, 'measuring check')}, for the marks as they are now, at a cut-off of "
            f"{found.cutoff:g}. The figures follow the model when it learns more."
        )


def _show_sites(measured: Measurement) -> None:
    if (sites := measured.population.site.nunique()) < 2:
        return
    rows = [
        {
            "Site": site or NO_SITE,
            "Precision": "" if np.isnan(found.precision.estimate) else in_words(found.precision),
            "Recall": "" if np.isnan(found.recall.estimate) else in_words(found.recall),
            "Amount": in_words(found.amount, 1),
            "Checks": found.checks,
        }
        for site, found in measured.by_site.items()
    ]
    if rows:
        st.dataframe(pd.DataFrame(rows), hide_index=True)
    if len(rows) < sites:
        st.caption(f"A site gets figures of its own from {FEWEST_AT_A_SITE} checks. {len(rows):,} of {sites:,} have.")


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


def _buttons(species: Species, run: Run, waiting: dict[str, list[MeasuringCheck]], *, is_first: bool) -> None:
    if blank := waiting["blank"]:
        st.button(f"Check the remaining {len(blank):,}", on_click=_ask, args=("blank",), type="primary")
    else:
        size = FIRST_SAMPLE if is_first else MORE
        label = f"Draw {size} places to check" if is_first else f"Draw {size} more"
        st.button(label, on_click=action(_draw, species, run, size, reviewer()), type="primary")
    if unsure := waiting["unsure"]:
        st.button(f"Look again at {count_of(len(unsure), 'unsure one')}", on_click=_ask, args=("unsure",))


def accuracy_view(species: Species, run: Run) -> None:
    def waiting_for(which: str) -> list[MeasuringCheck]:
        usable = measurement_of(species, run).usable
        checks = run.annotation(species).measuring
        return [check for check in checks if check.sample in usable and check.answer == ASKED[which]]

    if (which := st.query_params.get(ASKING)) in ASKED:
        identity = scene_id(species, ASKING, which, species.result_id(RUN))
        if checks := kept("queue", identity, partial(waiting_for, which)):
            _check_blind(species, run, identity, checks)
            return
    findings = findings_for({species: run})
    measured = findings.every[0].measurement
    if measured.survey:
        _show_figures(species, run, measured.survey)
    else:
        st.markdown(
            "How much of what is marked is right, and how much was missed? To find out, gmil draws places at random "
            "from all the files, marked or not, and you check them without seeing their scores. A hundred take about "
            f"five minutes, and the figures appear after {FEWEST_CHECKS}. The model does not learn from these checks, "
            "so they go on measuring it when you teach it more."
        )
    for note in measured.notes:
        st.info(explain(note))
    with st.container(horizontal=True):
        _buttons(species, run, {each: waiting_for(each) for each in ASKED}, is_first=not measured.survey)
        if measured.survey:
            make = partial(download, TABLE, findings)
            download_button(f"Download {TABLE.label}", make, TABLE.file_name)
    if measured.survey:
        _show_sites(measured)
    if measured.survey or species.settings.cutoff_from_precision:
        _offer_cutoff(species, measured)
