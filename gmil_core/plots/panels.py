"""Small plots in a grid, each with a title and axes of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from gmil_core.plots.style import plain

TITLE_PX = 30
TICKS_PX = 26
BETWEEN = 0.05
Settings = Mapping[str, Any]


class Panels:
    """Plotly's ``make_subplots`` takes seconds for a few dozen. ``widths`` are relative."""

    def __init__(self, rows: int, widths: Sequence[float], panel_px: int, between: float = BETWEEN) -> None:
        self._row_px = TITLE_PX + panel_px + TICKS_PX
        self._height = rows * self._row_px
        self._spans = []
        left = 0.0
        for width in widths:
            right = left + width / sum(widths) * (1 - between * (len(widths) - 1))
            self._spans.append([left, min(right, 1.0)])
            left = right + between
        self._traces: list[Settings] = []
        self._axes: dict[str, Settings] = {}
        self._titles: list[Settings] = []

    def add(self, row: int, column: int, title: str, traces: Sequence[Settings], x: Settings, y: Settings) -> None:
        number = str(len(self._axes) // 2 + 1) if self._axes else ""
        top = 1 - (row * self._row_px + TITLE_PX) / self._height
        bottom = max(0.0, 1 - ((row + 1) * self._row_px - TICKS_PX) / self._height)
        both = {"automargin": True, "fixedrange": True, "ticklabelstandoff": 3}
        self._axes[f"xaxis{number}"] = {"domain": self._spans[column], "anchor": f"y{number}", **both, **x}
        self._axes[f"yaxis{number}"] = {"domain": [bottom, top], "anchor": f"x{number}", **both, **y}
        self._traces += [{**trace, "xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in traces]
        if title:
            place = {"x": self._spans[column][0], "y": top, "xanchor": "left", "yanchor": "bottom"}
            self._titles.append({"text": f"<b>{plain(title)}</b>", "font": {"size": 13}, **place})

    def figure(self, x_title: str, y_title: str) -> go.Figure:
        titles = [
            *self._titles,
            {"text": x_title, "x": 0.5, "y": 0, "yanchor": "top"},
            {"text": y_title, "x": 0, "y": 0.5, "xanchor": "right", "xshift": -38, "textangle": -90},
        ]
        layout = {
            "template": "none",
            "height": self._height + 30,
            "margin": {"l": 64, "r": 16, "t": 0, "b": 30, "pad": 0},
            "showlegend": False,
            "barmode": "overlay",
            "annotations": [{"xref": "paper", "yref": "paper", "showarrow": False, **each} for each in titles],
        }
        return go.Figure(self._traces, layout | self._axes)
