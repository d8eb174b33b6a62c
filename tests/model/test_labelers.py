"""The table of labelers, and adding to it."""

import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from gmil_core import InputError
from gmil_core.bags import Bags, Labels
from gmil_core.model.labeler_table import LABELERS, labeler_class
from gmil_core.model.settings import TrainSettings
from gmil_core.model.storage import labeler_from_json, labeler_to_json, model_entries, model_from_entries
from tests.support.simulate import simulate_bags
from tests.support.training import train
from tests.toys.labeler import CarelessLabeler


@pytest.mark.parametrize("case", LABELERS)
def test_each_labeler_knows_its_case_starts_where_told_and_survives_json(case):
    labeler = labeler_class(case).rising_at(3)
    assert labeler.case == case and labeler.title and labeler.about
    assert labeler.half_point(20) == 3
    assert labeler_from_json(json.loads(json.dumps(labeler_to_json(labeler)))) == labeler


def test_the_table_imports_nothing_heavy():
    code = "import sys, gmil_core.model.labeler_table; sys.exit(bool({'numba', 'scipy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"preset": "paper", "solver": "em"}])
def test_a_new_labeler_takes_one_file_and_one_line(monkeypatch, options):
    with pytest.raises(InputError, match="Choose 1, 2 or 3"):
        TrainSettings(case=4)
    monkeypatch.setitem(LABELERS, 4, "tests.toys.labeler:CarelessLabeler")

    features, y, truth = simulate_bags(lambda n: 0.9 * (n >= 2), bags=100)
    bags = Bags.from_arrays(features)
    labels = Labels.from_presence(bags.offsets, y)
    model = train(bags, labels, TrainSettings(4, 2, **options)).model
    logits = model.logits(bags)
    assert model.fit.labeler == CarelessLabeler(2) and roc_auc_score(np.concatenate(truth), logits) > 0.85

    document, arrays = model_entries(model)
    again = model_from_entries(json.loads(json.dumps(document)), arrays)
    assert again.fit.labeler == model.fit.labeler
    np.testing.assert_array_equal(again.infer(logits, labels).posterior, model.infer(logits, labels).posterior)
