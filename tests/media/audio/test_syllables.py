import numpy as np
import pandas as pd
import pytest
import soundfile

from gmil_core.media.audio.listening import PLAYBACK_RATE
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.segmenters.syllables import describe_syllables
from gmil_core.media.audio.tiles import sound_chunk
from gmil_core.media.cut_settings import CutSettings
from tests.support.sounds import RATE, sound, write_sound

SYLLABLES = CutSettings("syllables")


def test_sounds_at_the_same_time_get_their_own_boxes_and_play_apart(tmp_path):
    path = write_sound(tmp_path / "a.wav", calls=[2], others=[2])
    low, high = sorted(describe_syllables(path, SYLLABLES).boxes.tolist(), key=lambda box: box[2])
    assert high[:2] == pytest.approx([1.15, 1.35], abs=0.04) and high[2:] == pytest.approx([4000, 7000], abs=500)
    assert low[2:] == pytest.approx([1500, 1800], abs=200)
    samples = sound_chunk(Recording(path), low[:2], low[2:], 1.0)
    power = np.abs(np.fft.rfft(samples)) ** 2
    assert power[np.fft.rfftfreq(len(samples), 1 / PLAYBACK_RATE) > 2500].sum() < 1e-3 * power.sum()


@pytest.mark.parametrize("shift_s", [-0.33, -0.25, -0.2, -0.16, 0.0])
def test_a_call_across_a_block_boundary_is_found_once(tmp_path, shift_s):
    samples = np.roll(sound(36, calls=[20, 40]), round(shift_s * RATE))  # blocks end at 10 s and 20 s
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    expected = np.array([[10.15, 10.35], [20.15, 20.35]]) + shift_s
    np.testing.assert_allclose(describe_syllables(tmp_path / "a.wav", SYLLABLES).boxes[:, :2], expected, atol=0.04)


def test_a_long_sound_is_taken_in_pieces_that_tile_it(tmp_path):
    time = np.arange(30 * RATE) / RATE
    soundfile.write(
        tmp_path / "a.wav", sound(30) + 0.1 * np.sin(2 * np.pi * 5000 * time) * (np.abs(time - 10) < 3.5), RATE
    )
    boxes = describe_syllables(tmp_path / "a.wav", SYLLABLES).boxes
    assert len(boxes) == 4 and boxes[[0, -1], [0, 1]] == pytest.approx([6.5, 13.5], abs=0.05)
    np.testing.assert_allclose(boxes[1:, 0], boxes[:-1, 1])


def test_higher_sensitivity_finds_a_fainter_call(tmp_path):
    soundfile.write(tmp_path / "a.wav", 0.975 * sound() + 0.025 * sound(calls=[3]), RATE)
    counts = [
        len(describe_syllables(tmp_path / "a.wav", CutSettings("syllables", sensitivity=s)).boxes) for s in (0, 0.6)
    ]
    assert counts[0] == 0 < counts[1]


def test_syllables_end_to_end_with_an_empty_bag(gmil, survey):
    write_sound(survey / "files/quiet.wav")
    with (survey / "labels.csv").open("a") as sheet:
        sheet.write("quiet.wav,yes\n")
    run = (
        "annotate",
        survey / "files",
        "--labels",
        survey / "labels.csv",
        "--out",
        survey / "out.csv",
        "--segments",
        "syllables",
    )
    said = gmil(*run, "--window", 0.5, "--model-out", survey / "m.gmil", "--files", survey / "files.csv")
    assert "--window is ignored" in said and "quiet.wav: No syllable was found" in said
    table = pd.read_csv(survey / "out.csv")
    assert (table.label == (table.low_hz > 3000)).all() and table.label.sum() == len(pd.read_csv(survey / "truth.csv"))
    assert pd.read_csv(survey / "files.csv", index_col="file").segments["quiet.wav"] == 0
    gmil("predict", survey / "m.gmil", survey / "files", "--out", survey / "new.parquet")
    assert pd.read_parquet(survey / "new.parquet").probability.tolist() == pytest.approx(table.probability.tolist())
    (survey / "labels.csv").write_text("file,label\nrec00,0%\nrec01,25-50%\n")
    assert "Cut into windows" in gmil(*run, status=2)
