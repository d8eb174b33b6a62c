import io

import numpy as np
import pytest
import soundfile

from gmil_core import InputError, limits
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.listening import natural_speed, playable, spectrogram
from gmil_core.media.audio.recording import Recording
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from tests.sounds import write_sound


def extractor(tmp_path, **settings):
    example = write_sound(tmp_path / "example.wav", calls=[1, 4], others=[2, 6])
    return FeatureCache(tmp_path / "cache").learn(CutSettings(**settings), {"digest": example})


@pytest.mark.parametrize(
    ("seconds", "window", "count"),
    [(0.002, 0.5, 1), (5.004, 0.5, 10), (5.3, 0.5, 11), (61, 0.3, 203), (1, 0.01, 100), (70, 45, 2)],
)
def test_windows_tile_the_recording(tmp_path, seconds, window, count):
    found = extractor(tmp_path, window_s=window).describe(write_sound(tmp_path / "a.wav", rate=44_100, seconds=seconds))
    assert len(found.boxes) == len(found.features) == count and np.isfinite(found.features).all()
    np.testing.assert_allclose(found.boxes[:, 0], window * np.arange(count))
    np.testing.assert_allclose(found.boxes[:, 1], [*found.boxes[1:, 0], seconds], atol=1e-4)


@pytest.mark.parametrize("rate", [16_000, 44_100, 500_000])
def test_a_call_looks_alike_at_any_rate_and_either_side_of_a_stretch_edge(tmp_path, rate):
    describe = extractor(tmp_path).describe
    call = describe(tmp_path / "example.wav").features[1].astype(float)
    found = describe(write_sound(tmp_path / "a.wav", rate=rate, seconds=32, calls=[3, 39, 40], others=[7]))
    likeness = [np.corrcoef(call, row)[0, 1] for row in found.features.astype(float)]
    assert sorted(np.argsort(likeness)[-3:]) == [3, 39, 40]
    assert bool(found.warnings) == (rate == 16_000) and found.boxes[0, 3] == min(12_000, rate / 2)


def test_sound_outside_the_band_is_ignored(tmp_path):
    describe = extractor(tmp_path, band_hz=(3000, 9000)).describe
    quiet, low, high = (
        describe(write_sound(tmp_path / "a.wav", **sounds)).features[2]
        for sounds in ({}, {"others": [2]}, {"calls": [2]})
    )
    assert np.abs(low - quiet).max() < 0.1 * np.abs(high - quiet).max()


def test_a_file_below_the_band_is_named(tmp_path):
    with pytest.raises(UnusableFileError, match="nothing above 4,000 Hz"):
        extractor(tmp_path, band_hz=(5000, 9000)).describe(write_sound(tmp_path / "a.wav", rate=8000))


def test_too_many_segments_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SEGMENTS_PER_FILE", 7)
    with pytest.raises(UnusableFileError, match="longer windows"):
        extractor(tmp_path).describe(tmp_path / "example.wav")


@pytest.mark.parametrize(
    "settings", [{"window_s": 0}, {"window_s": np.nan}, {"band_hz": (9000, 1000)}, {"band_hz": (1, 10)}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        CutSettings(**settings)


def test_ultrasound_is_drawn_in_place_and_played_slowed(tmp_path):
    tone = np.sin(2 * np.pi * 45_000 * np.arange(384_000) / 384_000) * (np.arange(384_000) > 300_000)
    soundfile.write(tmp_path / "bat.wav", tone / 2, 384_000)
    recording = Recording(tmp_path / "bat.wav")
    band = (15_000, 120_000)
    samples, rate = soundfile.read(io.BytesIO(playable(recording, 0.8, 0.9, band, natural_speed(band))))
    assert len(samples) / rate == pytest.approx(1.0, abs=0.01)
    assert np.abs(np.fft.rfft(samples)).argmax() == pytest.approx(4500, abs=10)
    pixels = spectrogram(recording, 0, 1, band).pixels
    dark_rows = np.flatnonzero(pixels[:, -100] < 100)
    assert 120 - 105 * dark_rows.mean() / len(pixels) == pytest.approx(45, abs=1) and pixels[:, 100].min() > 200
