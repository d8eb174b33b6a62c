"""After training, the product says whether anything was learned."""

from dataclasses import replace

import numpy as np
import pytest

from gmil_core.bags import sum_within
from gmil_core.model.judging import judged
from gmil_core.model.settings import TrainSettings
from gmil_core.model.training import train_model
from gmil_core.pipeline.learned import what_was_learned
from gmil_core.pipeline.model_file import SavedModel
from gmil_core.progress import silent
from tests.model.test_long_bags import SMALL, recordings


def answer(bags, labels, preset="default"):
    training = train_model(bags, labels, TrainSettings(3, preset=preset), constants=SMALL)
    return what_was_learned(SavedModel(judged(training, bags, labels, silent).model, None, "")).answer


def test_shuffled_labels_are_called_chance_in_19_of_20_runs():
    bags, labels, _ = recordings(24, 4)
    shuffles = [np.random.default_rng(seed).permutation(labels.presence) for seed in range(20)]
    assert [answer(bags, replace(labels, presence=each)) for each in shuffles].count("no") >= 19


@pytest.mark.parametrize("loudness", [0.0, 4.0])
@pytest.mark.parametrize("said", ["presence", "paper", "counts with no zero", "verdicts"])
def test_every_kind_of_label_gets_an_answer(said, loudness):
    bags, labels, truth = recordings(80, 10, loudness=loudness)
    unknown = np.full(80, -1)
    if said == "verdicts":
        labels = replace(labels, presence=unknown, verdicts=np.where(np.arange(800) % 3, -1, truth).astype(np.int8))
    if said == "counts with no zero":
        counts = sum_within(truth, bags.offsets).astype(int)
        labels = replace(labels, presence=unknown, low=counts, high=counts).take(np.arange(0, 80, 2))
        bags = bags.take(np.arange(0, 80, 2))
    assert answer(bags, labels, "paper" if said == "paper" else "default") == ("yes" if loudness else "no")


def test_too_few_files_give_no_answer():
    assert answer(*recordings(6, 10)[:2]) == "unknown"
