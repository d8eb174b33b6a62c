"""Photos as a medium."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from gmil_core.bags import Array, Layout, sum_within
from gmil_core.formats.dates import read_moment
from gmil_core.media.medium import HeaderInfo, Medium, Segments, Stamp
from gmil_core.media.photo.pictures import upright_size
from gmil_core.media.photo.regions import pack_regions, pixels_within, unpack_regions
from gmil_core.media.photo.truth import MASK_SUFFIXES
from gmil_core.media.segments import MOSTLY, SegmentPlace


class Photos(Medium):
    name = "photo"
    noun = "photo"
    default_segments = "superpixels"
    suffixes = (
        *("jpg", "jpeg", "jfif", "png", "tif", "tiff", "bmp", "webp", "gif"),
        *("heic", "heif", "avif", "cr2", "cr3", "nef", "arw", "dng"),
    )
    place_columns = ("x", "y", "width", "height", "area")
    truth_form = "Masks, one PNG for each photo"
    truth_suffixes = MASK_SUFFIXES

    def settled_by(self, one: Segments, places: Sequence[SegmentPlace], *, present: bool) -> list[Array]:
        """A segment is settled if it lies mostly within regions that were given one answer."""
        regions = unpack_regions(one.regions[0])
        masks = [unpack_regions(np.frombuffer(place.outline, np.uint8)) for place in places if place.outline]
        if not (masks := [mask for mask in masks if mask.shape == regions.shape]):
            return []
        sizes = np.bincount(regions.ravel())
        inside = np.bincount(regions.ravel(), np.any(masks, axis=0).ravel()) >= MOSTLY * sizes
        return [(inside & (np.bincount(regions[mask], minlength=len(sizes)) > 0))[: len(one.boxes)] for mask in masks]

    def overlap_with(self, one: Segments, place: Sequence[float]) -> Array:
        return pixels_within(one, *place[:4])

    def layout(self, segments: Segments) -> Layout:
        centres = segments.boxes[:, :2] + segments.boxes[:, 2:4] / 2
        sizes = np.repeat(segments.extents, segments.sizes, axis=0)
        ground = sum_within(segments.boxes[:, 4], segments.offsets)
        widths = np.sqrt(np.repeat(ground, segments.sizes) / np.repeat(segments.sizes, segments.sizes))
        return Layout(centres / widths[:, None], np.abs(2 * centres / sizes - 1).max(axis=1))

    def stamp(self, path: Path) -> Stamp:
        # EXIF is optional, and its reader raises all manner of errors on damaged files.
        with suppress(Exception), Image.open(path) as image:
            exif = image.getexif().get_ifd(ExifTags.IFD.Exif)
            written = exif[ExifTags.Base.DateTimeOriginal] + exif.get(ExifTags.Base.OffsetTimeOriginal, "")
            return Stamp(moment=read_moment(written.replace("\0", "")))
        return Stamp()

    def header_info(self, path: Path) -> HeaderInfo:
        upright_size(path)
        return HeaderInfo()

    def rounded(self, boxes: Array) -> Array:
        return boxes.astype(int)

    def outline(self, one: Segments, segment: int) -> bytes:
        return pack_regions(unpack_regions(one.regions[0]) == segment).tobytes()

    def percent_cover(self, segments: Segments, weights: Array) -> Array:
        areas = segments.boxes[:, 4]
        return 100 * sum_within(weights * areas, segments.offsets) / sum_within(areas, segments.offsets)


PHOTO = Photos()
