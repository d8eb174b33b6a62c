"""Review's queues: which segments or events are offered, and in what order."""

from __future__ import annotations

from contextlib import suppress
from datetime import date
from itertools import compress

import streamlit as st

from gmil_core.bags import UNKNOWN
from gmil_core.labels.verdicts import NO, UNSURE, YES, latest_by_stretch
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.checking.queues import ORDERS, QueueFilter, best_of_each_site_day, review_queue
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.pipeline.events import Events, event_numbers
from gmil_core.project.files.inventory import FilesMovedError
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.examples import saved_example
from gmil_core.project.models.runs import Run
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.ui.components.workbench import workbench
from gmil_core.ui.frame import REVIEW
from gmil_core.ui.learning import learn_soon
from gmil_core.ui.modes.mode import scene_id
from gmil_core.ui.modes.queues import Queue, QueueMode
from gmil_core.ui.modes.teaching import TeachingMode
from gmil_core.ui.results import files_of
from gmil_core.ui.review.example import example_menu
from gmil_core.ui.widgets import in_address, kept, stored

TEACH = "teach"
VISITS = "visits"
ANSWERED = {"unsure": UNSURE, "yes": YES, "no": NO}
QUEUES = {
    TEACH: "What teaches the model most",
    **ORDERS,
    VISITS: "Best of each site and day, until a yes",
    **{word: f"Those checked as {word}" for word in ANSWERED},
}
UNITS = {"segment": "By segment", "event": "By event"}


def _site_days(species: Species, run: Run) -> SiteDays:
    source = Source("", absent=tuple(run.contents))
    with suppress(FilesMovedError):
        source = files_of(species, run)
    return SiteDays.of(sites_and_times_of(species, source, run.contents), run.segments.names)


def _day_control(days: list[date]) -> tuple[date | None, date | None]:
    options = [day.isoformat() for day in days]
    left, right = st.columns(2)
    first = in_address(left.selectbox, "From day", "from", options)
    last = in_address(right.selectbox, "To day", "to", options[::-1])
    if (first, last) == (options[0], options[-1]):
        return None, None
    return date.fromisoformat(first), date.fromisoformat(last)


def _score_control(label: str) -> tuple[float, float]:
    scores = (0.0, 1.0)
    with suppress(ValueError):
        lowest, highest = map(float, st.query_params.get_all("score"))
        scores = (lowest, highest) if 0 <= lowest <= highest <= 1 else scores
    limits = {"min_value": 0.0, "max_value": 1.0, "step": 0.01}
    stored(st.slider, label, scores, lambda new: st.query_params.update(score=new), **limits)
    return scores


def _season_control(seasons: tuple[str, ...]) -> str | None:
    """A folder's name has no slash."""
    names = {"/all": "All"} | {season or "/first": season or "The first files" for season in seasons}
    chosen = in_address(st.selectbox, "Folder or season", "season", list(names), format_func=names.get)
    return {"/all": None, "/first": ""}.get(chosen, chosen)


def filter_controls(project: Project, files: SiteDays, score: str | None = "Score") -> QueueFilter:
    sites = sorted(set(files.sites) - {""})
    days = sorted({day for day in files.days if day})
    seasons = tuple(project.settings.locations)
    if not (score or sites or len(days) > 1 or len(seasons) > 1):
        return QueueFilter()
    chosen = [site for site in st.query_params.get_all("site") if site in sites]
    with st.popover("Filter", icon=":material/filter_list:", key="filter"), st.container(width=340):
        season = _season_control(seasons) if len(seasons) > 1 else None
        if sites:
            offered = {"options": sites, "placeholder": "All"}
            stored(st.multiselect, "Sites", chosen, lambda new: st.query_params.update(site=new), **offered)
        first, last = _day_control(days) if len(days) > 1 else (None, None)
        lowest, highest = _score_control(score) if score else (0.0, 1.0)
    in_force = [
        *([] if season is None else [season or "the first files"]),
        *chosen,
        *([f"{first} to {last}"] if first else []),
        *([f"score {lowest:g} to {highest:g}"] if (lowest, highest) != (0, 1) else []),
    ]
    st.text(", ".join(in_force))
    return QueueFilter(tuple(chosen), first, last, lowest, highest, season, () if season is None else seasons)


def _queue(species: Species, run: Run, files: SiteDays, order: str, only: QueueFilter, *, by_event: bool) -> Queue:
    annotation = run.annotation(species)
    answers = run.answers(species).answers
    unchecked = (answers == UNKNOWN) & (annotation.labels.verdicts == UNKNOWN)  # a stretch settles segments too
    offered = (answers == ANSWERED[order] if order in ANSWERED else unchecked) & only.allows(annotation, files)
    events = None
    if by_event:
        # An event is made of what is offered, so that one answer never reaches a segment that has another.
        marked = offered if order in ANSWERED else annotation.marked & unchecked
        events = Events(event_numbers(annotation.segments, marked), annotation.logits)
        offered = events.leading(offered)
    if order == VISITS:
        found = annotation.labels.found
        return Queue(best_of_each_site_day(annotation, files, offered, found), annotation, events, files)
    rows = review_queue(annotation, "highest" if order in ANSWERED else order, offered, run.saved.model.settings.seed)
    allowed = set(compress(files.names, only.allows_files(files)))
    given = latest_by_stretch(species.project.ledger.verdicts(species.id), run.files(species.project))
    stretches = [
        (name, (start, end))
        for (name, start, end), verdict in given.items()
        if verdict.answer == ANSWERED.get(order) and name in allowed
    ]
    return Queue(rows, annotation, events, stretches=stretches)


def why_empty(order: str, only: QueueFilter, unit: str) -> str:
    if only != QueueFilter():
        return "Nothing in this queue fits the filter."
    if order in ANSWERED:
        return f"Nothing has been checked as {order}."
    reasons = {
        "doubted": "No file's label is in doubt.",
        VISITS: "Every site and day has a yes, or nothing left to check.",
    }
    return reasons.get(order, f"Every {unit} has been checked.")


def _teaching_queue(species: Species, run: Run, files: SiteDays, only: QueueFilter, mode: str) -> None:
    if not (allowed := only.allows_files(files)).any():
        st.success(why_empty(TEACH, only, "segment"))
        return
    learn_soon(species)  # it gets ready while the first page is being checked
    question = f"Which are {species.name}?" if mode == "gallery" else f"Is the outlined segment {species.name}?"
    if run.segments.medium.in_sequence:
        question = f"Which hold {species.name}?" if mode == "gallery" else f"Is {species.name} in the outlined stretch?"
    identity = scene_id(species, run.lineage, mode, TEACH, only, saved_example(species))
    workbench(TeachingMode(species, run, allowed, id=identity, mode=mode, question=question))


def queue_view(species: Species, run: Run, mode: str) -> None:
    """``mode`` is "single" or "gallery"."""
    model = (species, run.lineage)
    files = kept("sites and days", model, lambda: _site_days(species, run))
    with st.container(horizontal=True, vertical_alignment="center"):
        plain = {"label_visibility": "collapsed"}
        order = in_address(st.selectbox, "Order", "order", list(QUEUES), format_func=QUEUES.get, width=290, **plain)
        unit = "segment"
        if run.segments.medium.in_sequence and order != TEACH:
            unit = in_address(st.segmented_control, "Unit", "unit", list(UNITS), format_func=UNITS.get, **plain)
        only = filter_controls(species.project, files, None if order == TEACH else "Score")
        if order == TEACH:
            example_menu(species, run.segments.medium)
        st.page_link(
            REVIEW, label="How right are the marks?", query_params={"view": "accuracy"}, icon=":material/rule:"
        )
    if order == TEACH:
        _teaching_queue(species, run, files, only, mode)
        return
    by_event = unit == "event"
    identity = scene_id(model, mode, order, unit, only)
    queue = kept("queue", identity, lambda: _queue(species, run, files, order, only, by_event=by_event))
    if not len(queue):
        st.success(why_empty(order, only, "marked event" if by_event else unit))
        return
    question = f"Which are {species.name}?" if mode == "gallery" else f"Is the outlined {unit} {species.name}?"
    workbench(QueueMode(species, run, queue, id=identity, mode=mode, question=question))
