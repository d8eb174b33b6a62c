"""Dealing bags into folds that keep sites, and copies of one file, together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from gmil_core.bags import Array


def linked_groups(twins: Array, sites: Sequence[str] | None = None) -> Array:
    """A number for each bag, shared by bags with the same content or site."""
    first_at: dict[str, int] = {}
    bags = np.arange(len(twins))
    by_site = [first_at.setdefault(site, bag) if site else bag for bag, site in enumerate(sites)] if sites else bags
    links = sparse.coo_array(
        (np.ones(2 * len(bags)), (np.tile(bags, 2), np.concatenate([twins, by_site]))), (len(bags),) * 2
    )
    return sparse.csgraph.connected_components(links, directed=False)[1]


def deal_groups(groups: Array, strength: Array, folds: int, seed: int) -> Array:
    """A fold for each bag. ``strength`` says how positive each is; the positive ones are spread evenly."""
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    positives = np.bincount(groups, strength > 0)
    weight = np.bincount(groups, strength)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    held = np.zeros((min(folds, len(sizes)), 2))
    fold_of = np.zeros(len(sizes), int)
    for group in shuffled[np.lexsort((-sizes[shuffled], -weight[shuffled], -positives[shuffled]))]:
        order = (held[:, 1], held[:, 0]) if positives[group] else (held[:, 0], held[:, 1])
        fold_of[group] = np.lexsort(order)[0]
        held[fold_of[group]] += positives[group], sizes[group]
    return fold_of[groups]
