"""Built-in features for steady and low sounds: how far each pitch stands above the pitches around it.

Each window is judged alone, so a sound that fills the whole recording stays visible. A background's broad colour
has no peaks, and does not show.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gmil_core.bags import Array
from gmil_core.media.audio.features.spectra import SAMPLES_AT_ONCE, Analysis, spectrum_parts
from gmil_core.media.audio.reading.recording import Stretch

LONGEST_FRAME = 2048  # resolves 12 Hz in the default band
BANDS = 256
KNEE_HZ = 200  # bands are evenly spaced below this, and logarithmically above
SURROUNDING_BANDS = 41
PITCH_SLACK = 2  # bands by which one animal may differ from the next
# A feature's weight is its number of columns. The learned shapes are weakest low down, so more columns go there.
KEPT_BANDS = np.r_[:96, 98:BANDS:4]


@cache
def _trend(bands: int) -> Array:
    """Levels times this matrix give, at each band, the straight line through the levels around it."""
    width = min(SURROUNDING_BANDS, bands)
    offsets = np.arange(width) - (width - 1) / 2
    matrix = np.zeros((bands, bands), np.float32)
    for band in range(bands):
        first = min(max(band - width // 2, 0), bands - width)
        slope = offsets[band - first] * offsets / max(offsets @ offsets, 1)
        matrix[first : first + width, band] = 1 / width + slope
    return matrix


@dataclass(frozen=True)
class Tones:
    """``bank`` has shape (frequencies, bands), and leaves out the bands that the recording cannot hold."""

    window: int
    size: int
    bank: Array

    def peaks(self, stretch: Stretch, count: int) -> Array:
        """A row for each of the stretch's ``count`` windows, in natural logarithms of power."""
        edges = np.append(np.arange(count) * self.window, stretch.length)
        frames = -(-2 * self.window // self.size)
        centres = edges[:-1, None] + np.diff(edges)[:, None] * (2 * np.arange(frames) + 1) // (2 * frames)
        views = sliding_window_view(stretch.samples, self.size)
        starts = centres + stretch.margin - self.size // 2
        squares = np.empty((count, self.size + 2), np.float32)
        together = max(1, SAMPLES_AT_ONCE // (frames * self.size))
        for first in range(0, count, together):
            parts = spectrum_parts(views[starts[first : first + together]])
            squares[first : first + together] = np.einsum("wfk,wfk->wk", parts, parts)
        power = (squares[:, ::2] + squares[:, 1::2]) / frames @ self.bank
        # The floor keeps digital silence and bands that a codec emptied from being amplified.
        level = np.log(power + 1e-7 * power.mean(axis=1, keepdims=True) + 1e-30)
        held = level.shape[1]
        peaks = np.zeros((count, BANDS), np.float32)
        peaks[:, :held] = level - level @ _trend(held)
        padded = np.pad(peaks, ((0, 0), (PITCH_SLACK, PITCH_SLACK)), "edge")
        return np.max([padded[:, KEPT_BANDS + shift] for shift in range(2 * PITCH_SLACK + 1)], axis=0)


@lru_cache(maxsize=8)
def tones_for(analysis: Analysis, window: int, recorded_rate: int) -> Tones:
    """For windows of so many samples."""
    size = max(analysis.size, min(LONGEST_FRAME, 2 ** (window.bit_length() - 1)))
    low, high = analysis.band_hz
    edges = np.geomspace(low + KNEE_HZ, high + KNEE_HZ, BANDS + 2) - KNEE_HZ
    centres = edges[1:-1]
    half_widths = np.maximum((edges[2:] - edges[:-2]) / 2, analysis.rate / size)
    hertz = np.fft.rfftfreq(size, 1 / analysis.rate)
    bank = np.maximum(0, 1 - np.abs(hertz[:, None] - centres) / half_widths)
    # Resampling fades out the last twentieth below half the rate, and that edge would pass for a peak.
    held = max(1, int(np.searchsorted(centres, 0.95 * min(recorded_rate, analysis.rate) / 2)))
    return Tones(window, size, (bank / bank.sum(axis=0))[:, :held].astype(np.float32))
