"""A cut-off with a measured precision, from a sample that is checked blind."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.bags import Array
from gmil_core.errors import count_of
from gmil_core.evaluation.precision import Advice, Estimate, advise
from gmil_core.labels.verdicts import UNSURE
from gmil_core.project.audits import AUDIT, Audit, cutoff_is_stale, defend_cutoff
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.desks.desk import scene_id
from gmil_core.ui.desks.queues import Queue, QueueDesk
from gmil_core.ui.results import unchecked_marks
from gmil_core.ui.widgets import action, forget_kept, kept, stored

AGAIN = "cutoff/again"
COLUMNS = ["Cut-off", "Segments", "Checked", "Precision", "Interval from", "Interval to", "Unsure"]


def _offer_cutoff(species: Species, run: Run, found: Estimate) -> None:
    annotation = run.annotation(species)
    current = species.settings.cutoff
    if marks := unchecked_marks(annotation, found.cutoff):
        now = "" if current == found.cutoff else f", where {current:g} marks {unchecked_marks(annotation, current):,}"
        st.markdown(f"Besides those that you have checked, it marks {count_of(marks, 'segment')}{now}.")
    elif current != found.cutoff:
        st.warning(
            "**This cut-off would leave no marks** besides the segments that you have checked. "
            "Ask for less precision, or train again with these verdicts."
        )
    chosen = current == found.cutoff and not cutoff_is_stale(species)
    st.button(
        "This cut-off is in use" if chosen else "Use this cut-off",
        on_click=action(defend_cutoff, species, found.cutoff),
        disabled=chosen,
        type="primary" if marks else "secondary",
    )


def _show_advice(species: Species, run: Run, audit: Audit, advice: Advice, wanted: float) -> None:
    found = advice.estimate
    unsure = f" ({found.unsure:,} unsure)" if found.unsure else ""
    figures = (
        f"a cut-off of **{found.cutoff:g}**, precision is **{found.precision:.0%}** (95% interval {found.low:.0%} to "
        f"{found.high:.0%}), from {found.checked:,} checked{unsure} of the {found.segments:,} segments that reach it"
    )
    if advice.status == "reached":
        st.success(f"**Reached.** With {figures}.")
        _offer_cutoff(species, run, found)
    elif advice.status == "unsure":
        st.info(f"**The unsure ones stand in the way** of promising {wanted:.0%}: with {figures}.")
    elif advice.status == "more":
        st.info(f"**Check {advice.more} more.** It is too early to promise {wanted:.0%}: with {figures}.")
        draw = action(lambda: audit.extended(advice.more, found.cutoff).save(species))
        st.button(f"Draw {advice.more} more", on_click=draw, type="primary")
    else:
        st.error(
            f"**{wanted:.0%} is not reachable** with this model. At best, with {figures}. Train again with "
            "these verdicts, or ask for less."
        )


def _offer_sample(species: Species, run: Run, earlier: Audit | None) -> None:
    if earlier:
        st.warning(
            "**The last sample is stale:** the model or the labels changed after it was drawn. Its verdicts are kept."
        )
    st.markdown(
        "Precision is the share of marks that are right. To measure it, gmil draws a random sample of unchecked "
        "segments across the range of scores, and you check them without seeing the scores. Train first, as "
        "training again means a new sample."
    )
    st.button("Draw a sample", on_click=action(lambda: Audit.draw(species, run).save(species)), type="primary")


class SampleDesk(QueueDesk):
    def obey(self, command: dict) -> None:
        if command["name"] == "finished":  # the page has a result to show, or skipped ones to ask again
            st.session_state.pop(AGAIN, None)
            forget_kept()
        super().obey(command)


def _check_blind(species: Species, run: Run, rows: Array) -> None:
    identity = scene_id(species, AUDIT, species.result_id(AUDIT), st.session_state.get(AGAIN))
    queue = kept("queue", identity, lambda: Queue(rows))
    question = f"Is the outlined segment {species.name}?"
    workbench(SampleDesk(species, run, queue, id=identity, desk="single", question=question, endsPage=True))


def cutoff_view(species: Species, run: Run, answers: Array) -> None:
    needed = species.settings.precision_percent
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "I need a precision of (%)"
        st.markdown(label, width="content")
        limits = {"min_value": 50, "max_value": 99, "width": 150, "label_visibility": "collapsed"}
        stored(st.number_input, label, needed, lambda new: species.change(precision_percent=new), **limits)
    audit = Audit.load(species)
    if audit is None or audit.is_stale(species, run):
        _offer_sample(species, run, audit)
        return
    unsure = audit.with_answer(answers, UNSURE)
    if len(pending := unsure if st.session_state.get(AGAIN) and len(unsure) else audit.unanswered(answers)):
        _check_blind(species, run, pending)
        return
    found = audit.estimates(answers)
    _show_advice(species, run, audit, advise(found, needed / 100), needed / 100)
    if len(unsure):
        again = f"Look again at {count_of(len(unsure), 'unsure one')}"
        st.button(again, on_click=st.session_state.update, args=({AGAIN: True},))
    st.dataframe(pd.DataFrame(found).set_axis(COLUMNS, axis=1).round(2), hide_index=True)
    st.caption(
        "Unsure answers are left out of the precision, and count as wrong for the interval's lower end only. "
        "The figures are for the segments of this project that had no verdict when the sample was drawn."
    )
