"""Showing photos."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from gmil_core.bags import Array
from gmil_core.disk import file_stamp
from gmil_core.errors import count_of
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.media.photo.mosaics import opened_mosaic
from gmil_core.media.photo.pictures import picture_header, read_photo
from gmil_core.media.photo.regions import Box, RegionMap
from gmil_core.media.photo.segmenters import PhotoSegmenter, check_size
from gmil_core.ui.media_views.view import FindFile, Json, MediaView, Preview, as_jpeg

SHOWN_SIDE = 1280
ZOOMED_SIDE = 4096


def _window(want: Json, size: Sequence[int]) -> tuple[Box, int]:
    """What was asked for, within the picture and of a size that can be sent. With no box, it is all of the picture."""
    x, y, width, height = want.get("box") or (0, 0, *size)
    left, top = np.clip([x, y], 0, np.subtract(size, 1)).astype(int).tolist()
    across, down = (
        np.clip([x + width - left, y + height - top], 1, [size[0] - left, size[1] - top]).astype(int).tolist()
    )
    fewest = -(-max(across, down) // (ZOOMED_SIDE if "box" in want else SHOWN_SIDE))
    return (left, top, across, down), max(int(want.get("step", 1)), fewest)


def _shape(box: Box, step: int) -> tuple[int, int]:
    return -(-box[3] // step), -(-box[2] // step)


@lru_cache(maxsize=8)
def _overview(path: Path, version: str) -> tuple[Json, Array | None]:
    """With its scale of values. Both take a pass over the whole mosaic, unless it has overviews."""
    with opened_mosaic(path) as mosaic:
        ends = mosaic.own_ends()
        box, step = _window({}, mosaic.size)
        pixels = mosaic.read(box, _shape(box, step), ends, "nearest").pixels
        return {"jpeg": as_jpeg(pixels), "size": mosaic.size, "isMosaic": True}, ends


class PhotoView(MediaView):
    script = "photo"
    has_pictures = True
    labelling_title = "Label by looking"
    amounts_example = "percent cover (0-5%, 25-50%)"
    bare_number = "share"

    def piece(self, file: FindFile, want: Json, settings: CutSettings) -> Json:
        """Of a mosaic, the browser asks for the whole and then for the ``box`` in view, at every ``step``th pixel."""
        if not picture_header(path := file()).is_mosaic:
            photo = read_photo(path, ZOOMED_SIDE if want.get("sharp") else SHOWN_SIDE)
            return {"jpeg": as_jpeg(photo.pixels), "size": photo.size}
        whole, ends = _overview(path, file_stamp(path))
        if "box" not in want:
            return whole
        box, step = _window(want, whole["size"])
        with opened_mosaic(path) as mosaic:
            return {"jpeg": as_jpeg(mosaic.read(box, _shape(box, step), ends, "nearest").pixels), "box": box}

    def regions(self, one: Segments, want: Json) -> Json:
        """As runs of one number: browsers that resist fingerprinting falsify the pixels read from a picture."""
        whole = RegionMap.of(one)
        box, step = _window(want, whole.size)
        regions = whole.tiles[0].regions if whole.is_one_tile and "box" not in want else whole.within(box, step)
        numbers = regions.ravel().astype(int)
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        runs = np.column_stack([numbers[starts], np.diff(starts, append=len(numbers))])
        frame = np.divide(box, whole.size * 2).tolist()
        return {"width": regions.shape[1], "height": regions.shape[0], "runs": runs.ravel().tolist(), "frame": frame}

    def preview(self, name: str, path: Path, settings: CutSettings) -> Preview:
        segmenter = settings.segmenter
        assert isinstance(segmenter, PhotoSegmenter)
        if not picture_header(path).is_mosaic:
            cut = segmenter.cut_photo(read_photo(path), settings.pieces)
            caption = "{:,} × {:,} pixels make {:,} segments.".format(*cut.extent, len(cut.boxes))
            return Preview(Segments.of_files(settings.medium, {name: cut}), caption, [])
        with opened_mosaic(path) as mosaic:
            check_size(mosaic, settings)
            tiles = mosaic.tiles(settings.ground_cm)
            cut = segmenter.cut_mosaic(mosaic, [mosaic.middle_tile(tiles)], settings, None)
            pixel_m2 = mosaic.georeference and mosaic.georeference.pixel_m2
        caption = "{:,} × {:,} pixels make {}.".format(*cut.extent, count_of(len(tiles), "tile"))
        caption += f" The one that is cut here has {len(cut.boxes):,} segments"
        caption += f", of about {cut.boxes[:, 4].mean() * pixel_m2:,.3g} m² each." if pixel_m2 else "."
        return Preview(Segments.of_files(settings.medium, {name: cut}), caption, cut.warnings)

    def shown_example(self, one: Segments, described: Json, place: tuple[float, ...]) -> Json:
        if not place:
            return {"segments": [], "box": [0, 0, *one.extents[0].tolist()]}
        number = int(one.medium.overlap_with(one, place).argmax())
        return {"segments": [{"number": number}], "box": one.boxes[number].tolist()}

    def place_in_words(self, place: tuple[float, ...]) -> str:
        return f"x {place[0]:.0f}, y {place[1]:.0f}"
