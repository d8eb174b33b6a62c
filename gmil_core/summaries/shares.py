"""The share of recordings that hold a species, with a 95% interval."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import betaincinv

COUNTS = ["recordings", "detections", "not_yet_known"]
SHARES = ["share", "share_low", "share_high"]
MOST_DRAWN = 8  # species


def _design_effects(pieces: pd.DataFrame, keys: list[str]) -> pd.Series:
    """How many times more a share varies among sites and days than it would if recordings were independent."""
    visits = pieces.groupby([*keys, "visit"])[COUNTS[:2]].sum()
    totals = visits.groupby(keys).transform("sum")
    residuals = visits.detections - visits.recordings * totals.detections / totals.recordings
    sums = visits.assign(squares=residuals**2, visits=visits.recordings > 0).groupby(keys).sum()
    independent = sums.detections * (1 - sums.detections / sums.recordings)
    return (sums.squares * sums.visits / (sums.visits - 1).where(sums.visits > 1) / independent).fillna(1).clip(lower=1)


def shares_by(pieces: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Korn and Graubard's interval: Clopper and Pearson's, for the effective number of recordings.

    Its lower end takes the recordings that are not yet known for noes, and its upper end for yeses.
    """
    table = pieces.groupby(keys)[COUNTS].sum()
    total = table.recordings.where(table.recordings > 0)
    effective = total / _design_effects(pieces, keys).replace(np.inf, 1)
    least = effective * table.detections / total
    most = effective * (table.detections + table.not_yet_known) / total
    low = betaincinv(least, effective - least + 1, 0.025).mask(least == 0, 0)
    high = betaincinv(most + 1, effective - most, 0.975).mask(most >= effective - 1e-9, 1)
    return table.assign(share=table.detections / total, share_low=low, share_high=high).round(4)


def most_detected(table: pd.DataFrame) -> pd.Index:
    """The species of an activity table that are worth a figure."""
    return table[table.share.notna()].groupby("species").detections.sum().nlargest(MOST_DRAWN).index
