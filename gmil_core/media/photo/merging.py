"""Regions that follow outlines: watershed basins, merged by Ward's criterion.

Merging two regions costs their sizes times the squared difference of their colours and places. So plain ground ends
up in large regions, and a small thing that stands out keeps a region of its own.
"""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gmil_core.bags import Array

# Hue tells things apart better than lightness does, which varies with every shadow.
LAB_WEIGHTS = np.array([1.0, 2.5, 2.5], np.float32)
COMPACTNESS = 20.0  # lying one region's width apart counts as this difference in colour
BLUR = 0.7


def _touching(regions: Array) -> tuple[Array, Array]:
    """The regions on the two sides of every pixel edge that parts them."""
    sides = ((regions[:, :-1], regions[:, 1:]), (regions[:-1], regions[1:]))
    first, second = np.hstack([(one[differ], other[differ]) for one, other in sides for differ in [one != other]])
    return first, second


def _groups(count: int, first: Array, second: Array) -> Array:
    return connected_components(coo_array((np.ones(len(first), bool), (first, second)), (count, count)), False)[1]


def _basins(colours: Array) -> Array:
    """Each pixel joins the neighbour that is most like it."""
    height, width, bands = colours.shape
    ones = np.ones(bands, np.float32)
    steps = np.full((4, height, width), np.inf, np.float32)
    steps[0, :, :-1] = steps[1, :, 1:] = np.square(np.diff(colours, axis=1)) @ ones
    steps[2, :-1] = steps[3, 1:] = np.square(np.diff(colours, axis=0)) @ ones
    # In flat colour, a little noise keeps the basins small.
    steps += 1e-3 * np.random.default_rng(0).random(steps.shape, np.float32)
    pixels = np.arange(height * width)
    nearest = pixels + np.array([1, -1, width, -width])[steps.argmin(axis=0).ravel()]
    return _groups(len(pixels), pixels, nearest).reshape(height, width)


def merged_regions(lab: Array, further: Array, pieces: int) -> Array:
    """Each pixel's number, from 0. In each round, the regions that are each other's cheapest choice merge."""
    colours = ndimage.gaussian_filter(np.dstack([lab * LAB_WEIGHTS, further]), (BLUR, BLUR, 0))
    basins = _basins(colours)
    places = np.indices(basins.shape) * (COMPACTNESS * np.sqrt(pieces / basins.size))
    sizes = np.bincount(basins.ravel()).astype(float)
    sums = np.array([np.bincount(basins.ravel(), each.ravel()) for each in (*np.moveaxis(colours, 2, 0), *places)])
    numbers = np.arange(len(sizes))
    first, second = _touching(basins)
    while (count := len(sizes)) > pieces:
        pairs = coo_array((np.ones(len(first), bool), (np.minimum(first, second), np.maximum(first, second))))
        first, second = pairs.tocsr().tocoo().coords  # each pair once
        means = (sums / sizes).astype(np.float32)
        costs = np.square(means.take(first, 1) - means.take(second, 1)).sum(0) / (1 / sizes[first] + 1 / sizes[second])
        cheapest = np.full(count, np.inf)
        for ends in (first, second):
            np.minimum.at(cheapest, ends, costs)
        mutual = np.flatnonzero((costs == cheapest[first]) & (costs == cheapest[second]))
        # A dear merge waits, as the cheaper ones that come later may be enough.
        rank = (count - pieces) // 2
        mutual = mutual[costs[mutual] <= np.partition(cheapest, rank)[rank]][: count - pieces]
        groups = _groups(count, first[mutual], second[mutual])
        numbers = groups[numbers]
        sizes = np.bincount(groups, sizes)
        sums = np.array([np.bincount(groups, each) for each in sums])
        apart = groups[first] != groups[second]
        first = groups[first[apart]]
        second = groups[second[apart]]
    return numbers[basins]
