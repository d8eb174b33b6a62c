"""φ(n), the rule by which a count of segments turns into a yes: as it is set, and as it was learned."""

from __future__ import annotations

from dataclasses import asdict

import numpy as np
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.limits import SEGMENTS_PER_FILE
from gmil_core.model.labeler_table import LABELERS, labeler_class
from gmil_core.model.labelers import Labeler
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.annotation import Annotation
from gmil_core.plots.curves import phi_figure
from gmil_core.project.models.runs import Run
from gmil_core.project.models.staleness import TRAINING
from gmil_core.project.models.training import fit_all_cases, fitted_cases
from gmil_core.project.species import Species
from gmil_core.project.store.fingerprints import fingerprint
from gmil_core.ui.frame import busy, start
from gmil_core.ui.widgets import action, chart

EXAMPLE_THRESHOLD = 3
MOST_POINTS = 400
HEIGHT = 310


def _named(labelers: list[Labeler]) -> dict[str, Labeler]:
    return {f"Case {labeler.case}": labeler for labeler in labelers}


def show_rule_as_set(settings: TrainSettings, *, is_in_use: bool = False) -> None:
    """It ``is_in_use`` by a model that had no file labels of both kinds to learn another from."""
    threshold = min(settings.threshold or EXAMPLE_THRESHOLD, SEGMENTS_PER_FILE)
    cases = [settings.case] if settings.case else sorted(LABELERS)
    size = settings.table_size and min(settings.table_size, SEGMENTS_PER_FILE)
    labelers = _named([labeler_class(case).rising_at(threshold, size) for case in cases])
    counts = np.unique(np.linspace(0, max(2 * threshold, 6), MOST_POINTS).round().astype(int))
    chart(phi_figure({name: labeler.phi(counts) for name, labeler in labelers.items()}, counts=counts, height=HEIGHT))
    if is_in_use:
        st.caption(
            f"**As set:** a file counts as a yes from {count_of(threshold, 'segment')} of your species. This rule is "
            "learned only if some whole files are labelled yes and some no."
        )
        return
    at = f"your threshold of {threshold}" if settings.threshold else f"a threshold of {threshold}, as an example"
    st.caption(
        f"**As set, before training:** the chance that you write yes for a file with n segments of your species, "
        f"drawn for {at}. Training fits {'it' if settings.case else 'one of these'} to your labels."
    )


def _show_learned_rule(species: Species, run: Run, annotation: Annotation, *, stale: bool) -> None:
    model = run.saved.model
    yes, no = annotation.label_support()
    labelers = {f"This model (Case {model.settings.case})": model.fit.labeler}
    cases = fitted_cases(species, run)
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"**As learned:** in this model a yes is likely from {model.threshold} up. "
            "The bars are the files that it puts at each count. Trust the curve least where they are low."
        )
        if not cases:
            begin = action(start, species, "Fitting the three cases", fit_all_cases)
            st.button("Overlay the three cases", on_click=begin, disabled=busy(species) or stale)
        elif st.toggle("Overlay the three cases", value=True):
            labelers = _named(cases)
    with picture:
        curves = {name: labeler.phi(np.arange(len(yes))) for name, labeler in labelers.items()}
        chart(phi_figure(curves, (yes, no), height=HEIGHT))


def show_rule(species: Species, run: Run, annotation: Annotation, *, stale: bool) -> None:
    """The learned one, until a setting is changed."""
    st.caption(
        "φ(n) is the chance that you say yes to a file with n segments of your species. The labeler case is its shape: "
        "a table (Case 1), a smooth curve (Case 2) or a step (Case 3)."
    )
    settings = species.settings.training
    if run.inputs.get(TRAINING) != fingerprint(asdict(settings)):
        show_rule_as_set(settings)
    elif not (run.saved.model.fit.history or run.trained_elsewhere):
        show_rule_as_set(run.saved.model.settings, is_in_use=True)
    elif (annotation.labels.presence == 1).any():
        _show_learned_rule(species, run, annotation, stale=stale)
    else:
        st.info("No file is labelled with a plain yes, so there is no such rule to learn.")
