"""Percent cover in pictures, whose segments differ in area. A stated share is of the area, and not of their number."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from gmil_core.bags import UNKNOWN, Array, Labels, positions_within

SUREST = 30.0  # logits


def rows_by_area(labels: Labels) -> Array:
    """As many rows for each bag as it has. Where cover is stated, they stand for equal areas, so that it is a count."""
    rows = np.arange(labels.offsets[-1])
    if labels.cover is None:
        return rows
    bags = np.repeat(np.arange(len(labels.sizes)), labels.sizes)
    ends = np.cumsum(labels.cover.areas)
    starts = np.append(0, ends)[labels.offsets[bags]]
    drawn = np.searchsorted(ends, starts + (positions_within(labels.offsets) + 0.5) / labels.sizes[bags])
    return np.where(labels.has_cover[bags], drawn, rows)


def without_cover(labels: Labels) -> Labels:
    """The same, with no label on the bags whose cover is stated."""
    low, high = np.where(labels.has_cover, UNKNOWN, [labels.low, labels.high])
    return replace(labels, low=low, high=high)


def _shift(logits: Array, areas: Array, low: float, high: float, is_found: bool) -> float:
    """What to add to the logits so that they mark the median cover, given that it lies from ``low`` to ``high``.

    The segments of a picture err together: one logistic error moves all their logits, and so marks the best k.
    """
    order = np.argsort(-logits, kind="stable")
    ranked = logits[order]
    covers = np.append(0, np.cumsum(areas[order]))
    misses = np.maximum(np.maximum(low - covers, covers - high), 0)
    misses[0] = misses[0] if is_found else np.inf  # something is there
    first, last = np.flatnonzero(misses <= misses.min() + 1e-9)[[0, -1]]
    # The error must lift segment `first` above 0, and leave the one after `last` below.
    levels = np.concatenate([[SUREST], ranked, [-SUREST]])
    level = logit(expit(levels[[first, last + 1]]).mean())
    return -float(np.clip(level, levels[last + 1] + 1e-6, levels[first] - 1e-6))


def given_cover(posterior: Array, labels: Labels) -> Array:
    """Each bag's chances rise or fall together, until its marks cover what was stated. Verdicts stay as they are."""
    if labels.cover is None:
        return posterior
    posterior = posterior.copy()
    for bag in np.flatnonzero(labels.has_cover):
        rows = np.arange(*labels.offsets[bag : bag + 2])
        areas = labels.cover.areas[rows]
        verdicts = labels.verdicts[rows]
        if not (is_open := verdicts == UNKNOWN).any():
            continue
        found = areas[verdicts == 1].sum()
        logits = np.clip(logit(posterior[rows[is_open]]), 1 - SUREST, SUREST - 1)
        low, high = labels.cover.bounds[bag] - found
        posterior[rows[is_open]] = expit(logits + _shift(logits, areas[is_open], low, high, bool(found)))
    return posterior


def rise_to_cover(held_out: Array, posterior: Array, areas: Array) -> float:
    """What to add to held-out logits so that those above 0 cover as much as the posterior's marks do."""
    order = np.argsort(-held_out)
    last = np.searchsorted(np.cumsum(areas[order]), areas[posterior >= 0.5].sum() - 1e-9)
    return -float(held_out[order[min(last, len(order) - 1) :][:2]].mean())
