"""How right the marks, or BirdNET's candidates, were measured to be."""

from __future__ import annotations

import numpy as np
import pandas as pd
import streamlit as st

from gmil_core.errors import count_of
from gmil_core.evaluation.accuracy import Accuracy
from gmil_core.exports.accuracy import in_words, is_measured, percent, threshold_in_words, whole_in_words
from gmil_core.metadata.schedule import NO_SITE
from gmil_core.pipeline.measuring.measurement import FEWEST_AT_A_SITE, Measurement
from gmil_core.plots.curves import precision_figure
from gmil_core.project.models.results import Findings
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.results import Results
from gmil_core.ui.widgets import chart, md


def _show_figures(results: Results, found: Accuracy) -> None:
    name = md(results.target)
    whole = whole_in_words(results.medium)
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


def show_accuracy(findings: Findings) -> bool:
    """Of one of the species that have been measured. Returns whether there is any."""
    if not (measured := {each.target: each for each in findings.records if is_measured(each)}):
        return False
    records = measured[
        st.selectbox("Species measured", list(measured), width=320) if len(measured) > 1 else min(measured)
    ]
    if isinstance(records, CheckedRecords):
        st.markdown(f"**{md(records.target)}.** {threshold_in_words(records.validation)}")
        chart(precision_figure(records.validation.curve, records.validation.threshold), key="precision")
    elif found := records.measurement.survey:
        _show_figures(records, found)
        _show_sites(records.measurement)
    return True
