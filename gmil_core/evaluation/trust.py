"""Can I trust this model? The held-out results in plain words."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from gmil_core.evaluation.comparison import RANDOM_FOLDS, Comparison
from gmil_core.evaluation.metrics import auc_interval, measure
from gmil_core.limits import ENOUGH_FILES

GOOD_AUC = 0.75
EXCELLENT_AUC = 0.9
SITE_DROP = 0.1
# Labels follow the sites if this share of files is at sites that have only one kind of label.
ONE_SIDED_SHARE = 0.8


@dataclass(frozen=True)
class Trust:
    opening: str
    evidence: str
    warnings: dict[str, str]  # by a short name for the kind of trouble

    @property
    def summary(self) -> str:
        return f"{self.opening} {self.evidence}".strip()


def held_out(comparison: Comparison, method: str) -> pd.DataFrame:
    """The method's score for each file, at the first t."""
    files = comparison.files
    return files[(files.method == method) & (files.t == comparison.rows.t.min())]


def _auc(files: pd.DataFrame) -> tuple[float, float, float] | None:
    return auc_interval(files.label.to_numpy() == 1, files.score.to_numpy()) if files.label.nunique() == 2 else None


def _accuracy(files: pd.DataFrame) -> float:
    return measure(files.label.to_numpy(), files.score.to_numpy())["accuracy"]


def _site_warnings(comparison: Comparison, auc: float | None) -> dict[str, str]:
    warnings = {}
    mixed = held_out(comparison, RANDOM_FOLDS)
    if (easy := _auc(mixed)) is None:
        return {}
    if auc is not None and easy[0] >= GOOD_AUC and auc < easy[0] - SITE_DROP:
        warnings["sites"] = (
            f"It does well on random folds (AUC {easy[0]:.2f}) but badly on new sites ({auc:.2f}). It has probably "
            "learned what the sites are like rather than the target. "
            "Add files without the target from the sites that have it."
        )
    if (mixed.groupby("site").label.transform("nunique") == 1).mean() >= ONE_SIDED_SHARE:
        warnings["confounded"] = (
            "Your labels follow the sites: most sites have only yes or only no. Anything that the yes-sites share, "
            "such as a stream or a road, would pass for the target even on new sites. Label both kinds at each site."
        )
    return warnings


def judge(comparison: Comparison) -> Trust:
    files = held_out(comparison, "Default")
    dummy = held_out(comparison, "Dummy")
    counted = max(files, held_out(comparison, RANDOM_FOLDS), key=len)
    positives = int(counted.label.sum())
    interval = _auc(files)
    warnings = {}
    for number, kind in ((positives, "positive"), (len(counted) - positives, "negative")):
        if number < ENOUGH_FILES:
            warnings[f"few {kind}"] = (
                f"There are too few {kind} files to be sure: {number} could be tested. Label at least {ENOUGH_FILES}, "
                "and 30 or more if you can."
            )
    warnings |= _site_warnings(comparison, interval[0] if interval else None)
    if interval is None:
        return Trust(
            "The model could not be tested: the folds did not leave files of both kinds to train and test on.",
            "",
            warnings,
        )

    auc, low, high = interval
    accuracy = _accuracy(files)
    guessing = _accuracy(dummy)
    if low <= 0.5:
        warnings["dummy"] = (
            "The model is no better than Dummy, which ignores the files altogether. Do not use its marks. "
            "Check the labels and how the files are cut, or try other features."
        )
    elif accuracy <= guessing:
        warnings["dummy calls"] = (
            f"Its yes-or-no calls on new files ({accuracy:.0%} right) are no better than Dummy's ({guessing:.0%}), "
            "which always gives the commoner answer. Use it to sort files for checking, not to decide."
        )
    elif auc < GOOD_AUC:
        warnings["weak"] = "It is better than chance but weak. Use it only to choose what to check first."
    opening = (
        "Take care."
        if warnings
        else "It holds up well."
        if auc >= EXCELLENT_AUC
        else "It is useful, but check its marks."
    )
    where = "from sites that it had not seen" if comparison.by_site else "that it had not seen"
    return Trust(
        opening,
        f"On {len(files):,} files {where}, the model ranked a file with the target above one without it "
        f"{auc:.0%} of the time (AUC {auc:.2f}, 95% interval {low:.2f} to {high:.2f}; guessing gives 0.50).",
        warnings,
    )
