"""The Review page's controls, and the sample for a defended cut-off."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.bags import UNKNOWN, Array
from gmil_core.evaluation.precision import Advice, advise
from gmil_core.pipeline.queues import ORDERS, review_queue
from gmil_core.project.audits import AUDIT, Audit
from gmil_core.project.runs import RUN, Run
from gmil_core.project.species import Species
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.media_views.view import Viewing
from gmil_core.ui.results import files_of
from gmil_core.ui.review.bench import Bench, gallery, kept_bench, one_at_a_time
from gmil_core.ui.review.items import Items
from gmil_core.ui.who import reviewer_box
from gmil_core.ui.widgets import action, in_address, md, stored

SPEEDS = (0.25, 0.5, 1.0, 1.5, 2.0)


def viewing_controls(species: Species, run: Run) -> Viewing:
    project = species.project
    view = VIEWS[run.segments.medium]
    context = project.settings.review_context
    speed = project.settings.review_speed
    if view.context_label:
        limits = {"min_value": 0.0, "max_value": 5.0, "step": 0.25}
        stored(st.slider, view.context_label, context, lambda new: project.change(review_context=new), **limits)
    if view.has_sound:
        speeds = {"options": SPEEDS, "format_func": "{:g}×".format}
        stored(st.select_slider, "Speed", speed, lambda new: project.change(review_speed=new), **speeds)
    reviewer_box()
    return Viewing(context, speed)


def order_control() -> str:
    return in_address(
        st.selectbox,
        "Order",
        "order",
        list(ORDERS),
        format_func=ORDERS.get,
        help="Most useful: the segments that the model is least sure of, spread over files.",
    )


def _question(species: Species) -> str:
    return f"Is the outlined segment {md(species.name)}?"


def queue_view(species: Species, run: Run, answers: Array, order: str, viewing: Viewing, *, as_gallery: bool) -> None:
    def make() -> Bench:
        annotation = run.annotation(species)
        queue = review_queue(annotation, order, answers == UNKNOWN, run.saved.model.settings.seed)
        return Bench(species, annotation, Items(run, files_of(species, run)), queue)

    bench = kept_bench((species, species.result_id(RUN), order, species.project.settings.data), make)
    if not len(bench.queue):
        st.success("No file's label is in doubt." if order == "doubted" else "Every segment has been checked.")
    elif as_gallery:
        gallery(bench, viewing, species.name)
    else:
        one_at_a_time(bench, viewing, _question(species))


def _show_advice(species: Species, audit: Audit, advice: Advice, wanted: float) -> None:
    found = advice.estimate
    figures = (
        f"a cut-off of **{found.cutoff:g}**, precision is **{found.precision:.0%}** (95% interval {found.low:.0%} to "
        f"{found.high:.0%}), from {found.checked:,} checked of the {found.segments:,} segments that reach it"
    )
    if advice.status == "reached":
        st.success(f"**Reached.** With {figures}.")
        chosen = species.settings.cutoff == found.cutoff
        st.button(
            "This cut-off is in use" if chosen else "Use this cut-off",
            on_click=action(lambda: species.change(cutoff=found.cutoff)),
            disabled=chosen,
            type="primary",
        )
    elif advice.status == "more":
        st.info(f"**Check {advice.more} more.** It is too early to promise {wanted:.0%}: with {figures}.")
        st.button(
            f"Draw {advice.more} more",
            on_click=action(lambda: audit.extended(advice.more, found.cutoff).save(species)),
            type="primary",
        )
    else:
        st.error(
            f"**{wanted:.0%} is not reachable** with this model. At best, with {figures}. Train again with "
            "these verdicts, or ask for less."
        )


def cutoff_view(species: Species, run: Run, answers: Array, viewing: Viewing) -> None:
    percent = {"min_value": 50, "max_value": 99, "width": 260}
    needed = species.settings.precision_percent
    stored(
        st.number_input,
        "I need a precision of (%)",
        needed,
        lambda new: species.change(precision_percent=new),
        **percent,
    )
    wanted = needed / 100
    audit = Audit.load(species)
    if audit is None or audit.is_stale(species, run):
        if audit:
            st.warning(
                "**The last sample is stale:** the model or the labels changed after it was drawn. Its "
                "verdicts are kept."
            )
        st.markdown(
            "Precision is the share of marks that are right. To measure it, gmil draws a random sample of unchecked "
            "segments across the range of scores, and you check them without seeing the scores. Train first, as "
            "training again means a new sample."
        )
        st.button("Draw a sample", on_click=action(lambda: Audit.draw(species, run).save(species)), type="primary")
    elif len(pending := audit.unanswered(answers)):

        def make() -> Bench:
            return Bench(species, run.annotation(species), Items(run, files_of(species, run)), pending, blind=True)

        bench = kept_bench((species, AUDIT, species.result_id(AUDIT)), make)
        if bench.position >= len(bench.queue):  # an answer was cleared elsewhere
            bench.queue = pending
            bench.position = 0
        one_at_a_time(bench, viewing, _question(species))
    else:
        found = audit.estimates(answers)
        _show_advice(species, audit, advise(found, wanted), wanted)
        names = ["Cut-off", "Segments", "Checked", "Precision", "Interval from", "Interval to"]
        st.dataframe(pd.DataFrame(found).set_axis(names, axis=1).round(2), hide_index=True)
        st.caption(
            "Unsure counts as wrong. The figures are for the segments of this project that had no verdict "
            "when the sample was drawn."
        )
