"""The report's figures, as pictures. Users' names stay in the captions, where any script can be shown."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gmil_core.bags import Array
from gmil_core.media.audio.listening import Spectrogram
from gmil_core.plots.style import BLUE, INK, INK_GREY, SKY

WIDTH_IN = 8.5
KM_TO_A_DEGREE = 111.2
SMALLEST_MAP_DEGREES = 0.005


def _new(height_in: float, panels: int = 1, width_in: float = WIDTH_IN, **options: Any) -> tuple[Figure, Any]:
    figure = Figure((width_in, height_in), layout="constrained")
    row = figure.subplots(1, panels, squeeze=False, **options)[0]
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def _picture(figure: Figure, form: str = "png") -> bytes:
    figure.savefig(buffer := io.BytesIO(), format=form, dpi=130)
    return buffer.getvalue()


def site_map(sites: pd.DataFrame) -> bytes:
    """Each has a `number`, a `latitude`, a `longitude` and a count of the `species` found."""
    figure, (axes,) = _new(4.6)
    east = sites.longitude % 360 if np.ptp(sites.longitude) > 180 else sites.longitude  # across the date line
    squeeze = max(np.cos(np.radians(sites.latitude.mean())), 0.01)
    reach = 0.65 * max(np.ptp(sites.latitude), np.ptp(east) * squeeze / 1.7, SMALLEST_MAP_DEGREES)
    x, y = ((each.min() + each.max()) / 2 for each in (east, sites.latitude))
    axes.set(
        xlim=(x - 1.7 * reach / squeeze, x + 1.7 * reach / squeeze), ylim=(y - reach, y + reach), aspect=1 / squeeze
    )
    axes.set(xlabel="Longitude (°)", ylabel="Latitude (°)")
    axes.ticklabel_format(useOffset=False)
    axes.grid(alpha=0.25)
    sizes = 40 + 300 * sites.species / max(sites.species.max(), 1)
    axes.scatter(east, sites.latitude, sizes, SKY, edgecolors=BLUE, zorder=2)
    for number, across, up, size in zip(sites.number, east, sites.latitude, sizes, strict=True):
        axes.annotate(number, (across, up), (size**0.5 / 2 + 2, 0), textcoords="offset points", va="center", color=INK)
    km = float(f"{0.6 * reach * KM_TO_A_DEGREE:.1g}")
    left = x - 1.6 * reach / squeeze
    low = y - 0.92 * reach
    axes.plot([left, left + km / KM_TO_A_DEGREE / squeeze], [low, low], color=INK, linewidth=3, solid_capstyle="butt")
    axes.annotate(f"{km:g} km" if km >= 1 else f"{1000 * km:g} m", (left, low), (0, 5), textcoords="offset points")
    axes.annotate("N", (0.97, 0.97), (0.97, 0.83), "axes fraction", ha="center", arrowprops={"arrowstyle": "->"})
    return _picture(figure)


def accumulation_curve(files: Array, least: Array, most: Array, noun: str) -> bytes:
    figure, (axes,) = _new(3.2)
    axes.fill_between(files, least, most, color=SKY, alpha=0.35, linewidth=0)
    axes.plot(files, least, color=BLUE)
    axes.set(xlabel=f"{noun.capitalize()}s", ylabel="Species found", xlim=(0, files[-1]), ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    return _picture(figure)


def activity_panels(panels: Mapping[str, pd.DataFrame]) -> bytes:
    """Each is indexed by the hour at which its bar starts, under the title of its axis."""
    figure, row = _new(2.0, len(panels), sharey=True)
    for axes, (title, table) in zip(row, panels.items(), strict=True):
        known = table[table.share.notna()]
        middles = known.index + 0.5
        axes.bar(middles, known.share + known.not_yet_known / known.recordings, 0.85, color=SKY, alpha=0.35)
        axes.bar(middles, known.share, 0.85, color=BLUE)
        axes.vlines(middles, known.share_low, known.share_high, INK_GREY, linewidth=1)
        for hour in table.index.difference(known.index):
            axes.axvspan(hour, hour + 1, color="#f0f1f3", linewidth=0, zorder=0)
        axes.set(xlabel=title, xlim=(table.index.min(), table.index.max() + 1))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 3, 6, 10]))
    row[0].set(ylabel="Of recordings", ylim=(0, None))
    row[0].yaxis.set_major_formatter(PercentFormatter(1))
    return _picture(figure)


def precision_curve(curve: pd.DataFrame) -> bytes:
    figure, (axes,) = _new(2.2, width_in=3.4)
    axes.fill_between(curve.confidence, curve.low, curve.high, color=SKY, alpha=0.35, linewidth=0)
    axes.plot(curve.confidence, curve.precision, color=BLUE, marker=".")
    axes.axhline(0.95, color=INK_GREY, linestyle=":")
    axes.set(xlabel="BirdNET's confidence", ylabel="Right, from there up", xlim=(0, 1), ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _picture(figure)


def spectrogram_picture(shown: Spectrogram, box: tuple[float, ...]) -> bytes:
    """The ``box`` is a start and an end, and perhaps a band in Hz."""
    figure, (axes,) = _new(2.0, width_in=3.4)
    edges = (shown.start_s, shown.end_s, shown.low_hz / 1000, shown.high_hz / 1000)
    axes.imshow(shown.pixels, "gray", vmin=0, vmax=255, extent=edges, aspect="auto")
    low, high = np.divide(box[2:4], 1000) if len(box) > 2 else edges[2:]
    axes.fill([box[0], box[1], box[1], box[0]], [low, low, high, high], fill=False, edgecolor=BLUE)
    axes.set(xlabel="Seconds into the file", ylabel="kHz", xlim=edges[:2], ylim=edges[2:])
    axes.ticklabel_format(useOffset=False)
    return _picture(figure, "jpeg")
