"""Where a person is asked to listen or look: a stretch of 3 s at most, a pixel, or a segment's number twice."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gmil_core.bags import Array
from gmil_core.labels.local_labels import Place
from gmil_core.media.medium import Segments
from gmil_core.media.photo.regions import RegionMap, at_full_size
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.teaching import next_checks

LONGEST_CHECK_S = 3.0


@dataclass(frozen=True)
class TeachingCheck:
    file: str
    place: Place
    priority: float


def pixel_at(one: Segments, segment: int) -> Place:
    """The pixel that lies deepest within the segment."""
    from scipy import ndimage  # slow to import, and a run on recordings loads this module too

    tile = RegionMap.of(one).tile_of(segment)
    inside = tile.regions == segment - tile.first
    tile_left, tile_top, width, height = tile.box
    # The working row and column of each row and column at full size.
    rows = at_full_size(np.arange(inside.shape[0])[:, None], (1, height)).ravel()
    columns = at_full_size(np.arange(inside.shape[1])[None], (width, 1)).ravel()
    left, top, across, down = one.boxes[segment, :4].astype(int)
    rows = rows[top - tile_top :][:down]
    columns = columns[left - tile_left :][:across]
    depth = ndimage.distance_transform_edt(np.pad(inside[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], 1))
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    y = np.median(np.flatnonzero(rows == rows[0] + row - 1))
    x = np.median(np.flatnonzero(columns == columns[0] + column - 1))
    return int(left + x), int(top + y)


def _places(segments: Segments, rows: slice) -> list[Place]:
    """Several, if the rows last too long for one check."""
    file = segments.file_of(rows.start)
    number = int(rows.start - segments.offsets[file])
    if segments.regions:
        return [pixel_at(segments.of_file(file), number)]
    if not segments.medium.in_sequence:
        return [(number, number)]
    start = segments.boxes[rows, 0].min()
    end = segments.boxes[rows, 1].max()
    pieces = max(1, math.ceil(round((end - start) / LONGEST_CHECK_S, 9)))
    return list(pairwise(np.linspace(start, end, pieces + 1).round(6).tolist()))


def teaching_checks(annotation: Annotation, count: int, passed: Array | None = None) -> list[TeachingCheck]:
    """Best first. An answer may leave its segment open, as in a long window, but no place is asked twice.

    ``passed`` is a mask of the segments that a person skipped, or was unsure of.
    """
    segments = annotation.segments
    asked = {(name, tuple(np.round(place, 2).tolist())) for name, place in annotation.within}
    wanted = count
    while True:
        found: dict[tuple[str, Place], TeachingCheck] = {}
        offered = next_checks(annotation, wanted)
        for check in offered:
            if passed is not None and passed[check.rows].any():
                continue
            name = segments.names[segments.file_of(check.rows.start)]
            for place in _places(segments, check.rows):
                if (key := (name, tuple(np.round(place, 2).tolist()))) not in asked:
                    found.setdefault(key, TeachingCheck(name, place, check.priority))
            if len(found) >= count:
                break
        if len(found) >= count or len(offered) < wanted:
            return list(found.values())[:count]
        wanted *= 2
