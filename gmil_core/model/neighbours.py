"""Instances that lie side by side support each other, as far as the data say that they should."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gmil_core.bags import Array, Bags, Labels, positions_within
from gmil_core.model.constants import Constants
from gmil_core.model.feature_map import FeatureMap

ADJACENT_WIDTHS = 1.5  # in a picture: side by side, or corner to corner
LINKS_AT_A_TIME = 4096
CONTEXT_REACHES = 3  # beyond so many, a weight is too small to matter


@dataclass(frozen=True)
class Links:
    """The graph Laplacian of the instances. No link leaves its bag."""

    laplacian: sparse.csc_array

    @classmethod
    def of(cls, bags: Bags, feature_map: FeatureMap, constants: Constants) -> Links:
        """Only models of formats 1 and 2 link the segments of a picture, as strongly as they are alike."""
        assert bags.layout is not None
        if bags.layout.is_sequence:
            first = np.flatnonzero(np.diff(bags.layout.positions[:, 0]) == 1)
            first = first[~np.isin(first + 1, bags.offsets)]
            return cls._between(len(bags.features), first, first + 1, np.ones(len(first)))
        from scipy.spatial import KDTree  # slow to load, and recordings do not need it

        links = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for start, stop in zip(bags.offsets[:-1], bags.offsets[1:], strict=True):
            tree = KDTree(bags.layout.positions[start:stop])
            first, second = tree.query_pairs(ADJACENT_WIDTHS, output_type="ndarray").T
            points = feature_map.points(bags.features[start:stop]).astype(np.float32)
            parts = np.split(np.arange(len(first)), range(LINKS_AT_A_TIME, len(first), LINKS_AT_A_TIME))
            unlikeness = np.concatenate([np.square(points[first[at]] - points[second[at]]).sum(axis=1) for at in parts])
            links.append((start + first, start + second, np.exp(-constants.neighbour_gamma * unlikeness)))
        return cls._between(len(bags.features), *map(np.concatenate, zip(*links, strict=True)))

    @classmethod
    def _between(cls, count: int, first: Array, second: Array, weights: Array) -> Links:
        adjacent = sparse.csc_array(
            (np.tile(weights, 2), (np.append(first, second), np.append(second, first))), (count,) * 2
        )
        return cls((sparse.diags_array(adjacent.sum(axis=0)) - adjacent).tocsc())

    def smoothed(self, values: Array, strength: float) -> Array:
        """The nearest values, at a cost of ``strength`` for each squared step along a link."""
        from scipy.sparse.linalg import cg

        system = sparse.eye_array(len(values)) + strength * self.laplacian
        return cg(system, values, values, rtol=1e-13)[0]


def context_steps(constants: Constants) -> int:
    """How far to each side an instance's context goes in a sequence."""
    return int(np.ceil(CONTEXT_REACHES * constants.context_reach))


def context_means(bags: Bags, feature_map: FeatureMap, constants: Constants) -> sparse.csr_array:
    """Row i averages instance i with those around it. Where instances have no layout, each stands alone."""
    count = len(bags.features)
    weights = sparse.eye_array(count)
    if bags.layout and bags.layout.is_sequence:
        owners = np.repeat(np.arange(len(bags)), bags.sizes)
        times = bags.layout.positions[:, 0]
        steps = range(1, min(context_steps(constants) + 1, count))
        sides = [
            np.exp(-step / constants.context_reach)
            * ((owners[step:] == owners[:-step]) & (times[step:] - times[:-step] == step))
            for step in steps
        ]
        weights = sparse.diags_array([np.ones(count), *sides, *sides], offsets=[0, *steps, *(-step for step in steps)])
    elif bags.layout:
        laplacian = Links.of(bags, feature_map, constants).laplacian
        weights = sparse.diags_array(1 + laplacian.diagonal()) - laplacian
    return sparse.csr_array(sparse.diags_array(1 / weights.sum(axis=1)) @ weights)


def mean_run(marked: Array, offsets: Array) -> float:
    """How many instances in a row are marked, on average."""
    follows_a_mark = np.append(False, marked[:-1]) & (positions_within(offsets) > 0)
    return float(marked.sum() / max(1, (marked & ~follows_a_mark).sum()))


def steps_from_found(labels: Labels) -> Array:
    """For each instance of a sequence, how far off the nearest known positive of its bag is."""
    rows = np.arange(labels.offsets[-1], dtype=float)
    spaced = rows + 1e9 * np.repeat(np.arange(len(labels.sizes)), labels.sizes)
    before = np.maximum.accumulate(np.where(labels.found, spaced, -np.inf))
    after = np.minimum.accumulate(np.where(labels.found, spaced, np.inf)[::-1])[::-1]
    return np.minimum(spaced - before, after - spaced)
