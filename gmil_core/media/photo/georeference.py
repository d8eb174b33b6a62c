"""Where on Earth a mosaic's pixels lie."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import import_extra

NO_COORDINATES = "Maps and hectares need mosaics with coordinates, such as GeoTIFFs. These pictures have none."
GEOCENTRIC = "EPSG:4978"
TRUE_TO_SCALE = 0.01  # a map grid that is this near to the ground's own areas is taken as it is, as a GIS takes it


@dataclass(frozen=True)
class Georeference:
    """``transform`` has the six numbers of a ``rasterio.Affine``, and ``crs`` is WKT. ``pixel_m2`` is an area."""

    transform: tuple[float, ...]
    crs: str
    pixel_m2: float

    @classmethod
    def of(cls, dataset: Any) -> Georeference | None:
        """Of an open rasterio dataset, if it says where it lies."""
        if not dataset.crs or dataset.transform.is_identity or dataset.transform.is_degenerate:
            return None
        return cls(tuple(dataset.transform)[:6], dataset.crs.to_wkt(), _pixel_m2(dataset))

    @property
    def affine(self) -> Any:
        return import_extra("rasterio", "geo").Affine(*self.transform)

    def on_map(self, pixels: Array) -> Array:
        """From rows of x and y."""
        return _moved(self.transform, pixels)

    def in_pixels(self, points: Array) -> Array:
        return _moved(tuple(~self.affine), points)

    @property
    def pixel_cm(self) -> float:
        return 100 * float(np.sqrt(self.pixel_m2))


def _moved(transform: Sequence[float], points: Array) -> Array:
    matrix = np.reshape(transform[:6], (2, 3))
    return points @ matrix[:, :2].T + matrix[:, 2]


def _pixel_m2(dataset: Any) -> float:
    """Degrees and Web Mercator are not true to scale, so the middle pixel is measured on the ellipsoid."""
    crs = dataset.crs
    on_grid = abs(dataset.transform.determinant) * (crs.linear_units_factor[1] ** 2 if crs.is_projected else 1)
    with suppress(Exception):  # a local grid has no place on Earth, and PROJ's errors have no public class
        xs, ys = _moved(tuple(dataset.transform), np.eye(3, 2, -1) + np.array([dataset.width, dataset.height]) / 2).T
        corners = np.transpose(import_extra("rasterio.warp", "geo").transform(crs, GEOCENTRIC, xs, ys, [0, 0, 0]))
        on_ground = float(np.linalg.norm(np.cross(*(corners[1:] - corners[0]))))
        if on_ground > 0 and abs(on_grid / on_ground - 1) > TRUE_TO_SCALE:
            return on_ground
    return float(on_grid)
