"""Bags drawn from the model itself, so that the truth is known."""

import numpy as np
import pandas as pd
from scipy.special import expit

TRUE_WEIGHTS = np.array([3.0, -2.0, 1.0, 0.0])


def simulate_bags(phi, bags=600, seed=0, intercept=-3.0, sizes=(4, 20)):
    """Returns the bags, their labels, and each bag's true instance labels."""
    rng = np.random.default_rng(seed)
    features = [rng.normal(size=(rng.integers(*sizes), 4)) + rng.normal(0, 0.3, 4) for _ in range(bags)]
    truth = [rng.random(len(x)) < expit(x @ TRUE_WEIGHTS + intercept) for x in features]
    labels = np.array([int(rng.random() < phi(hidden.sum())) for hidden in truth])
    return features, labels, truth


def write_table(folder, threshold=2, bags=150):
    """Write features.csv, with the truth in `class`, and labels.csv. Returns the table."""
    features, labels, truth = simulate_bags(lambda n: n >= threshold, bags=bags, intercept=-4.0)
    names = [f"{number:03d}" for number in range(bags)]
    table = pd.DataFrame(np.concatenate(features), columns=["f1", "f2", "f3", "f4"])
    table.insert(0, "class", np.where(np.concatenate(truth), "call", "noise"))
    table.insert(0, "bag", np.repeat(names, [len(x) for x in features]))
    table.to_csv(folder / "features.csv", index=False)
    pd.DataFrame({"file": names, "label": labels}).to_csv(folder / "labels.csv", index=False)
    return table
