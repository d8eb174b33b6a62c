"""The controls for what counts as a detection, an occasion and a bout. The project remembers each."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import suppress

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.exports.export import Export, FolderExport
from gmil_core.pipeline.held_out import MOST_MARKS
from gmil_core.progress import Progress, silent
from gmil_core.project.models.results import Findings, findings_of
from gmil_core.project.models.runs import Run
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.summaries.choices import LONGEST_GAP_S, LONGEST_OCCASION_DAYS, DetectionRule
from gmil_core.ui.results import chosen_runs, files_of
from gmil_core.ui.widgets import stored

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


def findings_for(runs: Mapping[Species, Run], first: tuple[Species, Run] | None = None) -> Findings:
    """The files have the names that they had for the ``first`` run."""
    source = None
    with suppress(InputError):  # the page has said that the files are away
        source = files_of(*first or next(iter(runs.items())))
    return findings_of(runs, source)


def chosen_findings(species: Species, run: Run) -> Findings:
    return findings_for(chosen_runs(species, run), (species, run))


def download(export: Export, findings: Findings, progress: Progress = silent) -> bytes:
    """Under the choices as they are now. A box is saved when it is left, which may be by this very click."""
    if export.heeds:
        time.sleep(SAVING_S)
        findings = findings.as_chosen()
    if isinstance(export, FolderExport):
        return export.download(findings.whole, findings.every, progress)
    return export.download(findings.whole, findings.every)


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


def occasion_control(project: Project) -> None:
    limits = {"min_value": 1, "max_value": LONGEST_OCCASION_DAYS, "width": 180}
    days = project.settings.occasion_days
    stored(st.number_input, "Days in an occasion", days, lambda new: project.change(occasion_days=new), **limits)


def gap_control(project: Project) -> None:
    limits = {"min_value": 0.0, "max_value": LONGEST_GAP_S, "step": 1.0, "format": "%g", "width": 260}
    label = "Longest gap within a bout (seconds)"
    stored(st.number_input, label, project.settings.bout_gap_s, lambda new: project.change(bout_gap_s=new), **limits)
