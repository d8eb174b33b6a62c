"""Recordings as they really come, against soundfile's own whole-file reading."""

import struct
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.reading.recording import Recording, stretches
from tests.support.sounds import RATE, sound, write_sound

CODECS = [
    *(("WAV", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT")),
    ("RF64", "PCM_16"),
    ("FLAC", "PCM_16"),
    ("OGG", "VORBIS"),
    ("OGG", "OPUS"),
    ("MP3", "MPEG_LAYER_III"),
    ("AIFF", "PCM_16"),
]


def decode(path, channel=0):
    recording = Recording(path, channel)
    return np.concatenate(list(recording.blocks())), recording.warnings


@pytest.mark.parametrize(("container", "subtype"), CODECS)
def test_every_format_is_read_by_content_and_in_blocks(tmp_path, container, subtype):
    soundfile.write(tmp_path / "true", sound(8, calls=[5]), RATE, subtype, format=container)
    expected, _ = soundfile.read(tmp_path / "true", dtype="float32")
    path = (tmp_path / "true").rename(tmp_path / ("a.WAV" if container == "MP3" else "a.mp3"))
    samples, warnings = decode(path)
    np.testing.assert_allclose(samples, expected, atol=1e-5 if container == "MP3" else 1e-6)
    assert not warnings
    assert np.abs(Recording(path).clip(2.5, 3.0)).max() > 0.15 > np.abs(Recording(path).clip(3.0, 3.5)).max()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda wav: b"", "empty"),
        (lambda wav: wav[:44], "no sound"),
        (lambda wav: wav[:44] + bytes(len(wav) - 44), "Every sample is zero"),
        (lambda wav: b"file,label\n" * 99, "not sound"),
        (lambda wav: wav[:20], "damaged"),
    ],
)
def test_unusable_files_give_their_cause(tmp_path, spoil, words):
    path = write_sound(tmp_path / "a.wav")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(UnusableFileError, match=words):
        decode(path)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.sampled_from(["PCM_U8", "PCM_16", "PCM_24", "FLOAT"]),
    st.sampled_from(["WAV", "RF64"]),
    st.integers(1, 3),
    st.floats(0.05, 1),
    st.sampled_from([0, 0, 480]),
    st.sampled_from([None, 0, 36]),
)
def test_a_wav_whose_recorder_died_is_recovered(tmp_path_factory, subtype, container, channels, kept, declared, riff):
    path = tmp_path_factory.mktemp("wav") / "a.wav"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (12000, channels)), RATE, subtype, format=container)
    expected = soundfile.read(path, dtype="float32", always_2d=True)[0][:, 0]
    content = bytearray(path.read_bytes())
    start = content.index(b"data") + 8
    struct.pack_into("<I", content, 28 if container == "RF64" else start - 4, declared)
    if riff is not None:
        struct.pack_into("<I", content, 20 if container == "RF64" else 4, riff)
    size = round(kept * (len(content) - start))
    path.write_bytes(spoiled := content[: start + size])
    samples, warnings = decode(path, channel=1)
    np.testing.assert_array_equal(samples, expected[: size * 12000 // (len(content) - start)])
    assert "recovered" in warnings[0] and path.read_bytes() == spoiled


def test_metadata_after_the_sound_is_not_taken_for_sound(tmp_path):
    path = write_sound(tmp_path / "a.wav")
    path.write_bytes(path.read_bytes() + b"guan" + struct.pack("<I", 18) + b"GUANO|Version: 1.0")
    samples, warnings = decode(path)
    assert (len(samples), warnings) == (4 * RATE, [])


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3"])
def test_what_decodes_of_a_cut_off_file_is_used(tmp_path, suffix):
    path = write_sound(tmp_path / f"a.{suffix}", seconds=8, calls=[6])
    expected, _ = soundfile.read(path, dtype="float32")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    samples, warnings = decode(path)
    assert len(samples) / RATE == pytest.approx(4, abs=0.35)
    np.testing.assert_allclose(samples, expected[: len(samples)], atol=1e-5 if suffix == "mp3" else 1e-6)
    assert len(warnings) == 1 and "ends sooner" in warnings[0]
    assert np.abs(Recording(path).clip(3.0, 3.5)).max() > 0.15


def test_nan_samples_become_silence(tmp_path):
    samples = sound()
    samples[[5, 70_000]] = np.nan, np.inf
    soundfile.write(tmp_path / "a.wav", samples, RATE, "FLOAT")
    found, warnings = decode(tmp_path / "a.wav")
    np.testing.assert_array_equal(found, np.nan_to_num(samples, posinf=0))
    assert len(warnings) == 1 and "NaN" in warnings[0]


def test_stereo_is_mixed_or_picked(tmp_path):
    both = np.column_stack([sound(seed=1), sound(seed=2)])
    soundfile.write(tmp_path / "a.wav", both, RATE, "FLOAT")
    np.testing.assert_allclose(decode(tmp_path / "a.wav")[0], both.mean(axis=1), atol=1e-8)
    np.testing.assert_array_equal(decode(tmp_path / "a.wav", 2)[0], both[:, 1])
    assert "no channel 3" in decode(tmp_path / "a.wav", 3)[1][0]


@given(st.integers(1, 500), st.integers(1, 90), st.integers(1, 80), st.integers(0, 30))
@settings(derandomize=True, deadline=None)
def test_stretches_tile_the_sound_whatever_the_blocks(total, block, length, margin):
    samples = np.arange(total, dtype=np.float32)
    found = list(stretches(np.split(samples, range(block, total, block)), length, margin))
    np.testing.assert_array_equal(np.concatenate([s.samples[margin : margin + s.length] for s in found]), samples)
    for stretch in found:
        places = np.arange(stretch.start - margin, stretch.start + stretch.length + margin)
        real = (places >= 0) & (places < total)
        np.testing.assert_array_equal(stretch.samples[real], places[real])


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(seconds):
        path = write_sound(tmp_path / "a.wav", seconds=seconds)
        tracemalloc.start()
        assert sum(s.length for s in stretches(Recording(path).blocks(), 20 * RATE, 100)) == seconds * RATE
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(600) < 1.2 * peak(100)
