"""The checks that would teach the model most: those whose answer it is least able to foresee."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.pipeline.annotation import Annotation

LONGEST_CHECK_S = 3.0
# What a check leaves of the worth of the others in its file, and of one right beside it. Neighbours teach the same.
SAME_FILE = 0.95
BESIDE = 0.1
BESIDE_REACH = 5  # segments
# A stretch grows while a no is still this likely, since one no then clears all of it.
CHANCE_OF_NO = 0.4
# A model that is sure and wrong would never ask where it errs, so every so many a check is drawn at random.
AT_RANDOM_EVERY = 6
SURE_BELOW = 0.4  # and every second one, once no check is worth more than this
MOST_CANDIDATES = 20_000


@dataclass(frozen=True)
class Check:
    """``rows`` lie within one file: one segment, or consecutive windows of 3 s at most.

    A higher ``priority`` goes first. It can be compared between annotations of different files.
    """

    rows: slice
    priority: float


def _grown(row: int, file: range, chances: Array, free: Array, times: Array) -> slice:
    """The stretch around a row, which takes in the likelier neighbour first."""
    first = last = row
    no = 1 - chances[row]
    while beside := [
        each
        for each in (first - 1, last + 1)
        if each in file
        and free[each]
        and no * (1 - chances[each]) > CHANCE_OF_NO
        and times[max(each, last), 1] - times[min(each, first), 0] <= LONGEST_CHECK_S + 1e-9
    ]:
        taken = max(beside, key=chances.__getitem__)
        no *= 1 - chances[taken]
        first = min(first, taken)
        last = max(last, taken)
    return slice(first, last + 1)


def choose_checks(
    chances: Array, unchecked: Array, joinable: Array, offsets: Array, times: Array | None
) -> Iterator[Check]:
    """Best first. ``times`` has each row's start and end, if ``joinable`` rows can be heard as one stretch."""
    worth = (2 * np.minimum(chances, 1 - chances) + 1e-12) * unchecked  # so that even the sure ones take turns
    unasked = unchecked.copy()
    # Drawn without replacement, in proportion to the fourth root of the chance (Efraimidis and Spirakis).
    draws = np.random.default_rng(unchecked.sum()).exponential(size=len(chances)) / (chances + 1e-12) ** 0.25
    drawn = (int(row) for row in np.argsort(draws)[:MOST_CANDIDATES] if unasked[row])
    rows = np.sort(np.argsort(-worth, kind="stable")[:MOST_CANDIDATES])
    worth = worth[rows]
    free = unchecked & joinable
    for turn in itertools.count(1):
        if not (priority := float(worth.max(initial=0))):
            return
        row = int(rows[worth.argmax()])
        row = row if turn % (AT_RANDOM_EVERY if priority > SURE_BELOW else 2) else next(drawn, row)
        file = range(*offsets[np.searchsorted(offsets, row, side="right") - 1 :][:2])
        asked = _grown(row, file, chances, free, times) if times is not None and free[row] else slice(row, row + 1)
        yield Check(asked, priority)
        free[asked] = unasked[asked] = False
        own = slice(*np.searchsorted(rows, [file.start, file.stop]))
        nearness = 0 if times is None else np.exp(-np.abs(rows[own] - row) / BESIDE_REACH)
        worth[own] = np.maximum(worth[own] * SAME_FILE * (1 - (1 - BESIDE) * nearness), 1e-300) * unasked[rows[own]]


def next_checks(annotation: Annotation, count: int) -> list[Check]:
    """Within a stretch that is a yes, single segments are asked, which tells where in it the call is."""
    labels = annotation.labels
    segments = annotation.segments
    unchecked = (labels.verdicts == UNKNOWN) & (annotation.all_verdicts == UNKNOWN)
    in_stretches = segments.medium.in_sequence and annotation.saved.extractor.segmenter.tiles
    times = segments.boxes[:, :2] if in_stretches else None
    return list(
        itertools.islice(
            choose_checks(annotation.posterior, unchecked, ~labels.spoken_of, segments.offsets, times), count
        )
    )
