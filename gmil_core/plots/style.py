"""Colours and layout that all figures share."""

from __future__ import annotations

import html
from typing import Any

import plotly.graph_objects as go

# From the Okabe-Ito palette, which people with any common colour blindness can tell apart.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#8A9099"
INK = "#1F2933"
INK_GREY = "#5F6873"
# See-through, to suit the dark theme too.
PALE = "rgba(86,180,233,0.35)"
GAP = "rgba(138,144,153,0.16)"


def plain(text: object) -> str:
    """Users' text, which Plotly would otherwise read as HTML or as a template."""
    return html.escape(str(text), quote=False).replace("%{", "%\u2060{").replace("$", "&#36;")


def new_figure(x_title: str, y_title: str, height: int = 320, **layout: Any) -> go.Figure:
    figure = go.Figure(
        layout={
            "template": "none",
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "xaxis": {"title": {"text": x_title}, "automargin": True},
            "yaxis": {"title": {"text": y_title}, "automargin": True},
        }
    )
    return figure.update_layout(**layout)
