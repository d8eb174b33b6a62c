"""How measuring checks are shared out among strata of the score."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from gmil_core.bags import Array

LEVELS_PER_LOGIT = 2
SMALLEST_SCORE = 1e-9
SHARES = {"marks": 0.15, "doubt": 0.2, "nearly marked": 0.3, "anywhere": 0.35}
SURE_ENOUGH = 0.85  # a higher score is checked as often as this one
TOP_RANKS = 0.02  # so much of the unmarked is checked about equally often
IN_NO_FILES = 0.03  # how often a place in a file labelled no is checked, beside one elsewhere


def levels_of(scores: Array) -> Array:
    """Narrow strata of the score, the same for every model."""
    return np.floor(LEVELS_PER_LOGIT * logit(np.clip(scores, SMALLEST_SCORE, 1 - SMALLEST_SCORE))).astype(int)


def scores_of(levels: ArrayLike) -> Array:
    """The middle of each level."""
    return np.asarray(expit((np.asarray(levels, float) + 0.5) / LEVELS_PER_LOGIT))


def _density(counts: Array, levels: Array, marked: Array, in_no_file: Array) -> Array:
    """A mixture, so that no one fault of the model can hide much. The ranks serve where its scores are too sure."""
    scores = np.minimum(scores_of(levels), SURE_ENOUGH)
    plain = np.where(in_no_file, IN_NO_FILES, 1)
    unmarked = counts * plain * ~marked
    above = (levels[:, None] < levels) @ unmarked + unmarked / 2
    parts = {
        "marks": 1.0 * marked,
        "doubt": np.sqrt(scores * (1 - scores)),
        "nearly marked": plain * ~marked / np.sqrt(above / max(unmarked.sum(), 1) + TOP_RANKS),
        "anywhere": plain,
    }
    return np.sum([SHARES[name] * part / (counts @ part) for name, part in parts.items() if part.any()], axis=0)


def inclusion_probabilities(counts: Array, levels: Array, marked: Array, in_no_file: Array, size: int) -> Array:
    """For a unit of each stratum, so that ``size`` are drawn in all. None is zero."""
    density = _density(counts, levels, marked, in_no_file)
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
