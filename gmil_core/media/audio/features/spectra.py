"""Spectrograms for analysis: one band for all recordings, with each place's steady background taken out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.reading.recording import Recording, Stretch, resampled, stretches
from gmil_core.media.cut_options import CutOptions

BANDS = 48
# Frames to a stretch. The background is estimated afresh for each: every 20 s in the default band.
STRETCH_FRAMES = 2000
MARGIN_FRAMES = 16
SAMPLES_AT_ONCE = 2**16  # few enough to stay in the processor's cache
BANDS_AT_ONCE = 16
BACKGROUND_QUANTILE = 0.3
# Bands are evenly spaced below this share of the analysis rate, and logarithmically above. The mel
# scale's own knee, 700 Hz, would spend half of them below the pitch of most birds.
KNEE = 1 / 8
MEL_KNEE_HZ = 700


@lru_cache(maxsize=8)
def _taper(size: int) -> Array:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def spectrum_parts(frames: Array) -> Array:
    """The spectrum along the last axis, with each frequency's real and imaginary parts side by side."""
    spectrum = scipy.fft.rfft(frames * _taper(frames.shape[-1]), overwrite_x=True)
    return spectrum.view(spectrum.real.dtype)


def power_frames(samples: Array, size: int, hop: int) -> Array:
    """The power spectrum of each whole frame, shape (frames, size // 2 + 1)."""
    squares = np.square(spectrum_parts(sliding_window_view(samples, size)[::hop]))
    return squares[:, ::2] + squares[:, 1::2]


def over_background(power: Array) -> Array:
    """Power as a multiple of what is usual in its band."""
    rank = int(BACKGROUND_QUANTILE * len(power))
    background = np.partition(power.T, rank, axis=1)[:, rank]
    # The floor keeps digital silence and bands that a codec emptied from being amplified.
    return power / np.maximum(background, max(1e-7 * float(power.mean(dtype=float)), 1e-30))


@dataclass(frozen=True)
class Analysis:
    """The sample rate and framing for a band. Higher bands get shorter frames, as their calls are shorter."""

    rate: int
    size: int
    hop: int
    band_hz: tuple[float, float]

    @classmethod
    def suited_to(cls, settings: CutOptions) -> Analysis:
        low, high = settings.band
        rate = max(24_000 if high > 3000 else 6000, 1000 * math.ceil(high / 500))
        size = max(512, 2 ** math.ceil(math.log2(2 * BANDS * rate / (high - low))))
        return cls(rate, size, max(2, min(240, int(settings.window_s * rate / 16))), (low, high))

    @property
    def margin(self) -> int:
        return MARGIN_FRAMES * self.hop + self.size // 2

    def filter_bank(self) -> Array:
        """Shape (frequencies, BANDS)."""
        import librosa.filters

        scale = MEL_KNEE_HZ / (KNEE * self.rate)
        low, high = (hertz * scale for hertz in self.band_hz)
        bank = librosa.filters.mel(
            sr=self.rate * scale, n_fft=self.size, n_mels=BANDS, fmin=low, fmax=high, htk=True, norm=None
        )
        return np.ascontiguousarray(bank.T)

    def band_edges(self) -> Array:
        """In whole Hz, midway between the middles of the bank's bands."""
        knee = KNEE * self.rate
        low, high = self.band_hz
        middles = np.geomspace(low + knee, high + knee, BANDS + 2)[1:-1] - knee
        return np.array([low, *((middles[1:] + middles[:-1]) / 2).round(), high])

    def stretches(self, recording: Recording, multiple_of: int) -> Iterator[Stretch]:
        """The recording at this rate, in stretches whose length is a multiple of so many samples."""
        low, high = self.band_hz
        if recording.rate / 2 <= low:
            raise UnusableFileError(
                f"It was recorded at {recording.rate:,} Hz and holds nothing above {recording.rate // 2:,} Hz, "
                f"but the band starts at {low:,.0f} Hz. Lower the band."
            )
        if recording.rate / 2 < high:
            recording.warnings.append(
                f"It holds nothing above {recording.rate // 2:,} Hz, but the band reaches {high:,.0f} Hz."
            )
        length = multiple_of * max(1, round(STRETCH_FRAMES * self.hop / multiple_of))
        return stretches(resampled(recording.blocks(), recording.rate, self.rate), length, self.margin)

    def contrast(self, samples: Array, bank: Array, recorded_rate: int) -> Array:
        """Power over background, shape (frames, bands). Frame j is centred on sample j × hop + size / 2."""
        supplied = min(len(bank), math.ceil(self.size * recorded_rate / 2 / self.rate))
        frames = sliding_window_view(samples, self.size)[:: self.hop]
        paired = np.repeat(bank[:supplied], 2, axis=0)  # the product then adds the real and imaginary parts too
        # The bank is mostly zeros, so each group of bands takes only its own frequencies.
        groups = [slice(first, first + BANDS_AT_ONCE) for first in range(0, BANDS, BANDS_AT_ONCE)]
        used = [np.flatnonzero(paired[:, bands].any(axis=1)) for bands in groups]
        blocks = [(slice(own[0], own[-1] + 1), bands) for own, bands in zip(used, groups, strict=True) if len(own)]
        power = np.zeros((len(frames), BANDS), np.float32)
        together = max(1, SAMPLES_AT_ONCE // self.size)
        for start in range(0, len(frames), together):
            squares = spectrum_parts(frames[start : start + together])
            np.square(squares, squares)
            for pitches, bands in blocks:
                np.matmul(squares[:, pitches], paired[pitches, bands], power[start : start + together, bands])
        return over_background(power)
