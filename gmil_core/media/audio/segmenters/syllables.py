"""Finding syllables as time-frequency boxes, with no training: whiten, clip at the median, connect."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import ndimage

from gmil_core.bags import Array
from gmil_core.media.audio.features.shapes import SHAPE_FEATURES, shape_features, with_rhythm
from gmil_core.media.audio.features.spectra import MARGIN_FRAMES, Analysis, over_background, power_frames
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.segmenters.base import SoundSegmenter, check_segment_count
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.segments import FileSegments

HOP = 120
SMOOTHING = (1.5, 1.0)  # frames, frequency bins
# A syllable's peak stands this far over the background at sensitivity 0 and 1; its edge, EDGE_DB less.
PEAK_DB = (17.0, 7.5)
EDGE_DB = 3.0
FEWEST_PIXELS = 24
LONGEST_FRAMES = 400
# What is this much weaker than the loudest sound just before it is taken for an echo.
ECHO_DB = 22.0
ECHO_FRAMES = 21
TOUCHING = np.ones((3, 3), bool)


@dataclass(frozen=True)
class Syllable:
    """The first frame and frequency bin of its box, its pixels within the box, and their level in dB."""

    frame: int
    bin: int
    mask: Array
    level: Array


def _analysis(settings: CutOptions) -> tuple[Analysis, slice]:
    analysis = replace(Analysis.suited_to(settings), hop=HOP)
    low, high = (hertz * analysis.size / analysis.rate for hertz in settings.band)
    return analysis, slice(math.ceil(low), int(high) + 1)


def _levels(recording: Recording, settings: CutOptions) -> Iterator[tuple[Array, Array, bool]]:
    """For each stretch: decibels over the background, which pixels stand out, and whether it is the last."""
    analysis, bins = _analysis(settings)
    bins = slice(
        bins.start, max(bins.start + 1, min(bins.stop, int(0.48 * recording.rate * analysis.size / analysis.rate)))
    )
    edge_db = np.interp(settings.sensitivity, (0, 1), PEAK_DB) - EDGE_DB
    for stretch in analysis.stretches(recording, HOP):
        contrast = ndimage.gaussian_filter(
            over_background(power_frames(stretch.samples, analysis.size, HOP)[:, bins]), SMOOTHING
        )
        # Rain and knocks raise every frequency at once, so each frame is also held against its own median.
        contrast /= np.maximum(np.median(contrast, axis=1, keepdims=True) / 3, 1)
        level = 10 * np.log10(contrast + 1e-3)
        recent = ndimage.maximum_filter(level, (ECHO_FRAMES, 9))
        core = slice(MARGIN_FRAMES, MARGIN_FRAMES + -(-stretch.length // HOP))
        yield level[core], ((level > edge_db) & (level > recent - ECHO_DB))[core], stretch.last


def _syllables(recording: Recording, settings: CutOptions) -> Iterator[Syllable]:
    """A sound still going on at the end of a stretch is carried into the next, so it is found once."""
    peak_db = np.interp(settings.sensitivity, (0, 1), PEAK_DB)
    first = 0
    carried = None
    for level, mask, last in _levels(recording, settings):
        if carried:
            level = np.concatenate([carried[0], level])
            mask = np.concatenate([carried[1], mask])
        components = ndimage.label(mask, TOUCHING)[0]
        keep_from = len(mask)
        for number, (frames, bins) in enumerate(ndimage.find_objects(components), 1):
            # Long sounds, such as insects', are taken in pieces, which also bounds what is carried.
            for start in range(frames.start, frames.stop, LONGEST_FRAMES):
                stop = min(start + LONGEST_FRAMES, frames.stop)
                if stop == len(mask) and not last:
                    keep_from = min(keep_from, start)
                    continue
                own = components[start:stop, bins] == number
                mask[start:stop, bins] &= ~own
                if own.sum() >= FEWEST_PIXELS and level[start:stop, bins][own].max() > peak_db:
                    low, high = np.flatnonzero(own.any(axis=0))[[0, -1]]
                    box = level[start:stop, bins.start + low : bins.start + high + 1]
                    yield Syllable(first + start, bins.start + low, own[:, low : high + 1], box)
        first = first + keep_from
        carried = (level[keep_from:], mask[keep_from:])


def _box(syllable: Syllable, settings: CutOptions) -> tuple[float, ...]:
    (analysis, bins) = _analysis(settings)
    (frames, height) = syllable.mask.shape
    times = np.maximum(np.array([0, frames]) + syllable.frame - 0.5, 0) * HOP / analysis.rate
    hertz = (np.array([0, height]) + bins.start + syllable.bin - 0.5) * analysis.rate / analysis.size
    return (*times, *np.clip(hertz, *settings.band))


def describe_syllables(path: Path, settings: CutOptions) -> FileSegments:
    recording = Recording(path, settings.channel)
    found = []
    shapes = []
    for syllable in _syllables(recording, settings):
        found.append(_box(syllable, settings))
        shapes.append(shape_features(syllable.level, syllable.mask, syllable.bin))
        check_segment_count(len(found))
    boxes = np.array(found).reshape(-1, 4)
    boxes[:, 1] = np.minimum(boxes[:, 1], recording.duration_s)
    order = np.lexsort((boxes[:, 2], boxes[:, 0]))
    features = with_rhythm(np.array(shapes).reshape(-1, SHAPE_FEATURES)[order], boxes[order])
    if not found:
        recording.warnings.append("No syllable was found in it. If it holds calls, raise the sensitivity.")
    return FileSegments(
        boxes[order], features.astype(np.float32), (recording.duration_s, recording.rate), recording.warnings
    )


class Syllables(SoundSegmenter):
    title = "Syllables (boxed calls)"
    features_in_words = "shape, profile and gradient features"
    settings = ("sensitivity", "band_hz", "channel", "features")
    tiles = False

    def cut(self, path: Path, settings: CutOptions, learned: Mapping[str, Array]) -> FileSegments:
        return describe_syllables(path, settings)

    def first_boxes(self, recording: Recording, settings: CutOptions, until_s: float) -> Array:
        analysis, _ = _analysis(settings)
        boxes = []
        for syllable in islice(_syllables(recording, settings), 5000):
            if syllable.frame * HOP / analysis.rate > 2 * until_s:
                break
            boxes.append(_box(syllable, settings))
        return np.array([box for box in boxes if box[0] < until_s]).reshape(-1, 4)

    def pieces_in_words(self, settings: CutOptions) -> str:
        return f"syllables (sensitivity {settings.sensitivity:g})"
