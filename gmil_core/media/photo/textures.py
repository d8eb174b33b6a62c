"""Built-in photo features: the colour and texture of each segment and of its surroundings."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial.distance import cdist
from skimage.color import rgb2lab
from skimage.feature import local_binary_pattern

from gmil_core.bags import Array

SCALES = (0.7, 1.5, 3.0)
HUES = 10
SHADES = 6
DIRECTIONS = 6
# Surroundings reach about this many segment widths. Those of another colour (this far off in Lab) count for
# little, or the ground beside a thing would look like the thing.
REACH = 1.8
OTHER_COLOUR = 15.0
LITTLE = 0.03


def averaging_matrix(regions: Array) -> sparse.csr_array:
    """Multiplying flat pixel values by it gives each segment's mean."""
    numbers = regions.ravel()
    weights = (1 / np.bincount(numbers))[numbers].astype(np.float32)
    return sparse.csr_array((weights, (numbers, np.arange(len(numbers)))))


def _histogram(regions: Array, position: Array, weight: Array | float, bins: int) -> Array:
    """Per segment, with each pixel shared between its two nearest bins; the bins wrap around."""
    below = np.floor(position).astype(int)
    first = regions.astype(int) * bins
    part = position - below
    size = (int(regions.max()) + 1) * bins
    totals = np.bincount((first + below % bins).ravel(), (weight * (1 - part)).ravel(), size)
    totals += np.bincount((first + (below + 1) % bins).ravel(), (weight * part).ravel(), size)
    return totals.reshape(-1, bins) / np.bincount(regions.ravel())[:, None]


def _descriptors(pixels: Array, regions: Array, average: sparse.csr_array) -> Iterator[Array]:
    def mean(values: Array) -> Array:
        return average @ values.reshape(regions.size, -1)

    lab = rgb2lab(pixels.astype(np.float32) / 255)
    light = lab[..., 0]
    chroma = np.hypot(lab[..., 1], lab[..., 2])
    colour = mean(lab)
    yield from (colour, mean(chroma), colour[:, 1:] / (colour[:, :1] + 10))
    yield np.log1p(np.sqrt(np.maximum(mean(lab**2) - colour**2, 0)))
    hue = np.arctan2(lab[..., 2], lab[..., 1]) * HUES / (2 * np.pi)
    yield np.sqrt(_histogram(regions, hue, chroma / (chroma + 8), HUES))
    yield np.sqrt(_histogram(regions, np.clip(light / 100, 0, 1) * (SHADES - 1), 1.0, SHADES))
    grey = (2.55 * light).astype(np.uint8)
    for radius in (1, 3):
        yield np.sqrt(_histogram(regions, local_binary_pattern(grey, 8, radius, "uniform"), 1.0, 10))
    for scale in SCALES:
        smooth = ndimage.gaussian_filter(lab, (scale, scale, 0))
        down, across = (ndimage.correlate1d(smooth, [-scale, 0, scale], axis) for axis in (0, 1))
        edges = np.hypot(down, across)
        spots = scale**2 * ndimage.laplace(smooth[..., 0])
        strength = mean(edges)
        yield from (np.log(strength + 0.1), np.log(mean(np.abs(spots)) + 0.1) - np.log(strength[:, :1] + 0.1))
        yield np.log(mean(edges[..., 0] ** 2) + 0.01) - 2 * np.log(strength[:, :1] + 0.1)  # few sharp edges, or many
        yield mean(spots**3) / (mean(spots**2) + 0.01) ** 1.5  # light specks on dark, or dark on light
        angle = np.arctan2(down[..., 0], across[..., 0]) * DIRECTIONS / np.pi
        directions = _histogram(regions, angle, edges[..., 0], DIRECTIONS) / (strength[:, :1] + 0.1)
        yield from (directions, directions.max(axis=1, keepdims=True))


def texture_features(pixels: Array, regions: Array) -> Array:
    average = averaging_matrix(regions)
    own = np.hstack(list(_descriptors(pixels, regions, average)))
    centres = average @ np.indices(regions.shape).reshape(2, -1).T
    distances = cdist(centres, centres, "sqeuclidean") / (REACH**2 * regions.size / len(own))
    likeness = LITTLE + np.exp(-cdist(own[:, :3], own[:, :3], "sqeuclidean") / (2 * OTHER_COLOUR**2))
    nearness = np.exp(-distances / 2) * likeness * np.bincount(regions.ravel())
    height = centres[:, 0] / regions.shape[0]
    side = np.abs(centres[:, 1] / regions.shape[1] - 0.5)
    return np.column_stack([own, nearness @ own / nearness.sum(axis=1, keepdims=True), height, side])
