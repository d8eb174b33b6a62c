"""The loops over pixels and regions that take most of a photo's time, compiled."""

from __future__ import annotations

import numpy as np
from numba import njit

from gmil_core.bags import Array

compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def connected(count: int, first: Array, second: Array) -> Array:
    """Each item's group, where these pairs are joined. Groups are numbered in the order of their first items."""
    parents = np.arange(count)
    for pair in range(len(first)):
        one = first[pair]
        other = second[pair]
        while parents[one] != one:
            one = parents[one]
        while parents[other] != other:
            other = parents[other]
        parents[max(one, other)] = parents[first[pair]] = parents[second[pair]] = min(one, other)
    groups = 0
    for item in range(count):  # a parent comes before its children, and so has its group already
        is_first = parents[item] == item
        parents[item] = groups if is_first else parents[parents[item]]
        groups += is_first
    return parents


@compiled
def ward_costs(first: Array, second: Array, sizes: Array, means: Array) -> tuple[Array, Array, Array, Array]:
    """Each pair of different regions once, what merging it would cost, and each region's cheapest merge."""
    latest = np.full(len(sizes), -1)
    earlier = np.empty(len(first), np.int64)
    for pair in range(len(first)):
        lower = min(first[pair], second[pair])
        earlier[pair] = latest[lower]
        latest[lower] = pair
    lowers = np.empty_like(earlier)
    highers = np.empty_like(earlier)
    costs = np.empty(len(first))
    cheapest = np.full(len(sizes), np.inf)
    met_by = np.arange(len(sizes))
    count = 0
    for lower in range(len(sizes)):
        met_by[lower] = lower
        pair = latest[lower]
        while pair >= 0:
            higher = max(first[pair], second[pair])
            pair = earlier[pair]
            if met_by[higher] == lower:
                continue
            met_by[higher] = lowers[count] = lower
            highers[count] = higher
            distance = 0.0
            for band in range(means.shape[1]):
                distance += (means[lower, band] - means[higher, band]) ** 2
            costs[count] = distance / (1 / sizes[lower] + 1 / sizes[higher])
            cheapest[lower] = min(cheapest[lower], costs[count])
            cheapest[higher] = min(cheapest[higher], costs[count])
            count += 1
    return lowers[:count], highers[:count], costs[:count], cheapest


@compiled
def pooled(groups: Array, sizes: Array, means: Array) -> tuple[Array, Array]:
    """The size and the mean of each group."""
    totals = np.zeros(groups.max() + 1)
    sums = np.zeros((len(totals), means.shape[1]))
    for item in range(len(groups)):
        totals[groups[item]] += sizes[item]
        for band in range(means.shape[1]):
            sums[groups[item], band] += sizes[item] * means[item, band]
    return totals, sums / totals.reshape(-1, 1)


@compiled
def shared_bins(regions: Array, positions: Array, weights: Array, bins: int) -> Array:
    """Each region's mean histogram. A pixel is shared between its two nearest bins, and the bins wrap around."""
    totals = np.zeros((regions.max() + 1, bins))
    sizes = np.zeros((len(totals), 1))
    for pixel in range(len(regions)):
        below = int(np.floor(positions[pixel]))
        part = positions[pixel] - below
        if not 0 <= below < bins:
            below %= bins
        totals[regions[pixel], below] += weights[pixel] * (1 - part)
        totals[regions[pixel], below + 1 if below + 1 < bins else 0] += weights[pixel] * part
        sizes[regions[pixel], 0] += 1
    return totals / sizes


@compiled
def binary_patterns(grey: Array, radius: int) -> Array:
    """Uniform local binary patterns of 8 points. They equal scikit-image's, which take several times as long."""
    height, width = grey.shape
    padded = np.zeros((height + 2 * radius + 1, width + 2 * radius + 1))
    padded[radius : radius + height, radius : radius + width] = grey
    counts, changes, last = np.zeros((3, height, width), np.uint8)
    for point in range(8):
        down = round(-radius * np.sin(np.pi * point / 4), 5)
        across = round(radius * np.cos(np.pi * point / 4), 5)
        left = radius + int(np.floor(across))
        parts = (np.arange(width) + across) % 1
        for row in range(height):
            top = radius + row + int(np.floor(down))
            part = (row + down) % 1
            upper = padded[top, left:]
            lower = padded[top + 1, left:]
            for column in range(width):
                above = (1 - parts[column]) * upper[column] + parts[column] * upper[column + 1]
                below = (1 - parts[column]) * lower[column] + parts[column] * lower[column + 1]
                is_lighter = (1 - part) * above + part * below >= grey[row, column]
                counts[row, column] += is_lighter
                changes[row, column] += (point > 0) & (is_lighter != last[row, column])
                last[row, column] = is_lighter
    return np.where(changes <= 2, counts, 9)
