"""Clips as a training set for BirdNET."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import soxr

from gmil_core.bags import Array
from gmil_core.errors import InputError, UnusableFileError
from gmil_core.exports.export import Entry, FolderExport, Part
from gmil_core.media.audio.birdnet import embeddings as birdnet
from gmil_core.media.audio.listening import wav_bytes
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.results import Results

CLIP_S = birdnet.SAMPLES / birdnet.RATE
BACKGROUND = "background"
BINOMIAL = re.compile(r"[A-Z][a-z]+( [a-z]{2,}){1,2}")
LONGEST_NAME = 50
LONGEST_FOLDER = 255  # bytes, on any disk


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


def _background(one: Annotation, marks: Array) -> Array:
    """The spans of the rejected segments, and of the likeliest one in a no-file or in the stretches that are a no."""
    spans = one.segments.boxes[:, :2]
    rejected = one.all_verdicts == 0
    if len(rejected) and not one.marked.any() and not one.labels.positive[0]:
        # Where nobody has said no, the likeliest segment may be a missed call, so the least likely is taken.
        rejected[one.logits.argmax() if one.labels.labelled[0] else one.logits.argmin()] = True
    elif len(ruled_out := np.flatnonzero((one.labels.verdicts == 0) & ~rejected)):
        likeliest = ruled_out[np.argsort(-one.logits[ruled_out], kind="stable")]
        clear = (row for row in likeliest if _is_clear(spans[row].mean() - CLIP_S / 2, marks))
        rejected[list(islice(clear, 1))] = True
    return spans[rejected]


def _is_clear(start_s: float, marks: Array) -> bool:
    return not ((marks[:, 0] < start_s + CLIP_S) & (marks[:, 1] > start_s)).any()


def _clip_starts(one: Part) -> dict[str, list[float]]:
    """By folder: clips that cover each species' marks, and background that is clear of them all.

    BirdNET learns that a clip lacks every class but its folder's, so a clip with several goes into `one,other`.
    """
    latest_s = max(0.0, one[0].segments.extents[0, 0] - CLIP_S)
    own = [(class_folder(each.saved.target), each.segments.boxes[each.marked, :2]) for each in one]
    middles = [(name, spans.mean(axis=1)) for name, spans in own]
    by_folder = defaultdict(set)
    for name, spans in own:
        for start in _covering(spans, latest_s):
            heard = {other for other, times in middles if ((start < times) & (times < start + CLIP_S)).any()}
            folder = ",".join(sorted({name, *heard}))
            by_folder[folder if len(folder.encode()) <= LONGEST_FOLDER else name].add(start)
    marks = np.vstack([spans for _, spans in own])
    starts = _covering(np.unique(np.vstack([_background(each, marks) for each in one]), axis=0), latest_s)
    by_folder[BACKGROUND] = {start for start in starts if _is_clear(start, marks)}
    return {folder: sorted(starts) for folder, starts in by_folder.items()}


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
        if gone := [
            name for results in every for name in results.marks if name not in every[0].sites_and_times.source.paths
        ]:
            raise InputError(
                f"'{gone[0]}' is no longer among the files, so its clips cannot be cut. Put it back, or train again."
            )
        return ""

    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        results = every[0]
        name = one[0].segments.names[0]
        flat = results.stem(name).replace("/", "__")
        try:
            recording = Recording(results.sites_and_times.source.paths[name], one[0].saved.extractor.settings.channel)
            for folder, starts in _clip_starts(one).items():
                for start_s in starts:
                    yield f"{folder}/{flat}_{start_s:.2f}s", ".wav", _clip(recording, start_s)
        except (OSError, UnusableFileError):
            results.notices.append(f"Clips of '{name}' are missing: it can no longer be read.")
