"""Built-in sound features: how well each of a set of learned shapes matches, in each zone of pitch.

The shapes are cluster centres of small spectrogram patches from the user's own recordings
(spherical k-means on whitened patches). Learning them uses no label.
"""

from __future__ import annotations

from functools import cache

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
TIMES_AT_ONCE = 40  # few enough to stay in the processor's cache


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


@cache
def _membership(bands: int) -> Array:
    """Shape (FRAME_STEP × bands, pitches): what each value in one step of frames adds to its patches' means."""
    members = sliding_window_view(np.eye(bands), PATCH_BANDS, axis=0)[::BAND_STEP].mean(axis=-1)
    return np.tile(members.T / PATCH_FRAMES, (FRAME_STEP, 1))


def _patch_means(values: Array) -> Array:
    """Shape (times, pitches), from values of shape (frames, bands)."""
    steps = len(values) // FRAME_STEP
    parts = values[: steps * FRAME_STEP].reshape(steps, -1) @ _membership(values.shape[1])
    span = PATCH_FRAMES // FRAME_STEP
    return np.asarray(sum(parts[step : steps - span + 1 + step] for step in range(span)))


def _best_in_runs(level: Array, scale: Array, filters: Array, firsts: Array, length: int) -> Array:
    """Shape (filters, pitches, runs): the best response in each run of ``length`` patch times from ``firsts``.

    The runs lie side by side in memory, so that every step works on long unbroken rows.
    """
    frames = firsts * FRAME_STEP + np.arange((length - 1) * FRAME_STEP + PATCH_FRAMES)[:, None]
    by_phase = level[frames].reshape(*frames.shape, -1, BAND_STEP).transpose(0, 3, 2, 1)
    rows = np.ascontiguousarray(by_phase).reshape(len(frames), BAND_STEP, -1)
    width = scale.shape[1] * len(firsts)
    views = sliding_window_view(rows, (PATCH_FRAMES, width), axis=(0, 2))[::FRAME_STEP, :, :: len(firsts)]
    views = views.transpose(0, 3, 2, 1, 4)  # times, then the patch's frames and bands, then pitches and runs
    scales = scale[firsts + np.arange(length)[:, None]].transpose(0, 2, 1).reshape(length, 1, 1, 1, width)
    together = min(length, max(1, TIMES_AT_ONCE // len(firsts)))
    patches = np.empty((together, *views.shape[1:]), np.float32)
    responses = np.empty((together, len(filters), width), np.float32)
    best = np.full_like(responses, -np.inf)
    for start in range(0, length, together):
        times = slice(start, start + together)
        count = min(together, length - start)
        np.multiply(views[times], scales[times], patches[:count])
        np.matmul(filters, patches[:count].reshape(count, -1, width), responses[:count])
        np.maximum(best[:count], responses[:count], out=best[:count])
    return best.max(axis=0).reshape(len(filters), -1, len(firsts))


def best_matches(contrast: Array, edges: Array, filters: Array, baseline: Array) -> Array:
    """The best match to each filter, shape (runs, ZONES, filters), for the runs of patch times between ``edges``.

    A match is ``cut_patches(contrast) @ filters - baseline``, but the patches' means are taken out of the filters.
    """
    level = _level(contrast)
    precise = level.astype(float)
    spread = np.sqrt(np.maximum(_patch_means(precise**2) - _patch_means(precise) ** 2, 0))
    scale = (1 / (spread + FAINT)).astype(np.float32)
    centred = np.ascontiguousarray((filters - filters.mean(axis=0)).T, np.float32)
    lengths = np.diff(edges)
    best = np.empty((scale.shape[1], len(centred), len(lengths)), np.float32)
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for runs in np.array_split(alike, max(1, len(alike) // TIMES_AT_ONCE)):
            best[..., runs] = _best_in_runs(level, scale, centred, edges[runs], length).transpose(1, 0, 2)
    bounds = np.linspace(0, len(best), ZONES + 2)  # neighbouring zones overlap by half
    zones = [best[int(bounds[zone]) : int(np.ceil(bounds[zone + 2]))].max(axis=0) for zone in range(ZONES)]
    return np.maximum(np.transpose(zones, (2, 0, 1)) - baseline, 0)
