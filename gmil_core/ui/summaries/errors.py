"""How often a detection is wrong, beside the tables that depend on it."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.errors import name_some
from gmil_core.project.models.results import Findings
from gmil_core.summaries.error_rates import NOT_KNOWN, TO_KNOW, pooled_rates, rates_in_words
from gmil_core.ui.widgets import md

ROWS_SHOWN = 12
WRONG = "Of the flagged files. It is higher where the species is rarer than in the labelled files."


def _show_table(rates: pd.DataFrame, keys: list[str]) -> None:
    with_target = rates.hits + rates.misses
    table = rates[keys].rename(columns=str.capitalize)
    table["Hits"] = rates.hits
    table["Misses"] = rates.misses
    table["Found"] = 100 * rates.hits / with_target.where(with_target > 0)
    table["False alarms"] = rates.false_alarms
    table["Files without it"] = rates.files_without
    if rates.hours_without.notna().any():
        table["False marks per hour"] = rates.false_alarms_per_hour
    flagged = rates.hits + rates.false_alarms
    table["Detections wrong"] = 100 * rates.false_alarms / flagged.where(flagged > 0)
    share = {"format": "%.0f%%", "min_value": 0, "max_value": 100}
    columns = {
        "Found": st.column_config.ProgressColumn(help="Of the files with the species", color="blue", **share),  # type: ignore[arg-type]
        "Detections wrong": st.column_config.ProgressColumn(help=WRONG, color="orange", **share),  # type: ignore[arg-type]
        "False marks per hour": st.column_config.NumberColumn(format="%.1f", help="Of the files without it"),
    }
    height = 35 * (min(len(table), ROWS_SHOWN) + 1) + 3
    st.dataframe(table, hide_index=True, column_config=columns, height=height, placeholder="–")


def show_error_rates(findings: Findings, rates: pd.DataFrame) -> None:
    every = findings.every
    if len(every) == 1:
        st.markdown(md(rates_in_words(every[0])))
        if len(rates):
            _show_table(rates, ["site"])
        return
    st.markdown("What the marks made of labelled files that the model had not seen.")
    if unknown := [results.saved.target for results in every if not results.saved.held_out]:
        st.warning(md(f"For {name_some(unknown, 6)}: {NOT_KNOWN} {TO_KNOW}"))
    if len(rates):
        together, apart = st.tabs(["All sites together", "By site"])
        with together:
            _show_table(pooled_rates(rates), ["species"])
        with apart:
            _show_table(rates, ["species", "site"])
