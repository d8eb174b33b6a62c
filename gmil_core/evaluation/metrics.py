"""Scores against truth. A figure that is undefined is NaN, never a stand-in."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import accuracy_score, average_precision_score, f1_score, roc_auc_score

from gmil_core.bags import Array

METRICS = {"accuracy": "Accuracy", "f1": "F1", "auc": "AUC", "ap": "Average precision"}
METRIC_COLUMNS = [f"{level}_{name}" for level in ("segment", "file") for name in METRICS]


def measure(truth: Array, scores: Array) -> dict[str, float]:
    truth = truth.astype(bool)
    called = scores >= 0.5
    both = truth.any() and not truth.all()
    return {
        "accuracy": float(accuracy_score(truth, called)) if len(truth) else np.nan,
        "f1": float(f1_score(truth, called)) if truth.any() else np.nan,
        "auc": float(roc_auc_score(truth, scores)) if both else np.nan,
        "ap": float(average_precision_score(truth, scores)) if both else np.nan,
    }


def over_folds(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """For each method and t: the mean over the folds that have a figure, and its 95% interval."""
    table = rows.groupby(["method", "t"], sort=False)[column].agg(["mean", "sem", "count"]).reset_index()
    half = table["sem"] * stats.t.ppf(0.975, table["count"] - 1)
    return table.assign(low=(table["mean"] - half).clip(lower=0), high=table["mean"] + half).drop(columns="sem")


def auc_interval(truth: Array, scores: Array) -> tuple[float, float, float]:
    """The AUC and its 95% interval, by DeLong's variance."""
    ranks = stats.rankdata(scores)
    # A rank among all, less the rank among its own kind, counts those of the other kind that a score beats.
    wins = (ranks[truth] - stats.rankdata(scores[truth])) / (~truth).sum()
    losses = (ranks[~truth] - stats.rankdata(scores[~truth])) / truth.sum()
    auc = roc_auc_score(truth, scores)
    half = 1.96 * np.sqrt(wins.var() / max(len(wins) - 1, 1) + losses.var() / max(len(losses) - 1, 1))
    return float(auc), float(max(0, auc - half)), float(min(1, auc + half))


def calibration(truth: Array, scores: Array, bins: int = 5) -> pd.DataFrame:
    """For each band of score: the mean score, the share that is positive, and how many there are."""
    bands = pd.DataFrame({"score": scores, "truth": truth}).groupby(np.minimum(scores * bins, bins - 1).astype(int))
    return bands.agg(score=("score", "mean"), share=("truth", "mean"), files=("truth", "size"))
