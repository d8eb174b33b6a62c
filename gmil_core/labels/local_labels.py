"""Labels of stretches and points, as what they say of the segments of one cut."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Blocks
from gmil_core.errors import InputError
from gmil_core.labels.text import UNMARKED, FileLabel
from gmil_core.media.medium import Segments
from gmil_core.media.segments import MOSTLY

Place = tuple[float, ...]
Within = Mapping[tuple[str, Place], FileLabel]
SLIVER = 1e-3  # of a segment: rounding, not overlap


@dataclass(frozen=True)
class LocalLabels:
    """``fixed`` has the verdicts and what follows for single segments. ``problems`` are by file."""

    fixed: Array
    blocks: Blocks
    problems: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Claim:
    """The segments that hold from ``low`` to ``high`` positives; a ``high`` of UNKNOWN is a plain yes."""

    said: str
    segments: Array
    low: int
    high: int


def _covered(one: Segments, place: Place) -> Array:
    """The share of each segment that a stretch covers. A point covers the segment that it is in."""
    overlap = one.medium.overlap_with(one, place)
    if not one.medium.in_sequence:
        return 1.0 * (overlap > 0)
    return overlap / np.maximum(one.boxes[:, 1] - one.boxes[:, 0], 1e-9)


def _touched(covered: Array) -> Array:
    return np.asarray(covered > min(SLIVER, covered.max(initial=0) / 2))


def _claim(said: str, label: FileLabel, covered: Array) -> _Claim:
    touched = np.flatnonzero(_touched(covered))
    counted = np.flatnonzero(covered >= 0.5)
    if label.kind == "presence" or len(counted) < 2:
        return _Claim(said, touched, 1, UNKNOWN)
    return _Claim(said, counted, *label.counts(len(counted)))


def _settle_file(one: Segments, labels: Mapping[Place, FileLabel], fixed: Array, blocks: Blocks) -> list[str]:
    """Fill in one file's share of ``fixed`` and ``blocks``. Returns what could not be used."""
    problems = []
    claims = []
    absent = np.zeros(len(fixed))
    unmarked = np.zeros(len(fixed), dtype=bool)
    called = np.zeros(len(fixed), dtype=bool)
    reached = -np.inf
    for place, label in sorted(labels.items()):
        if label == UNMARKED:
            unmarked |= (one.boxes[:, 0] >= place[0]) & (one.boxes[:, 1] <= place[1])
            continue
        said = f"'{label.text}' at " + (" to " if one.medium.in_sequence else ", ").join(f"{x:g}" for x in place)
        try:
            covered = _covered(one, place)
            if label.present:
                claims.append(_claim(said, label, covered))
                called |= _touched(covered)
            elif not one.medium.in_sequence:
                absent += covered
            elif place[1] > reached:  # time that two stretches share counts once
                if max(place[0], reached) < one.extents[0, 0]:
                    absent += _covered(one, (max(place[0], reached), *place[1:]))
                reached = place[1]
        except InputError as error:
            problems.append(f"Its label {said} is ignored. {error}")
    rejected = fixed == 0
    ruled_out = (absent >= MOSTLY) & (fixed == UNKNOWN)
    for claim in sorted(claims, key=lambda each: len(each.segments)):  # the narrowest say most
        open_segments = claim.segments[~(rejected | ruled_out)[claim.segments]]
        if not len(open_segments):
            cause = "checks or other labels say no there" if len(claim.segments) else "no segment lies there"
            problems.append(f"Its label {claim.said} is ignored: {cause}.")
            ruled_out[claim.segments] = False
        elif claim.high == UNKNOWN and len(open_segments) == 1:
            fixed[open_segments] = 1
        elif (blocks.number[open_segments] == UNKNOWN).all():
            blocks.number[open_segments] = open_segments[0]
            blocks.low[open_segments] = min(claim.low, len(open_segments))
            blocks.high[open_segments] = claim.high
    ruled_out |= unmarked & ~called
    fixed[ruled_out & (blocks.number == UNKNOWN) & (fixed == UNKNOWN)] = 0
    return problems


def settle_places(segments: Segments, within: Within, verdicts: Array) -> LocalLabels:
    """Of stretches that share a segment, only the narrowest is kept, so that inference stays exact."""
    by_file: dict[str, dict[Place, FileLabel]] = defaultdict(dict)
    for (name, place), label in within.items():
        by_file[name][place] = label
    number, low, high = np.full((3, len(verdicts)), UNKNOWN, np.int32)
    local = LocalLabels(verdicts.copy(), Blocks(number, low, high))
    for file, name in enumerate(segments.names):
        if name in by_file:
            rows = segments.rows(file)
            own = Blocks(number[rows], low[rows], high[rows])
            if problems := _settle_file(segments.of_file(file), by_file[name], local.fixed[rows], own):
                local.problems[name] = problems
    return local
