"""True segment labels from masks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError
from gmil_core.media.medium import Segments
from gmil_core.media.photo.regions import RegionMap
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source
from gmil_core.media.truth import Truth, file_meant, no_match, refuse_column, truth_files

MASK_SUFFIXES = (".png", ".tif", ".tiff", ".bmp")
ANY_BUT_BLACK = "not 0"


def _read_mask(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("L") if image.mode in ("1", "RGB", "RGBA", "LA") else image.copy()
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask {path.name} cannot be read. Save it again as PNG.") from error


@lru_cache(maxsize=50_000)  # the Compare page lists the classes at every click
def _mask_values(path: Path, modified_ns: int) -> list[int]:
    return list(np.unique(np.asarray(_read_mask(path))).tolist())


def _mask_shares(segments: Segments, file: int, path: Path, positive: Collection[str]) -> Array:
    mask = _read_mask(path)
    size = tuple(map(int, segments.extents[file]))
    if abs(mask.width / mask.height * size[1] / size[0] - 1) > 0.02:
        raise InputError(
            f"The mask {path.name} is {mask.size}, but its upright photo is {size}. Make them the same shape."
        )
    shares = []
    for tile in RegionMap.of(segments.of_file(file)).tiles:
        regions = tile.regions
        corners = np.cumsum(np.reshape(tile.box, (2, 2)), axis=0) * mask.size / size
        values = np.asarray(mask.resize(regions.shape[::-1], Image.Resampling.NEAREST, tuple(corners.ravel())))
        inside = values != 0 if ANY_BUT_BLACK in positive else np.isin(values, [int(name) for name in positive])
        shares.append((np.bincount(regions.ravel(), inside.ravel()) / np.bincount(regions.ravel()))[: tile.count])
    return np.concatenate(shares)


def mask_truth(path: Path, names: Sequence[str]) -> Truth:
    """A segment is positive if more than half of its pixels are. The classes are the masks' pixel values."""
    index = NameIndex(names)
    meant = {title: (file_meant(title, index), file) for title, file in truth_files(path, MASK_SUFFIXES).items()}
    masks = {name: file for name, file in meant.values() if name}
    if not masks:
        raise no_match(path, names)
    values = {value for file in masks.values() for value in _mask_values(file, file.stat().st_mtime_ns)}

    def label(segments: Segments, segmenter: Segmenter, positive: Collection[str]) -> Array:
        truth = np.full(len(segments.boxes), UNKNOWN)
        for file, name in enumerate(segments.names):
            if name in masks:
                truth[segments.rows(file)] = _mask_shares(segments, file, masks[name], positive) > 0.5
        return truth

    classes = [ANY_BUT_BLACK, *(str(int(value)) for value in sorted(values))]
    return Truth(classes, label, True, [title for title, (name, _) in meant.items() if not name])


def read_truth(source: Source, path: Path | None, column: str | None) -> Truth | None:
    if path:
        return mask_truth(path, source.names)
    refuse_column(column)
    return None
