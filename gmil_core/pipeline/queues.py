"""The orders in which segments can be offered for checking."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import Array, offsets_of, positions_within
from gmil_core.pipeline.annotation import Annotation

ORDERS = {
    "useful": "Most useful",
    "highest": "Highest score",
    "doubted": "Doubted file labels",
    "random": "Random",
}
# Each segment already offered from a file costs the next this much of its usefulness.
REPEAT_COST = 0.05
PER_DOUBTED_FILE = 3


def _rank_in_file(values: Array, files: Array) -> Array:
    """0 for each file's highest value, then 1, 2..."""
    ranks = np.empty(len(values), int)
    ranks[np.lexsort((-values, files))] = positions_within(offsets_of(np.bincount(files)))
    return ranks


def review_queue(annotation: Annotation, order: str, unchecked: Array, seed: int = 0) -> Array:
    """The rows of the ``unchecked`` segments, first to last."""
    rows = np.flatnonzero(unchecked)
    files = np.repeat(np.arange(len(annotation.segments.names)), annotation.segments.sizes)[rows]
    if order == "random" or not len(rows):
        return np.random.default_rng(seed).permutation(rows)
    if order == "highest":
        return rows[np.lexsort((-annotation.logits[rows], -annotation.posterior[rows]))]
    if order == "doubted":  # a file's likeliest segments show best whether it holds the target
        ranks = _rank_in_file(annotation.logits[rows], files)
        doubts = annotation.doubts[files]
        ordered = np.lexsort((ranks, files, -doubts))
        doubted = doubts > annotation.saved.model.constants.doubted_above
        return rows[ordered[(doubted & (ranks < PER_DOUBTED_FILE))[ordered]]]
    # Nearest to even odds first, spread over files, since neighbours teach the same thing.
    openness = -np.abs(annotation.posterior[rows] - 0.5)
    return rows[np.argsort(REPEAT_COST * _rank_in_file(openness, files) - openness, kind="stable")]
