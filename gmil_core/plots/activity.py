"""The share of recordings with each species, a panel for each and one for the effort."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gmil_core.metadata.schedule import as_dates, season_starts
from gmil_core.plots.panels import Panels, Settings
from gmil_core.plots.style import BLUE, GAP, INK_GREY, PALE

RATE = "Share of recordings"
EFFORT = "Effort (hours recorded)"
DAY_MS = 86_400_000
DATE_TICKS = 12


def _series(table: pd.DataFrame, column: str) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each panel's title, `value`s and colour. Where nothing was recorded, the value is missing."""
    for species, own in table.groupby("species", sort=False):
        yield str(species), own.set_index(column).assign(value=lambda rows: rows.share), BLUE
    effort = table.groupby(column).hours_recorded.max()
    yield EFFORT, effort.where(effort > 0).to_frame("value"), INK_GREY


def _bars(table: pd.DataFrame, places: list[object], top: float, colour: str, step: float) -> list[Settings]:
    gaps = table.value.isna().to_numpy()
    spots = np.array(places, object)
    known = table[~gaps]
    plain = {"type": "bar", "marker": {"color": GAP, "line": {"width": 0}}, "width": step}
    blanks = {"x": spots[gaps].tolist(), "y": [top] * gaps.sum(), "hovertemplate": "not recorded<extra></extra>"}
    bars = plain | {
        "x": spots[~gaps].tolist(),
        "y": known.value.tolist(),
        "width": 0.85 * step,
        "marker": {"color": colour, "line": {"width": 0}},
        "hoverinfo": "text",
        "hovertext": [f"{name}: {value:,.3g}" for name, value in known.value.items()],
    }
    if "share" not in table:
        return [plain | blanks, bars]
    unchecked = {"y": (known.share + known.not_yet_known / known.recordings).tolist(), "hoverinfo": "skip"}
    bars["hovertext"] = [
        f"{row.Index}: {row.share:.0%} ({row.share_low:.0%} to {row.share_high:.0%}) of {row.recordings:,.0f}"
        for row in known.itertuples()
    ]
    ends = {"array": (known.share_high - known.share).tolist(), "arrayminus": (known.share - known.share_low).tolist()}
    interval = {"error_y": ends | {"color": INK_GREY, "thickness": 1, "width": 0}}
    return [plain | blanks, bars | unchecked | {"marker": {"color": PALE}}, bars | interval]


def _scale(table: pd.DataFrame) -> tuple[float, Settings]:
    highest = table.get("share_high", table.value).max()
    top = 1.08 * highest if highest > 0 else 1.0
    return top, {"range": [0, top], "nticks": 4, "zeroline": False, "tickformat": "~%" if "share" in table else ",~r"}


def sun_figure(table: pd.DataFrame) -> go.Figure:
    """Sunrise and sunset stand side by side."""
    events = {event: list(_series(own, "hours_after")) for event, own in table.groupby("event")}
    rows = {title: row for row, title in enumerate([*table.species.unique(), EFFORT])}
    panels = Panels(len(rows), [1] * len(events), 130 if len(rows) <= 3 else 60)
    for column, (event, series) in enumerate(events.items()):
        hours = series[-1][1].index
        across = {"range": [min(hours.min(), -1), max(hours.max(), 0) + 1], "dtick": 1, "showline": True}
        for title, values, colour in series:
            top, scale = _scale(values)
            bars = _bars(values, list(values.index + 0.5), top, colour, 1)
            panels.add(rows[title], column, f"{title}, {event}", bars, across, scale)
    return panels.figure("Hours after sunrise or sunset", RATE)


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
    recorded = np.array(series[-1][1].value.dropna().index, "datetime64[D]").astype(int)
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
