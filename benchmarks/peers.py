"""Other programs, set up as their users would: milwrap and scikit-learn, on standardised features."""

from __future__ import annotations

import contextlib
import io
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.tasks import Task
from gmil_core.bags import Array


def regression() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))


def fit_milwrap(task: Task) -> tuple[Any, Array]:
    """milwrap 0.2.0 around a logistic regression. Returns the classifier and its final segment labels."""
    from milwrap import MilCountBasedMultiClassLearner

    sizes = task.bags.sizes
    t = task.threshold or 1
    least = np.where(task.yes, t, 0)
    most = np.where(task.yes, sizes, np.minimum(t - 1, sizes))
    scaler = StandardScaler().fit(task.bags.features.astype(float))
    bags = task.bags.split(scaler.transform(task.bags.features.astype(float)))
    copied = task.bags.split(np.repeat(task.yes * 1, sizes))
    bounds = np.column_stack([sizes - most, least]), np.column_stack([sizes - least, most])
    with contextlib.redirect_stdout(io.StringIO()):
        learner = MilCountBasedMultiClassLearner(LogisticRegression(max_iter=300))
        classifier, labels = learner.fit(bags, *bounds, 2, initial_y=copied, seed=0, debug=False)
    return make_pipeline(scaler, classifier), np.concatenate(labels) == 1
