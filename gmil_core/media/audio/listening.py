"""Recordings as people see and hear them: a spectrogram in one picture, and clips."""

from __future__ import annotations

import io
from dataclasses import dataclass

import numpy as np
import soundfile

from gmil_core.bags import Array
from gmil_core.media.audio.features.spectra import power_frames
from gmil_core.media.audio.reading.recording import Recording

PICTURE_COLUMNS = 1400
PLAYBACK_RATE = 48_000
AUDIBLE_HZ = 20_000


@dataclass(frozen=True)
class Spectrogram:
    """Grey levels with the highest frequency in row 0, and the time and band that they span."""

    pixels: Array
    start_s: float
    end_s: float
    low_hz: float
    high_hz: float


def spectrogram(
    recording: Recording, start_s: float, end_s: float, band_hz: tuple[float, float], columns: int = PICTURE_COLUMNS
) -> Spectrogram:
    from scipy.ndimage import gaussian_filter  # slow to import, and the command line draws nothing

    samples = recording.clip(start_s, end_s)
    samples = samples if len(samples) else np.zeros(1, np.float32)
    high = min(band_hz[1], recording.rate / 2)
    low = band_hz[0] if band_hz[0] < high else 0.0
    size = 2 ** int(np.clip(round(np.log2(220 * recording.rate / (high - low))), 7, 13))
    hop = max(1, min(size // 2, len(samples) // columns))
    first = round(low * size / recording.rate)
    last = round(high * size / recording.rate)
    power = power_frames(np.pad(samples, size // 2, "reflect"), size, hop)[:, first : last + 1]
    power = np.maximum.reduceat(power, np.arange(0, len(power), max(1, len(power) // columns)))
    power = gaussian_filter(power, (0.8, 0.6))  # calms the speckle of noise
    decibels = 10 * np.log10(np.maximum(power, 1e-9 * power.max() + 1e-30))
    # Part of each band's usual level is taken out, so that wind does not hide the calls.
    usual = np.median(decibels, axis=0)
    decibels -= np.maximum(np.median(usual), 0.7 * usual + 0.3 * np.median(usual))
    darkness = np.clip((decibels + 2) / np.clip(np.percentile(decibels, 99.9) + 2, 24, 55), 0, 1)
    pixels = (255 - 255 * darkness.T[::-1]).astype(np.uint8)
    return Spectrogram(pixels, start_s, start_s + len(samples) / recording.rate, low, high)


def natural_speed(band_hz: tuple[float, float]) -> float:
    """Ultrasound is slowed tenfold, as bat detectors do."""
    return 0.1 if band_hz[1] > 1.2 * AUDIBLE_HZ else 1.0


def wav_bytes(samples: Array, rate: int) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, np.clip(samples, -1, 1), rate, format="WAV", subtype="PCM_16")
    return buffer.getvalue()
