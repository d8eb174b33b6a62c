"""A picture's segments as a map of their numbers, at the working size. A photo's is one tile; a mosaic's has many."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.media.medium import Segments
from gmil_core.media.photo.georeference import Georeference

OUTLINED = "follows outlines"
Box = tuple[int, int, int, int]  # x, y, width and height, in pixels of the upright picture at full size


def pixel_edges(working: int, full: int) -> Array:
    """The first full-size pixel of each working pixel, and the end."""
    return np.round(np.arange(working + 1) * full / working).astype(int)


def at_full_size(values: Array, size: tuple[int, int]) -> Array:
    rows, columns = (
        np.diff(pixel_edges(working, full)) for working, full in zip(values.shape, size[::-1], strict=True)
    )
    return np.repeat(np.repeat(values, columns, axis=1), rows, axis=0)


def region_places(regions: Array, size: tuple[int, int]) -> Array:
    """Each segment's x, y, width, height and area, in pixels of the upright photo at full size."""
    from scipy import ndimage  # slow to import, and a run on recordings loads this module too

    rows = pixel_edges(regions.shape[0], size[1])
    columns = pixel_edges(regions.shape[1], size[0])
    boxes = [
        (columns[x.start], rows[y.start], columns[x.stop] - columns[x.start], rows[y.stop] - rows[y.start])
        for y, x in ndimage.find_objects(regions.astype(np.int32) + 1)
    ]
    areas = np.bincount(regions.ravel(), np.outer(np.diff(rows), np.diff(columns)).ravel())
    return np.column_stack([boxes, areas]).astype(float)


def pack_regions(regions: Array, *, follow_outlines: bool = False) -> Array:
    """One tile, as the bytes of a PNG: a few kilobytes, so that every photo's can be kept."""
    buffer = io.BytesIO()
    notes = PngInfo()
    if follow_outlines:
        notes.add_text(OUTLINED, "yes")
    Image.fromarray(regions).save(buffer, "PNG", pnginfo=notes)
    return np.frombuffer(buffer.getvalue(), np.uint8)


def unpack_regions(packed: Array) -> Array:
    return np.asarray(Image.open(io.BytesIO(packed.tobytes()), formats=["PNG"]))


@dataclass(frozen=True)
class Tile:
    """It holds ``count`` segments, from number ``first``. Its ``png`` counts them from 0, and no ground last."""

    box: Box
    first: int
    count: int
    png: memoryview

    @property
    def regions(self) -> Array:
        return unpack_regions(np.frombuffer(self.png, np.uint8))

    def painted(self, values: Array, no_ground: float) -> Array:
        """At the working size, from a value for each of the picture's segments."""
        own = np.append(values[self.first : self.first + self.count], no_ground).astype(values.dtype)
        return own.take(self.regions)


@dataclass(frozen=True)
class RegionMap:
    """Tiles with no ground are left out. Only those that are asked for are ever unpacked."""

    size: tuple[int, int]
    count: int
    tiles: list[Tile]
    georeference: Georeference | None = None

    @classmethod
    def unpacked(cls, packed: Array, size: Sequence[float], count: int) -> RegionMap:
        if packed[1:4].tobytes() != b"PNG":
            return msgspec.msgpack.decode(packed.data, type=cls)
        width, height = map(int, size)
        return cls((width, height), count, [Tile((0, 0, width, height), 0, count, packed.data)])

    @classmethod
    def of(cls, one: Segments) -> RegionMap:
        return cls.unpacked(one.regions[0], one.extents[0], len(one.boxes))

    def packed(self) -> Array:
        return np.frombuffer(msgspec.msgpack.encode(self), np.uint8)

    @property
    def is_one_tile(self) -> bool:
        return [tile.box for tile in self.tiles] == [(0, 0, *self.size)]

    @property
    def follows_outlines(self) -> bool:
        return OUTLINED in Image.open(io.BytesIO(self.tiles[0].png), formats=["PNG"]).info

    @cached_property
    def numbers(self) -> Array:
        return np.arange(self.count, dtype=np.int32)

    def tile_of(self, segment: int) -> Tile:
        return next(tile for tile in self.tiles if segment < tile.first + tile.count)

    def sampled(self, xs: Array, ys: Array, values: Array, no_ground: float) -> Array:
        """The ``values`` of the segments at these rising columns and rows of the full-size picture."""
        found = np.full((len(ys), len(xs)), no_ground, values.dtype)
        for tile in self.tiles:
            x, y, width, height = tile.box
            if xs[-1] < x or xs[0] >= x + width or ys[-1] < y or ys[0] >= y + height:
                continue
            across = slice(*np.searchsorted(xs, [x, x + width]))
            down = slice(*np.searchsorted(ys, [y, y + height]))
            painted = tile.painted(values, no_ground)
            rows = np.searchsorted(pixel_edges(painted.shape[0], height), ys[down] - y, side="right") - 1
            columns = np.searchsorted(pixel_edges(painted.shape[1], width), xs[across] - x, side="right") - 1
            found[down, across] = painted[rows][:, columns]
        return found

    def within(self, box: Sequence[float], step: int = 1) -> Array:
        """The segments' numbers at every ``step``th pixel of a box. What is no ground has the number ``count``."""
        x, y, width, height = map(int, box)
        xs, ys = (np.arange(start, start + length, step) for start, length in ((x, width), (y, height)))
        return self.sampled(xs, ys, self.numbers, self.count)

    def strips(self, values: Array, no_ground: float, height: int) -> Iterator[tuple[int, Array]]:
        """The whole picture at full size, painted with the ``values``: each strip's first row, and its pixels."""
        for top in range(0, self.size[1], height):
            rows = np.arange(top, min(top + height, self.size[1]))
            yield top, self.sampled(np.arange(self.size[0]), rows, values, no_ground)

    def outline(self, segment: int) -> bytes:
        """A map in which this segment is number 1, and the rest of its tile is number 0."""
        tile = self.tile_of(segment)
        png = pack_regions(tile.regions == segment - tile.first)
        if self.is_one_tile:
            return png.tobytes()
        return RegionMap(self.size, 2, [replace(tile, first=0, count=2, png=png.data)]).packed().tobytes()

    def inside(self, outline: bytes, box: Sequence[float]) -> Array:
        """How many full-size pixels of each segment lie within an outline, which may be from another cut."""
        box = np.clip(box, (0, 0, 1, 1), self.size * 2).tolist()
        try:
            within = RegionMap.unpacked(np.frombuffer(outline, np.uint8), self.size, 2).within(box) == 1
        except (msgspec.DecodeError, OSError, IndexError, ValueError):  # a table of checks may have a damaged one
            return np.zeros(self.count, int)
        return np.bincount(self.within(box)[within], minlength=self.count + 1)[: self.count]


def pixels_within(one: Segments, x: float, y: float, width: float = 1, height: float = 1) -> Array:
    """How many pixels of each segment of one picture lie at a point, or in a rectangle."""
    across, down = one.extents[0].astype(int)
    if not (0 <= x < across and 0 <= y < down):
        raise InputError(
            f"The point {x:g}, {y:g} is outside '{one.names[0]}', which is {across} by {down} pixels. "
            "Count from the top left corner of the upright photo."
        )
    numbers = RegionMap.of(one).within((x, y, np.clip(width, 1, across), np.clip(height, 1, down)))
    return np.bincount(numbers.ravel(), minlength=len(one.boxes))[: len(one.boxes)]


def mask_png(regions: RegionMap, marked: Array) -> bytes:
    """255 where the segment is marked, else 0, at the picture's full size."""
    mask = Image.new("L", regions.size)
    for tile in regions.tiles:
        mask.paste(Image.fromarray(at_full_size(tile.painted(marked * np.uint8(255), 0), tile.box[2:])), tile.box[:2])
    mask.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
