"""What the threshold experiment found, in plain words."""

from __future__ import annotations

from gmil_core.baselines import GIVEN_TRUTH
from gmil_core.evaluation.comparison import Comparison

NOT_PUBLISHED = ("Default", "CopyLabel")
LEVEL = 0.02  # F1s closer than this are not told apart
FEW_CHANGED = 0.2  # of the yes-files


def _winner(comparison: Comparison) -> str:
    rows = comparison.rows.dropna(subset="segment_f1")
    means = rows[rows.t == rows.t.max()].groupby("method", sort=False).segment_f1.mean()
    rivals = means.drop([*GIVEN_TRUTH, *NOT_PUBLISHED], errors="ignore")
    if rivals.empty:
        return "No method could be scored on segments. The gaps below say why."
    if not rivals.max():
        return f"At t = {rows.t.max()}, no published method finds any of the segments."
    best = rivals.index[rivals >= rivals.max() - LEVEL]
    who = f"{best[0]} finds" if len(best) == 1 else f"{', '.join(best[:-1])} and {best[-1]} find"
    beside = {"ORLR": "ORLR, which ignores the threshold,", "SISL": "SISL, given the true segment labels,"}
    others = [
        f"{words} has {means[name]:.2f}."
        for name, words in (beside | {"Default": "The model that Train gives you"}).items()
        if name in means and name not in best
    ]
    lead = f"At t = {rows.t.max()}, {who} the segments best of the published methods (F1 {rivals.max():.2f})."
    return " ".join([lead, *others])


def _thresholds(comparison: Comparison) -> list[str]:
    found = comparison.rows.dropna(subset="threshold_found")
    hits = [
        f"{name} found the true threshold in {(own.threshold_found == own.t).sum()} of {len(own)} fits."
        for name in ("SORLR3", "Default")
        if len(own := found[found.method == name])
    ]
    return [" ".join(hits)] if hits else []


def findings(comparison: Comparison) -> list[str]:
    """The main one first."""
    return [_winner(comparison), *_thresholds(comparison)]


def threshold_hardly_matters(comparison: Comparison) -> str | None:
    """A warning, if nearly the same files are a yes at every t."""
    yeses = comparison.files.drop_duplicates(["t", "file"]).groupby("t").label.sum()
    if len(yeses) < 2 or yeses.iloc[-1] < (1 - FEW_CHANGED) * yeses.iloc[0]:
        return None
    return (
        f"The threshold hardly matters here: {yeses.iloc[0]} files are a yes at t = {yeses.index[0]}, and "
        f"{yeses.iloc[-1]} still are at t = {yeses.index[-1]}. Expect much the same scores at each t."
    )
