"""At which frequencies a call lies, told from the coarse spectrum that is kept of each window."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import Array
from gmil_core.media.audio.features.spectra import BANDS, Analysis
from gmil_core.media.cut_options import CutOptions

STEPS_PER_DB = 2
# A call stands this far over the event's quietest bands, and reaches this far below its own peak.
CLEAR_DB = 2.0
RANGE_DB = 24.0
QUIET_QUANTILE = 0.2
LOUDEST_BACKGROUND_DB = 8.0  # more than this in the quietest bands is a call that fills the band
USUAL_SHARE = 0.15  # of the profile's peak; below it, a sound is taken to be another species'
WIDEST_GAP = 4  # bands between the notes of one call


def window_spectra(contrast: Array, first_frames: Array) -> Array:
    """Each window's mean power over the background, as a byte for each band."""
    sums = np.add.reduceat(contrast, first_frames, dtype=float)
    means = sums / np.diff(first_frames, append=len(contrast))[:, None]
    return np.minimum(STEPS_PER_DB * 10 * np.log10(np.maximum(means, 1)), 255).round().astype(np.uint8)


def pitch_profile(spectra: Array, posterior: Array) -> Array | None:
    """From 0 to 1 for each band: how much louder it is in the windows with the target than in those without."""
    if not 0 < posterior.sum() < len(posterior):
        return None
    weights = posterior / posterior.sum() - (1 - posterior) / (1 - posterior).sum()
    rise = np.einsum("i,ij->j", weights, spectra) / STEPS_PER_DB
    return np.asarray(np.maximum(rise, 0) / rise.max()).round(4) if rise.max() > 0 else None


def _reach(heard: Array, peaks: Array) -> Array:
    """In each row, the last heard band that can be got to from the peak."""
    last = peaks.copy()
    for band in range(BANDS):
        last[heard[:, band] & (last < band) & (band <= last + WIDEST_GAP + 1)] = band
    return last


def call_bands(spectra: Array, firsts: Array, settings: CutOptions, profile: Array | None) -> Array:
    """Low and high Hz for each run of windows, which starts at one of ``firsts``. NaN where nothing stands out."""
    power = np.add.reduceat(10 ** (spectra / np.float32(10 * STEPS_PER_DB)), firsts)
    level = 10 * np.log10(power / np.diff(firsts, append=len(spectra))[:, None])
    level -= np.minimum(np.quantile(level, QUIET_QUANTILE, axis=1, keepdims=True), LOUDEST_BACKGROUND_DB)
    usual = np.ones(BANDS) if profile is None else profile
    level[:, usual < USUAL_SHARE] = 0
    peaks = (level * usual).argmax(axis=1)
    loudest = level[np.arange(len(level)), peaks]
    heard = level >= np.maximum(loudest - RANGE_DB, CLEAR_DB)[:, None]
    edges = Analysis.suited_to(settings).band_edges()
    lowest = BANDS - 1 - _reach(heard[:, ::-1], BANDS - 1 - peaks)
    bands = np.column_stack([edges[lowest], edges[_reach(heard, peaks) + 1]])
    return np.where(loudest[:, None] >= CLEAR_DB, bands, np.nan)
