"""Files' labels as the model takes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gmil_core.bags import UNKNOWN, Array, Cover, Labels, offsets_of, sum_within
from gmil_core.errors import InputError
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.local_labels import LocalLabels
from gmil_core.labels.text import FileLabel
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.model.fit.fitting import check_trainable

ROOMY = 1000  # segments enough for any label


def no_verdicts(segments: Segments) -> Array:
    return np.full(segments.offsets[-1], UNKNOWN, dtype=np.int8)


def _of_files(names: Sequence[str], offsets: Array, file_labels: Mapping[str, FileLabel], verdicts: Array) -> Labels:
    presence, low, high = np.full((3, len(names)), UNKNOWN)
    for file, (name, size) in enumerate(zip(names, np.diff(offsets), strict=True)):
        if label := file_labels.get(name):
            if label.kind == "presence":
                presence[file] = label.low
            else:
                low[file], high[file] = label.counts(int(size))
    return Labels(offsets, presence, low, high, verdicts)


def _cover(segments: Segments, file_labels: Mapping[str, FileLabel]) -> Cover | None:
    if (areas := segments.medium.areas(segments)) is None:
        return None
    said = map(file_labels.get, segments.names)
    percents = [(label.low, label.high) if label and label.kind == "share" else (np.nan,) * 2 for label in said]
    totals = np.repeat(sum_within(areas, segments.offsets), segments.sizes)
    return Cover(areas / totals, np.reshape(percents, (-1, 2)) / 100)


def as_labels(
    segments: Segments, file_labels: Mapping[str, FileLabel], verdicts: Array, local: LocalLabels | None = None
) -> Labels:
    labels = _of_files(segments.names, segments.offsets, file_labels, verdicts)
    labels = replace(labels, cover=_cover(segments, file_labels))
    if local is None:
        return labels
    implied = local.fixed != verdicts
    # A file that is ruled out from end to end is as good as one labelled with a count of 0.
    empty = (sum_within(local.fixed != 0, segments.offsets) == 0) & (sum_within(implied, segments.offsets) > 0)
    low, high = np.where(empty & ~labels.labelled, 0, [labels.low, labels.high])
    return replace(labels, low=low, high=high, verdicts=local.fixed, blocks=local.blocks, implied=implied)


def check_file_labels(said: Labelling, cut: CutSettings, *, has_verdicts: bool = False) -> None:
    """Refuse hopeless labels before any file is read."""
    if not cut.segmenter.tiles and any(
        label.kind == "share" for label in [*said.labels.values(), *said.within.values()]
    ):
        raise InputError(
            f"A share cannot be turned into a number of {cut.segments}, which differ in size and leave gaps. "
            f"Cut into {cut.medium.default_segments}, or label with counts or yes and no."
        )
    if not (said.within or has_verdicts):  # what those say is known only once the files are cut
        offsets = offsets_of(np.full(len(said.labels), ROOMY))
        check_trainable(
            _of_files(list(said.labels), offsets, said.labels, np.full(offsets[-1], UNKNOWN, np.int8)), None
        )
