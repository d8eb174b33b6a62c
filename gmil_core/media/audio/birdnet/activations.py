"""Version 2 of BirdNET's features: two calls for each 3 s, read before they are pooled over time, and its scores."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit, logsumexp

from gmil_core.bags import Array
from gmil_core.media.audio.birdnet.embeddings import PROBE_SOUND, BirdNet, embed, embed_boxes
from gmil_core.media.audio.birdnet.network import RATE, SAMPLES, STEP_TIMES_S, WIDTH, Network, class_names, network_at
from gmil_core.media.audio.reading.recording import Recording, band_limited, resampled
from gmil_core.media.audio.segmenters.windows import BLOCK_ROWS, WindowsWithTones
from gmil_core.media.catalog import segmenter_named
from gmil_core.media.cut_options import DEFAULT_BAND_HZ, CutOptions
from gmil_core.media.prior import Classifier
from gmil_core.media.segments import FileSegments

CALL_S = SAMPLES / RATE
HOP_S = 1.5
# How fast the weight of a step of the map, and of a whole call, falls with its distance from a window.
STEP_BLUR_S = 0.25
CALL_BLUR_S = 0.6
LEAST_ACTIVE = 0.01
# A row is the embedding times a gate that is small for an empty window, then these two, then the built-in features.
GATE = WIDTH
ANY_CLASS = WIDTH + 1  # the logarithm of all classes' summed odds
# A class's score is its logit, less where other classes are as likely, and less where the window is empty.
RIVALS_WEIGHT = 0.75
GATE_WEIGHT = 2.0


def _clips(blocks: Iterable[Array], starts: Array) -> Iterator[Array]:
    """SAMPLES from each of the rising ``starts``, or what is left."""
    stream = iter(blocks)
    held = np.zeros(0, np.float32)
    first = 0
    for start in starts:
        while first + len(held) < start + SAMPLES and (block := next(stream, None)) is not None:
            held = np.concatenate([held, block])
        held = held[start - first :]
        first = start
        yield held[:SAMPLES]


def _maps(recording: Recording, starts_s: Array, band: tuple[float, float], network: Network) -> Array:
    maps = np.empty((len(starts_s), len(STEP_TIMES_S), WIDTH), np.float16)
    blocks = resampled(recording.blocks(), recording.rate, RATE)
    for call, clip in enumerate(_clips(blocks, (starts_s * RATE).astype(int))):
        padded = np.pad(clip, (0, max(0, 16 - len(clip))))
        maps[call] = network.hear(padded if band == DEFAULT_BAND_HZ else band_limited(padded, RATE, band))
    return maps


def _blend(values: Array, times_s: Array, box: Array, blur_s: float) -> Array:
    """The mean of the values, each weighted by how near its time is to the box's time."""
    start_s, end_s = box[:2]
    flat_s = max(0.0, (end_s - start_s) / 2 - STEP_BLUR_S)
    distances = np.maximum(np.abs(times_s - (start_s + end_s) / 2) - flat_s, 0) ** 2
    weights = np.exp((distances.min() - distances) / (2 * blur_s**2)).astype(np.float32)
    return np.tensordot(weights, values.astype(np.float32), weights.ndim) / weights.sum()


def embed_windows(recording: Recording, found: FileSegments, settings: CutOptions, network: Network) -> Array:
    """A blend of the map's steps at each window, and of the whole calls around it."""
    last_s = max(0.0, found.extent[0] - CALL_S)  # what decoded, which the header may overstate
    starts_s = np.linspace(0, last_s, 1 + math.ceil(last_s / HOP_S - 0.02))
    maps = _maps(recording, starts_s, settings.band, network)
    pooled = maps.mean(axis=1, dtype=np.float32)
    embeddings = np.empty((len(found.boxes), WIDTH), np.float16)
    for row, box in enumerate(found.boxes):
        near = slice(*np.searchsorted(starts_s, [box[0] - CALL_S - HOP_S, box[1] + HOP_S]))
        moment = _blend(maps[near], starts_s[near, None] + STEP_TIMES_S, box, STEP_BLUR_S)
        around = _blend(pooled[near], starts_s[near] + CALL_S / 2, box, CALL_BLUR_S)
        embeddings[row] = (moment + around) / 2
    return embeddings


@dataclass(frozen=True)
class Scores(Classifier):
    named: Path | None

    def names(self) -> Sequence[Sequence[str]]:
        return class_names(self.named)

    def scores(self, features: Array, classes: slice) -> Array:
        network = network_at(self.named)
        gate, any_class = features[:, [GATE, ANY_CLASS]].astype(np.float32).T[..., None]
        logits = features[:, :WIDTH].astype(np.float32) / gate @ network.weights[classes].T
        return logits + network.biases[classes] + (GATE_WEIGHT * np.log(gate) - RIVALS_WEIGHT * any_class)


def confidences(found: FileSegments, named: Path | None) -> Iterator[tuple[float, float, Array]]:
    """The start and end of each 3 s of a file's windows, and BirdNET's confidence in every class there."""
    network = network_at(named)
    firsts = np.flatnonzero(np.diff(found.boxes[:, :2].mean(axis=1) // CALL_S, prepend=-1))
    lasts = np.append(firsts[1:], len(found.boxes)) - 1
    for start in range(0, len(firsts), BLOCK_ROWS):
        first = firsts[start : start + BLOCK_ROWS]
        last = lasts[start : start + BLOCK_ROWS]
        rows = found.features[first[0] : last[-1] + 1, : GATE + 1].astype(np.float32)
        means = np.add.reduceat(rows[:, :WIDTH] / rows[:, [GATE]], first - first[0]) / (last - first + 1)[:, None]
        scores = expit(means @ network.weights.T + network.biases)
        yield from zip(found.boxes[first, 0].tolist(), found.boxes[last, 1].tolist(), scores, strict=True)


class BirdNetMap(BirdNet):
    def features(self, path: Path, found: FileSegments, settings: CutOptions, network: Path | None) -> Array:
        recording = Recording(path, settings.channel)
        heard_by = network_at(network)
        # Only the built-in features tell a window from the next, so they are given twice the weight.
        built_in = [found.features] * (2 if segmenter_named(settings.segments).tiles else 1)
        rows = np.hstack([np.zeros((len(found.boxes), ANY_CLASS + 1), found.features.dtype), *built_in])
        if segmenter_named(settings.segments).tiles:
            rows[:, :WIDTH] = embed_windows(recording, found, settings, heard_by)
            # BirdNET turns every clip up to full volume, and lets a call spill into the empty windows beside it.
            rows[:, GATE] = np.maximum(WindowsWithTones.activity(found.features), LEAST_ACTIVE)
        else:  # context would pass the target's name to other birds' syllables
            rows[:, :WIDTH] = embed_boxes(recording, found.boxes, network)
            rows[:, GATE] = 1
        for start in range(0, len(rows), BLOCK_ROWS):
            block = rows[start : start + BLOCK_ROWS]
            logits = block[:, :WIDTH].astype(np.float32) @ heard_by.weights.T + heard_by.biases
            block[:, ANY_CLASS] = logsumexp(logits, axis=1)
            block[:, :WIDTH] *= block[:, [GATE]]
        return rows

    def probe(self, network: Path | None) -> Array:
        """With the scores, since a class is saved by its number."""
        embedding = embed(PROBE_SOUND, network)
        return np.append(embedding, network_at(network).weights[::100] @ embedding)

    def classifier(self, network: Path | None) -> Classifier:
        return Scores(network)
