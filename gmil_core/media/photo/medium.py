"""Photos as a medium."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median_high

import numpy as np
from PIL import ExifTags, Image

from gmil_core.bags import Array, Layout, sum_within
from gmil_core.errors import UnusableFileError
from gmil_core.formats.dates import read_moment
from gmil_core.media.cut_options import GROUND_RANGE_CM, Options
from gmil_core.media.medium import HeaderInfo, Medium, Segments, Stamp
from gmil_core.media.photo.mosaics import opened_mosaic
from gmil_core.media.photo.pictures import picture_header, upright_size
from gmil_core.media.photo.regions import RegionMap, pixels_within
from gmil_core.media.photo.truth import MASK_SUFFIXES
from gmil_core.media.segments import MOSTLY, SegmentPlace


def pixel_cm(path: Path) -> float | None:
    """The side of a mosaic's pixel on the ground, if it has coordinates."""
    with opened_mosaic(path) as mosaic:
        return mosaic.georeference.pixel_cm if mosaic.georeference else None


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
        """A segment is settled if it lies mostly within regions that were given one answer.

        One that follows outlines is all of one thing, so for it over half is enough.
        """
        regions = RegionMap.of(one)
        shared = [regions.inside(place.outline, place.box[:4]) for place in places if place.outline]
        shares = sum(shared) / one.boxes[:, 4]
        inside = shares > 0.5 if regions.follows_outlines else shares >= MOSTLY
        return [inside & (each > 0) for each in shared]

    def overlap_with(self, one: Segments, place: Sequence[float]) -> Array:
        return pixels_within(one, *place[:4])

    def layout(self, segments: Segments) -> Layout:
        centres = segments.boxes[:, :2] + segments.boxes[:, 2:4] / 2
        sizes = np.repeat(segments.extents, segments.sizes, axis=0)
        ground = sum_within(segments.boxes[:, 4], segments.offsets)
        widths = np.sqrt(np.repeat(ground, segments.sizes) / np.repeat(segments.sizes, segments.sizes))
        return Layout(centres / widths[:, None], np.abs(2 * centres / sizes - 1).max(axis=1))

    def with_defaults(self, settings: Options, paths: Sequence[Path]) -> Options:
        """Mosaics are worked on at their own pixel size: that of the middle one, if they differ."""
        sizes: list[float] = []
        for path in () if settings.ground_cm else paths:
            with suppress(UnusableFileError, OSError):
                sizes += filter(None, [picture_header(path).has_coordinates and pixel_cm(path)])
        middle = sizes and float(np.clip(float(f"{median_high(sizes):.3g}"), *GROUND_RANGE_CM))
        return replace(settings, ground_cm=middle) if middle else settings

    def stamp(self, path: Path) -> Stamp:
        # EXIF is optional, and its reader raises all manner of errors on damaged files.
        with suppress(Exception), Image.open(path) as image:
            exif = image.getexif().get_ifd(ExifTags.IFD.Exif)
            written = exif[ExifTags.Base.DateTimeOriginal] + exif.get(ExifTags.Base.OffsetTimeOriginal, "")
            return Stamp(moment=read_moment(written.replace("\0", "")))
        return Stamp()

    def header_info(self, path: Path) -> HeaderInfo:
        upright_size(path)
        if picture_header(path).is_mosaic:
            pixel_cm(path)
        return HeaderInfo()

    def rounded(self, boxes: Array) -> Array:
        return boxes.astype(int)

    def outline(self, one: Segments, segment: int) -> bytes:
        return RegionMap.of(one).outline(segment)

    def areas(self, segments: Segments) -> Array:
        return segments.boxes[:, 4]

    def percent_cover(self, segments: Segments, weights: Array) -> Array:
        areas = segments.boxes[:, 4]
        return 100 * sum_within(weights * areas, segments.offsets) / sum_within(areas, segments.offsets)


PHOTO = Photos()
