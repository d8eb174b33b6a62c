"""Built-in sound features: how well each of a set of learned shapes matches, in each zone of pitch.

The shapes are cluster centres of small spectrogram patches from the user's own recordings
(spherical k-means on whitened patches). Learning them uses no label.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gmil_core.bags import Array

PATCH_FRAMES = 8
PATCH_BANDS = 12
FRAME_STEP = 2
BAND_STEP = 2
FILTERS = 128
ZONES = 8
# Sound must stand this many times over the background to count, so that the background is nearly flat.
AUDIBLE = 2.0
# Patches with less contrast than this are not stretched to full contrast.
FAINT = 1.0
ROUNDS = 10


def cut_patches(contrast: Array, frame_step: int = FRAME_STEP) -> Array:
    """Patches of even contrast, shape (times, pitches, values). Patch t starts at frame t × step."""
    level = np.log1p(contrast / np.float32(AUDIBLE))
    views = sliding_window_view(level, (PATCH_FRAMES, PATCH_BANDS))[::frame_step, ::BAND_STEP]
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


def learn_filters(patches: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Filters of shape (values, FILTERS), and each one's response to the average patch."""
    mean = patches.mean(axis=0)
    centred = patches - mean
    variance, axes = np.linalg.eigh((centred.T @ centred).astype(float) / len(patches))
    whitening = (axes / np.sqrt(np.maximum(variance, 0) + 3 * variance.mean() + 1e-12)).astype(np.float32)
    white = centred @ whitening
    centres = white[rng.choice(len(white), FILTERS, replace=len(white) < FILTERS)]
    for remaining in range(ROUNDS, -1, -1):
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
        if remaining:
            members = (white @ centres.T).argmax(axis=1) == np.arange(FILTERS)[:, None]
            centres += members.astype(np.float32) @ white
    filters = whitening @ centres.T
    return filters, mean @ filters


def pool_responses(patches: Array, starts: Array, filters: Array, baseline: Array) -> Array:
    """The best match to each filter in each zone, for runs of patch times that begin at ``starts``."""
    features = np.empty((len(starts), ZONES, FILTERS), np.float32)
    edges = np.linspace(0, patches.shape[1], ZONES + 2)  # neighbouring zones overlap by half
    best = np.empty((len(starts), patches.shape[1], FILTERS), np.float32)
    for run, (first, stop) in enumerate(zip(starts, [*starts[1:], len(patches)], strict=True)):
        responses = patches[first:stop].reshape(-1, len(filters)) @ filters
        responses.reshape(stop - first, -1).max(axis=0, out=best[run].reshape(-1))
    for zone in range(ZONES):
        features[:, zone] = best[:, int(edges[zone]) : int(np.ceil(edges[zone + 2]))].max(axis=1)
    return np.maximum(features - baseline, 0).reshape(len(starts), -1)
