"""Cutting photos into superpixels or a grid."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

import numpy as np
from skimage.segmentation import slic

from gmil_core.bags import Array
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.pictures import read_photo
from gmil_core.media.photo.regions import pack_regions, region_places
from gmil_core.media.photo.textures import texture_features
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.segments import FileSegments

COMPACTNESS = 12
NARROWEST_FOR_SUPERPIXELS = 8


class PhotoSegmenter(Segmenter):
    medium = PHOTO
    features_in_words = "colour and texture features"
    settings = ("pieces", "features")
    pieces_in_words: ClassVar[str]

    @abstractmethod
    def regions(self, pixels: Array, pieces: int) -> Array:
        """Each working pixel's segment number, counted from 0."""

    def cut(self, path: Path, settings: CutOptions, learned: Mapping[str, Array]) -> FileSegments:
        photo = read_photo(path)
        regions = self.regions(photo.pixels, settings.pieces)
        features = texture_features(photo.pixels, regions).astype(np.float32)
        return FileSegments(region_places(regions, photo.size), features, photo.size, regions=pack_regions(regions))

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
