"""Letting the model learn from the checks, and waiting for that where a page must not be behind them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

import streamlit as st

from gmil_core.errors import InputError
from gmil_core.project.models.learning import is_behind, keep_up
from gmil_core.project.models.runs import Run, load_run
from gmil_core.project.species import Species
from gmil_core.ui.access import check_files_and_network
from gmil_core.ui.widgets import explain, md

REDRAW_S = 0.3


def learn_soon(species: Species) -> None:
    with suppress(InputError):  # the page says why the files may not be read
        check_files_and_network(species.project)
        keep_up(species)


def why_not_following(run: Run) -> str:
    if run.trained_elsewhere:
        return "This model came from a file, so it stays as it is unless you replace it on Train."
    if run.saved.model.settings.preset == "paper":
        return "The published model learns from checks only when you train again."
    return "An earlier release made this model. Train again once, and it will learn from each check by itself."


def _wait_for(species: Species) -> str | None:
    """Returns why it is still behind, if it is."""
    while (run := load_run(species)) and is_behind(species, run):
        check_files_and_network(species.project)
        if (job := keep_up(species, pause_s=0)) is None:
            return "They will catch up when the job above has ended."
        bar = st.empty()
        while not job.finished.wait(REDRAW_S):  # a click ends the wait, and not the job
            words = f"**Learning from your newest checks of {md(species.name)}.** {md(job.stage)}…"
            bar.progress(min(max(job.fraction, 0.0), 1.0), words)
        bar.empty()
        if job.error:
            return explain(job.error)
    return None


def wait_for_learning(every: Iterable[Species]) -> None:
    with st.container():  # always one element, so that the widgets below keep their places
        for species in every:
            if reason := _wait_for(species):
                behind = f"**The scores for {md(species.name)} have not learned from your newest checks.**"
                st.warning(f"{behind} {reason}", icon=":material/update:")
