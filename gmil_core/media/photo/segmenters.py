"""Cutting photos into superpixels or a grid."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy import ndimage
from skimage.segmentation import slic

from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.photo.deep_pictures import value_range
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.pictures import Photo, deep_values, read_photo
from gmil_core.media.photo.regions import pack_regions, region_places
from gmil_core.media.photo.textures import texture_features
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.segments import FileSegments

COMPACTNESS = 12
MOST_PIECES = 4000
ENDS = "ends"
NARROWEST_FOR_SUPERPIXELS = 8


class PhotoSegmenter(Segmenter):
    medium = PHOTO
    features_in_words = "colour and texture features"
    settings = ("pieces", "features")
    pieces_in_words: ClassVar[str]
    first_version: ClassVar[bool] = False  # which takes margins for ground, and scales each picture by itself

    @abstractmethod
    def regions(self, pixels: Array, pieces: int) -> Array:
        """Each working pixel's segment number, counted from 0."""

    def learn(self, paths: Sequence[Path], settings: CutOptions) -> dict[str, Array]:
        """One scale of values for all of a survey's deep pictures."""

        def pictures() -> Iterator[Array]:
            for path in paths:
                with suppress(UnusableFileError, OSError):
                    if (values := deep_values(path)) is not None:
                        yield values

        return {} if (ends := value_range(pictures())) is None else {ENDS: ends}

    def cut(self, path: Path, settings: CutOptions, learned: Mapping[str, Array]) -> FileSegments:
        photo = read_photo(path, ends=learned.get(ENDS), first_version=self.first_version)
        return self.cut_photo(photo, settings.pieces, texture_features)

    def cut_photo(self, photo: Photo, pieces: int, describe: Callable[[Array, Array], Array]) -> FileSegments:
        """Only its ground."""
        (frame,) = ndimage.find_objects(photo.ground.astype(np.int8))
        ground = photo.ground[frame]
        pixels = photo.pixels[frame]
        if not ground.all():  # the nearest colour fills the gaps, or their edges would look like texture
            pixels = pixels[*ndimage.distance_transform_edt(~ground, return_distances=False, return_indices=True)]
        whole = self.regions(pixels, min(round(pieces / ground.mean()), MOST_PIECES))
        kept, numbers = np.unique(whole[ground], return_inverse=True)
        regions = np.full(photo.ground.shape, len(kept), np.uint16)
        regions[photo.ground] = numbers
        features = describe(pixels, whole)[kept].astype(np.float32)
        boxes = region_places(regions, photo.size)[: len(kept)]
        return FileSegments(boxes, features, photo.size, regions=pack_regions(regions))

    def in_words(self, settings: CutOptions, features: str) -> str:
        return f"Photos were cut into about {settings.pieces} {self.pieces_in_words} each, described by {features}."


class Grid(PhotoSegmenter):
    title = "A grid"
    pieces_in_words = "grid cells"

    def regions(self, pixels: Array, pieces: int) -> Array:
        height, width = pixels.shape[:2]
        rows = int(np.clip(round(np.sqrt(pieces * height / width)), 1, height))
        columns = int(np.clip(round(pieces / rows), 1, width))
        numbers = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
        return numbers.astype(np.uint16)


class Superpixels(PhotoSegmenter):
    title = "Regions (superpixels)"
    pieces_in_words = "SLIC superpixels"

    def regions(self, pixels: Array, pieces: int) -> Array:
        if min(pixels.shape[:2]) < NARROWEST_FOR_SUPERPIXELS:
            return Grid().regions(pixels, pieces)
        regions = slic(pixels, pieces, COMPACTNESS, sigma=0.8, start_label=0)
        return np.unique(regions, return_inverse=True)[1].reshape(regions.shape).astype(np.uint16)


class FirstGrid(Grid):
    first_version = True


class FirstSuperpixels(Superpixels):
    first_version = True
