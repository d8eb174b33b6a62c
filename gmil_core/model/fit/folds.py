"""Dealing bags into folds that keep sites, and copies of one file, together."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.model_selection import StratifiedGroupKFold

from gmil_core.bags import Array, Bags

FOLDS = 3


def linked_groups(originals: Array, sites: Sequence[str] | None = None) -> Array:
    """A number for each bag, shared by bags with the same content or site."""
    first_at: dict[str, int] = {}
    bags = np.arange(len(originals))
    by_site = [first_at.setdefault(site, bag) if site else bag for bag, site in enumerate(sites)] if sites else bags
    links = sparse.coo_array(
        (np.ones(2 * len(bags)), (np.tile(bags, 2), np.concatenate([originals, by_site]))), (len(bags),) * 2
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


def first_copies(bags: Bags) -> Array:
    """For each bag, the first that has the same features."""
    first: dict[tuple[int, bytes], int] = {}
    digests = ((zlib.crc32(np.ascontiguousarray(rows).data), rows[:1].tobytes()) for rows in bags.split(bags.features))
    return np.array([first.setdefault(digest, bag) for bag, digest in enumerate(digests)], int)


@dataclass(frozen=True)
class Folds:
    """For each bag: its fold, its site (blank if it has none), and the first bag that it is a copy of."""

    numbers: Array
    sites: Array
    copies: Array
    by_site: bool

    @classmethod
    def deal(cls, sites: Array, copies: Array, yes: Array, no: Array, seed: int) -> Folds:
        """Sites stay together, unless some fold would then leave less than a quarter of the yeses or the noes."""
        numbers = deal_groups(linked_groups(copies, sites.tolist()), 1.0 * yes, FOLDS, seed)
        largest = [np.bincount(numbers, kind).max() / max(kind.sum(), 1) for kind in (yes, no)]
        if sites.astype(bool).any() and max(largest) <= 3 / 4:
            return cls(numbers, sites, copies, by_site=True)
        if sites.astype(bool).any():
            numbers = deal_groups(copies, 1.0 * yes, FOLDS, seed)
        return cls(numbers, sites, copies, by_site=False)

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    def among(self, own: Array, sites: Array, copies: Array) -> Folds:
        """For more bags, of which those numbered ``own`` are these. A new group goes to the next fold in turn."""
        groups = linked_groups(copies, sites.tolist() if self.by_site else None)
        fold_of = np.arange(groups.max() + 1) % self.count
        fold_of[groups[own]] = self.numbers
        numbers = fold_of[groups]
        numbers[own] = self.numbers
        return Folds(numbers, sites, copies, self.by_site)
