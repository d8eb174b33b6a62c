import numpy as np
import pytest
import soundfile

from gmil_core import InputError, limits
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.features import patches, tones
from gmil_core.media.audio.listening import PLAYBACK_RATE, natural_speed, spectrogram
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.tiles import sound_chunk
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from tests.support.sounds import RATE, sound, write_sound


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


def test_too_many_segments_are_refused_from_the_header(tmp_path, monkeypatch):
    describe = extractor(tmp_path).describe
    monkeypatch.setattr(limits, "SEGMENTS_PER_FILE", 7)
    monkeypatch.delattr(Recording, "blocks")
    with pytest.raises(UnusableFileError, match="longer windows"):
        describe(tmp_path / "example.wav")


def test_a_flac_whose_header_gives_no_length_is_counted_as_it_is_read(tmp_path, monkeypatch):
    describe = extractor(tmp_path).describe
    content = bytearray((path := write_sound(tmp_path / "a.flac")).read_bytes())
    content[22:26] = bytes(4)
    path.write_bytes(content)
    assert len(describe(path).boxes) == 8
    monkeypatch.setattr(limits, "SEGMENTS_PER_FILE", 7)
    with pytest.raises(UnusableFileError, match="longer windows"):
        describe(path)


@pytest.mark.parametrize("at_once", [5, 200])
def test_the_quick_matches_are_the_patches_times_the_filters(monkeypatch, at_once):
    monkeypatch.setattr(patches, "TIMES_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    contrast = rng.lognormal(0, 3, (61, 48)).astype(np.float32)
    filters = rng.normal(size=(96, 5)).astype(np.float32)
    plain = patches.cut_patches(contrast) @ filters
    found = patches.best_matches(contrast, np.array([0, 10, 27]), filters, np.full(5, -99))
    np.testing.assert_allclose(found.max(axis=1) - 99, [plain[:10].max((0, 1)), plain[10:].max((0, 1))], atol=1e-3)


def peaks_of(tmp_path, samples):
    soundfile.write(tmp_path / "a.wav", samples, RATE, "FLOAT")
    return extractor(tmp_path).describe(tmp_path / "a.wav").features[:, -len(tones.KEPT_BANDS) :].astype(float)


def test_a_tone_that_never_stops_is_seen_and_low_pitches_are_told_apart(tmp_path):
    time = np.arange(4 * RATE) / RATE
    quiet, owl, dove = (peaks_of(tmp_path, sound() + 0.003 * np.sin(2 * np.pi * hz * time)) for hz in (0, 380, 440))
    at_owl, at_dove = (found.mean(axis=0).argmax() for found in (owl, dove))
    assert owl[:, at_owl].min() > max(quiet.max(), dove[:, at_owl].max()) + 1
    assert dove[:, at_dove].min() > max(quiet.max(), owl[:, at_dove].max()) + 1


def test_the_level_and_colour_of_a_background_leave_no_peak(tmp_path):
    white = sound()
    brown = np.fft.irfft(np.fft.rfft(white) * 9000 / np.maximum(np.fft.rfftfreq(len(white), 1 / RATE), 100))
    assert np.abs((peaks_of(tmp_path, brown) - peaks_of(tmp_path, white)).mean(axis=0)).max() < 0.1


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
    samples = sound_chunk(recording, (0.8, 0.9), band, natural_speed(band))
    assert len(samples) / PLAYBACK_RATE == pytest.approx(1.0, abs=0.01)
    assert np.abs(np.fft.rfft(samples)).argmax() == pytest.approx(4500, abs=10)
    pixels = spectrogram(recording, 0, 1, band).pixels
    dark_rows = np.flatnonzero(pixels[:, -100] < 100)
    assert 120 - 105 * dark_rows.mean() / len(pixels) == pytest.approx(45, abs=1) and pixels[:, 100].min() > 200
