"""An embedder, a labeler and an export each take one file in tests/toys, and one line in a table."""

import pandas as pd
import pytest

from gmil_core.exports.catalog import EXPORTS
from gmil_core.media.catalog import EMBEDDERS
from gmil_core.model.labeler_table import LABELERS
from gmil_core.pipeline.model_file import read_models
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from tests.support.pages import labelled, show
from tests.support.projects import make_project
from tests.support.sounds import marked, true_calls
from tests.toys import labeler

STRENGTH = "tests.toys.embedder:Strength"


@pytest.fixture
def annotate(gmil, survey):
    def run(*options):
        outputs = ("--out", survey / "out.csv", "--model-out", survey / "m.gmil")
        gmil("annotate", survey / "files", "--labels", survey / "labels.csv", *outputs, *options)
        assert marked(pd.read_csv(survey / "out.csv")) == true_calls(survey)
        return read_models((survey / "m.gmil").read_bytes(), "m.gmil")[0]

    return run


def predicts_as_trained(gmil, survey):
    gmil("predict", survey / "m.gmil", survey / "files", "--out", survey / "new.csv")
    return pd.read_csv(survey / "new.csv").probability.equals(pd.read_csv(survey / "out.csv").probability)


def width(saved):
    return len(saved.model.feature_map.scaling.mean)


def test_an_embedder(gmil, annotate, survey, monkeypatch):
    monkeypatch.setitem(EMBEDDERS, "strength", [STRENGTH])
    assert width(annotate("--features", "strength", "--methods", survey / "methods.txt")) == 905
    assert predicts_as_trained(gmil, survey) and "the strength of" in (survey / "methods.txt").read_text()
    species = make_project(survey, trained=False)
    labelled(show("pages/1_Data.py").selectbox, "Describe segments").set_value("strength").run()
    train(species)
    assert width(load_run(species).saved) == 905


def test_a_new_version_of_features_serves_new_models_only(gmil, annotate, survey, monkeypatch):
    annotate()
    with monkeypatch.context() as patch:
        patch.setitem(EMBEDDERS, "builtin", [*EMBEDDERS["builtin"], STRENGTH])
        assert predicts_as_trained(gmil, survey)
        assert width(annotate()) == 905 and predicts_as_trained(gmil, survey)
    assert "newer gmil" in gmil("predict", survey / "m.gmil", survey / "files", "--out", survey / "x.csv", status=2)


def test_a_labeler(gmil, annotate, survey, monkeypatch):
    monkeypatch.setitem(LABELERS, 4, "tests.toys.labeler:CarelessLabeler")
    assert isinstance(annotate("--case", 4).model.fit.labeler, labeler.CarelessLabeler)
    assert predicts_as_trained(gmil, survey)
    species = make_project(survey, trained=False)
    labelled(show("pages/2_Train.py").radio, "When did you").set_value(4).run()
    assert species.settings.training.case == 4


def test_an_export(annotate, survey, monkeypatch):
    monkeypatch.setitem(EXPORTS, "tally", "tests.toys.export:Tally")
    annotate("--tally", survey / "tally.csv")
    assert pd.read_csv(survey / "tally.csv").marks.sum() == len(true_calls(survey))
    make_project(survey)
    assert "Download the tally (CSV)" in [button.label for button in show("pages/7_Export.py").get("download_button")]
