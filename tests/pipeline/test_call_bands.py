"""Events' frequency bounds, verdicts under another band, and clips of several species."""

import numpy as np
import pandas as pd
import pytest
import soundfile

from gmil_core.media.audio.features.pitch import call_bands
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.project.checking.verdicts import record
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from tests.support.projects import WHO, make_project
from tests.support.sounds import RATE, write_sound

SWEEP = "Troglodytes troglodytes_Wren"
WHISTLE = "Cettia cetti_Cetti's Warbler"


@pytest.fixture
def duets(tmp_path):
    """A sweep of 4-7 kHz and a whistle of 1.5-1.8 kHz: neither, either, or both in one window."""
    rows = []
    for number in range(20):
        sweep, whistle = divmod(number % 4, 2)
        at = [number % 7, 7]
        write_sound(tmp_path / f"files/{number}.wav", calls=at * sweep, others=at * whistle, seed=number)
        rows.append((f"{number}.wav", sweep, whistle))
    pd.DataFrame(rows, columns=["file", SWEEP, WHISTLE]).to_csv(tmp_path / "labels.csv", index=False)
    return tmp_path


def test_two_species_in_one_window_each_get_their_own_bounds_and_share_their_clips(gmil, duets, monkeypatch):
    out = ["--out", duets / "out.csv"]
    model = duets / "m.gmil"
    gmil("annotate", duets / "files", "--labels", duets / "labels.csv", "--all-targets", "--model-out", model, *out)
    monkeypatch.setenv("GMIL_HOME", str(duets / "no cache"))
    read = []
    blocks = Recording.blocks
    monkeypatch.setattr(Recording, "blocks", lambda self: read.append(self.path) or blocks(self))
    gmil("predict", model, duets / "files", "--events", duets / "events.csv", "--clips", duets / "clips", *out)
    assert len(read) == 20
    events = pd.read_csv(duets / "events.csv").set_index("species")
    for species, lows, highs in ((SWEEP, (3700, 4600), (6400, 7400)), (WHISTLE, (1200, 1550), (1750, 2100))):
        own = events.loc[species]
        assert own.file.nunique() == 10 and own.low_hz.between(*lows).all() and own.high_hz.between(*highs).all()

    # As BirdNET-Analyzer's training reads them: a folder's name, split at commas, is all that its clips hold.
    folders = {path.name: list(path.iterdir()) for path in (duets / "clips").iterdir() if path.is_dir()}
    assert folders.keys() == {SWEEP, WHISTLE, f"{WHISTLE},{SWEEP}", "background"}
    for folder, clips in folders.items():
        for clip in clips:
            power = np.abs(np.fft.rfft(soundfile.read(clip)[0])) ** 2
            for species, (low, high) in ((SWEEP, (5000, 6000)), (WHISTLE, (1550, 1750))):
                is_heard = power[3 * low : 3 * high].mean() > 3 * power[3 * 8000 : 3 * 9000].mean()
                assert is_heard == (species in folder.split(","))


def test_noise_has_no_bounds_and_a_call_that_fills_the_band_has_the_bands(tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.01, 4 * RATE)
    samples[RATE : RATE + 4000] *= 30
    soundfile.write(path := tmp_path / "burst.wav", samples, RATE)
    cache = FeatureCache(tmp_path / "cache")
    extractor = cache.learn(CutSettings(), {"a": path})
    spectra = cache.describe(extractor, path, "a").spectra
    bands = call_bands(spectra, np.array([0, 2, 3]), extractor.settings, None)
    assert bands[1].tolist() == [250, 12_000] and np.isnan(bands[[0, 2]]).all()


def test_verdicts_on_segments_outlast_a_narrower_band(survey):
    calls = pd.read_csv(survey / "truth.csv")
    species = make_project(survey)
    run = load_run(species)
    rows = run.segments.offsets[calls.file.map(run.segments.names.index)] + calls.segment
    record(species, run, dict.fromkeys(rows, 1), WHO)
    species.project.set_cut_settings(CutSettings(band_hz=(3000, 9000)))
    train(species)
    run = load_run(species)
    assert run.saved.extractor.settings.band == (3000, 9000) and (run.answers(species).verdicts == 1).sum() == len(
        calls
    )
