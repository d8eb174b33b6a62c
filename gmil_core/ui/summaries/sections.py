"""The Results page's sections: a figure each, with its table to download."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

import pandas as pd
import streamlit as st

from gmil_core.by_identity import ByIdentity
from gmil_core.errors import InputError
from gmil_core.exports.result_tables import (
    ActivityByDateTable,
    ActivityByHourTable,
    CoverTable,
    ErrorRateTable,
    HistoryTable,
    PresenceTable,
    ResultTable,
)
from gmil_core.plots.activity import date_figure, hour_figure
from gmil_core.plots.sites import cover_figure, history_figure, presence_figure
from gmil_core.project.models.results import Findings
from gmil_core.project.models.runs import Run
from gmil_core.project.species import Species
from gmil_core.summaries.error_rates import rates_in_words
from gmil_core.summaries.summary import Summary
from gmil_core.ui.downloads import download_button
from gmil_core.ui.summaries.choices import chosen_findings, download, occasion_control, rule_control
from gmil_core.ui.summaries.errors import show_error_rates
from gmil_core.ui.widgets import chart, explain, md

PRESENCE = PresenceTable("presence")
ERRORS = ErrorRateTable("error-rates")
BY_HOUR = ActivityByHourTable("activity-by-hour")
BY_DATE = ActivityByDateTable("activity-by-date")
COVER = CoverTable("cover")
HISTORIES = HistoryTable("histories")
IN_R = """library(unmarked)
h <- read.csv("histories.csv", stringsAsFactors = TRUE)
one <- formatWide(h[h$species == h$species[1], ], type = "unmarkedFrameOccu")
varies <- isTRUE(sd(obsCovs(one)$effort, na.rm = TRUE) > 0.001)
occu(if (varies) ~ scale(effort) ~ 1 else ~ 1 ~ 1, one)"""


@lru_cache(maxsize=16)
def _figure(draw: Callable[[pd.DataFrame], Any], summary: ByIdentity[Summary], column: str, only: str | None) -> Any:
    table = summary.thing.table
    for amount in {"marks", "cover"}.intersection(table):  # a species whose amounts are withheld is not drawn
        table = table[table.groupby("species")[amount].transform("count") > 0]
    return draw(table if only is None else table[table[column] == only])


def _draw(draw: Callable[[pd.DataFrame], Any], summary: Summary, column: str = "", only: str | None = None) -> None:
    chart(_figure(draw, ByIdentity(summary), column, only), key=draw.__name__)


@contextmanager
def _section(title: str, table: ResultTable, findings: Findings) -> Iterator[Summary | None]:
    """Gives None, and the reason on the page, if the files lack the sites or times for it."""
    with st.container(border=True):
        heading = st.container(horizontal=True, vertical_alignment="center")
        heading.subheader(title, anchor=False)
        try:
            with heading, st.spinner("Adding up the files…"):
                summary = findings.summary(table)
        except InputError as error:
            st.info(explain(error))
            yield None
            return
        label = f"Download {table.label}"
        with heading:
            download_button(label, partial(download, table, findings), table.file_name, icon=":material/download:")
        yield summary
        if summary.notes:
            st.caption("  \n".join(f":material/info: {explain(note)}" for note in summary.notes))


def _presence(findings: Findings) -> None:
    with _section("Species by site", PRESENCE, findings) as summary:
        if summary:
            _draw(presence_figure, summary)
            st.caption(
                "Each number counts the files that have the cell's status, out of those recorded. Confirmed means that "
                "a person said yes. Detected means that the marks met a rule that is right 95% of the time."
            )


def _errors(findings: Findings) -> None:
    with _section("How often is a detection wrong?", ERRORS, findings) as summary:
        if summary:
            show_error_rates(findings, summary.table)


def _activity(title: str, table: ResultTable, draw: Callable[[pd.DataFrame], Any], findings: Findings) -> None:
    with _section(title, table, findings) as summary:
        if summary and summary.table.marks.notna().any():
            sites = summary.table.site.unique().tolist()
            looks: dict[str, Any] = {"placeholder": "All sites", "width": 260, "label_visibility": "collapsed"}
            site = st.selectbox("Site", sites, None, key=f"site/{table.option}", **looks) if len(sites) > 1 else None
            _draw(draw, summary, "site", site)
            st.caption(
                "Marks per hour recorded, made alike in files with and without a label. "
                "Nothing was recorded in the shaded parts."
            )


def _cover(findings: Findings) -> None:
    with _section("Cover by site", COVER, findings) as summary:
        if summary and summary.table.cover.notna().any():
            _draw(cover_figure, summary)
            st.caption(
                "The mean of each site's photos. A 95% interval comes from measuring checks, which you make under "
                "'How right is it?' on Review, and allows for the spread among the photos."
            )


def _histories(species: Species, findings: Findings) -> None:
    with _section("Detection histories", HISTORIES, findings) as summary:
        if not summary:
            return
        targets = {results.saved.target: results for results in findings.every}
        with st.container(horizontal=True):
            occasion_control(species.project)
            shown = species.target
            if len(targets) > 1:
                shown = st.selectbox("Species shown", list(targets), list(targets).index(shown), width=320)
        if len(summary.table):
            _draw(history_figure, summary, "species", shown)
        st.caption(
            f"{md(rates_in_words(targets[shown]))} A plain occupancy model assumes that there are no false alarms."
        )
        with st.expander("Load them in R"):
            st.code(IN_R, "r")


def show_results(species: Species, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        rule_control(species.project)
        findings = chosen_findings(species, run)
    medium = run.segments.medium
    if COVER.suits(medium):
        _cover(findings)
    _presence(findings)
    _errors(findings)
    if BY_HOUR.suits(medium):
        _activity("Activity by hour of the day", BY_HOUR, hour_figure, findings)
        _activity("Activity by date", BY_DATE, date_figure, findings)
    _histories(species, findings)
