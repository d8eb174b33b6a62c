"""Built-in syllable features: shape, time and frequency profiles, a histogram of gradients, and rhythm."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import Array

DIRECTIONS = 16
CONTOUR_POINTS = 5
SHAPE_FEATURES = 11 + 2 * 6 + CONTOUR_POINTS + DIRECTIONS
# Syllables this close in time and pitch are taken for parts of one song.
NEAR_S = 0.5
NEAR_OCTAVES = 0.7
NEIGHBOURS = 12


def _profile(energy: Array) -> list[float]:
    """How even it is (Gini), its mean, spread, skew and kurtosis, and where it peaks."""
    share = energy / energy.sum()
    place = (np.arange(len(energy)) + 0.5) / len(energy)
    mean = share @ place
    spread = np.sqrt(share @ (place - mean) ** 2 + 1e-6)
    standard = (place - mean) / spread
    return [1 - share @ share, mean, spread, share @ standard**3, share @ standard**4, place[share.argmax()]]


def shape_features(level: Array, mask: Array, first_bin: int) -> Array:
    """``level`` and ``mask`` are (frames, bins), within the syllable's box."""
    (frames, bins) = mask.shape
    area = mask.sum()
    peak = level[mask].max()
    energy = mask * 10 ** ((level - peak) / 20)
    padded = np.pad(energy, 1)
    perimeter = sum(np.count_nonzero(np.diff(padded > 0, axis=axis)) for axis in (0, 1))
    over_time = energy.sum(axis=1)
    over_pitch = energy.sum(axis=0)
    pitch = energy @ np.arange(bins) / np.maximum(over_time, 1e-12)
    centre = over_pitch @ np.arange(bins) / over_pitch.sum()
    contour = np.interp(np.linspace(0.1, 0.9, CONTOUR_POINTS) * (frames - 1), np.arange(frames), pitch) - centre

    across = padded[2:, 1:-1] - padded[:-2, 1:-1]
    up = padded[1:-1, 2:] - padded[1:-1, :-2]
    direction = np.round(np.arctan2(up, across) * DIRECTIONS / (2 * np.pi)).astype(int) % DIRECTIONS
    gradients = np.bincount(direction.ravel(), np.hypot(across, up).ravel(), DIRECTIONS)

    pitches = first_bin + np.array([0, bins, centre, over_pitch.argmax()])
    shape = [*pitches, *np.log(np.array([frames, bins, area, perimeter])), area / mask.size, perimeter**2 / area, peak]
    return np.concatenate(
        [shape, _profile(over_time), _profile(over_pitch), contour, gradients / (gradients.sum() + 1e-12)]
    )


def with_rhythm(shapes: Array, boxes: Array) -> Array:
    """Add how many syllables are near each, and what they are like on average. ``boxes`` are in time order."""
    near = np.arange(len(boxes))[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    exists = (near >= 0) & (near < len(boxes))
    near = np.clip(near, 0, max(len(boxes) - 1, 0))
    time = boxes[:, :2].mean(axis=1)
    octave = np.log2(boxes[:, 2:].mean(axis=1))
    weight = exists * np.exp(
        -(((time[near] - time[:, None]) / NEAR_S) ** 2 + ((octave[near] - octave[:, None]) / NEAR_OCTAVES) ** 2) / 2
    )
    total = weight.sum(axis=1, keepdims=True)
    around = sum(weight[:, [step]] * shapes[near[:, step]] for step in range(near.shape[1])) / total
    return np.hstack([shapes, around, total])
