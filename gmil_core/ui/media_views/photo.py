"""Showing photos."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.media.photo.pictures import read_photo
from gmil_core.media.photo.regions import unpack_regions
from gmil_core.media.photo.segmenters import PhotoSegmenter
from gmil_core.ui.media_views.view import FindFile, Json, MediaView, Preview, as_jpeg

SHOWN_SIDE = 1280
ZOOMED_SIDE = 4096


class PhotoView(MediaView):
    script = "photo"
    has_pictures = True
    labelling_title = "Label by looking"
    amounts_example = "percent cover (0-5%, 25-50%)"
    bare_number = "share"

    def piece(self, file: FindFile, want: Json, settings: CutSettings) -> Json:
        photo = read_photo(file(), ZOOMED_SIDE if want["sharp"] else SHOWN_SIDE)
        return {"jpeg": as_jpeg(photo.pixels), "size": photo.size}

    def regions(self, one: Segments) -> Json:
        """As runs of one number: browsers that resist fingerprinting falsify the pixels read from a picture."""
        regions = unpack_regions(one.regions[0])
        numbers = regions.ravel().astype(int)
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        runs = np.column_stack([numbers[starts], np.diff(starts, append=len(numbers))])
        return {"width": regions.shape[1], "height": regions.shape[0], "runs": runs.ravel().tolist()}

    def preview(self, name: str, path: Path, settings: CutSettings) -> Preview:
        assert isinstance(settings.segmenter, PhotoSegmenter)
        photo = read_photo(path)
        cut = settings.segmenter.cut_photo(photo, settings.pieces, lambda _, regions: np.zeros((regions.max() + 1, 0)))
        caption = "{:,} × {:,} pixels make {:,} segments.".format(*photo.size, len(cut.boxes))
        return Preview(Segments.of_files(settings.medium, {name: cut}), caption, [])

    def shown_example(self, one: Segments, described: Json, place: tuple[float, ...]) -> Json:
        if not place:
            return {"segments": [], "box": [0, 0, *one.extents[0].tolist()]}
        number = int(one.medium.overlap_with(one, place).argmax())
        return {"segments": [{"number": number}], "box": one.boxes[number].tolist()}

    def place_in_words(self, place: tuple[float, ...]) -> str:
        return f"x {place[0]:.0f}, y {place[1]:.0f}"
