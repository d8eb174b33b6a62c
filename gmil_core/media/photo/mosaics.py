"""Reading orthomosaics and other very large pictures, a window at a time (the `geo` extra)."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError, UnusableFileError, import_extra
from gmil_core.media.photo.deep_pictures import MOST_BANDS, as_bands, as_colours, further_bands, value_range
from gmil_core.media.photo.georeference import Georeference
from gmil_core.media.photo.pictures import WORKING_SIDE, Photo, picture_header, read_photo
from gmil_core.media.photo.regions import Box

DRIVERS = {"TIFF": "GTiff", "PNG": "PNG", "JPEG": "JPEG"}
# Files beside it are not read: a change in one would go unnoticed, as features are kept by the picture's content.
GDAL_OPTIONS = {"GDAL_CACHEMAX": 200_000_000, "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_PAM_ENABLED": "NO"}
SAMPLED_SIDE = 256


@dataclass(frozen=True)
class Mosaic:
    dataset: Any

    @property
    def size(self) -> tuple[int, int]:
        return self.dataset.width, self.dataset.height

    @cached_property
    def georeference(self) -> Georeference | None:
        return Georeference.of(self.dataset)

    def _indexes(self, *colours: str) -> list[int]:
        kinds = [kind.name for kind in self.dataset.colorinterp]
        return [1 + kinds.index(colour) for colour in colours if colour in kinds]

    @cached_property
    def _alpha(self) -> list[int]:
        """GDAL calls any fourth 8-bit band alpha, unless it is told otherwise. A true one is mostly clear or opaque."""
        if not (alpha := self._indexes("alpha")):
            return []
        values = self.dataset.read(alpha[0], out_shape=self._sampled_shape)
        return alpha if np.isin(values[values > 0], values.max()).sum() >= (values > 0).sum() / 2 else []

    @cached_property
    def _bands(self) -> list[int]:
        """Red, green and blue come first, if it names them."""
        named = self._indexes("red", "green", "blue")
        return [band for band in dict.fromkeys([*named, *self.dataset.indexes]) if band not in self._alpha]

    @property
    def band_count(self) -> int:
        """As ``as_bands`` gives them."""
        return int(np.clip(len(self._bands), 3, MOST_BANDS))

    @property
    def is_deep(self) -> bool:
        return len(self._bands) > 3 or self.dataset.dtypes[0] != "uint8"

    @property
    def _sampled_shape(self) -> tuple[int, int]:
        return min(self.size[1], SAMPLED_SIDE), min(self.size[0], SAMPLED_SIDE)

    def _values(self, box: Box, shape: tuple[int, int], resampling: str) -> Array:
        rasterio = import_extra("rasterio", "geo")
        dataset = self.dataset
        where = {"window": rasterio.windows.Window(*box), "out_shape": shape}
        has_palette = bool(self._indexes("palette"))
        how = rasterio.enums.Resampling["nearest" if has_palette else resampling]
        values = np.moveaxis(dataset.read(self._bands, resampling=how, **where), 0, 2)
        if has_palette:
            colours = dataset.colormap(1)
            values = np.array([colours.get(number, (0, 0, 0))[:3] for number in range(max(colours) + 1)])[
                values[..., 0]
            ]
        shown = (dataset.read_masks(self._bands, **where) > 0).any(axis=0)
        if self._alpha:
            shown &= dataset.read(self._alpha[0], **where) > 0
        # An 8-bit colour may be 0 by chance. In other bands, a gap in one leaves the pixel unknown.
        if dataset.dtypes[0] != "uint8" and dataset.nodata is not None:
            shown &= (values != dataset.nodata).all(axis=2)
        return as_bands(values, None, shown)

    def sample(self) -> Array:
        """Pixels from all over it, as ``as_bands`` gives them."""
        return self._values((0, 0, *self.size), self._sampled_shape, "nearest")

    def own_ends(self) -> Array | None:
        return value_range([self.sample()]) if self.is_deep else None

    def read(self, box: Box, shape: tuple[int, int], ends: Array | None, resampling: str = "average") -> Photo:
        """A box, as so many rows and columns. ``ends`` are the values that become black and white, if it is deep."""
        values = self._values(box, shape, resampling)
        ends = ends if self.is_deep else np.array([[0.0] * 3, [255.0] * 3])
        colours = as_colours(values, ends)
        ground = colours[..., 3] > 0
        pixels = np.where(ground[..., None], colours[..., :3], np.uint8(255))
        return Photo(pixels, box[2:], ground, further_bands(values, ends))

    def reduction(self, ground_cm: float | None) -> float:
        """How many of its own pixels make the side of a working pixel. It is never enlarged."""
        times = ground_cm / self.georeference.pixel_cm if ground_cm and self.georeference else 1.0
        return times if times > 1.01 else 1.0  # a scale that was only rounded blurs nothing

    def tiles(self, ground_cm: float | None) -> list[tuple[Box, tuple[int, int]]]:
        """Of equal size, in reading order, each with its working rows and columns."""
        reduction = self.reduction(ground_cm)
        columns, rows = (
            np.linspace(0, side, int(np.ceil(side / reduction / WORKING_SIDE)) + 1).round().astype(int).tolist()
            for side in self.size
        )
        boxes = [(x, y, right - x, bottom - y) for y, bottom in pairwise(rows) for x, right in pairwise(columns)]
        return [(box, (max(1, round(box[3] / reduction)), max(1, round(box[2] / reduction)))) for box in boxes]

    def middle_tile(self, tiles: Sequence[tuple[Box, tuple[int, int]]]) -> tuple[Box, tuple[int, int]]:
        """Of those that have ground, the nearest to the middle."""
        by_distance = sorted(
            tiles, key=lambda tile: np.hypot(*(np.add(tile[0][:2], tile[0][:2]) + tile[0][2:] - self.size))
        )
        has_ground = (tile for tile in by_distance if np.isfinite(self._values(tile[0], (8, 8), "nearest")).any())
        return next(has_ground, by_distance[0])


@contextmanager
def opened_mosaic(path: Path) -> Iterator[Mosaic]:
    """Only the header has been read. What goes wrong in the block is explained too."""
    driver = DRIVERS[picture_header(path).format]  # named, as others would follow addresses that a file gives
    try:
        rasterio = import_extra("rasterio", "geo")
    except InputError as error:
        raise UnusableFileError(f"It is a mosaic, which is read in tiles. {error}") from error
    for harmless in (rasterio.errors.NotGeoreferencedWarning, rasterio.errors.NodataShadowWarning):
        warnings.filterwarnings("ignore", category=harmless)
    try:
        with rasterio.Env(**GDAL_OPTIONS), rasterio.open(path, driver=driver) as dataset:
            if dataset.dtypes[0].startswith("complex"):
                raise UnusableFileError("Its values are complex numbers. Save their magnitude instead.")
            yield Mosaic(dataset)
    except (rasterio.errors.RasterioError, rasterio.errors.CRSError) as error:
        raise UnusableFileError(
            f"The picture is cut off or damaged ({error.__cause__ or error}). Copy it again."
        ) from error


def picture_around(path: Path, place: Sequence[float]) -> tuple[Array, Box]:
    """Pixels to show, and the box that they are of: all of a photo, or of a mosaic what lies around a point or box."""
    if not picture_header(path).is_mosaic:
        return (photo := read_photo(path)).pixels, (0, 0, *photo.size)
    with opened_mosaic(path) as mosaic:
        size = np.minimum(mosaic.size, max(WORKING_SIDE, 4 * max(place[2:4], default=0)) if place else mosaic.size)
        x, y = np.clip(np.subtract(place[:2] or (0, 0), size / 3), 0, mosaic.size - size).astype(int).tolist()
        width, height = size.astype(int).tolist()
        step = -(-max(width, height) // WORKING_SIDE)
        box = (x, y, width, height)
        return mosaic.read(box, (-(-height // step), -(-width // step)), mosaic.own_ends(), "nearest").pixels, box
