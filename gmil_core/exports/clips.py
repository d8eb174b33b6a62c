"""Clips as a training set for BirdNET."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import soxr

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.exports.export import Entry, FolderExport, Results
from gmil_core.media.audio import birdnet
from gmil_core.media.audio.listening import wav_bytes
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.recording import Recording
from gmil_core.pipeline.annotation import Annotation

CLIP_S = birdnet.SAMPLES / birdnet.RATE
BACKGROUND = "background"


def _covering(spans: Array, latest_s: float) -> list[float]:
    """The starts of clips that hold these spans."""
    starts: list[float] = []
    for start, end in spans:
        if not starts or (start + end) / 2 > starts[-1] + CLIP_S:
            group_end = spans[(spans[:, 0] >= start) & (spans[:, 1] <= start + CLIP_S), 1].max(initial=end)
            starts.append(float(np.clip((start + group_end - CLIP_S) / 2, 0, latest_s)))
    return sorted(set(starts))


def _clip_starts(one: Annotation) -> tuple[list[float], list[float]]:
    """Clips that cover the marks; and, clear of any mark, the rejected segments and a no-file's likeliest one."""
    spans = one.segments.boxes[:, :2]
    latest_s = max(0.0, one.segments.extents[0, 0] - CLIP_S)
    marks = spans[one.marked]
    rejected = one.verdicts == 0
    if len(spans) and not len(marks) and not one.labels.positive[0]:
        # Where nobody has said no, the likeliest segment may be a missed call, so the least likely is taken.
        rejected[one.logits.argmax() if one.labels.labelled[0] else one.logits.argmin()] = True
    starts = _covering(spans[rejected], latest_s)
    clear = [start for start in starts if not ((marks[:, 0] < start + CLIP_S) & (marks[:, 1] > start)).any()]
    return _covering(marks, latest_s), clear


def _clip(recording: Recording, start_s: float) -> bytes:
    samples = soxr.resample(recording.clip(start_s, start_s + CLIP_S), recording.rate, birdnet.RATE)[: birdnet.SAMPLES]
    return wav_bytes(np.pad(samples, (0, birdnet.SAMPLES - len(samples))), birdnet.RATE)


class TrainingClips(FolderExport):
    label = "clips (ZIP)"
    file_name = "clips.zip"
    about = "3 s clips in a folder for the species and one for background: a training set for BirdNET."
    medium = AUDIO
    writes_media = True

    def details(self, results: Results) -> str:
        if gone := [name for name in results.marks if name not in results.visits.source.paths]:
            raise InputError(
                f"'{gone[0]}' is no longer among the files, so its clips cannot be cut. Put it back, or train again."
            )
        return ""

    def entries(self, one: Annotation, results: Results) -> Iterator[Entry]:
        name = one.segments.names[0]
        recording = Recording(results.visits.source.paths[name], one.saved.extractor.settings.channel)
        species = re.sub(r"[^\w \-]", "_", one.saved.target).strip(" -")[:80] or "target"
        species += "_" * (species.casefold() == BACKGROUND)
        flat = results.stem(name).replace("/", "__")
        for folder, starts in zip((species, BACKGROUND), _clip_starts(one), strict=True):
            for start_s in starts:
                yield f"{folder}/{flat}_{start_s:.2f}s", ".wav", _clip(recording, start_s)
