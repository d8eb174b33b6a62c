"""Regions that follow outlines: watershed basins, merged by Ward's criterion.

Merging two regions costs their sizes times the squared difference of their colours and places. So plain ground ends
up in large regions, and a small thing that stands out keeps a region of its own.
"""

from __future__ import annotations

from functools import reduce

import numpy as np
from scipy import ndimage

from gmil_core.bags import Array
from gmil_core.media.photo.pixel_loops import connected, pooled, ward_costs

# Hue tells things apart better than lightness does, which varies with every shadow.
LAB_WEIGHTS = np.array([1.0, 2.5, 2.5], np.float32)
COMPACTNESS = 20.0  # lying one region's width apart counts as this difference in colour
BLUR = 0.7


def _touching(regions: Array) -> tuple[Array, Array]:
    """The regions on the two sides of every pixel edge that parts them."""
    sides = ((regions[:, :-1], regions[:, 1:]), (regions[:-1], regions[1:]))
    first, second = np.hstack([(one[differ], other[differ]) for one, other in sides for differ in [one != other]])
    return first, second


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
    return connected(len(pixels), pixels, nearest).reshape(height, width)


def merged_regions(lab: Array, further: Array, pieces: int) -> Array:
    """Each pixel's number, from 0. In each round, the regions that are each other's cheapest choice merge."""
    colours = ndimage.gaussian_filter(np.dstack([lab * LAB_WEIGHTS, further]), (BLUR, BLUR, 0))
    basins = _basins(colours)
    places = np.indices(basins.shape) * (COMPACTNESS * np.sqrt(pieces / basins.size))
    pixels = np.dstack([colours, *places.astype(np.float32)]).reshape(basins.size, -1)
    sizes, means = pooled(basins.ravel(), np.ones(basins.size), pixels)
    rounds = []
    first, second = _touching(basins)
    while (count := len(sizes)) > pieces:
        first, second, costs, cheapest = ward_costs(first, second, sizes, means)
        mutual = np.flatnonzero((costs == cheapest[first]) & (costs == cheapest[second]))
        # A dear merge waits, as the cheaper ones that come later may be enough.
        rank = (count - pieces) // 2
        mutual = mutual[costs[mutual] <= np.partition(cheapest, rank)[rank]][: count - pieces]
        rounds.append(groups := connected(count, first[mutual], second[mutual]))
        sizes, means = pooled(groups, sizes, means)
        first = groups[first]
        second = groups[second]
    return reduce(np.take, reversed(rounds), np.arange(len(sizes)))[basins]
