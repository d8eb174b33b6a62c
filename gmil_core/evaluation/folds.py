"""Dealing bags into folds that keep sites, and copies of one file, together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.model_selection import StratifiedGroupKFold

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
    weights = np.bincount(groups, strength)
    count = min(folds, len(weights))
    if count < 2:
        return np.zeros(len(groups), int)
    # The splitter deals like groups in the order of their numbers. Strongest first spreads them at every threshold.
    shuffled = np.random.default_rng(seed).permutation(len(weights))
    turns = np.argsort(shuffled[np.argsort(-weights[shuffled], kind="stable")])
    # A bag counts as its group's kind. Otherwise mixed sites are dealt last, and more folds get no positive.
    kinds = weights[groups] > 0
    if min(kinds.sum(), (~kinds).sum()) < count:  # the splitter would object, and the order spreads so few anyway
        kinds = np.zeros_like(kinds)
    splits = StratifiedGroupKFold(count).split(groups, kinds, turns[groups])
    fold_of = np.zeros(len(groups), int)
    for fold, (_, held) in enumerate(splits):
        fold_of[held] = fold
    return np.unique(fold_of, return_inverse=True)[1]  # with few groups, it can leave a fold empty
