"""Built-in sound features: how well each of a set of learned shapes matches, in each zone of pitch.

The shapes are cluster centres of small spectrogram patches from the user's own recordings
(spherical k-means on whitened patches). Learning them uses no label.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gmil_core.bags import Array

PATCH_FRAMES = 8
PATCH_BANDS = 12
FRAME_STEP = 2
BAND_STEP = 2
ZONES = 8
# Sound must stand this many times over the background to count, so that the background is nearly flat.
AUDIBLE = 2.0
# Patches with less contrast than this are not stretched to full contrast.
FAINT = 1.0
ROUNDS = 10
TIMES_AT_ONCE = 200  # few enough to stay in the processor's cache


def _level(contrast: Array) -> Array:
    return np.log1p(contrast / np.float32(AUDIBLE))


def cut_patches(contrast: Array) -> Array:
    """Patches of even contrast, shape (times, pitches, values). Patch t starts at frame t × step."""
    views = sliding_window_view(_level(contrast), (PATCH_FRAMES, PATCH_BANDS))[::FRAME_STEP, ::BAND_STEP]
    patches = np.array(views).reshape(*views.shape[:2], -1)
    patches -= (patches @ np.full(patches.shape[-1], 1 / patches.shape[-1], np.float32))[..., None]
    patches *= 1 / (_spread(patches) + np.float32(FAINT))[..., None]
    return patches


def _spread(patches: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i->...", patches, patches) / patches.shape[-1])


def sample_patches(contrast: Array, count: int, rng: np.random.Generator) -> Array:
    """Random patches, favouring those with something in them."""
    patches = cut_patches(contrast).reshape(-1, PATCH_FRAMES * PATCH_BANDS)
    evened = _spread(patches).astype(float)
    weight = (evened / (1 - evened)) ** 6 + 1e-30  # the contrast before it was evened out
    return patches[rng.choice(len(patches), count, p=weight / weight.sum())]


def learn_filters(patches: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Filters of shape (values, count), and each one's response to the average patch."""
    mean = patches.mean(axis=0)
    centred = patches - mean
    variance, axes = np.linalg.eigh((centred.T @ centred).astype(float) / len(patches))
    whitening = (axes / np.sqrt(np.maximum(variance, 0) + 3 * variance.mean() + 1e-12)).astype(np.float32)
    white = centred @ whitening
    centres = white[rng.choice(len(white), count, replace=len(white) < count)]
    for remaining in range(ROUNDS, -1, -1):
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
        if remaining:
            members = (white @ centres.T).argmax(axis=1) == np.arange(count)[:, None]
            centres += members.astype(np.float32) @ white
    filters = whitening @ centres.T
    return filters, mean @ filters


def _patch_means(values: Array) -> Array:
    """Shape (pitches, times), from values of shape (frames, bands)."""
    over_time = sliding_window_view(values, PATCH_FRAMES, axis=0)[::FRAME_STEP]
    sums = sum(over_time[..., frame] for frame in range(PATCH_FRAMES))
    members = sliding_window_view(np.eye(values.shape[1]), PATCH_BANDS, axis=0)[::BAND_STEP].mean(axis=-1)
    return members @ np.transpose(sums) / PATCH_FRAMES


def _responses(contrast: Array, filters: Array) -> Array:
    """``cut_patches(contrast) @ filters``, but pitch first, and with one pass over the patches in place of four."""
    level = _level(contrast)
    precise = level.astype(float)
    spread = np.sqrt(np.maximum(_patch_means(precise**2) - _patch_means(precise) ** 2, 0))
    scale = (1 / (spread + FAINT)).astype(np.float32)
    pitches, times = scale.shape
    patches = np.empty((PATCH_FRAMES, PATCH_BANDS, pitches, times), np.float32)
    for frame in range(PATCH_FRAMES):
        rows = np.ascontiguousarray(level[frame::FRAME_STEP][:times].T)
        np.multiply(
            sliding_window_view(rows, PATCH_BANDS, axis=0)[::BAND_STEP].transpose(2, 0, 1), scale, patches[frame]
        )
    return (patches.reshape(len(filters), -1).T @ (filters - filters.mean(axis=0))).reshape(pitches, times, -1)


def best_matches(contrast: Array, edges: Array, filters: Array, baseline: Array) -> Array:
    """The best match to each filter, shape (runs, ZONES, filters), for the runs of patch times between ``edges``."""
    runs = []
    together = max(1, TIMES_AT_ONCE // int(edges[1] - edges[0]))
    for start in range(0, len(edges) - 1, together):
        own = edges[start : start + together + 1]
        responses = _responses(contrast[own[0] * FRAME_STEP : (own[-1] - 1) * FRAME_STEP + PATCH_FRAMES], filters)
        runs += [responses[:, first:stop].max(axis=1) for first, stop in pairwise(own - own[0])]
    best = np.stack(runs)
    bounds = np.linspace(0, best.shape[1], ZONES + 2)  # neighbouring zones overlap by half
    zones = [best[:, int(bounds[zone]) : int(np.ceil(bounds[zone + 2]))].max(axis=1) for zone in range(ZONES)]
    return np.maximum(np.stack(zones, axis=1) - baseline, 0)
