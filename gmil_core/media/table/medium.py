"""Feature tables as a medium."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError, UnusableFileError
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.segmenter import Segmenter
from gmil_core.media.segments import FileSegments, SegmentPlace


class Tables(Medium):
    name = "table"
    noun = "feature table"
    default_segments = "rows"
    truth_form = "A column of the table"

    def settled_by(self, one: Segments, places: Sequence[SegmentPlace], *, present: bool) -> list[Array]:
        return []  # one row says nothing of another

    def overlap_with(self, one: Segments, place: Sequence[float]) -> Array:
        """The place is the numbers of a first and a last segment."""
        numbers = np.arange(len(one.boxes))
        if not (chosen := (place[0] <= numbers) & (numbers <= place[1])).any():
            raise InputError(
                f"'{one.names[0]}' has no segments from {place[0]:g} to {place[1]:g}. "
                f"Give a first and a last number from 0 to {len(numbers) - 1}."
            )
        return 1.0 * chosen


TABLE = Tables()


class Rows(Segmenter):
    medium = TABLE
    title = "Each row of the table is one segment"
    features_in_words = "the table's columns"
    settings = ()

    def cut(self, path: Path, settings: CutOptions, learned: Mapping[str, Array]) -> FileSegments:
        raise UnusableFileError("It is not a feature table, which this run is for.")

    def in_words(self, settings: CutOptions, features: str) -> str:
        return "Segments and their features were supplied as a table."
