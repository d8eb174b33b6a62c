"""The controls for what counts as a detection, an occasion and a bout. The project remembers each."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import streamlit as st

from gmil_core.errors import InputError
from gmil_core.exports.export import Export, FolderExport
from gmil_core.media.photo.medium import PHOTO
from gmil_core.metadata.schedule import DAY_S, EPOCH, as_dates, schedule_of, season_starts
from gmil_core.pipeline.held_out import MOST_MARKS
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import look
from gmil_core.project.models.results import Findings, every_run, findings_of
from gmil_core.project.models.runs import RUN, Run, all_runs
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.summaries.choices import LONGEST_GAP_S, LONGEST_OCCASION_DAYS, DetectionRule
from gmil_core.ui.access import check_files
from gmil_core.ui.frame import OVERVIEW
from gmil_core.ui.results import chosen_runs, files_of, has_no_model, require_run
from gmil_core.ui.widgets import action, next_step, stored

SAVING_S = 0.7
MEASURED = "Measured"
ANY = "Any mark"
SEVERAL = "Several marks"
CONFIRMED = "Confirmed only"
RULES = {
    MEASURED: DetectionRule(),
    ANY: DetectionRule(1),
    SEVERAL: DetectionRule(2),
    CONFIRMED: DetectionRule(confirmed_only=True),
}


def findings_for(runs: Mapping[Species, Run | None], first: tuple[Species, Run] | None = None) -> Findings:
    """The files have the names that they had for the ``first`` run."""
    first = first or next(((species, run) for species, run in runs.items() if run), None)
    source = None
    with suppress(InputError):  # the page has said that the files are away
        source = files_of(*first) if first else look(check_files(next(iter(runs)).project)).source
    with st.spinner("Adding up the files…"):  # the first look at a large survey takes a while
        return findings_of(runs, source)


def all_findings(species: Species) -> Findings:
    return findings_for(every_run(species))


def chosen_findings(species: Species) -> Findings:
    """Of all species, unless the user wants only the open one. With none, the page ends by pointing the way."""
    has_model = not has_no_model(species)
    run = (
        require_run(species)
        if has_model and (species.result_id(RUN) or len(Species.all_of(species.project)) == 1)
        else None
    )
    findings = findings_for(chosen_runs(species, run), (species, run) if run else None)
    if not findings.records:
        if species.project.data_path:
            look(check_files(species.project))  # so that the page asks for files that are away
        st.info("There is nothing to show until a species has a label, a check or a model.")
        next_step(OVERVIEW, "See what to do next")
        st.stop()
    return findings


def download(export: Export, findings: Findings, progress: Progress = silent) -> bytes:
    """Under the choices as they are now. A box is saved when it is left, which may be by this very click."""
    if export.heeds:
        time.sleep(SAVING_S)
        findings = findings.as_chosen()
    if isinstance(export, FolderExport):
        return export.download(findings.whole, findings.every, progress)
    return export.download(*findings.taken_by(export))


def rule_control(project: Project) -> None:
    rule = project.settings.rule
    kind = CONFIRMED if rule.confirmed_only else (MEASURED, ANY, SEVERAL)[min(rule.marks, 2)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stored(
            st.segmented_control,
            "What makes a file a detection?",
            kind,
            lambda new: project.change(rule=RULES.get(new, rule)),  # a second click on the same button gives None
            options=list(RULES),
            help="A person's yes counts under every rule. 'Measured' adds the files that have as many marks as were "
            "measured to be right 95% of the time.",
        )
        if kind == SEVERAL:
            limits = {"min_value": 2, "max_value": MOST_MARKS, "width": 160}
            stored(
                st.number_input, "At least", rule.marks, lambda new: project.change(rule=DetectionRule(new)), **limits
            )


def exclusive_control(project: Project) -> None:
    """Offered where several classes have been found in photos."""
    if project.settings.exclusive or sum(run.segments.medium is PHOTO for run in all_runs(project).values()) > 1:
        hint = "Each pixel then goes to the likeliest class, cover sums to 100%, and a random point takes one key."
        label = "The classes exclude each other"
        stored(st.toggle, label, project.settings.exclusive, lambda new: project.change(exclusive=new), help=hint)


def season_control(project: Project, findings: Findings) -> None:
    """Offered where the files span several days."""
    days = (schedule_of(findings.records[0].sites_and_times).files.start // DAY_S).dropna().astype(int)
    chosen = project.settings.season
    if days.nunique() < 2 and not chosen:
        return

    def dates(span: Sequence[int]) -> list[date]:
        return [date.fromisoformat(day) for day in as_dates(np.array(span))]

    def save(picked: Sequence[date]) -> None:
        if len(picked) == 2:
            first, last = ((day - EPOCH.date()).days for day in picked)
            if not days.between(first, last).any():
                raise InputError(f"Nothing was recorded from {picked[0]} to {picked[1]}. Choose other days.")
            project.change(season=(first, last))

    with st.popover(
        f"Season: {' to '.join(map(str, dates(chosen)))}" if chosen else "All seasons", key=f"season/{chosen}"
    ):
        st.button("All seasons", on_click=action(lambda: project.change(season=None)), disabled=not chosen)
        for _, own in days.groupby(season_starts(days.to_numpy())):
            span = dates([own.min(), own.max()])
            st.button(f"{span[0]} to {span[1]}", on_click=action(save, span))
        key = f"days/{chosen}"
        st.date_input(
            "Or these days",
            [*dates(chosen or [days.min(), days.max()])] if len(days) else [],
            key=key,
            on_change=action(lambda: save(st.session_state[key])),
        )


def occasion_control(project: Project) -> None:
    limits = {"min_value": 1, "max_value": LONGEST_OCCASION_DAYS, "width": 180}
    days = project.settings.occasion_days
    stored(st.number_input, "Days in an occasion", days, lambda new: project.change(occasion_days=new), **limits)


def gap_control(project: Project) -> None:
    limits = {"min_value": 0.0, "max_value": LONGEST_GAP_S, "step": 1.0, "format": "%g", "width": 260}
    label = "Longest gap within a bout (seconds)"
    stored(st.number_input, label, project.settings.bout_gap_s, lambda new: project.change(bout_gap_s=new), **limits)
