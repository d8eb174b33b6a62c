"""Plots, given as polygons, and which of a mosaic's segments lie in each (the `geo` extra)."""

from __future__ import annotations

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.disk import file_stamp
from gmil_core.errors import InputError, import_extra, name_some
from gmil_core.media.medium import Segments
from gmil_core.media.photo.regions import RegionMap

# How each must begin. GDAL goes by content, and some of its other formats would make it follow addresses.
BEGINNINGS = {
    ".gpkg": rb"SQLite format 3",
    ".geojson": rb"(\xef\xbb\xbf)?\s*\{",
    ".json": rb"(\xef\xbb\xbf)?\s*\{",
    ".shp": rb"\0\0\x27\x0a",
}
NAME_COLUMNS = ("plot", "plotid", "plotname", "site", "siteid", "name", "id")
POLYGON_TYPES = (3, 6)  # shapely's
M2_PER_HECTARE = 10_000
ROWS_AT_A_TIME = 1024


@dataclass(frozen=True, eq=False)
class Plots:
    """``shapes`` are shapely's, one for each of the ``names``. They may overlap."""

    title: str
    names: list[str]
    shapes: Array
    crs: str

    def in_pixels(self, regions: RegionMap) -> Array | None:
        """The shapes, in a mosaic's columns and rows. None if it has no coordinates that theirs can be turned into."""
        if not (georeference := regions.georeference):
            return None

        def moved(points: Array) -> Array:
            return georeference.in_pixels(np.transpose(warp(self.crs, georeference.crs, *points.T)))

        warp = import_extra("rasterio.warp", "geo").transform
        with suppress(Exception):  # PROJ's errors have no public class
            return np.asarray(import_extra("shapely", "geo").transform(self.shapes, moved))
        return None

    def square_metres(self, one: Segments) -> sparse.csr_array:
        """How much of each segment (column) of one picture lies in each plot (row). None does, without coordinates.

        A pixel lies in a plot if its centre does.
        """
        regions = RegionMap.of(one)
        if not regions.georeference or (shapes := self.in_pixels(regions)) is None:
            return sparse.csr_array((len(self.names), regions.count))
        rows = [sparse.csr_array(_pixels_in(shape, regions)[None]) for shape in shapes]
        return sparse.vstack(rows, "csr") * regions.georeference.pixel_m2


def segment_square_metres(one: Segments) -> Array | None:
    """The ground area of each segment of one picture, if it has coordinates."""
    georeference = RegionMap.of(one).georeference
    return one.boxes[:, 4] * georeference.pixel_m2 if georeference else None


def _pixels_in(shape: Any, regions: RegionMap) -> Array:
    rasterio = import_extra("rasterio", "geo")
    geometry_mask = import_extra("rasterio.features", "geo").geometry_mask
    counts = np.zeros(regions.count + 1)
    corners = np.clip(np.nan_to_num(np.reshape(shape.bounds, (2, 2))), 0, regions.size)
    (left, top), (right, bottom) = np.array([np.floor(corners[0]), np.ceil(corners[1])], int)
    for y in range(top, bottom if left < right else top, ROWS_AT_A_TIME):
        numbers = regions.within((left, y, right - left, min(ROWS_AT_A_TIME, bottom - y)))
        inside = geometry_mask([shape], numbers.shape, rasterio.Affine.translation(left, y), invert=True)
        counts += np.bincount(numbers[inside], minlength=len(counts))
    return counts[:-1]


def _names(columns: Array, values: list[Array], count: int) -> list[str]:
    """From a column with a usual header, else from the first that has text, else counted from 1."""
    by_key = {re.sub(r"[\W_]", "", column).casefold(): own for column, own in zip(columns, values, strict=True)}
    offered = [*(by_key[key] for key in NAME_COLUMNS if key in by_key), *(own for own in values if own.dtype == object)]
    for own in offered:
        texts = [f"{each:.15g}" if isinstance(each, float) else str(each).strip() for each in own.tolist()]
        if not {"", "None", "nan"}.issuperset(texts):
            return [f"unnamed {row}" if text in ("", "None", "nan") else text for row, text in enumerate(texts, 1)]
    return [str(row + 1) for row in range(count)]


@lru_cache(maxsize=4)
def _read(path: Path, version: str) -> Plots:
    pyogrio, shapely = (import_extra(name, "geo") for name in ("pyogrio", "shapely"))
    mend = "Save the plots as a GeoPackage, GeoJSON or shapefile."
    with path.open("rb") as stream:
        if not re.match(BEGINNINGS.get(path.suffix.lower(), rb"(?!)"), stream.read(1000)):
            raise InputError(f"{path.name} is not in a format that plots are read from. {mend}")
    try:
        with warnings.catch_warnings(action="ignore"):  # of what GDAL mended, or took as flat
            layers = [name for name, kind in pyogrio.list_layers(path) if re.search("Polygon|Unknown", kind or "")]
            if len(layers) > 1 and "plots" not in layers:
                raise InputError(f"{path.name} has the layers {name_some(layers)}. Call the right one 'plots'.")
            layer = "plots" if "plots" in layers else next(iter(layers), 0)
            about, _, shapes, values = pyogrio.raw.read(path, layer=layer, force_2d=True, max_features=limits.PLOTS + 1)
        shapes = shapely.from_wkb([] if shapes is None else shapes, on_invalid="fix")
    except (
        pyogrio.errors.DataSourceError,
        pyogrio.errors.DataLayerError,
        shapely.errors.ShapelyError,
        UnicodeError,
    ) as error:
        raise InputError(f"{path.name} cannot be read ({error}). {mend}") from error
    if len(shapes) > limits.PLOTS:
        raise InputError(f"{path.name} has more than {limits.PLOTS:,} plots, the limit. Split it.")
    names = np.array(_names(about["fields"], values, len(shapes)))
    if len(odd := names[~np.isin(shapely.get_type_id(shapes), POLYGON_TYPES) | shapely.is_empty(shapes)]) or not len(
        names
    ):
        fact = f"has no polygon for {name_some(odd)}" if len(odd) else "has no polygons"
        raise InputError(f"{path.name} {fact}. Draw each plot as a polygon, or buffer its point in a GIS.")
    if not about["crs"]:
        raise InputError(f"{path.name} names no coordinate system. Assign one in a GIS; a shapefile needs its .prj.")
    whole = shapely.make_valid(shapes, method="structure")
    distinct = list(dict.fromkeys(names.tolist()))  # polygons of one name are one plot
    return Plots(
        path.name, distinct, np.array([shapely.union_all(whole[names == name]) for name in distinct]), about["crs"]
    )


def read_plots(path: Path) -> Plots:
    try:
        return _read(path, file_stamp(path))
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}. Check the path.") from error
