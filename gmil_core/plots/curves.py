"""Figures about the model: φ(n), the likelihood, and a file's count."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gmil_core.bags import Array
from gmil_core.evaluation.accuracy import Interval
from gmil_core.pipeline.measuring.validation import RIGHT_ENOUGH
from gmil_core.plots.style import BLUE, GREY, ORANGE, PALE, PURPLE, SKY, VERMILION, new_figure

COUNT_AXIS = "Segments of your species in the file (n)"
TRUE_STEP = "True step"
CURVE_COLOURS = {TRUE_STEP: GREY, "Case 1": SKY, "Case 2": PURPLE, "Case 3": BLUE}  # any other is the model's own


def _whole_ticks(figure: go.Figure, span: int) -> go.Figure:
    return figure.update_xaxes(dtick=1) if span <= 15 else figure


def phi_figure(
    curves: Mapping[str, Array],
    support: tuple[Array, Array] | None = None,
    *,
    counts: Array | None = None,
    height: int = 400,
) -> go.Figure:
    """Curves over ``counts``, or n = 0, 1, 2..., above bars of how many yes-files and no-files have each n.

    Each curve is thinner than the one beneath it, so that all show where they coincide.
    """
    chance = {"range": [-0.09, 1.09], "tickformat": ".0%", "dtick": 0.5, "zeroline": False}
    figure = new_figure(COUNT_AXIS, "Chance of a yes, φ(n)", height, yaxis=chance, barmode="stack", showlegend=True)
    counts = np.arange(max(map(len, curves.values()))) if counts is None else counts
    for place, (name, phi) in enumerate(curves.items(), 1):
        above = len(curves) - place
        figure.add_scatter(
            x=counts.tolist(),
            y=phi.tolist(),
            name=name,
            mode="lines" if above or len(phi) > 25 else "lines+markers",
            line={"color": CURVE_COLOURS.get(name, VERMILION), "width": 2.5 + 5 * above},
            hovertemplate="n = %{x}: %{y:.0%}",
        )
    figure.update_layout(legend_traceorder="normal", xaxis_zeroline=False)
    if support:
        for files, name, colour in zip(
            support, ("Files labelled yes", "Files labelled no"), (ORANGE, GREY), strict=True
        ):
            hover = "n = %{x}: about %{y:.1f} files<extra></extra>"
            figure.add_bar(y=files.tolist(), name=name, marker_color=colour, yaxis="y2", hovertemplate=hover)
        below = {"domain": [0, 0.22], "title": {"text": "Files"}, "automargin": True, "nticks": 3}
        figure.update_layout(yaxis={"domain": [0.28, 1]}, yaxis2=below, xaxis={"anchor": "y2"})
    return _whole_ticks(figure, int(counts[-1]))


def history_figure(history: Sequence[float]) -> go.Figure:
    figure = new_figure("Iteration", "Fit (penalised log-likelihood)", 280)
    return figure.add_scatter(y=list(history), mode="lines+markers", line={"color": BLUE}, marker={"size": 4})


def count_figure(before: Array, after: Array) -> go.Figure:
    likely = np.flatnonzero(np.maximum(before, after) > 1e-4)
    counts = np.arange(max(0, likely[0] - 1), min(len(before), likely[-1] + 2))
    figure = new_figure("Positive segments in this file (N)", "Chance", 260, barmode="group")
    figure.add_bar(x=counts.tolist(), y=before[counts].tolist(), name="Before the file's label", marker_color=GREY)
    figure.add_bar(x=counts.tolist(), y=after[counts].tolist(), name="After it", marker_color=VERMILION)
    return _whole_ticks(figure, len(counts))


def precision_figure(curve: pd.DataFrame, threshold: Interval) -> go.Figure:
    """Of a ``Validation``."""
    figure = new_figure("BirdNET's confidence", "Right, from there up", showlegend=False)
    band = {"x": [*curve.confidence, *curve.confidence[::-1]], "y": [*curve.high, *curve.low[::-1]]}
    figure.add_scatter(**band, fill="toself", fillcolor=PALE, mode="none", hoverinfo="skip")
    hover = [f"{at.precision:.0%} ({at.low:.0%} to {at.high:.0%}) of {at.candidates:,}" for at in curve.itertuples()]
    figure.add_scatter(
        x=list(curve.confidence), y=list(curve.precision), line_color=BLUE, hovertext=hover, hoverinfo="text"
    )
    figure.add_hline(RIGHT_ENOUGH, line={"color": GREY, "dash": "dot"}, opacity=1)
    if not np.isnan(threshold.high):
        figure.add_vline(threshold.high, line_color=GREY, opacity=1, annotation_text="Counts from here")
    return figure.update_xaxes(range=[0, 1]).update_yaxes(range=[0, 1.03], tickformat=".0%")
