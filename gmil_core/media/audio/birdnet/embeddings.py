"""Describing sound with BirdNET 2.4's embeddings (the `birdnet` extra)."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
import soxr

from gmil_core.bags import Array
from gmil_core.media.audio.birdnet.network import RATE, SAMPLES, WIDTH, network_at, why_unavailable
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.audio.reading.recording import Recording, band_limited
from gmil_core.media.audio.segmenters.windows import activity, with_neighbours
from gmil_core.media.catalog import segmenter_named
from gmil_core.media.cut_options import DEFAULT_BAND_HZ, CutOptions
from gmil_core.media.embedder import Embedder, Pretrained
from gmil_core.media.segments import FileSegments

SHORTEST_S = 0.3  # a syllable is heard with at least this much around it
CONTEXT_S = 3.0
CONTEXT_HOP_S = 2.1
HIGHEST_HZ = 15_000
NEIGHBOUR_WEIGHT = 0.1
PROBE_SOUND = np.sin(np.arange(3 * 112 * 112) ** 2 / 60_000)


def embed(clip: Array, named: Path | None) -> Array:
    """The clip is repeated to fill BirdNET's 3 s, so that nothing outside it counts. Longer clips are averaged."""
    parts = np.array_split(clip, max(1, math.ceil(len(clip) / SAMPLES - 0.01)))  # rounding may add a sample
    return np.mean([network_at(named).hear(part) for part in parts], axis=(0, 1))


def embed_boxes(recording: Recording, boxes: Array, named: Path | None) -> Array:
    """One embedding per box, of its own time and band."""
    embeddings = np.zeros((len(boxes), WIDTH), np.float16)
    for row, (start_s, end_s, low_hz, high_hz) in enumerate(boxes):
        spare_s = max(0.0, SHORTEST_S - (end_s - start_s)) / 2
        clip = soxr.resample(recording.clip(start_s - spare_s, end_s + spare_s), recording.rate, RATE)
        clip = np.pad(clip, (0, max(0, 16 - len(clip))))
        if (low_hz, high_hz) != DEFAULT_BAND_HZ:
            clip = band_limited(clip, RATE, (low_hz, high_hz))
        embeddings[row] = embed(clip, named)
    return embeddings


def embed_contexts(recording: Recording, found: FileSegments, settings: CutOptions, named: Path | None) -> Array:
    """The unbroken 3 s around each box, as BirdNET was trained to hear it: a blend of the two nearest stretches."""
    last_s = max(0.0, found.extent[0] - CONTEXT_S)  # what decoded, which the header may overstate
    starts = np.linspace(0, last_s, 1 + math.ceil(last_s / CONTEXT_HOP_S - 0.02))
    place = np.interp(found.boxes[:, :2].mean(axis=1), starts + CONTEXT_S / 2, np.arange(len(starts)))
    needed, which = np.unique(np.concatenate([np.floor(place), np.ceil(place)]).astype(int), return_inverse=True)
    stretches = np.column_stack([starts[needed], starts[needed] + CONTEXT_S, np.tile(settings.band, (len(needed), 1))])
    before, after = np.split(embed_boxes(recording, stretches, named)[which], 2)
    return before + (place % 1).astype(np.float16)[:, None] * (after - before)


class BirdNet(Embedder):
    """BirdNET knows the species and the built-in features the moment, so they are used together."""

    title = "BirdNET"
    medium = AUDIO
    features_in_words = "BirdNET 2.4 embeddings and gmil's built-in features"
    pretrained = Pretrained(
        extra="birdnet",
        package="ai_edge_litert",
        own_copy="BirdNET 2.4 .tflite file",
        licence="BirdNET's model is licensed CC BY-NC-SA 4.0: for non-commercial use only, "
        "which its makers say includes research and education.",
        unavailable=why_unavailable(),
    )

    def features(self, path: Path, found: FileSegments, settings: CutOptions, network: Path | None) -> Array:
        recording = Recording(path, settings.channel)
        own = embed_boxes(recording, found.boxes, network)
        if not segmenter_named(
            settings.segments
        ).tiles:  # context would pass the target's name to other birds' syllables
            return np.hstack([own, found.features])
        active = activity(found.features)  # BirdNET turns every clip up to full volume, even an empty one
        own = with_neighbours(own * active[:, None], NEIGHBOUR_WEIGHT * active)
        around = embed_contexts(recording, found, settings, network) * active[:, None]
        return np.hstack([own, around, found.features])

    def objection(self, settings: CutOptions) -> str | None:
        if settings.band[0] >= HIGHEST_HZ:
            return "BirdNET hears nothing above 15 kHz. Lower the band, or use the built-in features."
        return None

    def probe(self, network: Path | None) -> Array:
        return embed(PROBE_SOUND, network)
