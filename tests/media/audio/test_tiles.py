"""Tiles and chunks of sound put things where they are, and join without a seam."""

import numpy as np
import pytest
import soundfile

from gmil_core.media.audio.listening import PLAYBACK_RATE
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.tiles import Levels, sound_chunk, tile

RATE = 22_050
BAND = (250, 10_000)


def written(path, samples):
    soundfile.write(path, samples, RATE, "FLOAT")
    return Recording(path)


@pytest.mark.parametrize(("span", "band"), [((0, 64), BAND), ((40, 44), BAND), ((41, 41.5), (2500, 3500))])
def test_a_tone_is_drawn_at_its_time_and_pitch(tmp_path, span, band):
    time = np.arange(50 * RATE) / RATE
    tone = 0.2 * np.sin(2 * np.pi * 3100 * time) * (np.abs(time - 41.3) < 0.1)
    recording = written(tmp_path / "a.wav", tone + np.random.default_rng(0).normal(0, 0.01, len(time)))
    drawn = tile(recording, span, band, Levels.of(recording, BAND))
    rows, columns = np.nonzero(drawn.pixels < 40)
    height, width = drawn.pixels.shape
    column_s = (span[1] - span[0]) / width
    row_hz = (drawn.high_hz - drawn.low_hz) / height
    assert span[0] + (columns.mean() + 0.5) * column_s == pytest.approx(41.3, abs=max(column_s, 0.003))
    assert drawn.high_hz - (rows.mean() + 0.5) * row_hz == pytest.approx(3100, abs=row_hz)
    assert np.median(drawn.pixels) > 220  # noise is pale at every zoom


def test_a_faint_call_in_a_quiet_stretch_of_a_loud_file_is_seen(tmp_path):
    time = np.arange(30 * RATE) / RATE
    noise = np.random.default_rng(0).normal(0, 0.1, len(time)) * np.where(time < 25, 1, 0.02)
    recording = written(tmp_path / "a.wav", noise + 0.005 * np.sin(2 * np.pi * 3100 * time) * (time > 28))
    pixels = tile(recording, (26, 34), BAND, Levels.of(recording, BAND)).pixels
    assert pixels[:, 140:250].min(axis=0).max() < 150 < pixels[:, :120].min() and pixels[:, 270:].min() == 255


@pytest.mark.parametrize("speed", [1.0, 0.25])
def test_chunks_join_into_the_band_of_the_sound_at_that_speed(tmp_path, speed):
    time = np.arange(2 * RATE) / RATE
    recording = written(
        tmp_path / "a.wav", 0.3 * np.sin(2 * np.pi * 701 * time) + 0.3 * np.sin(2 * np.pi * 6000 * time)
    )
    joined = np.concatenate([sound_chunk(recording, (start, start + 0.5), (500, 900), speed) for start in (0.5, 1.0)])
    heard_at = 0.5 + speed * np.arange(round(PLAYBACK_RATE / speed)) / PLAYBACK_RATE
    np.testing.assert_allclose(joined, 0.3 * np.sin(2 * np.pi * 701 * heard_at), atol=0.02)
    assert not sound_chunk(recording, (3, 3.5), None, speed).any()  # past the end
