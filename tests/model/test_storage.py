"""A saved model keeps its own constants, whatever the defaults become."""

import io
import json
import subprocess
import sys
import zipfile
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np
import pytest

from gmil_core.bags import Bags, Labels
from gmil_core.model.constants import Constants
from gmil_core.model.settings import TrainSettings
from gmil_core.model.storage import model_entries, model_from_entries
from tests.support.simulate import simulate_bags
from tests.support.training import train

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
# What commit 4ec1b07 gave for each model: see outputs(). Two more were an interval that is no longer stated.
RELEASED = json.loads(Path(__file__).with_name("format1_outputs.json").read_text())
APPLIED = {
    "kernel_gamma": 0.3,
    "kernel_linear_part": 0.4,
    "range_fall_off": 1.0,
    "range_fall_off_share": 0.5,
}


def entries_of(name):
    with zipfile.ZipFile(FORMAT_1 / name / "model.gmil") as archive:
        names = [entry for entry in archive.namelist() if entry.endswith(".npy")]
        arrays = {entry.removesuffix(".npy"): np.load(io.BytesIO(archive.read(entry))) for entry in names}
        return json.loads(archive.read("gmil.json")), arrays


def outputs(model):
    """Every use of a model, on one made-up bag."""
    feature_map = model.feature_map
    wave = np.sin(np.arange(2 * len(feature_map.scaling.mean))).reshape(2, -1)
    logits = np.linspace(-6, 1, 30)
    unlabelled = Labels.from_presence(np.array([0, 30]), [-1])
    counted = replace(unlabelled, low=np.array([15]), high=np.array([16]))
    return [
        *model.logits(Bags.from_arrays([feature_map.scaling.mean + wave * feature_map.scaling.scale])),
        model.infer(logits, counted).posterior.sum(),
        *model.presence_probability(logits + 4, unlabelled.offsets),
    ]


@pytest.fixture
def other_defaults(monkeypatch):
    changed = replace(Constants(), **APPLIED)
    monkeypatch.setattr(Constants.__init__, "__defaults__", tuple(asdict(changed).values()))
    for field in fields(Constants):
        monkeypatch.setattr(field, "default", getattr(changed, field.name))
    monkeypatch.setattr("gmil_core.model.constants.DEFAULT_CONSTANTS", changed)
    assert Constants() == changed


@pytest.mark.parametrize("name", RELEASED)
def test_format_1_gives_what_it_gave_when_the_defaults_have_changed(other_defaults, name):
    model = model_from_entries(*entries_of(name))
    np.testing.assert_allclose(outputs(model), RELEASED[name][:4], rtol=1e-7, atol=1e-9)
    document, arrays = model_entries(model)
    assert outputs(model_from_entries(json.loads(json.dumps(document)), arrays)) == outputs(model)


@pytest.mark.parametrize("constant", APPLIED)
def test_applying_a_model_follows_its_own_record(constant):
    model = model_from_entries(*entries_of("photos"))
    changed = replace(model, constants=replace(model.constants, **{constant: APPLIED[constant]}))
    assert not np.allclose(outputs(changed), outputs(model))


def test_a_model_trained_with_other_constants_comes_back_whole():
    features, y, hidden = simulate_bags(lambda n: n >= 2, bags=60)
    bags = Bags.from_arrays(features)
    constants = Constants(**APPLIED, landmarks=50, penalty=0.07)
    labels = Labels.from_presence(bags.offsets, y)
    labels.verdicts[:20] = np.concatenate(hidden)[:20]
    model = train(bags, labels, TrainSettings(), constants=constants).model
    assert model.check_weights is not None and model.settings.l2 == 0.07

    document, arrays = model_entries(model)
    again = model_from_entries(json.loads(json.dumps(document)) | {"target": "owl"}, arrays | {"other": np.ones(1)})
    assert (again.constants, again.settings, again.summary) == (Constants(**APPLIED), model.settings, model.summary)
    assert again.context == model.context
    assert outputs(again) == outputs(model)


@pytest.mark.parametrize(
    ("entries", "arrays"),
    [
        ({"constants": {}}, {}),
        ({"constants": None}, {}),
        ({"constants": asdict(Constants()) | {"range_fall_off": "3"}}, {}),
        ({"constants": asdict(Constants()) | {"kernel_gamma": float("nan")}}, {}),
        ({"labeler": {"case": 99}}, {}),
        ({"labeler": {"case": 3}}, {}),
        ({"boost": [1.0]}, {}),
        ({}, {"weights": np.ones(3)}),
        ({}, {"quantiles": np.ones((65, 1000))}),
        ({}, {"scale": np.array([np.inf])}),
    ],
)
def test_damage_is_found_on_loading(entries, arrays):
    sound_entries, sound_arrays = entries_of("photos")
    with pytest.raises((ValueError, KeyError, TypeError)):
        model_from_entries(sound_entries | entries, sound_arrays | arrays)


def test_only_training_loads_scikit_learn_and_scikit_image():
    code = (
        "import sys, gmil_core.model.storage, gmil_core.cli.predict; "
        "sys.exit(bool({'sklearn', 'skimage'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
