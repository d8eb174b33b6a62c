"""Built-in photo features: the colour and texture of each segment and of its surroundings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from gmil_core.bags import Array
from gmil_core.media.photo.pixel_loops import binary_patterns, shared_bins

SCALES = (0.7, 1.5, 3.0)
HUES = 10
SHADES = 6
DIRECTIONS = 6
# Surroundings reach about this many segment widths. Those of another colour (this far off in Lab) count for
# little, or the ground beside a thing would look like the thing.
REACH = 1.8
OTHER_COLOUR = 15.0
LITTLE = 0.03
# The model ranks each feature, so the faintest trace of a small animal in their surroundings would set all of a photo's
# segments apart. Surroundings are therefore made of values within these percentiles, and are rounded.
USUAL = (5, 95)
DECIMALS = 2
FURTHEST_REACHES = 3
ROWS_AT_A_TIME = 120


def averaging_matrix(regions: Array) -> sparse.csr_array:
    """Multiplying flat pixel values by it gives each segment's mean."""
    numbers = regions.ravel()
    weights = (1 / np.bincount(numbers))[numbers].astype(np.float32)
    return sparse.csr_array((weights, (numbers, np.arange(len(numbers)))))


def _histogram(regions: Array, position: Array, weight: Array | float, bins: int) -> Array:
    return shared_bins(regions.ravel(), position.ravel(), np.full(regions.shape, weight, np.float32).ravel(), bins)


def _descriptors(lab: Array, regions: Array, average: sparse.csr_array) -> Iterator[Array]:
    def mean(values: Array) -> Array:
        return average @ values.reshape(regions.size, -1)

    light = lab[..., 0]
    chroma = np.sqrt(lab[..., 1] ** 2 + lab[..., 2] ** 2)
    colour = mean(lab)
    yield from (colour, mean(chroma), colour[:, 1:] / (colour[:, :1] + 10))
    yield np.log1p(np.sqrt(np.maximum(mean(lab**2) - colour**2, 0)))
    hue = np.arctan2(lab[..., 2], lab[..., 1]) * HUES / (2 * np.pi)
    yield np.sqrt(_histogram(regions, hue, chroma / (chroma + 8), HUES))
    yield np.sqrt(_histogram(regions, np.clip(light / 100, 0, 1) * (SHADES - 1), 1.0, SHADES))
    grey = (2.55 * light).astype(np.uint8)
    for radius in (1, 3):
        yield np.sqrt(_histogram(regions, binary_patterns(grey, radius).astype(np.float32), 1.0, 10))
    for scale in SCALES:
        smooth = ndimage.gaussian_filter(lab, (scale, scale, 0))
        edged = np.pad(smooth, ((1, 1), (1, 1), (0, 0)), "edge")
        down = scale * (edged[2:, 1:-1] - edged[:-2, 1:-1])
        across = scale * (edged[1:-1, 2:] - edged[1:-1, :-2])
        edges = np.sqrt(down**2 + across**2)
        spots = scale**2 * ndimage.laplace(smooth[..., 0])
        strength = mean(edges)
        yield from (np.log(strength + 0.1), np.log(mean(np.abs(spots)) + 0.1) - np.log(strength[:, :1] + 0.1))
        yield np.log(mean(edges[..., 0] ** 2) + 0.01) - 2 * np.log(strength[:, :1] + 0.1)  # few sharp edges, or many
        yield mean(spots**2 * spots) / (mean(spots**2) + 0.01) ** 1.5  # light specks on dark, or dark on light
        angle = np.arctan2(down[..., 0], across[..., 0]) * DIRECTIONS / np.pi
        directions = _histogram(regions, angle, edges[..., 0], DIRECTIONS) / (strength[:, :1] + 0.1)
        yield from (directions, directions.max(axis=1, keepdims=True))


def _band_descriptors(band: Array, light: Array, regions: Array, average: sparse.csr_array) -> Iterator[Array]:
    """Of a band beyond the third, from 0 to 100. Its contrast with lightness is a kind of vegetation index."""
    index = (band - light) / (band + light + 10)
    means = average @ np.dstack([band, index, band**2]).reshape(regions.size, -1)
    yield from (means[:, :2], np.log1p(np.sqrt(np.maximum(means[:, 2:] - means[:, :1] ** 2, 0))))
    yield np.sqrt(_histogram(regions, band / 100 * (SHADES - 1), 1.0, SHADES))
    yield np.sqrt(_histogram(regions, (index + 1) / 2 * (SHADES - 1), 1.0, SHADES))


@dataclass(frozen=True)
class Patches:
    """Each segment by itself, with its centre (row, column) and size in a picture of this ``shape``."""

    own: Array
    centres: Array
    sizes: Array
    shape: tuple[int, ...]


def describe_patches(lab: Array, further: Array, regions: Array) -> Patches:
    average = averaging_matrix(regions)
    own = list(_descriptors(lab, regions, average))
    for band in np.moveaxis(further, 2, 0):
        own += _band_descriptors(band, lab[..., 0], regions, average)
    centres = average @ np.indices(regions.shape).reshape(2, -1).T
    return Patches(np.hstack(own), centres, np.bincount(regions.ravel()), regions.shape)


def _oddness(colours: Array, around: Array) -> Array:
    """How far each colour lies above and below the usual range, if by more than half of it. Ranks would hide that."""
    low, high = np.percentile(around, USUAL, axis=0)
    return np.maximum(np.hstack([colours - high, low - colours]) / np.tile(high - low + 1, 2) - 0.5, 0)


def _surroundings(
    patches: Patches, rows: Array | slice, near: Array | slice, usual_size: float, *, robust: bool
) -> Array:
    """For these ``rows``, the mean of the segments around each, out of those that are ``near``.

    The first version of the features is not ``robust``.
    """
    own = patches.own
    distances = cdist(patches.centres[rows], patches.centres[near], "sqeuclidean") / (REACH**2 * usual_size)
    likeness = LITTLE + np.exp(-cdist(own[rows, :3], own[near, :3], "sqeuclidean") / (2 * OTHER_COLOUR**2))
    nearness = np.exp(-distances / 2) * likeness * patches.sizes[near]
    values = np.clip(own[near], *np.percentile(own[near], USUAL, axis=0)) if robust else own[near]
    means = nearness @ values / nearness.sum(axis=1, keepdims=True)
    return np.hstack([means.round(DECIMALS), _oddness(own[rows, :3], own[near, :3])]) if robust else means


def photo_features(patches: Patches, *, robust: bool) -> Array:
    around = _surroundings(patches, slice(None), slice(None), patches.sizes.mean(), robust=robust)
    height = patches.centres[:, 0] / patches.shape[0]
    side = np.abs(patches.centres[:, 1] / patches.shape[1] - 0.5)
    return np.column_stack([patches.own, around, height, side])


def mosaic_features(own: Array, boxes: Array, usual_size: float) -> Array:
    """Surroundings cross the edges of tiles. A mosaic has no frame, so all segments get a photo's average place."""
    patches = Patches(own, boxes[:, :2] + boxes[:, 2:4] / 2, boxes[:, 4], ())
    tree = KDTree(patches.centres)
    around = []
    for rows in np.split(np.arange(len(own)), range(ROWS_AT_A_TIME, len(own), ROWS_AT_A_TIME)):
        near = tree.query_ball_point(patches.centres[rows], FURTHEST_REACHES * REACH * np.sqrt(usual_size))
        found = _surroundings(patches, rows, np.unique(np.concatenate(near)), usual_size, robust=True)
        around.append(found.astype(np.float32))
    return np.hstack([own, np.concatenate(around), np.tile(np.array([0.5, 0.25], np.float32), (len(own), 1))])
