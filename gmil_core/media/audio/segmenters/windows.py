"""Cutting recordings into windows, and describing each with the built-in features."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.features import patches
from gmil_core.media.audio.features.pitch import window_spectra
from gmil_core.media.audio.features.spectra import MARGIN_FRAMES, STRETCH_FRAMES, Analysis
from gmil_core.media.audio.features.tones import tones_for
from gmil_core.media.audio.reading.recording import Recording, Stretch, resampled
from gmil_core.media.audio.segmenters.base import SoundSegmenter, check_segment_count
from gmil_core.media.cut_options import CutOptions
from gmil_core.media.segments import FileSegments

PATCHES_TO_LEARN_FROM = 30_000
NEIGHBOUR_WEIGHT = 0.3
HALF_ACTIVE = 0.8  # root mean square of the features; background alone gives about 0.5
# A loud sound matches every filter in its zone. Less this much of their mean, its shape counts for more.
LOUDNESS_REMOVED = 0.75
UNKNOWN_LENGTH = 2**63 - 1  # what libsndfile reports for a stream whose header gives none
BLOCK_ROWS = 256  # keeps memory low for long recordings


def window_count(duration: float, window: float) -> int:
    """A remainder under half a window joins the last one, so that windows tile the file at about equal size."""
    return max(1, int(duration / window + 0.5))


def window_boxes(count: int, duration_s: float, settings: CutOptions, rate: int) -> Array:
    edges = np.append(np.arange(count) * settings.window_s, duration_s)
    low, high = settings.band
    return np.column_stack([edges[:-1], edges[1:], np.full(count, low), np.full(count, min(high, rate / 2))])


def activity(features: Array) -> Array:
    """From 0 for a window with only background in it to 1 for one with clear sound, by its built-in features."""
    strength = (np.einsum("ij,ij->i", features, features, dtype=np.float32) / features.shape[1]) ** 2
    return (strength / (strength + HALF_ACTIVE**4)).astype(np.float16)


def with_neighbours(features: Array, weights: Array) -> Array:
    """Blend in so much of the window before and after, since songs run across the cuts. Changes ``features``."""
    before = features[:1].copy()
    for start in range(0, len(features), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        block = np.concatenate(
            [before, features[rows], features[min(rows.stop, len(features) - 1)][None]], dtype=np.float32
        )
        features[rows] = block[1:-1] + weights[rows, None] * (block[:-2] + block[2:])
        before = block[-2:-1]
    return features


def learn_sound_filters(paths: Sequence[Path], settings: CutOptions, count: int) -> dict[str, Array]:
    """Learn from the middle of each recording. Unusable ones are passed over here and reported later."""
    analysis = Analysis.suited_to(settings)
    rng = np.random.default_rng(0)
    bank = analysis.filter_bank()
    span_s = STRETCH_FRAMES * analysis.hop / analysis.rate
    found = []
    for path in paths:
        try:
            recording = Recording(path, settings.channel)
            start_s = max(0.0, (recording.duration_s - span_s) / 2)
            clip = recording.clip(start_s, start_s + span_s)
            clip = clip if len(clip) else recording.clip(0, span_s)
        except (UnusableFileError, OSError):
            continue
        samples = np.concatenate(list(resampled([clip], recording.rate, analysis.rate)))
        if samples.any():
            contrast = analysis.contrast(np.pad(samples, analysis.margin, "reflect"), bank, recording.rate)
            found.append(patches.sample_patches(contrast, PATCHES_TO_LEARN_FROM // len(paths), rng))
    if not found:  # the middles were silent; any filters will do to hear the rest
        found = [rng.normal(size=(1000, patches.PATCH_FRAMES * patches.PATCH_BANDS)).astype(np.float32)]
    filters, baseline = patches.learn_filters(np.concatenate(found), count, rng)
    return {"bank": bank, "filters": filters, "baseline": baseline}


class Windows(SoundSegmenter):
    title = "Windows of equal length"
    features_in_words = "filters learned from the recordings without labels"
    settings = ("window_s", "band_hz", "channel", "features")
    filters = 128
    keeps_spectra = True

    def learn(self, paths: Sequence[Path], settings: CutOptions) -> dict[str, Array]:
        return learn_sound_filters(paths, settings, self.filters)

    def cut(self, path: Path, settings: CutOptions, learned: Mapping[str, Array]) -> FileSegments:
        recording = Recording(path, settings.channel)
        if recording.frames < UNKNOWN_LENGTH:
            check_segment_count(window_count(recording.duration_s, settings.window_s))
        analysis = Analysis.suited_to(settings)
        window = round(settings.window_s * analysis.rate)
        step = patches.FRAME_STEP * analysis.hop
        rows: list[Array] = []
        spectra = []
        for stretch in analysis.stretches(recording, window):
            count = window_count(stretch.length, window)
            check_segment_count(stretch.start // window + count)
            contrast = analysis.contrast(stretch.samples, learned["bank"], recording.rate)
            # Patch t is then centred on sample t × step of the stretch.
            centred = contrast[MARGIN_FRAMES - patches.PATCH_FRAMES // 2 :]
            edges = -(-np.append(np.arange(count) * window, stretch.length) // step)
            matches = patches.best_matches(centred, edges, learned["filters"], learned["baseline"])
            added = self._added(analysis, window, recording, stretch, count)
            rows.append(np.hstack([matches.reshape(count, -1), added], dtype=np.float16))
            within = contrast[MARGIN_FRAMES : MARGIN_FRAMES + -(-stretch.length // analysis.hop)]
            spectra.append(window_spectra(within, np.arange(count) * window // analysis.hop))
        features = np.concatenate(rows)
        rows.clear()
        self._finish(features[:, : patches.ZONES * self.filters])
        boxes = window_boxes(len(features), recording.duration_s, settings, recording.rate)
        extent = (recording.duration_s, recording.rate)
        return FileSegments(boxes, features, extent, recording.warnings, spectra=np.concatenate(spectra))

    def _added(self, analysis: Analysis, window: int, recording: Recording, stretch: Stretch, count: int) -> Array:
        """The columns that follow the matches."""
        return np.zeros((count, 0))

    def _finish(self, matches: Array) -> None:
        with_neighbours(matches, NEIGHBOUR_WEIGHT * activity(matches))

    def first_boxes(self, recording: Recording, settings: CutOptions, until_s: float) -> Array:
        count = min(window_count(recording.duration_s, settings.window_s), int(until_s / settings.window_s + 2))
        boxes = window_boxes(count, recording.duration_s, settings, recording.rate)
        return boxes[boxes[:, 0] < until_s]

    def pieces_in_words(self, settings: CutOptions) -> str:
        return f"{settings.window_s:g} s windows"


class WindowsWithTones(Windows):
    """The matches hear what rises over the background, and the tones what is steady or low."""

    features_in_words = "filters learned from the recordings without labels, and spectral peaks"
    filters = 96

    def _added(self, analysis: Analysis, window: int, recording: Recording, stretch: Stretch, count: int) -> Array:
        return tones_for(analysis, window, recording.rate).peaks(stretch, count)

    def _finish(self, matches: Array) -> None:
        super()._finish(matches)
        _add_zone_means(matches, -LOUDNESS_REMOVED)

    @classmethod
    def activity(cls, features: Array) -> Array:
        matches = features[:, : patches.ZONES * cls.filters].copy()
        _add_zone_means(matches, LOUDNESS_REMOVED / (1 - LOUDNESS_REMOVED))
        return activity(matches)


def _add_zone_means(matches: Array, times: float) -> None:
    for start in range(0, len(matches), BLOCK_ROWS):
        block = matches[start : start + BLOCK_ROWS]
        zones = block.astype(np.float32).reshape(len(block), patches.ZONES, -1)
        block[:] = (zones + times * zones.mean(axis=2, keepdims=True)).reshape(block.shape)
