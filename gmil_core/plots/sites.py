"""Figures by site: which species were found, on which occasions, and their cover."""

from __future__ import annotations

from collections.abc import Mapping
from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gmil_core.plots.panels import Panels
from gmil_core.plots.style import BLUE, GAP, GREEN, GREY, ORANGE, PALE, new_figure, plain
from gmil_core.summaries.histories import occasions_of
from gmil_core.summaries.presence import STATUSES

STATUS_COLOURS = dict(zip(STATUSES, (BLUE, GREEN, ORANGE, PALE, GAP, GREY), strict=True))
HISTORY_COLOURS = {"detected": BLUE, "not detected": PALE, "not yet known": ORANGE, "not recorded": GAP}
MOST_NAMED = 45  # sites across a figure
ROOMY = 15  # sites, whose cells then have room for the number of files too
TALLEST_PX = 900


def _grid(kinds: pd.DataFrame, colours: Mapping[str, str], hover: pd.DataFrame, row_px: int) -> go.Figure:
    """A cell for each of the ``kinds``, which number the ``colours``."""
    rows, columns = kinds.shape
    figure = new_figure("", "", min(TALLEST_PX, 110 + row_px * rows), showlegend=True)
    steps = [[(at + end) / len(colours), colour] for at, colour in enumerate(colours.values()) for end in (0, 1)]
    figure.add_heatmap(
        z=kinds.to_numpy().tolist(),
        hovertext=hover.to_numpy().tolist(),
        hovertemplate="%{hovertext}<extra></extra>",
        colorscale=steps,
        zmin=-0.5,
        zmax=len(colours) - 0.5,
        showscale=False,
        xgap=2 * (columns <= 100),
        ygap=2 * (rows <= 100),
    )
    for name, colour in colours.items():
        marker = {"symbol": "square", "size": 14, "color": colour, "line": {"color": GREY, "width": 1}}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=name)
    for update, names in ((figure.update_xaxes, kinds.columns), (figure.update_yaxes, kinds.index)):
        step = ceil(len(names) / MOST_NAMED)
        ticks = {"tickvals": list(range(0, len(names), step)), "ticktext": list(map(plain, names[::step]))}
        update(
            range=[-0.5, len(names) - 0.5],
            title=None,
            ticklabelstandoff=4,
            showgrid=False,
            zeroline=False,
            fixedrange=True,
            **ticks,
        )
    return figure.update_yaxes(range=[rows - 0.5, -0.5]).update_layout(legend_itemclick=False, margin_pad=0)


def presence_figure(table: pd.DataFrame) -> go.Figure:
    table = table.assign(site=table.site + table.season.map(lambda first_day: first_day and f", from {first_day}"))

    def wide(values: object) -> pd.DataFrame:
        cells = table.assign(value=values).pivot(index="species", columns="site", values="value")
        return cells.loc[table.species.unique()]

    hover = [
        f"{plain(row.species)} at {plain(row.site)}: {row.status}<br>"
        f"{row.detections:,} of {row.files:,} files have a detection; confirmed: {row.confirmed:,}"
        for row in table.itertuples()
    ]
    kinds = wide(table.status.map(STATUSES.index))
    colours = dict(list(STATUS_COLOURS.items())[: max(5, kinds.to_numpy().max() + 1)])
    figure = _grid(kinds, colours, wide(hover), 50 if len(kinds) <= 2 else 30)
    if len(kinds) > ROOMY:  # the sites' names would be out of sight
        figure.update_layout(xaxis_side="top", legend={"y": 0, "yanchor": "top"})
    if kinds.shape[1] <= MOST_NAMED:
        shown = [table.confirmed, table.detections, table.unchecked]
        counts = pd.Series(np.select([table.status == each for each in STATUSES[:3]], shown), table.index)
        counts = counts.map("{:,}".format)
        counts += table.files.map("/{:,}".format) if kinds.shape[1] <= ROOMY else ""
        texts = wide(counts.where(table.files > 0, "–")).to_numpy()
        for kind, ink in enumerate(("white", "white", "black", None, GREY)):
            rows, columns = np.nonzero(kinds.to_numpy() == kind)
            words = {"text": texts[rows, columns].tolist(), "mode": "text", "textfont": {"color": ink}}
            figure.add_scatter(x=columns.tolist(), y=rows.tolist(), showlegend=False, hoverinfo="skip", **words)
    return figure


def history_figure(table: pd.DataFrame) -> go.Figure:
    """Of one species. A line parts the seasons."""
    occasions = occasions_of(table)
    found = occasions.assign(kind=(1 - occasions.y).fillna(2)).pivot(index="site", columns="date", values="kind")
    kinds = found.fillna(3).astype(int)
    words = np.array(list(HISTORY_COLOURS), object)[kinds.to_numpy()]
    hover = np.array([f"{plain(site)}, " for site in found.index], object)[:, None] + found.columns.to_numpy(object)
    figure = _grid(kinds, HISTORY_COLOURS, pd.DataFrame(hover + ": " + words), 24)
    for first in found.columns.searchsorted(np.unique(occasions.season)[1:]):
        figure.add_vline(first - 0.5, line={"color": GREY, "width": 3}, opacity=1)
    return figure.update_xaxes(title_text="First day of the occasion").update_layout(height=figure.layout.height + 50)


def cover_figure(table: pd.DataFrame) -> go.Figure:
    every = table.groupby("species", sort=False)
    sites = list(map(plain, table.site.unique()))
    columns = min(len(every), 3)
    panels = Panels(ceil(len(every) / columns), [1] * columns, min(TALLEST_PX, 40 + 24 * len(sites)))
    step = ceil(len(sites) / MOST_NAMED)
    names = {"tickvals": list(range(0, len(sites), step)), "ticktext": sites[::step], "range": [len(sites) - 0.5, -0.5]}
    for number, (species, own) in enumerate(every):
        above = (own.cover_high - own.cover).tolist()
        below = (own.cover - own.cover_low).tolist()
        dots = {
            "type": "scatter",
            "mode": "markers",
            "x": own.cover.tolist(),
            "y": list(range(len(own))),
            "error_x": {"array": above, "arrayminus": below, "color": BLUE, "thickness": 1.5},
            "marker": {"color": BLUE, "size": 9},
            "cliponaxis": False,
            "hovertext": [
                f"{plain(row.site)}: {row.cover}%"
                + (f" ({row.cover_low} to {row.cover_high})" if pd.notna(row.cover_low) else "")
                + f", photos: {row.photos:,}"
                for row in own.itertuples()
            ],
            "hoverinfo": "text",
        }
        row, column = divmod(number, columns)
        across = {"rangemode": "tozero", "ticksuffix": "%", "showline": True, "showgrid": True, "zeroline": False}
        panels.add(row, column, str(species), [dots], across, names | {"showticklabels": not column, "zeroline": False})
    return panels.figure("Cover", "")
