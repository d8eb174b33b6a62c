"""Clips as a training set for BirdNET."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import soxr

from gmil_core.bags import Array
from gmil_core.errors import InputError, UnusableFileError
from gmil_core.exports.export import Entry, FolderExport, Part, Results
from gmil_core.media.audio import birdnet
from gmil_core.media.audio.listening import wav_bytes
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.recording import Recording
from gmil_core.pipeline.annotation import Annotation

CLIP_S = birdnet.SAMPLES / birdnet.RATE
BACKGROUND = "background"
BINOMIAL = re.compile(r"[A-Z][a-z]+( [a-z]{2,}){1,2}")
LONGEST_NAME = 50


def class_folder(target: str) -> str:
    """`Scientific name_Common name`, with a single name standing for both, as in BirdNET's own `Dog_Dog`.

    BirdNET-Analyzer splits a folder's name at commas, takes a leading dash for "not", and learns no class from a
    folder called just noise, other, background or silence.
    """
    target = unicodedata.normalize("NFC", target).strip()
    names = [target]
    if target.count("_") == 1 and BINOMIAL.fullmatch(target.partition("_")[0].strip()):
        names = target.split("_")
    elif (bracketed := re.fullmatch(r"(.+?) ?\((.+)\)", target)) and any(map(BINOMIAL.fullmatch, bracketed.groups())):
        outer, inner = bracketed.groups()
        names = [inner, outer] if BINOMIAL.fullmatch(inner) else [outer, inner]
    safe = [" ".join(re.sub(r"[^\w'’.()\-]|_", " ", name).split())[:LONGEST_NAME].strip(" .-") for name in names]
    return f"{safe[0] or 'target'}_{safe[-1] or 'target'}"


def _covering(spans: Array, latest_s: float) -> list[float]:
    """The starts of clips that hold these spans."""
    starts: list[float] = []
    for start, end in spans:
        if not starts or (start + end) / 2 > starts[-1] + CLIP_S:
            group_end = spans[(spans[:, 0] >= start) & (spans[:, 1] <= start + CLIP_S), 1].max(initial=end)
            starts.append(float(np.clip((start + group_end - CLIP_S) / 2, 0, latest_s)))
    return sorted(set(starts))


def _background(one: Annotation) -> Array:
    """The spans of the rejected segments, and of a no-file's likeliest one."""
    rejected = one.verdicts == 0
    if len(rejected) and not one.marked.any() and not one.labels.positive[0]:
        # Where nobody has said no, the likeliest segment may be a missed call, so the least likely is taken.
        rejected[one.logits.argmax() if one.labels.labelled[0] else one.logits.argmin()] = True
    return one.segments.boxes[rejected, :2]


def _clip_starts(one: Part) -> dict[str, list[float]]:
    """By folder: clips that cover each species' marks, and background that is clear of them all."""
    latest_s = max(0.0, one[0].segments.extents[0, 0] - CLIP_S)
    own = {class_folder(each.saved.target): each.segments.boxes[each.marked, :2] for each in one}
    marks = np.vstack([*own.values()])
    starts = _covering(np.unique(np.vstack([_background(each) for each in one]), axis=0), latest_s)
    clear = [start for start in starts if not ((marks[:, 0] < start + CLIP_S) & (marks[:, 1] > start)).any()]
    return {folder: _covering(spans, latest_s) for folder, spans in own.items()} | {BACKGROUND: clear}


def _clip(recording: Recording, start_s: float) -> bytes:
    samples = soxr.resample(recording.clip(start_s, start_s + CLIP_S), recording.rate, birdnet.RATE)[: birdnet.SAMPLES]
    return wav_bytes(np.pad(samples, (0, birdnet.SAMPLES - len(samples))), birdnet.RATE)


class TrainingClips(FolderExport):
    label = "clips (ZIP)"
    file_name = "clips.zip"
    about = "3 s clips in a folder for each species and one for background: a training set for BirdNET."
    medium = AUDIO
    writes_media = True

    def details(self, every: Sequence[Results]) -> str:
        if gone := [name for results in every for name in results.marks if name not in every[0].visits.source.paths]:
            raise InputError(
                f"'{gone[0]}' is no longer among the files, so its clips cannot be cut. Put it back, or train again."
            )
        return ""

    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        results = every[0]
        name = one[0].segments.names[0]
        flat = results.stem(name).replace("/", "__")
        try:
            recording = Recording(results.visits.source.paths[name], one[0].saved.extractor.settings.channel)
            for folder, starts in _clip_starts(one).items():
                for start_s in starts:
                    yield f"{folder}/{flat}_{start_s:.2f}s", ".wav", _clip(recording, start_s)
        except (OSError, UnusableFileError):
            results.notices.append(f"Clips of '{name}' are missing: it can no longer be read.")
