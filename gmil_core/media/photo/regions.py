"""A photo's segments as a map of their numbers, at the working size. What is no ground has the next number."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.media.medium import Segments


def _edges(working: int, full: int) -> Array:
    """The first full-size pixel of each working pixel, and the end."""
    return np.round(np.arange(working + 1) * full / working).astype(int)


def at_full_size(values: Array, size: tuple[int, int]) -> Array:
    rows, columns = (np.diff(_edges(working, full)) for working, full in zip(values.shape, size[::-1], strict=True))
    return np.repeat(np.repeat(values, columns, axis=1), rows, axis=0)


def region_places(regions: Array, size: tuple[int, int]) -> Array:
    """Each segment's x, y, width, height and area, in pixels of the upright photo at full size."""
    from scipy import ndimage  # slow to import, and a run on recordings loads this module too

    rows = _edges(regions.shape[0], size[1])
    columns = _edges(regions.shape[1], size[0])
    boxes = [
        (columns[x.start], rows[y.start], columns[x.stop] - columns[x.start], rows[y.stop] - rows[y.start])
        for y, x in ndimage.find_objects(regions.astype(np.int32) + 1)
    ]
    areas = np.bincount(regions.ravel(), np.outer(np.diff(rows), np.diff(columns)).ravel())
    return np.column_stack([boxes, areas]).astype(float)


def pack_regions(regions: Array) -> Array:
    """As the bytes of a PNG: a few kilobytes, so that every photo's can be kept."""
    buffer = io.BytesIO()
    Image.fromarray(regions).save(buffer, "PNG")
    return np.frombuffer(buffer.getvalue(), np.uint8)


def unpack_regions(packed: Array) -> Array:
    return np.asarray(Image.open(io.BytesIO(packed.tobytes()), formats=["PNG"]))


def pixels_within(one: Segments, x: float, y: float, width: float = 1, height: float = 1) -> Array:
    """How many working pixels of each segment of one photo lie at a point, or in a rectangle, given at full size."""
    across, down = one.extents[0].astype(int)
    if not (0 <= x < across and 0 <= y < down):
        raise InputError(
            f"The point {x:g}, {y:g} is outside '{one.names[0]}', which is {across} by {down} pixels. "
            "Count from the top left corner of the upright photo."
        )
    regions = unpack_regions(one.regions[0])

    def reached(edges: Array, start: float, length: float) -> Array:
        return (edges[1:] > start) & (edges[:-1] < int(start) + max(length, 1))

    rows = reached(_edges(regions.shape[0], down), y, height)
    columns = reached(_edges(regions.shape[1], across), x, width)
    return np.bincount(regions[rows][:, columns].ravel(), minlength=len(one.boxes))[: len(one.boxes)]


def mask_png(regions: Array, marked: Array, size: tuple[int, int]) -> bytes:
    """255 where the segment is marked, else 0, at the photo's full size."""
    buffer = io.BytesIO()
    Image.fromarray(at_full_size((255 * np.append(marked, 0)).astype(np.uint8)[regions], size)).save(buffer, "PNG")
    return buffer.getvalue()
