"""Colours and layout that all figures share."""

from __future__ import annotations

import base64
import html
import io
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from gmil_core.bags import Array

# From the Okabe-Ito palette, which people with any common colour blindness can tell apart.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
YELLOW = "#F0E442"
GREY = "#8A9099"
INK = "#1F2933"
INK_GREY = "#5F6873"
# See-through, to suit the dark theme too.
PALE = "rgba(86,180,233,0.35)"
GAP = "rgba(138,144,153,0.16)"
# One hue that darkens steadily, so it reads in grey too.
SCALE_STOPS = (0.0, 0.5, 1.0)
SCALE_RGB = ((250, 247, 240), (247, 176, 70), (196, 72, 0))
# For photos: orange on vegetation is the very pair that red-green colour blindness confuses.
PHOTO_RGB = ((245, 245, 255), (140, 130, 250), (60, 30, 220))
Colours = tuple[tuple[int, int, int], ...]


def scale_rgb(values: Array, colours: Colours = SCALE_RGB) -> Array:
    return np.stack([np.interp(values, SCALE_STOPS, channel) for channel in np.transpose(colours)], axis=-1)


def tints(values: Array, strongest: float) -> list[str]:
    """The scale's colours, ever more transparent towards 0."""
    colours = scale_rgb(values).astype(int)
    return [f"rgba({r},{g},{b},{strongest * value:.3f})" for (r, g, b), value in zip(colours, values, strict=True)]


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


def add_picture(figure: go.Figure, pixels: Array, left: float, top: float, width: float, height: float) -> None:
    """Under the traces, as a JPEG: a heat map of the same pixels weighs many times more."""
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=85)
    source = "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()
    place = {"x": left, "y": top, "sizex": width, "sizey": height, "xref": "x", "yref": "y"}
    figure.add_layout_image(source=source, sizing="stretch", layer="below", **place)


def colour_bar(title: str, colours: Colours = SCALE_RGB) -> dict[str, Any]:
    scale = [[stop, "rgb({},{},{})".format(*rgb)] for stop, rgb in zip(SCALE_STOPS, colours, strict=True)]
    bar = {"title": {"text": title, "side": "right"}, "thickness": 12, "tickvals": [0, 0.5, 1], "outlinewidth": 0}
    return {"colorscale": scale, "cmin": 0, "cmax": 1, "colorbar": bar}
