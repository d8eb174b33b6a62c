"""Bags drawn from the model itself, so that the truth is known."""

import numpy as np
from scipy.special import expit

TRUE_WEIGHTS = np.array([3.0, -2.0, 1.0, 0.0])


def simulate_bags(phi, bags=600, seed=0, intercept=-3.0, sizes=(4, 20)):
    """Returns the bags, their labels, and each bag's true instance labels."""
    rng = np.random.default_rng(seed)
    features = [rng.normal(size=(rng.integers(*sizes), 4)) + rng.normal(0, 0.3, 4) for _ in range(bags)]
    truth = [rng.random(len(x)) < expit(x @ TRUE_WEIGHTS + intercept) for x in features]
    labels = np.array([int(rng.random() < phi(hidden.sum())) for hidden in truth])
    return features, labels, truth
