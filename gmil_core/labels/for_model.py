"""Files' labels as the model takes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Labels, offsets_of
from gmil_core.errors import InputError
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.text import FileLabel
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.segments import Segments
from gmil_core.model.fitting import check_trainable

ROOMY = 1000  # segments enough for any label


def no_verdicts(segments: Segments) -> Array:
    return np.full(segments.offsets[-1], UNKNOWN, dtype=np.int8)


def as_labels(names: Sequence[str], offsets: Array, file_labels: Mapping[str, FileLabel], verdicts: Array) -> Labels:
    presence, low, high = np.full((3, len(names)), UNKNOWN)
    for file, (name, size) in enumerate(zip(names, np.diff(offsets), strict=True)):
        if label := file_labels.get(name):
            if label.kind == "presence":
                presence[file] = label.low
            else:
                low[file], high[file] = label.counts(int(size))
    return Labels(offsets, presence, low, high, verdicts)


def check_file_labels(said: Labelling, cut: CutSettings) -> None:
    """Refuse hopeless labels before any file is read."""
    file_labels = said.labels
    if not cut.segmenter.tiles and any(label.kind == "share" for label in file_labels.values()):
        raise InputError(
            f"A share cannot be turned into a number of {cut.segments}, which differ in size and leave gaps. "
            f"Cut into {cut.medium.default_segments}, or label with counts or yes and no."
        )
    offsets = offsets_of(np.full(len(file_labels), ROOMY))
    check_trainable(as_labels(list(file_labels), offsets, file_labels, np.zeros(0)), None)
