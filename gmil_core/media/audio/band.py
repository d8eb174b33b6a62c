"""Which band to analyse: first by the sample rate, then by where in the spectrum the target stands out.

"Stands out" is a standard score for each half octave, so that wind and a chorus, which vary much, count for little.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gmil_core.bags import Array
from gmil_core.media.audio.features.spectra import power_frames
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.cut_options import DEFAULT_BAND_HZ, HIGHEST_HZ

Band = tuple[float, float]

LOWEST_HZ = 10.0
LOW_BAND_HZ = (60.0, 3000.0)  # analysed four times as finely in pitch as the default
# A band ends at one of these, or where the recordings do. The steps are wide, so that a choice seldom changes.
TOPS_HZ = (LOW_BAND_HZ[1], DEFAULT_BAND_HZ[1], 48_000.0, HIGHEST_HZ)
ULTRASOUND_RATE = 120_000  # birds are recorded at rates of up to 96 kHz
EDGES_HZ = DEFAULT_BAND_HZ[0] * 2 ** (np.arange(-9, 23) / 2)
MIDDLES_HZ = np.sqrt(EDGES_HZ[1:] * EDGES_HZ[:-1])
FRAMES_PER_S = 8
CONTEXT_S = 30.0  # on each side of an example
LONGEST_EXAMPLE_S = 10.0
LEAST_SPREAD_DB = 0.5
# Standard scores. A band that is too wide costs little, and one that is too narrow loses the target.
TO_WIDEN = 1.5
TO_NARROW = 3.0


def band_for_rate(rate: float, *, ultrasound: bool = True) -> Band:
    """Whoever records very slowly or very fast is after low sounds or ultrasound, so all of that is kept."""
    low, high = DEFAULT_BAND_HZ
    if rate / 2 <= LOW_BAND_HZ[1]:
        return LOWEST_HZ, rate / 2
    return low, min(rate / 2, HIGHEST_HZ if ultrasound and rate > ULTRASOUND_RATE else high)


def _power(recording: Recording, start_s: float, end_s: float) -> Array:
    """Shape (frames, half octaves). Frame j is centred j / FRAMES_PER_S seconds after the start."""
    hop = round(recording.rate / FRAMES_PER_S)
    size = 2 ** round(np.log2(2 * hop))
    samples = recording.clip(start_s, end_s)
    samples = np.pad(samples, size // 2, "reflect") if len(samples) else np.zeros(size, np.float32)
    hertz = np.fft.rfftfreq(size, 1 / recording.rate)[:, None]
    members = ((hertz >= EDGES_HZ[:-1]) & (hertz < EDGES_HZ[1:])).astype(np.float32)
    starts = range(0, len(samples) - size + 1, FRAMES_PER_S * hop)
    seconds = (samples[start : start + (FRAMES_PER_S - 1) * hop + size] for start in starts)
    power = np.concatenate([power_frames(second, size, hop) @ members for second in seconds], dtype=float)
    # The floor keeps digital silence and bands that a codec emptied from standing out.
    return power + 1e-7 * power.mean() + 1e-30


def _levels(power: Array, frames: int) -> Array:
    """In dB, for every run of so many frames."""
    return 10 * np.log10(sliding_window_view(power, min(frames, len(power)), axis=0).mean(axis=-1))


def example_scores(recording: Recording, start_s: float, end_s: float) -> Array:
    """How far a stretch stands out, in each half octave, from the others of its length around it."""
    end_s = min(end_s, start_s + LONGEST_EXAMPLE_S)
    from_s = max(0.0, start_s - CONTEXT_S)
    first = int((start_s - from_s) * FRAMES_PER_S)
    last = int(np.ceil((end_s - from_s) * FRAMES_PER_S))
    levels = _levels(_power(recording, from_s, end_s + CONTEXT_S), last - first + 1)
    own = min(first, len(levels) - 1)
    background = np.median(levels, axis=0)
    # Wind and handling make low sound too. It outlasts a call, so there the stretch must exceed both its neighbours.
    beside = [at for at in (own - (last - first + 1), own + last - first + 1) if 0 <= at < len(levels)]
    is_low = DEFAULT_BAND_HZ[0] > MIDDLES_HZ
    background[is_low] = np.max([background, *levels[beside]], axis=0)[is_low]
    return (levels[own] - background) / (levels.std(axis=0) + LEAST_SPREAD_DB)


def loudest_rises(recording: Recording) -> Array:
    """In each half octave, the dB by which the loudest half second of the first minute exceeds the median."""
    levels = _levels(_power(recording, 0, 2 * CONTEXT_S), FRAMES_PER_S // 2)
    return levels.max(axis=0) - np.median(levels, axis=0)


def label_scores(yes: Array, no: Array) -> Array:
    """Welch's t for each half octave, from the ``loudest_rises`` of files with the target and without."""
    variance = sum((rises.std(axis=0, ddof=1) + LEAST_SPREAD_DB) ** 2 / len(rises) for rises in (yes, no))
    return (yes.mean(axis=0) - no.mean(axis=0)) / np.sqrt(variance)


def peak_hz(scores: Array) -> float:
    return float(MIDDLES_HZ[scores.argmax()])


def adjusted(band: Band, scores: Array, highest_hz: float, lowest_top_hz: float) -> Band:
    """The band, widened to take in what stands out, or narrowed to it but never to end below ``lowest_top_hz``."""
    low, high = band
    if (best := scores.max()) < TO_WIDEN:
        return band
    peak = peak_hz(scores)
    top = min(highest_hz, next((top for top in TOPS_HZ if top >= max(2 * peak, lowest_top_hz)), HIGHEST_HZ))
    if peak < DEFAULT_BAND_HZ[0]:
        low = LOWEST_HZ
    # A call's overtones may stand out more than the call does, so the band rises only if it now holds little.
    if peak > high and scores[high > MIDDLES_HZ].max() < best / 2:
        return low, max(high, top)
    if top < high and best >= TO_NARROW and scores[top < MIDDLES_HZ].max(initial=0) < best / 2:
        return min(low, LOW_BAND_HZ[0]) if top == LOW_BAND_HZ[1] else low, top
    return low, high
