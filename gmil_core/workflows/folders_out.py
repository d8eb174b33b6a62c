"""Exports that are folders of files: Raven tables, Audacity labels, masks and BirdNET clips."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np
import soxr

from gmil_core.errors import InputError
from gmil_core.formats.timed import audacity_labels, raven_table
from gmil_core.media import birdnet
from gmil_core.media.audio import Recording
from gmil_core.media.listening import wav_bytes
from gmil_core.workflows.annotation import Annotation
from gmil_core.workflows.source import Source
from gmil_core.workflows.tables import event_table

Entries = Iterator[tuple[str, bytes]]
MEDIUM_OF_FOLDER = {"raven": "audio", "audacity": "audio", "clips": "audio", "masks": "photo"}
CLIP_S = birdnet.SAMPLES / birdnet.RATE
BACKGROUND = "background"


class FolderExports:
    """Each method gives the (relative name, content) of the files for one recording or photo."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._stems = Counter(name.rpartition(".")[0].casefold() for name in source.names)

    def entries(self, kind: str, annotation: Annotation) -> Entries:
        for file in range(len(annotation.layout.names)):
            yield from getattr(self, f"_{kind}")(annotation.of_file(file))

    def _stem(self, one: Annotation) -> str:
        """The name without its extension, unless another file has that too."""
        stem = (name := one.layout.names[0]).rpartition(".")[0]
        return name if self._stems[stem.casefold()] > 1 else stem

    def _raven(self, one: Annotation) -> Entries:
        content = raven_table(event_table(one), one.saved.target, one.saved.describer.settings.channel)
        yield f"{self._stem(one)}.Table.1.selections.txt", content

    def _audacity(self, one: Annotation) -> Entries:
        yield f"{self._stem(one)}.labels.txt", audacity_labels(event_table(one), one.saved.target)

    def _masks(self, one: Annotation) -> Entries:
        from gmil_core.media.photos import mask_png, unpack_regions

        width, height = map(int, one.layout.extents[0])
        yield f"{one.layout.names[0]}.png", mask_png(unpack_regions(one.layout.regions[0]), one.marked, (width, height))

    def _clips(self, one: Annotation) -> Entries:
        name = one.layout.names[0]
        if name not in self._source.paths:
            raise InputError(
                f"'{name}' is no longer among the files, so its clips cannot be cut. Put it back, or train again."
            )
        recording = Recording(self._source.paths[name], one.saved.describer.settings.channel)
        species = re.sub(r"[^\w \-]", "_", one.saved.target).strip(" -")[:80] or "target"
        species += "_" * (species.casefold() == BACKGROUND)
        flat = "__".join(PurePosixPath(self._stem(one)).parts)
        for folder, starts in zip((species, BACKGROUND), _clip_starts(one), strict=True):
            for start_s in starts:
                clip = soxr.resample(recording.clip(start_s, start_s + CLIP_S), recording.rate, birdnet.RATE)[
                    : birdnet.SAMPLES
                ]
                yield (
                    f"{folder}/{flat}_{start_s:.2f}s.wav",
                    wav_bytes(np.pad(clip, (0, birdnet.SAMPLES - len(clip))), birdnet.RATE),
                )


def _clip_starts(one: Annotation) -> tuple[list[float], list[float]]:
    """Clips that cover the marks; and, clear of any mark, the rejected segments and a no-file's likeliest one."""
    boxes, latest = one.layout.boxes, max(0.0, one.layout.extents[0, 0] - CLIP_S)
    marks = boxes[one.marked, :2]

    def covering(spans: np.ndarray) -> list[float]:
        starts: list[float] = []
        for start, end in spans:
            if not starts or (start + end) / 2 > starts[-1] + CLIP_S:
                group = spans[(spans[:, 0] >= start) & (spans[:, 1] <= start + CLIP_S), 1].max(initial=end)
                starts.append(float(np.clip((start + group - CLIP_S) / 2, 0, latest)))
        return sorted(set(starts))

    rejected = one.verdicts == 0
    if len(boxes) and not len(marks) and not one.labels.positive[0]:
        # Where nobody has said no, the likeliest segment may be a missed call, so the least likely is taken.
        rejected[one.logits.argmax() if one.labels.labelled[0] else one.logits.argmin()] = True
    clear = [s for s in covering(boxes[rejected, :2]) if not ((marks[:, 0] < s + CLIP_S) & (marks[:, 1] > s)).any()]
    return covering(marks), clear
