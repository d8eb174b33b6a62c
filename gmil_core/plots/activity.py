"""Marks per hour recorded, a panel for each species and one for the effort."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gmil_core.metadata.schedule import as_dates, season_starts
from gmil_core.plots.panels import Panels, Settings
from gmil_core.plots.style import BLUE, GAP, INK_GREY
from gmil_core.summaries.activity import pooled_activity

RATE = "Marks per hour recorded"
EFFORT = "Effort (hours recorded)"
DAY_MS = 86_400_000
DATE_TICKS = 12


def _series(table: pd.DataFrame, column: str) -> Iterator[tuple[str, pd.Series, str]]:
    """Each panel's title, values and colour. Where nothing was recorded, the value is missing."""
    pooled = pooled_activity(table, column)
    for species, own in pooled.groupby("species", sort=False):
        yield str(species), own.set_index(column).marks_per_hour.astype(float), BLUE
    effort = pooled.groupby(column).hours_recorded.max()
    yield EFFORT, effort.where(effort > 0), INK_GREY


def _bars(values: pd.Series, places: list[object], top: float, colour: str, step: float) -> list[Settings]:
    gaps = values.isna().to_numpy()
    spots = np.array(places, object)
    plain = {"type": "bar", "marker": {"color": GAP, "line": {"width": 0}}, "width": step}
    names = values.index.astype(str).to_numpy()
    return [
        plain | {"x": spots[gaps].tolist(), "y": [top] * gaps.sum(), "hovertemplate": "not recorded<extra></extra>"},
        plain
        | {
            "x": spots[~gaps].tolist(),
            "y": values[~gaps].tolist(),
            "customdata": names[~gaps].tolist(),
            "width": 0.85 * step,
            "marker": {"color": colour, "line": {"width": 0}},
            "hovertemplate": "%{customdata}: %{y:,.3~r}<extra></extra>",
        },
    ]


def _scale(values: pd.Series) -> tuple[float, Settings]:
    top = 1.08 * values.max() if values.max() > 0 else 1.0
    return top, {"range": [0, top], "nticks": 4, "zeroline": False, "tickformat": ",~r"}


def hour_figure(table: pd.DataFrame) -> go.Figure:
    series = list(_series(table, "hour"))
    columns = 2 if len(series) in (2, 4) else 3
    panels = Panels(ceil(len(series) / columns), [1] * columns, 200 if len(series) <= 3 else 110)
    clock = {"range": [0, 24], "tickvals": [0, 6, 12, 18, 24], "showline": True, "ticks": "outside", "zeroline": False}
    for number, (title, values, colour) in enumerate(series):
        top, scale = _scale(values)
        bars = _bars(values.rename("{:02d}:00".format), list(values.index + 0.5), top, colour, 1)
        panels.add(*divmod(number, columns), title, bars, clock, scale)
    return panels.figure("Hour of the day", RATE)


def date_figure(table: pd.DataFrame) -> go.Figure:
    """Seasons stand side by side."""
    series = list(_series(table, "date"))
    recorded = np.array(series[-1][1].dropna().index, "datetime64[D]").astype(int)
    starts = season_starts(recorded)
    seasons = [np.arange(first, recorded[starts == first].max() + 1) for first in np.unique(starts)]
    total = sum(map(len, seasons))
    widths = [max(len(days), total / 6) for days in seasons]
    panels = Panels(len(series), widths, 130 if len(series) <= 3 else 60, min(0.02, 0.2 / len(seasons)))
    for row, (title, values, colour) in enumerate(series):
        top, scale = _scale(values)
        for column, days in enumerate(seasons):
            dates = as_dates(days).tolist()
            step = ceil(len(days) / (DATE_TICKS * widths[column] / sum(widths)))
            ticks = pd.to_datetime(dates[::step])
            calendar = {
                "type": "date",
                "range": [(days[0] - 0.5) * DAY_MS, (days[-1] + 0.5) * DAY_MS],
                "tickvals": dates[::step],
                "ticktext": [f"{day.day} {day:%b}" + f" {day.year}" * (day == ticks[0]) for day in ticks],
                "tickangle": 0,
                "showline": True,
                "ticks": "outside",
            }
            bars = _bars(values.reindex(dates), dates, top, colour, DAY_MS)
            panels.add(row, column, title * (not column), bars, calendar, {**scale, "showticklabels": not column})
    return panels.figure("", RATE)
