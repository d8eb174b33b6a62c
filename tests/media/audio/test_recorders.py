"""Recorders' names and headers, and files that decode otherwise than they say."""

import guano
import numpy as np
import pytest
import soundfile
from PIL import ExifTags, Image

from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.sources.headers import stamp_of
from gmil_core.metadata.recorder_names import stamp_in_name
from tests.support.sounds import RATE, add_chunk, sound, write_sound

NAMES = {
    "20260503_053000.WAV": ("", "2026-05-03T05:30:00"),
    "24E144085F256163_20260503_053000T.WAV": ("24E144085F256163", "2026-05-03T05:30:00"),
    "5EC5A158.WAV": ("", "2020-05-20T21:30:00+00:00"),
    "CHE_04_20260503_053000_000.wav": ("CHE_04", "2026-05-03T05:30:00"),
    "R1__0__20260503_053000.wav": ("R1", "2026-05-03T05:30:00"),
    "R1__1__20260503$053000.wav": ("R1", "2026-05-03T05:30:00"),
    "R_1_0+1_20260503_053000.wav": ("R_1", "2026-05-03T05:30:00"),
    "plot_1_20260503_053000-0100.wav": ("plot_1", "2026-05-03T05:30:00"),
    "20260503T053000-0330_Rec [1.5 2.5].flac": ("", "2026-05-03T05:30:00-03:30"),
    "S20260503T053000.123456+1000_E20260503T063000.wav": ("", "2026-05-03T05:30:00+10:00"),
    "SwiftOne_20260503_053000Z.wav": ("SwiftOne", "2026-05-03T05:30:00+00:00"),
    "2026-05-03 05-30-10.wav": ("", "2026-05-03T05:30:10"),
    "pond 2026-05-03-05-30_1.wav": ("pond", "2026-05-03T05:30:00"),
    "2026_05_03_05h30m10s.wav": ("", "2026-05-03T05:30:10"),
    "2026-05-03-05-30-00-UTC.wav": ("", "2026-05-03T05:30:00+00:00"),
    "pond_2026-05-03_0530.wav": ("pond", "2026-05-03T05:30:00"),
    "pond_20260503_0530.wav": ("pond", "2026-05-03T05:30:00"),
    "67416022.260503053000.wav": ("67416022", "2026-05-03T05:30:00"),
    "PXL_20260503_053000123.jpg": ("", "2026-05-03T05:30:00"),
    "fen_20260503_0007.jpg": ("fen", "2026-05-03"),
    "fen_2026-05-03_12.jpg": ("fen", "2026-05-03"),
    "60123456.wav": ("", None),
    "XC120260503.mp3": ("", None),
    "R1_20261303_053000.wav": ("", None),
}


def spelled(stamp):
    moment = stamp.moment
    return stamp.site, moment and (moment.time if moment.has_clock else moment.time.date()).isoformat()


@pytest.mark.parametrize(("name", "expected"), NAMES.items())
def test_names_are_read_as_their_makers_write_them(name, expected):
    assert spelled(stamp_in_name(f"folder/{name}")) == expected


def test_real_audiomoth_headers(real_data):
    field = real_data / "field"
    assert spelled(stamp_of(field / "20210502_040000.WAV")) == ("247AA5075E06337D", "2021-05-02T04:00:00+00:00")
    theirs = guano.GuanoFile(str(path := field / "242A2604603691DD_20250503_031500.WAV"))
    assert (stamp_of(path).site, stamp_of(path).moment.time) == (theirs["Serial"], theirs["Timestamp"])


@pytest.mark.parametrize(("container", "subtype"), [("WAV", "FLOAT"), ("WAVEX", "PCM_24"), ("RF64", "PCM_16")])
def test_guano_is_read_from_any_wav_with_its_offset_and_time_expansion(tmp_path, container, subtype):
    soundfile.write(path := tmp_path / "a.wav", sound(1), RATE, subtype, format=container)
    tags = b"GUANO|Version: 1.0\nTimestamp: 2026-05-03T21:00:00-03:30\nLoc Position: 1.5 -2.25\nTE: 10"
    add_chunk(path, b"guan", tags)
    assert spelled(stamp_of(path)) == ("1.500 -2.250", "2026-05-03T21:00:00-03:30")
    recording = Recording(path)
    assert (recording.rate, recording.duration_s) == (10 * RATE, 0.1) and "expanded" in recording.warnings[0]


def test_a_photo_has_its_time_and_offset(tmp_path):
    exif = Image.Exif()
    taken = {ExifTags.Base.DateTimeOriginal: "2026:05:03 05:30:00", ExifTags.Base.OffsetTimeOriginal: "-07:00"}
    exif[ExifTags.IFD.Exif] = taken
    Image.new("RGB", (8, 8), "green").save(tmp_path / "a.jpg", exif=exif)
    assert spelled(stamp_of(tmp_path / "a.jpg")) == ("", "2026-05-03T05:30:00-07:00")


def loud_at(recording):
    samples = np.concatenate(list(recording.blocks()))
    return np.abs(samples).argmax() / recording.rate, len(samples) / recording.rate


@pytest.mark.parametrize("rate", [RATE, 44_100])
@pytest.mark.parametrize("between", [b"", b"TAG" + bytes(125) + b"ID3\3\0\0\0\0\1\0" + b"\xff\xfb\x90\0" * 32])
def test_a_joined_mp3_is_read_to_its_end(tmp_path, rate, between):
    first = write_sound(tmp_path / "1.mp3", rate, seconds=3).read_bytes()
    second = write_sound(tmp_path / "2.mp3", rate, seconds=2, calls=[2]).read_bytes()
    (path := tmp_path / "a.mp3").write_bytes(between[128:] + first + between + second)
    recording = Recording(path)
    assert recording.duration_s == pytest.approx(5, abs=0.15)
    assert loud_at(recording) == pytest.approx((4.25, 5), abs=0.15) and not recording.warnings
    assert np.abs(recording.clip(4.1, 4.6)).max() > 0.15 > np.abs(recording.clip(3.5, 4)).max()


def test_a_variable_rate_mp3_with_no_count_is_read_to_its_end(tmp_path):
    time = np.arange(4 * RATE) / RATE
    samples = np.append(np.random.default_rng(0).normal(0, 0.05, RATE), 0.5 * np.sin(3000 * time) * (time > 3.5))
    soundfile.write(path := tmp_path / "a.mp3", samples, RATE, bitrate_mode="VARIABLE", compression_level=0)
    content = path.read_bytes()
    path.write_bytes(content[content.index(content[:2], content.index(b"LAME") + 36) :])
    assert soundfile.info(path).duration < 4
    loudest, duration = loud_at(Recording(path))
    assert loudest > 4.5 and duration == pytest.approx(5, abs=0.1)


def test_mp3s_joined_at_different_rates_are_read_whole(tmp_path):
    parts = [
        write_sound(tmp_path / "a.mp3", rate, seconds=2, calls=calls).read_bytes()
        for rate, calls in ((RATE, []), (44_100, [2]))
    ]
    (tmp_path / "a.mp3").write_bytes(b"".join(parts))
    assert loud_at(Recording(tmp_path / "a.mp3")) == pytest.approx((3.3, 4), abs=0.2)


def test_an_mp3_and_its_clips_are_what_libsndfile_decodes(tmp_path):
    recording = Recording(path := write_sound(tmp_path / "a.mp3", calls=[1, 5]))
    expected = soundfile.read(path, dtype="float32")[0]
    np.testing.assert_allclose(np.concatenate([*recording.blocks()]), expected, atol=1e-4)
    for start in (0.25, 2.5):
        np.testing.assert_allclose(recording.clip(start, start + 1), expected[int(start * RATE) :][:RATE], atol=1e-4)


def test_a_whole_mp3_whose_length_is_overestimated_is_not_called_cut_off(real_data):
    recording = Recording(real_data / "field/Pipile-cumanensis-257420.mp3")
    assert sum(map(len, recording.blocks())) and not recording.warnings
