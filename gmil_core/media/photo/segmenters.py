"""Cutting photos and mosaics into superpixels or a grid."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy import ndimage
from skimage.color import rgb2lab

from gmil_core import limits
from gmil_core.bags import Array
from gmil_core.errors import Message, Option, UnusableFileError
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.photo.deep_pictures import band_count, check_bands, value_range
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.merging import merged_regions
from gmil_core.media.photo.mosaics import Mosaic, opened_mosaic
from gmil_core.media.photo.pictures import (
    ALL_BLACK,
    NO_GROUND,
    WORKING_SIDE,
    Photo,
    deep_values,
    picture_header,
    read_photo,
)
from gmil_core.media.photo.regions import Box, RegionMap, Tile, pack_regions, region_places
from gmil_core.media.photo.textures import Patches, describe_patches, mosaic_features, photo_features
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.segments import FileSegments

SLIC_COMPACTNESS = 12
MOST_PIECES = 4000
ENDS = "ends"
NARROWEST_FOR_SUPERPIXELS = 8
SAME_SCALE = 1.25  # pixels that differ in size by less than this look alike


@dataclass(frozen=True)
class _Cut:
    """A photo or a tile. ``patches`` has filled gaps too, and ``kept`` are those of them that are ground."""

    packed: Array
    boxes: Array
    patches: Patches
    kept: Array


class PhotoSegmenter(Segmenter):
    medium = PHOTO
    features_in_words = "colour and texture features"
    settings = ("pieces", "ground_cm", "features")
    pieces_in_words: ClassVar[str]
    follows_outlines: ClassVar[bool] = False
    # That takes margins for ground, scales each picture by itself, and shrinks a mosaic as it does a photo.
    first_version: ClassVar[bool] = False

    @abstractmethod
    def regions(self, photo: Photo, lab: Array, pieces: int) -> Array:
        """Each working pixel's segment number, counted from 0."""

    def learn(self, paths: Sequence[Path], settings: CutOptions) -> dict[str, Array]:
        """One scale of values for all of a survey's deep pictures. It has as many bands as most pictures have."""

        def pictures() -> Iterator[Array | None]:
            for path in paths:
                with suppress(UnusableFileError, OSError):
                    if not picture_header(path).is_mosaic:
                        yield deep_values(path)
                        continue
                    with opened_mosaic(path) as mosaic:
                        check_size(mosaic, settings)
                        yield mosaic.sample() if mosaic.is_deep else None

        return {} if (ends := value_range(pictures())) is None else {ENDS: ends}

    def cut(self, path: Path, settings: CutOptions, learned: Mapping[str, Array]) -> FileSegments:
        ends = learned.get(ENDS)
        if not self.first_version and picture_header(path).is_mosaic:
            with opened_mosaic(path) as mosaic:
                check_size(mosaic, settings)
                check_bands(mosaic.band_count, band_count(ends))
                return self.cut_mosaic(mosaic, mosaic.tiles(settings.ground_cm), settings, ends)
        photo = read_photo(path, ends=ends, first_version=self.first_version)
        check_bands(3 + photo.further.shape[2], band_count(ends))
        return self.cut_photo(photo, settings.pieces)

    def _cut(self, photo: Photo, pieces: float) -> _Cut:
        """Only its ground."""
        (frame,) = ndimage.find_objects(photo.ground.astype(np.int8))
        ground = photo.ground[frame]
        filled = Photo(photo.pixels[frame], photo.size, ground, photo.further[frame])
        if not ground.all():  # the nearest colour fills the gaps, or their edges would look like texture
            nearest = tuple(ndimage.distance_transform_edt(~ground, return_distances=False, return_indices=True))
            filled = replace(filled, pixels=filled.pixels[nearest], further=filled.further[nearest])
        lab = rgb2lab(filled.pixels.astype(np.float32) / 255)
        whole = self.regions(filled, lab, int(np.clip(round(pieces / ground.mean()), 1, MOST_PIECES)))
        is_kept = np.bincount(whole[ground], minlength=whole.max() + 1) > 0
        regions = np.full(photo.ground.shape, is_kept.sum(), np.uint16)
        regions[photo.ground] = (np.cumsum(is_kept) - 1)[whole[ground]]
        patches = describe_patches(lab, filled.further, whole)
        packed = pack_regions(regions, follow_outlines=self.follows_outlines)
        return _Cut(packed, region_places(regions, photo.size)[: is_kept.sum()], patches, np.flatnonzero(is_kept))

    def cut_photo(self, photo: Photo, pieces: int) -> FileSegments:
        cut = self._cut(photo, pieces)
        features = photo_features(cut.patches, robust=not self.first_version)[cut.kept].astype(np.float32)
        return FileSegments(cut.boxes, features, photo.size, regions=cut.packed)

    def cut_mosaic(
        self, mosaic: Mosaic, wanted: Sequence[tuple[Box, tuple[int, int]]], settings: CutOptions, ends: Array | None
    ) -> FileSegments:
        """These of its tiles. Segments have the same size on the ground, whatever the size of a tile."""
        reduction = mosaic.reduction(settings.ground_cm)
        pixels_each = min(WORKING_SIDE**2, np.prod(mosaic.size) / reduction**2) / settings.pieces
        ends = mosaic.own_ends() if ends is None else ends
        tiles: list[Tile] = []
        boxes = []
        patches = []
        count = 0
        is_lit = mosaic.is_deep
        for box, shape in wanted:
            photo = mosaic.read(box, shape, ends)
            if photo.ground.any():
                is_lit = is_lit or bool(photo.pixels[photo.ground].any())
                cut = self._cut(photo, photo.ground.sum() / pixels_each)
                tiles.append(Tile(box, count, len(cut.kept), cut.packed.data))
                boxes.append(cut.boxes + np.array([*box[:2], 0, 0, 0]))
                patches.append(cut.patches.own[cut.kept].astype(np.float32))
                count += len(cut.kept)
        if not (tiles and is_lit):
            raise UnusableFileError(ALL_BLACK if tiles else NO_GROUND)
        places = np.concatenate(boxes)
        features = mosaic_features(np.concatenate(patches), places, pixels_each * reduction**2)
        regions = RegionMap(mosaic.size, count, tiles, mosaic.georeference).packed()
        return FileSegments(places, features, mosaic.size, _cautions(mosaic, settings), regions)

    def in_words(self, settings: CutOptions, features: str) -> str:
        pieces = f"about {settings.pieces} {self.pieces_in_words}"
        if not settings.ground_cm:
            return f"Photos were cut into {pieces} each, described by {features}."
        return (
            f"Mosaics were read at {settings.ground_cm:g} cm a pixel, and cut into {pieces} for each "
            f"{WORKING_SIDE} by {WORKING_SIDE} pixels, described by {features}."
        )


def check_size(mosaic: Mosaic, settings: CutOptions) -> None:
    tiles = np.prod(mosaic.size) / (WORKING_SIDE * mosaic.reduction(settings.ground_cm)) ** 2
    if (excess := tiles * settings.pieces / limits.SEGMENTS_PER_FILE) > 1:
        fact = f"It would make {tiles * settings.pieces:,.0f} segments, and the limit is {limits.SEGMENTS_PER_FILE:,}."
        if not mosaic.georeference:
            raise UnusableFileError(f"{fact} Ask for fewer segments, or split it.")
        enough = (
            np.ceil(10 * mosaic.georeference.pixel_cm * mosaic.reduction(settings.ground_cm) * np.sqrt(excess)) / 10
        )
        raise UnusableFileError(Message(f"{fact} Choose {enough:g} cm or more with ", Option("--ground-scale"), "."))


def _cautions(mosaic: Mosaic, settings: CutOptions) -> list[str]:
    if not mosaic.georeference:
        return ["It has no coordinates, so it is worked on in tiles of its own pixels, and gets no map or hectares."]
    own = mosaic.georeference.pixel_cm
    if not settings.ground_cm:
        return ["It is a mosaic, and the model was trained on photos, in which things may have had another size."]
    if own > SAME_SCALE * settings.ground_cm:
        return [
            (
                f"Its pixels are {round(own, 1):,g} cm, coarser than the {settings.ground_cm:g} cm at which gmil "
                "works here."
            )
        ]
    return []


class Grid(PhotoSegmenter):
    title = "A grid"
    pieces_in_words = "grid cells"

    def regions(self, photo: Photo, lab: Array, pieces: int) -> Array:
        height, width = lab.shape[:2]
        rows = int(np.clip(round(np.sqrt(pieces * height / width)), 1, height))
        columns = int(np.clip(round(pieces / rows), 1, width))
        numbers = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
        return numbers.astype(np.uint16)


class Superpixels(PhotoSegmenter):
    title = "Regions (superpixels)"
    pieces_in_words = "superpixels (merged by Ward's criterion)"
    follows_outlines = True

    def regions(self, photo: Photo, lab: Array, pieces: int) -> Array:
        if min(lab.shape[:2]) < NARROWEST_FOR_SUPERPIXELS:
            return Grid().regions(photo, lab, pieces)
        return merged_regions(lab, photo.further, pieces).astype(np.uint16)


class FirstGrid(Grid):
    first_version = True


class FirstSuperpixels(Superpixels):
    pieces_in_words = "SLIC superpixels"
    follows_outlines = False
    first_version = True

    def regions(self, photo: Photo, lab: Array, pieces: int) -> Array:
        from skimage.segmentation import slic  # slow to import

        if min(lab.shape[:2]) < NARROWEST_FOR_SUPERPIXELS:
            return Grid().regions(photo, lab, pieces)
        regions = slic(photo.pixels, pieces, SLIC_COMPACTNESS, sigma=0.8, start_label=0)
        return np.unique(regions, return_inverse=True)[1].reshape(regions.shape).astype(np.uint16)
