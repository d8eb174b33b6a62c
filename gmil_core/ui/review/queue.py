"""Review's one queue, which asks what is most needed unless the person chooses."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gmil_core.media.sources.source import Source
from gmil_core.pipeline.checking.queues import ORDERS, QueueFilter
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.project.checking.needs import SITES, VISITS, needs_of
from gmil_core.project.files.inventory import FilesMovedError, look
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.birdnet_results import result_ids
from gmil_core.project.models.learning import newest_run
from gmil_core.project.models.runs import RUN, Run
from gmil_core.project.species import Species
from gmil_core.summaries.choices import MEASURE, TEACH
from gmil_core.ui.access import check_files
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.frame import OVERVIEW
from gmil_core.ui.learning import wait_for_learning
from gmil_core.ui.modes.mode import Mode
from gmil_core.ui.results import files_of
from gmil_core.ui.review.accuracy import accuracy_view
from gmil_core.ui.review.example import example_menu
from gmil_core.ui.review.filters import filter_controls
from gmil_core.ui.review.sources import ANSWERED, DISPUTED, SECOND, SPECIES, Questions
from gmil_core.ui.summaries.accuracy import show_accuracy
from gmil_core.ui.summaries.choices import findings_for
from gmil_core.ui.widgets import in_address, kept, next_step

NEEDED = "needed"
QUEUES = {
    NEEDED: "What is most needed",
    SPECIES: "Which species are here",
    TEACH: "What teaches the model most",
    MEASURE: "Measure how right it is",
    SITES: "Settle each site",
    VISITS: "Settle each day at each site",
    SECOND: "Give a second opinion",
    DISPUTED: "Decide disagreements",
    **ORDERS,
    **{word: f"Those checked as {word}" for word in ANSWERED},
}
WHEN_EMPTY = {
    NEEDED: "More checking is no longer worth its time here.",
    SPECIES: "Every name has a yes, or its best clips were wrong.",
    SITES: "Every site is settled.",
    VISITS: "Every day at every site is settled.",
    SECOND: "Nothing is waiting for your second opinion.",
    DISPUTED: "Nobody disagrees.",
    "doubted": "No file's label is in doubt.",
    **{word: f"Nothing has been checked as {word}." for word in ANSWERED},
}
FEW_ENOUGH = 100  # checks
UNITS = {"segment": "By segment", "event": "By event"}


def _site_days(species: Species, run: Run | None) -> SiteDays:
    if run is None:
        inventory = look(check_files(species.project))
        return SiteDays.of(sites_and_times_of(species, inventory.source, inventory.contents), inventory.source.names)
    source = Source("", absent=tuple(run.contents))
    with suppress(FilesMovedError):
        source = files_of(species, run)
    return SiteDays.of(sites_and_times_of(species, source, run.contents), run.segments.names)


def _offered(species: Species, run: Run | None) -> list[str]:
    project = species.project
    lacking = {
        SPECIES: not result_ids(project),
        TEACH: not run,
        "doubted": not run,
        SECOND: len(project.settings.reviewers) < 2,
        DISPUTED: not any(each.blind for each in project.ledger.all_verdicts),
    }
    return [order for order in QUEUES if not lacking.get(order)]


def _most_needed(questions: Questions, finished: list[str]) -> str | None:
    """The first with anything to ask, among those that have not been gone through just now."""
    species = questions.species
    run = questions.run
    own = [need.kind for records in findings_for({species: run}).records for need in needs_of(species, records)]
    wanted = [*([] if run else [SPECIES, SITES]), *(each for each in own if each != VISITS), SECOND]
    offered = _offered(species, run)
    if need := next(
        (each for each in wanted if each in offered and each not in finished and questions.mode(each)), None
    ):
        return need
    # Days matter only to activity and occupancy models, so many of them are left for the person to choose.
    every = findings_for(
        {species: run}
        if run
        else dict.fromkeys(each for each in Species.all_of(species.project) if not each.result_id(RUN))
    )
    days = (
        need for own in zip(every.species, every.records, strict=True) for need in needs_of(*own) if need.kind == VISITS
    )
    return VISITS if VISITS not in finished and 0 < sum(need.checks for need in days) <= FEW_ENOUGH else None


def _needed(questions: Questions) -> tuple[str | None, Mode | None]:
    state = (questions.species, questions.run and questions.run.lineage, questions.only)
    finished: list[str] = kept("finished queues", state, list)
    if finished and questions.run:
        wait_for_learning([questions.species])
        questions = replace(questions, run=newest_run(questions.species, questions.run))
    questions = replace(questions, attempt=len(finished))
    order = kept("need", (state, len(finished)), partial(_most_needed, questions, finished))
    mode = questions.mode(order) if order else None
    return order, mode and mode.then(partial(finished.append, order or ""))


def queue_view(species: Species, run: Run | None, layout: str, bar: DeltaGenerator) -> None:
    """``layout`` is "single" or "gallery". The controls go into the ``bar``."""
    files = kept("sites and days", (species, run and run.lineage), lambda: _site_days(species, run))
    plain = {"label_visibility": "collapsed"}
    with bar:
        order = in_address(
            st.selectbox, "Ask", "order", _offered(species, run), format_func=QUEUES.get, width=260, **plain
        )
        has_units = run and run.segments.medium.in_sequence and order in (*ORDERS, *ANSWERED)
        unit = (
            in_address(st.segmented_control, "Unit", "unit", list(UNITS), format_func=UNITS.get, **plain)
            if has_units
            else ""
        )
        only = filter_controls(species.project, files, "Score" if order in (*ORDERS, *ANSWERED) else None)
        if run and order in (NEEDED, TEACH):
            example_menu(species, run.segments.medium)
    questions = Questions(species, run, files, only, layout, by_event=unit == "event")
    if order == MEASURE:
        accuracy_view(questions)
        return
    asked, mode = _needed(questions) if order == NEEDED else (order, questions.mode(order))
    if mode:
        mode.scene["purpose"] = QUEUES[asked or order] if order == NEEDED else ""
        workbench(mode)
        return
    is_narrowed = replace(only, share=(0, 1)) != QueueFilter()
    st.success(
        "Nothing in this queue fits the filter."
        if is_narrowed
        else WHEN_EMPTY.get(order, "Everything has been checked.")
    )
    next_step(OVERVIEW, "Next: the overview and the report")
    if order == NEEDED:
        show_accuracy(findings_for({species: run}))
