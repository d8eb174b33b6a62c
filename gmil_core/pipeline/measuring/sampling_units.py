"""What a measuring sample is drawn from: half-seconds of sound, regions of photos, or rows of a table.

Half-seconds and pixels do not depend on how the files are cut, so a sample outlasts a change of window or band.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array, offsets_of, positions_within
from gmil_core.evaluation.sampling import levels_of
from gmil_core.labels.local_labels import Place
from gmil_core.labels.verdicts import NO, YES
from gmil_core.media.medium import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.ranks import files_of_rows

CELL_S = 0.5
SLIVER_S = 1e-3


def cell_counts(durations: Array) -> Array:
    """A remainder under half a cell joins the last one, as it does with windows."""
    return np.maximum(1, (durations / CELL_S + 0.5).astype(int))


def cell_place(number: int, duration_s: float) -> Place:
    is_last = number + 1 == cell_counts(np.array(duration_s))
    return number * CELL_S, round(duration_s, 6) if is_last else (number + 1) * CELL_S


@dataclass(frozen=True)
class Units:
    """File ``f`` has the units ``offsets[f]:offsets[f + 1]``. ``sizes`` count the places in each: pixels, or one.

    ``scores`` have seen no measuring check, and ``fixed`` is 1 or 0 where a check has set the mark.
    ``known`` is the truth, where checks have settled all of a unit. ``in_no_file`` is true in files labelled no.
    ``beside_check`` is true where a check that teaches has set the score of a unit without settling all of it.
    """

    offsets: Array
    sizes: Array
    scores: Array
    fixed: Array
    known: Array
    in_no_file: Array
    beside_check: Array

    @property
    def levels(self) -> Array:
        """Beside a check the score is 0 or 1, which overstates what is known."""
        return levels_of(np.where(self.beside_check, 0.5, self.scores))

    def holding(self, segments: Segments, file: int, place: Place) -> int | None:
        """The unit in which a check's place lies."""
        first, end = self.offsets[file : file + 2]
        number = round(place[0] / CELL_S if segments.medium.in_sequence else place[0])
        if segments.regions:
            number = int(segments.medium.overlap_with(segments.of_file(file), place).argmax())
        return int(first + number) if 0 <= number < end - first else None


def _cells(annotation: Annotation, scores: Array, fixed: Array) -> Units:
    """Any marked segment in a half-second marks it."""
    segments = annotation.segments
    counts = cell_counts(segments.extents[:, 0])
    offsets = offsets_of(counts)
    files = files_of_rows(segments)
    edges = ((segments.boxes[:, :2] + [SLIVER_S, -SLIVER_S]) / CELL_S).astype(int)
    first, last = (np.minimum(edges, counts[files, None] - 1) + offsets[files, None]).T
    spans = np.maximum(last - first, 0) + 1
    rows = np.repeat(np.arange(len(spans)), spans)
    cells = first[rows] + positions_within(offsets_of(spans))

    def any_of(chosen: Array) -> Array:
        return np.bincount(cells[chosen[rows]], minlength=offsets[-1]) > 0

    highest = np.zeros(offsets[-1])
    np.maximum.at(highest, cells, scores[rows])
    marks = np.select([any_of(fixed == YES), any_of(fixed == NO) & ~any_of(fixed != NO)], [YES, NO], UNKNOWN)
    taught = annotation.labels.verdicts
    is_empty = ~any_of(taught != NO) & annotation.saved.extractor.segmenter.tiles
    known = np.select([any_of((taught == YES) & (spans == 1)), is_empty], [YES, NO], UNKNOWN)
    in_no_file = np.repeat(annotation.labels.negative, counts)
    beside_check = any_of(taught == YES) & (known == UNKNOWN)
    return Units(offsets, np.ones(len(known)), highest, marks, known, in_no_file & ~beside_check, beside_check)


def units_of(annotation: Annotation) -> Units:
    """``known`` is from the checks that teach. In a photo it has nothing, as one pixel settles no region."""
    segments = annotation.segments
    taught = annotation.labels.verdicts
    scores = annotation.unmeasured_posterior()
    fixed = np.where(taught == UNKNOWN, annotation.all_verdicts, taught)
    if segments.medium.in_sequence:
        return _cells(annotation, scores, fixed)
    in_no_file = np.repeat(annotation.labels.negative, segments.sizes)
    if not segments.regions:
        return Units(
            segments.offsets, np.ones(len(scores)), scores, fixed, taught, in_no_file, np.zeros_like(in_no_file)
        )
    beside_check = (taught == YES) | ((taught == NO) & ~in_no_file)
    known = np.full(len(scores), UNKNOWN)
    return Units(segments.offsets, segments.boxes[:, 4], scores, fixed, known, in_no_file & ~beside_check, beside_check)
