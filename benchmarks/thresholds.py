"""Does the learned threshold follow the true one? `python -m benchmarks.thresholds [SIMULATIONS]`.

The first simulation is the frog sample, and any others are drawn as it was. Nothing is told the threshold.
"""

from __future__ import annotations

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from benchmarks.tasks import train
from gmil_core.bags import Bags, Labels, offsets_of, sum_within
from gmil_core.model.settings import TrainSettings
from sample_data import make_frogs

METHODS = {"Default": TrainSettings(), "SORLR3": TrainSettings(case=3, preset="paper")}
THRESHOLDS = (1, 2, 3, 4, 6, 8)


def measure(seed: int) -> pd.DataFrame:
    calls = make_frogs.simulate(seed)
    bags = Bags(calls[list(make_frogs.MEASURES)].to_numpy(float), offsets_of(calls.groupby("bag", sort=False).size()))
    truth = (calls["class"] == make_frogs.TARGET).to_numpy()
    figures = {}
    for t in THRESHOLDS:
        labels = Labels.from_presence(bags.offsets, sum_within(truth, bags.offsets) >= t)
        for name, settings in METHODS.items():
            model = train(bags, labels, settings).model
            f1 = f1_score(truth, model.logits(bags) > 0)
            figures[t, name] = {"learned": model.threshold, "case": model.settings.case, "F1": np.round(f1, 3)}
    return pd.DataFrame.from_dict(figures, orient="index").unstack().rename_axis("true t")


if __name__ == "__main__":
    for simulation in range(int(sys.argv[1]) if len(sys.argv) > 1 else 1):
        print(measure(make_frogs.SEED + simulation).to_string())
