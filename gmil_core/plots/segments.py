"""One file's segments, coloured by posterior and clickable."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gmil_core.media.audio.listening import Spectrogram
from gmil_core.plots.style import BLUE, GREY, INK, VERMILION, add_picture, colour_bar, new_figure, tints

HOVER = (
    "Segment %{customdata[0]}<br>With the file's label (posterior): %{customdata[2]:.2f}"
    "<br>Segment alone (probability): %{customdata[1]:.2f}<extra></extra>"
)
STRIPS = {"posterior": "With label", "probability": "Sound alone"}


def clickable(segments: pd.DataFrame) -> dict[str, Any]:
    """Trace settings: a click reports the segment's number, and dims nothing."""
    return {
        "customdata": segments[["segment", "probability", "posterior"]].to_numpy().tolist(),
        "hovertemplate": HOVER,
        "unselected": {"marker": {"opacity": 1}},
        "showlegend": False,
    }


def spectrogram_figure(picture: Spectrogram, height: int = 380) -> go.Figure:
    low = picture.low_hz / 1000
    high = picture.high_hz / 1000
    figure = new_figure("Time (s)", "Frequency (kHz)", height, barmode="overlay", margin={"t": 24})
    figure.update_xaxes(range=[picture.start_s, picture.end_s], showgrid=False, zeroline=False, ticks="outside")
    figure.update_yaxes(range=[low, high], showgrid=False, zeroline=False, ticks="outside")
    add_picture(figure, picture.pixels, picture.start_s, high, picture.end_s - picture.start_s, high - low)
    return figure


def _times(segments: pd.DataFrame) -> dict[str, Any]:
    start = segments.start_s.to_numpy()
    end = segments.end_s.to_numpy()
    return {"x": ((start + end) / 2).tolist(), "width": (end - start).tolist()}


def add_boxes(figure: go.Figure, segments: pd.DataFrame, **trace: Any) -> None:
    """Bars, because Plotly reports clicks on them and not on filled shapes."""
    low = segments.low_hz.to_numpy() / 1000
    high = segments.high_hz.to_numpy() / 1000
    figure.add_bar(**_times(segments), base=low.tolist(), y=(high - low).tolist(), **trace)


def cut_preview(picture: Spectrogram, segments: pd.DataFrame) -> go.Figure:
    figure = spectrogram_figure(picture, 300)
    marker = {"color": "rgba(0,0,0,0)", "line": {"color": BLUE, "width": 1}}
    add_boxes(figure, segments, marker=marker, hoverinfo="skip")
    return figure


def annotated_spectrogram(picture: Spectrogram, segments: pd.DataFrame) -> go.Figure:
    """The spectrogram with tinted boxes, over a strip each for posterior and probability."""
    figure = spectrogram_figure(picture, 440)
    marked = segments.label.to_numpy() == 1
    line = {"color": np.where(marked, VERMILION, "rgba(110,120,130,0.35)").tolist(), "width": (0.6 + marked).tolist()}
    marker = {"color": tints(segments.posterior.to_numpy(), 0.3), "line": line}
    chosen = {"marker": {"color": "rgba(0,114,178,0.3)"}}
    add_boxes(figure, segments, marker=marker, selected=chosen, **clickable(segments))
    for row, column in enumerate(STRIPS):
        ordered = segments.sort_values(column)  # where segments overlap in time, the likelier lies on top
        marker = {"color": ordered[column].tolist(), "coloraxis": "coloraxis", "line": {"color": "white", "width": 0.5}}
        place = {"base": [1 - row] * len(ordered), "y": [0.9] * len(ordered), "yaxis": "y2"}
        figure.add_bar(**_times(ordered), **place, marker=marker, **clickable(ordered))
    strips = {"domain": [0, 0.12], "range": [0, 2], "tickvals": [1.45, 0.45], "ticktext": list(STRIPS.values())}
    return figure.update_layout(
        xaxis={"anchor": "y2"},
        yaxis={"domain": [0.14, 1]},
        yaxis2={**strips, "fixedrange": True, "showgrid": False, "zeroline": False, "automargin": True},
        coloraxis=colour_bar("Chance that it is the species"),
    )


def annotated_rows(segments: pd.DataFrame, cutoff: float) -> go.Figure:
    """For a feature table, which has nothing to show but the numbers."""
    figure = new_figure("Segment", "Chance that it is positive", 360, yaxis={"range": [0, 1.03]})
    marker = {"color": segments.posterior.tolist(), "coloraxis": "coloraxis", "line": {"color": GREY, "width": 1}}
    numbers = segments.segment.tolist()
    figure.add_bar(x=numbers, y=segments.posterior.tolist(), marker=marker, **clickable(segments))
    dots = {**clickable(segments), "showlegend": True, "name": "Segment alone (probability)"}
    figure.add_scatter(x=numbers, y=segments.probability.tolist(), mode="markers", marker={"color": INK}, **dots)
    figure.add_hline(cutoff, line={"dash": "dot", "color": GREY}, annotation_text="cut-off")
    return figure.update_layout(coloraxis=colour_bar("With the file's label (posterior)"))
