"""How training went for each species of a project."""

from __future__ import annotations

from contextlib import suppress

import pandas as pd
import streamlit as st

from gmil_core.errors import InputError, name_some
from gmil_core.project.models.runs import Run, all_runs
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.models.training import why_not_trained
from gmil_core.project.species import Species
from gmil_core.ui.results import changes_in_words
from gmil_core.ui.widgets import md
from gmil_core.ui.wording import in_app_words

LEARNED = {"yes": "Yes", "no": "No", "unknown": "Cannot tell"}


def _row(species: Species, run: Run | None) -> dict[str, object]:
    note = in_app_words(why_not_trained(species))
    if run is None:
        return {"Species": species.name, "Learned something": "Not trained", "Note": note}
    with suppress(InputError):  # the page has said that the files are away
        if not note and (changed := changed_since(run.inputs, species)):
            note = f"Since training, {changes_in_words(changed)} changed."
    summary = run.saved.model.summary
    return {
        "Species": species.name,
        "Learned something": LEARNED[summary.judgement.answer],
        "Held-out AUC": summary.held_out_auc,
        "Files with it": summary.positive_files,
        "Files without": summary.negative_files,
        "Note": note,
    }


def show_community(species: Species) -> None:
    """Always one element, so that the widgets below keep their places."""
    every = Species.all_of(species.project)
    runs = all_runs(species.project)
    refused = [each.name for each in every if why_not_trained(each)]
    with st.container():
        if len(every) == 1 or not (runs or refused):
            return
        left = f" Could not be trained: {md(name_some(refused))}." if refused else ""
        with st.expander(f"{len(runs)} of {len(every)} species have a model.{left}"):
            order = ["Species", "Learned something", "Held-out AUC", "Files with it", "Files without", "Note"]
            table = pd.DataFrame([_row(each, runs.get(each)) for each in every], columns=order)
            decimals = {"Held-out AUC": st.column_config.NumberColumn(format="%.2f")}
            st.dataframe(table, hide_index=True, column_config=decimals, placeholder="")
