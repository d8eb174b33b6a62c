"""The Results page's sections: a figure each. Their tables are on Export."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from gmil_core.by_identity import ByIdentity
from gmil_core.errors import InputError
from gmil_core.exports.plot_cover import PlotCoverTable
from gmil_core.exports.result_tables import (
    ActivityByDateTable,
    ActivityByHourTable,
    ActivityBySunTable,
    CoverTable,
    ErrorRateTable,
    HistoryTable,
    PresenceTable,
    ResultTable,
)
from gmil_core.plots.activity import date_figure, hour_figure, sun_figure
from gmil_core.plots.sites import cover_figure, history_figure, presence_figure
from gmil_core.project.models.results import Findings
from gmil_core.project.species import Species
from gmil_core.report.cover import cover_rows
from gmil_core.summaries.error_rates import rates_in_words
from gmil_core.summaries.results import Results
from gmil_core.summaries.shares import MOST_DRAWN, most_detected
from gmil_core.summaries.summary import Summary
from gmil_core.ui.frame import EXPORT, REVIEW
from gmil_core.ui.summaries.accuracy import show_accuracy
from gmil_core.ui.summaries.choices import (
    chosen_findings,
    exclusive_control,
    occasion_control,
    rule_control,
    season_control,
)
from gmil_core.ui.summaries.errors import show_error_rates
from gmil_core.ui.widgets import chart, explain, md, next_step

PRESENCE = PresenceTable("presence")
ERRORS = ErrorRateTable("error-rates")
BY_HOUR = ActivityByHourTable("activity-by-hour")
BY_DATE = ActivityByDateTable("activity-by-date")
BY_SUN = ActivityBySunTable("activity-by-sun")
NOTES_SHOWN = 8
BY_PLOT = PlotCoverTable("plot-cover")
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
    if only is None and len(summary.thing.pooled):
        table = summary.thing.pooled
    for amount in {"share", "cover"}.intersection(table):  # a species whose amounts are withheld is not drawn
        table = table[table.groupby("species")[amount].transform("count") > 0]
    if "share" in table:
        table = table[table.species.isin(most_detected(table))]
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
        yield summary
        if summary.notes:
            more = [f"And {len(summary.notes) - NOTES_SHOWN} more like these."] * (len(summary.notes) > NOTES_SHOWN)
            st.caption(
                "  \n".join(f":material/info: {explain(note)}" for note in [*summary.notes[:NOTES_SHOWN], *more])
            )


def _presence(findings: Findings) -> None:
    with _section("Species by site", PRESENCE, findings) as summary:
        if summary:
            _draw(presence_figure, summary)
            st.caption(
                "Each number counts the files that have the cell's status, out of those recorded. Confirmed means that "
                "a person said yes. Detected means that the marks met a rule that is right 95% of the time."
            )


def _errors(findings: Findings) -> None:
    with st.container(border=True):
        st.subheader("How right is it?", anchor=False)
        if not show_accuracy(findings):
            st.page_link(
                REVIEW,
                label="Nothing has been measured yet. A hundred checks will do",
                query_params={"order": "measure"},
            )
    if findings.every:
        with _section("How often is a detection wrong?", ERRORS, findings) as summary:
            if summary:
                show_error_rates(findings, summary.table)


def _activity(title: str, table: ResultTable, draw: Callable[[pd.DataFrame], Any], findings: Findings) -> None:
    with _section(title, table, findings) as summary:
        if summary and summary.table.share.notna().any():
            sites = summary.table.site.unique().tolist()
            looks: dict[str, Any] = {"placeholder": "All sites", "width": 260, "label_visibility": "collapsed"}
            site = st.selectbox("Site", sites, None, key=f"site/{table.option}", **looks) if len(sites) > 1 else None
            _draw(draw, summary, "site", site)
            st.caption(
                f"The share of recordings that are a detection, with its 95% interval, for up to {MOST_DRAWN} species. "
                "The pale part of a bar is not yet checked. Nothing was recorded in the grey parts."
            )


def _cover(findings: Findings) -> None:
    by_plot = bool(findings.every[0].saved.extractor.settings.ground_cm)
    with _section("Cover by plot" if by_plot else "Cover by site", BY_PLOT if by_plot else COVER, findings) as summary:
        if summary and summary.table.cover.notna().any():
            if not by_plot:
                _draw(cover_figure, summary)
            st.dataframe(cover_rows(summary.table), hide_index=True)
            of_sites = "" if by_plot else " A site's interval also allows for the spread among its photos."
            st.caption(
                "Random points, which you check on Review, correct the cover and give its 95% interval. The last "
                f"column says how many points that interval would have taken without the model.{of_sites}"
            )
        exclusive_control(findings.project)


def _histories(species: Species, findings: Findings) -> None:
    with _section("Detection histories", HISTORIES, findings) as summary:
        if not summary:
            return
        targets = {results.target: results for results in findings.records}
        with st.container(horizontal=True):
            occasion_control(species.project)
            shown = species.target if species.target in targets else next(iter(targets))
            if len(targets) > 1:
                shown = st.selectbox("Species shown", list(targets), list(targets).index(shown), width=320)
        if (summary.table.species == shown).any():
            _draw(history_figure, summary, "species", shown)
        rates = md(rates_in_words(own)) if isinstance(own := targets[shown], Results) else ""
        st.caption(f"{rates} A plain occupancy model assumes that there are no false alarms.")
        with st.expander("Load them in R"):
            st.code(IN_R, "r")


def show_results(species: Species) -> None:
    findings = chosen_findings(species)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        rule_control(species.project)
        season_control(species.project, findings)
        next_step(EXPORT, "Next: the report and tables")
    medium = findings.records[0].medium
    if findings.every and COVER.suits(medium):
        _cover(findings)
    _presence(findings)
    _errors(findings)
    if BY_HOUR.suits(medium):
        _activity("Activity by hour of the day", BY_HOUR, hour_figure, findings)
        _activity("Activity around sunrise and sunset", BY_SUN, sun_figure, findings)
        _activity("Activity by date", BY_DATE, date_figure, findings)
    _histories(species, findings)
