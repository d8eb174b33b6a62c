import numpy as np
import pandas as pd
import pytest
import soundfile
from PIL import Image

from gmil_core.pipeline.samples import SAMPLES
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from gmil_core.project.samples import sample_project
from sample_data import make_forest, make_frogs
from sample_data.make_birds import SEED, TARGET, record
from tests.support.needs import ROOT


def test_the_samples_are_small():
    files = [path for path in (ROOT / "sample_data").rglob("*.*") if path.suffix != ".pyc"]
    assert sum(path.stat().st_size for path in files) < 8e6


def test_the_bird_sample_comes_from_its_generator_and_its_labels_follow_its_truth(gmil, tmp_path):
    assert "simulated" in gmil("sample", "birds", tmp_path / "birds")
    labels, truth = (pd.read_csv(tmp_path / "birds" / name) for name in ("labels.csv", "truth.csv"))
    assert len(labels) >= 60 and labels.site.nunique() >= 3
    assert set(labels.file[labels.label == "yes"]) == set(truth.file[truth.species == TARGET])
    sound, songs = record(labels.site[0], np.random.default_rng(SEED))
    assert truth[truth.file == labels.file[0]].drop(columns="file").to_dict("records") == songs
    assert np.corrcoef(sound, soundfile.read(tmp_path / "birds/files" / labels.file[0])[0])[0, 1] > 0.9


def test_a_sample_never_replaces_a_users_file(gmil, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    assert "would be overwritten" in gmil("sample", "birds", tmp_path, status=2)
    assert (tmp_path / "labels.csv").read_text() == "mine"


@pytest.mark.slow
def test_the_forest_sample_comes_from_its_generator_and_follows_the_published_rule(gmil, tmp_path):
    assert "simulated" in gmil("sample", "forest", tmp_path)
    labels = pd.read_csv(tmp_path / "labels.csv")
    masks = [np.asarray(Image.open(tmp_path / "truth" / f"{name}.png")) for name in labels.file]
    assert np.array_equal(make_forest.photograph(labels.site[0], np.random.default_rng(make_forest.SEED))[1], masks[0])
    counts = np.array(
        [
            make_forest.tree_segments(tmp_path / "files" / name, mask)
            for name, mask in zip(labels.file, masks, strict=True)
        ]
    )
    clear = np.abs(counts - 10.5) > 1  # another JPEG decoder may move a border
    assert ((counts > 10) == (labels.label == "yes"))[clear].all()


def test_the_frog_sample_comes_from_its_generator_and_training_finds_its_threshold():
    calls, labels = (pd.read_csv(ROOT / "sample_data/frogs" / name) for name in ("calls.csv", "labels.csv"))
    pd.testing.assert_frame_equal(calls, make_frogs.simulate())
    counts = (calls["class"] == make_frogs.TARGET).groupby(calls.bag).sum()
    assert set(labels.file[labels.label == "yes"]) == set(counts.index[counts >= make_frogs.CHORUS])
    assert counts.value_counts()[range(9)].min() >= 10  # so each threshold gives other labels
    train(species := sample_project(SAMPLES["frogs"]))
    assert load_run(species).saved.model.threshold == make_frogs.CHORUS
