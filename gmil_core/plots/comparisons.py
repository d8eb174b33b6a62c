"""Figures that compare the methods."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.metrics import precision_recall_curve

from gmil_core.evaluation.metrics import METRICS, calibration, over_folds
from gmil_core.plots.curves import TRUE_STEP, phi_figure
from gmil_core.plots.style import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, new_figure

BROWN = "#A6761D"
# Colour, line and marker; all show on a dark page too. The references have broken lines and no marker of note.
STYLES = {
    "Default": (VERMILION, "solid", "star"),
    "SORLR1": (SKY, "solid", "triangle-up"),
    "SORLR2": (PURPLE, "solid", "diamond"),
    "SORLR3": (BLUE, "solid", "circle"),
    "ORLR": (ORANGE, "solid", "square"),
    "MIMLNC": (BROWN, "solid", "x"),
    "CCE1": (GREEN, "solid", "triangle-down"),
    "CCE2": (GREEN, "solid", "square-open"),
    "CopyLabel": (GREY, "solid", "hexagon"),
    "SISL": (GREY, "dash", "line-ew"),
    "Dummy": (GREY, "dot", "line-ew"),
}
BESIDE = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top", "font": {"size": 13}, "itemwidth": 40}


def _title(column: str) -> str:
    level, metric = column.split("_")
    return f"{METRICS[metric]} on held-out {level}s"


def _errors(table: pd.DataFrame, colour: str) -> dict[str, object]:
    up = table.high.clip(upper=1) - table["mean"]
    down = table["mean"] - table.low
    return {"array": up.tolist(), "arrayminus": down.tolist(), "thickness": 1, "width": 0, "color": colour}


def against_threshold(rows: pd.DataFrame, column: str) -> go.Figure:
    """Means over folds with 95% intervals. SISL and Dummy are the dashed reference lines."""
    figure = new_figure("Count threshold t", _title(column), 350, legend=BESIDE)
    summary = over_folds(rows, column)
    thresholds = sorted(summary.t.unique().tolist())
    spacing = 0.05 * min(np.diff(thresholds), default=1)  # side by side, so that equal scores hide nothing
    middle = (summary.method.nunique() - 3) / 2  # the two references come last, and do not move
    for place, (method, table) in enumerate(summary.groupby("method", sort=False)):
        (colour, dash, symbol) = STYLES[method]
        means = table["mean"].tolist()
        line = {"color": colour, "dash": dash, "width": 3 if method == "Default" else 2}
        if dash != "solid" and len(thresholds) == 1:
            figure.add_scatter(
                x=[thresholds[0] - 0.3, thresholds[0] + 0.3], y=means * 2, name=method, mode="lines", line=line
            )
            continue
        x = (table.t + (spacing * (place - middle) if dash == "solid" else 0)).tolist()
        marker = {"symbol": symbol, "size": 8}
        figure.add_scatter(
            x=x, y=means, name=method, mode="lines+markers", line=line, marker=marker, error_y=_errors(table, colour)
        )
    return figure.update_xaxes(tickvals=thresholds)


def by_method(rows: pd.DataFrame, column: str) -> go.Figure:
    table = over_folds(rows, column).dropna(subset="mean")
    figure = new_figure(_title(column), "", 340, yaxis={"autorange": "reversed"})
    colours = [{"Default": VERMILION, "SISL": GREY, "Dummy": GREY}.get(method, SKY) for method in table.method]
    bars = {"orientation": "h", "marker_color": colours, "error_x": _errors(table, BLUE)}
    return figure.add_bar(x=table["mean"].tolist(), y=table.method.tolist(), **bars).update_xaxes(range=[0, 1.02])


def learned_phi(curves: pd.DataFrame, t: int) -> go.Figure:
    means = curves[curves.t == t].groupby(["method", "n"]).phi.mean()
    cases = {f"Case {m[-1]}": means[m].to_numpy() for m in ("SORLR1", "SORLR2", "SORLR3") if m in means.index}
    return phi_figure({TRUE_STEP: 1.0 * (np.arange(2 * t + 7) >= t), **cases})


def thresholds_found(rows: pd.DataFrame) -> go.Figure:
    figure = new_figure("True threshold t", "Threshold found (mean of folds)", 400)
    ends = [rows.t.min() - 0.5, rows.t.max() + 0.5]
    figure.add_scatter(x=ends, y=ends, mode="lines", name="Exactly right", line={"color": GREY, "dash": "dot"})
    methods = rows.dropna(subset="threshold_found").groupby("method", sort=False)
    for place, (method, table) in enumerate(methods):
        means = table.groupby("t").threshold_found.mean()
        (colour, _, symbol) = STYLES[method]
        figure.add_scatter(
            x=(means.index + 0.025 * (ends[1] - ends[0]) * (place - (len(methods) - 1) / 2)).tolist(),
            y=means.tolist(),
            name=method,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 10},
        )
    return figure.update_xaxes(tickvals=sorted(rows.t.unique().tolist()))


def precision_recall(files: pd.DataFrame, methods: Sequence[str]) -> go.Figure:
    figure = new_figure("Share of the yes-files found (recall)", "Share of finds that are right (precision)", 380)
    for method, colour in zip(methods, (VERMILION, BLUE, ORANGE, PURPLE), strict=False):
        if (own := files[files.method == method]).label.any():
            precision, recall, _ = precision_recall_curve(own.label, own.score)
            figure.add_scatter(
                x=recall.tolist(),
                y=precision.tolist(),
                name=method,
                mode="lines",
                line={"color": colour, "shape": "hv"},
            )
    share = files.drop_duplicates("file").label.mean()
    figure.add_scatter(x=[0, 1], y=[share, share], name="Guessing", mode="lines", line={"color": GREY, "dash": "dot"})
    return figure.update_yaxes(range=[0, 1.03])


def calibration_figure(files: pd.DataFrame) -> go.Figure:
    bands = calibration(files.label.to_numpy(), files.score.to_numpy())
    figure = new_figure("Chance that the model gave", "Share that really were yes", 380, yaxis={"range": [-0.05, 1.12]})
    figure.add_scatter(
        x=[0, 1], y=[0, 1], name="Perfectly calibrated", mode="lines", line={"color": GREY, "dash": "dot"}
    )
    counts = {"text": [f"n = {n}" for n in bands.files], "textposition": "top center", "mode": "lines+markers+text"}
    return figure.add_scatter(
        x=bands.score.tolist(), y=bands.share.tolist(), name="Default", line={"color": VERMILION}, **counts
    )
