"""Figures about the model: φ(n), the likelihood, and a file's count."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from gmil_core.bags import Array
from gmil_core.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, VERMILION, new_figure

COUNT_AXIS = "Positive segments in the file (n)"
CURVE_STYLES = ((INK, "solid"), (BLUE, "dash"), (GREEN, "dot"), (PURPLE, "dashdot"))


def _whole_ticks(figure: go.Figure, span: int) -> go.Figure:
    return figure.update_xaxes(dtick=1) if span <= 15 else figure


def phi_figure(curves: Mapping[str, Array], support: tuple[Array, Array] | None = None) -> go.Figure:
    """Curves over n = 0, 1, 2..., above bars of how many yes-files and no-files have each n."""
    figure = new_figure(COUNT_AXIS, "Chance of a yes, φ(n)", 400, yaxis={"range": [-0.04, 1.04]}, barmode="stack")
    for (name, phi), (colour, dash) in zip(curves.items(), CURVE_STYLES, strict=False):
        mode = "lines+markers" if len(phi) <= 40 else "lines"
        figure.add_scatter(y=phi.tolist(), name=name, mode=mode, line={"color": colour, "dash": dash})
    if support:
        for files, name, colour in zip(
            support, ("Files labelled yes", "Files labelled no"), (ORANGE, GREY), strict=True
        ):
            hover = "n = %{x}: about %{y:.1f} files<extra></extra>"
            figure.add_bar(y=files.tolist(), name=name, marker_color=colour, yaxis="y2", hovertemplate=hover)
        below = {"domain": [0, 0.3], "title": {"text": "Files"}, "automargin": True}
        figure.update_layout(yaxis={"domain": [0.38, 1]}, yaxis2=below, xaxis={"anchor": "y2"})
    return _whole_ticks(figure, max(map(len, curves.values())))


def history_figure(history: Sequence[float]) -> go.Figure:
    figure = new_figure("Iteration", "Fit to the labels (penalised log-likelihood)", 400)
    return figure.add_scatter(y=list(history), mode="lines+markers", line={"color": BLUE}, marker={"size": 4})


def count_figure(before: Array, after: Array) -> go.Figure:
    likely = np.flatnonzero(np.maximum(before, after) > 1e-4)
    counts = np.arange(max(0, likely[0] - 1), min(len(before), likely[-1] + 2))
    figure = new_figure("Positive segments in this file (N)", "Chance", 260, barmode="group")
    figure.add_bar(x=counts.tolist(), y=before[counts].tolist(), name="Before the file's label", marker_color=GREY)
    figure.add_bar(x=counts.tolist(), y=after[counts].tolist(), name="After it", marker_color=VERMILION)
    return _whole_ticks(figure, len(counts))
