"""Pieces of a recording's spectrogram and sound that join without a seam, so that only what is in view is made."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import soxr

from gmil_core.bags import Array
from gmil_core.media.audio.features.spectra import power_frames
from gmil_core.media.audio.listening import PLAYBACK_RATE, Spectrogram
from gmil_core.media.audio.reading.recording import Recording, band_limited

TILE_COLUMNS = 512
TILE_ROWS = 360  # about as many as are shown
MOST_SAMPLES_IN_VIEW = 2**24
MOST_LIFT_DB = 40
PROBES = 8
PROBE_SAMPLES = 2**15
PROBE_FRAME = 512
FRAMES_AT_A_TIME = 2**21  # in samples, which bounds memory
SOUND_MARGIN_S = 0.05  # as played: the filters' edges fall in it


def _decibels(power: Array, size: int) -> Array:
    """Per hertz, so that noise has one level at any frame size."""
    return 10 * np.log10(power / size + 1e-15)


def _padded_clip(recording: Recording, first: int, count: int) -> Array:
    """Samples from ``first`` on, which is silence outside the recording."""
    start = max(first, 0)
    samples = np.zeros(count, np.float32)
    if start < min(recording.frames, first + count):
        clip = recording.clip(start / recording.rate, (first + count) / recording.rate)[: first + count - start]
        samples[start - first :][: len(clip)] = clip
    return samples


@dataclass(frozen=True)
class Levels:
    """What is white at each frequency, and how many decibels more are black. One for all of a file's tiles."""

    hertz: Array
    white: Array
    depth: float

    @classmethod
    def of(cls, recording: Recording, band_hz: tuple[float, float]) -> Levels:
        """From a few short probes, so that an hour takes as long as a minute."""
        count = min(PROBES, 1 + recording.frames // PROBE_SAMPLES)
        starts = np.linspace(0, max(0, recording.frames - PROBE_SAMPLES), count).astype(int)
        length = max(PROBE_FRAME, min(PROBE_SAMPLES, recording.frames))
        probes = [_padded_clip(recording, start, length) for start in starts]
        power = np.concatenate([power_frames(probe, PROBE_FRAME, PROBE_FRAME // 2) for probe in probes])
        sounding = power.any(axis=1)
        decibels = _decibels(power[sounding] if sounding.any() else power, PROBE_FRAME)
        hertz = np.fft.rfftfreq(PROBE_FRAME, 1 / recording.rate)
        inside = (band_hz[0] <= hertz) & (hertz <= band_hz[1])
        inside |= not inside.any()
        # Part of each band's usual level is taken out, so that wind does not hide the calls.
        usual = np.median(decibels, axis=0)
        middle = np.median(usual[inside])
        white = np.maximum(middle, 0.7 * usual + 0.3 * middle)
        return cls(hertz, white, float(np.clip(np.percentile((decibels - white)[:, inside], 99.9), 30, 55)))


def longest_view_s(rate: float) -> float:
    return MOST_SAMPLES_IN_VIEW / rate


def tile(
    recording: Recording, span_s: tuple[float, float], band_hz: tuple[float, float], levels: Levels, fft_size: int = 0
) -> Spectrogram:
    """Each column is the mean power of its own stretch of time. The result's band is that of its rows' outer edges."""
    from scipy.ndimage import gaussian_filter  # slow to import, and the command line draws nothing

    rate = recording.rate
    high = min(band_hz[1], rate / 2)
    low = band_hz[0] if band_hz[0] < high else 0.0
    column = (span_s[1] - span_s[0]) * rate / TILE_COLUMNS
    finest = TILE_ROWS * rate / (high - low)
    # By default, a frame that blurs time and frequency by about as many pixels.
    size = 2 ** int(np.clip(round(np.log2(fft_size or min(finest, 1.3 * np.sqrt(column * finest)))), 6, 13))
    frames_to_a_column = int(np.ceil(2 * column / size))
    centres = span_s[0] * rate + (np.arange(TILE_COLUMNS * frames_to_a_column) + 0.5) * column / frames_to_a_column
    starts = np.round(centres).astype(int) - size // 2
    samples = _padded_clip(recording, starts[0], starts[-1] - starts[0] + size)
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)
    bins = np.arange(int(low * size / rate), min(int(np.ceil(high * size / rate)), size // 2) + 1)
    batches = np.array_split(starts - starts[0], 1 + len(starts) * size // FRAMES_AT_A_TIME)
    power = np.concatenate([power_frames(frames[batch].ravel(), size, size)[:, bins] for batch in batches])
    power = power.reshape(TILE_COLUMNS, frames_to_a_column, -1).mean(axis=1)
    decibels = _decibels(gaussian_filter(power, 0.55, mode="nearest"), size)  # calms the speckle of noise
    decibels -= np.interp(bins * rate / size, levels.hertz, levels.white)
    # A stretch that is much quieter than the rest of its file would be blank, so it is lifted, at the price of a seam.
    if (sounding := power.any(axis=1)).any():
        decibels -= np.clip(np.percentile(decibels[sounding], 75), -MOST_LIFT_DB, 0)
    darkness = decibels / levels.depth
    pixels = (255 - 255 * np.clip(darkness, 0, 1).T[::-1]).astype(np.uint8)
    return Spectrogram(pixels, *span_s, (bins[0] - 0.5) * rate / size, (bins[-1] + 0.5) * rate / size)


def sound_chunk(
    recording: Recording, span_s: tuple[float, float], band_hz: tuple[float, float] | None, speed: float
) -> Array:
    """Samples that, played at ``PLAYBACK_RATE``, give this stretch at this speed."""
    rate = recording.rate
    first = round((span_s[0] - SOUND_MARGIN_S * speed) * rate)
    samples = _padded_clip(recording, first, round((span_s[1] + SOUND_MARGIN_S * speed) * rate) - first)
    samples = band_limited(samples, rate, band_hz) if band_hz else samples
    samples = soxr.resample(samples, rate * speed, PLAYBACK_RATE)
    margin = round((span_s[0] - first / rate) / speed * PLAYBACK_RATE)
    return samples[margin:][: round((span_s[1] - span_s[0]) / speed * PLAYBACK_RATE)]
