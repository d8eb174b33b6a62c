"""How measuring checks are shared out among strata of the score."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit

from gmil_core.bags import Array

LEVELS_PER_LOGIT = 2
SMALLEST_SCORE = 1e-9


def levels_of(scores: Array) -> Array:
    """Narrow strata of the score, the same for every model."""
    return np.floor(LEVELS_PER_LOGIT * logit(np.clip(scores, SMALLEST_SCORE, 1 - SMALLEST_SCORE))).astype(int)


def inclusion_probabilities(counts: Array, levels: Array, marked: Array, in_no_file: Array, size: int) -> Array:
    """For a unit of each stratum, so that ``size`` are drawn in all. None is zero."""
    scores = expit((levels + 0.5) / LEVELS_PER_LOGIT)
    parts = [(0.25, 1.0 * marked), (0.35, np.sqrt(scores) * ~marked), (0.4, np.where(in_no_file, 0.2, 1))]
    density = sum(share * part / max(counts @ part, 1e-300) for share, part in parts)
    is_whole = np.zeros(len(counts), bool)
    while not is_whole.all():
        chances = density * (size - counts[is_whole].sum()) / (counts * density)[~is_whole].sum()
        if not (over := ~is_whole & (chances >= 1)).any():
            return np.where(is_whole, 1, chances)
        is_whole |= over
    return np.ones(len(counts))


def allocation(expected: Array, rng: np.random.Generator) -> Array:
    """Whole numbers with these means and the same sum, by systematic sampling."""
    return np.diff(np.floor(np.append(0, expected.cumsum()).round(9) + rng.random())).astype(int)
