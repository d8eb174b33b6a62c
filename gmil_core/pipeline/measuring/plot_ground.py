"""The ground of each plot on a mosaic, as pixels of its segments."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import import_extra
from gmil_core.media.medium import Segments
from gmil_core.media.photo.plots import Plots, read_plots
from gmil_core.media.photo.regions import RegionMap
from gmil_core.media.sources.source import Source

WHOLE = ""  # the name of a mosaic's only plot, where none were given


@dataclass(frozen=True, eq=False)
class PlotGround:
    """The ``segments`` that reach into it, with their ``pixels`` there. With no ``shape``, it is the whole mosaic."""

    name: str
    segments: Array
    pixels: Array
    shape: object = None

    def holds(self, x: Array | float, y: Array | float) -> Array:
        if self.shape is None:
            return np.ones(np.shape(x), bool)
        return np.asarray(import_extra("shapely", "geo").contains_xy(self.shape, np.floor(x) + 0.5, np.floor(y) + 0.5))


@dataclass(frozen=True)
class _Cut:
    regions: bytes
    one: Segments = field(compare=False)


def plots_of(source: Source) -> Plots | None:
    return read_plots(source.plots) if source.plots else None


@lru_cache(maxsize=8)
def _grounds(cut: _Cut, plots: Plots | None) -> list[PlotGround]:
    one = cut.one
    if not (regions := RegionMap.of(one)).georeference:
        return []
    if not plots:
        return [PlotGround(WHOLE, np.arange(len(one.boxes)), np.asarray(one.boxes[:, 4]))]
    if (shapes := plots.in_pixels(regions)) is None:
        return []
    pixels = plots.square_metres(one) / regions.georeference.pixel_m2
    rows = (slice(*ends) for ends in zip(pixels.indptr, pixels.indptr[1:], strict=False))
    return [
        PlotGround(name, pixels.indices[own], pixels.data[own].round(), shape)
        for name, shape, own in zip(plots.names, shapes, rows, strict=True)
        if own.stop > own.start
    ]


def grounds_in(one: Segments, plots: Plots | None) -> list[PlotGround]:
    """None in a picture without coordinates. They are kept, as each class asks after every page of checks."""
    is_mosaic = one.regions and one.regions[0][1:4].tobytes() != b"PNG"
    return _grounds(_Cut(one.regions[0].tobytes(), one), plots) if is_mosaic else []
