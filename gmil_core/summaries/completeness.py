"""How complete a survey is: the species that more effort adds, and what finding none is worth."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import betaincinv
from scipy.stats import hypergeom

from gmil_core.bags import Array

POINTS = 200


def accumulation(files: int, holding: Sequence[int]) -> tuple[Array, Array]:
    """The mean number of species in so many files drawn at random, where each is in so many of the ``files``."""
    drawn = np.unique(np.linspace(0, files, POINTS).round().astype(int))
    return drawn, hypergeom.sf(0, files, np.array(holding)[:, None], drawn).sum(axis=0)


def chances_of_missing(presence: pd.DataFrame) -> pd.DataFrame:
    """For each species that was found at some sites and not at others, by the table of species by site.

    It is the chance of no detection at the least recorded of those others, if the species were detected there as
    often as where it was found. `at_most` takes the low end of that rate's 95% interval.
    """
    found = (
        presence[presence.status.isin(["confirmed", "detected"])]
        .groupby("species", sort=False)[["detections", "files"]]
        .sum()
    )
    none = presence[presence.status == "none found"].groupby("species").files.agg(sites="size", fewest="min")
    table = found[found.detections > 0].join(none, how="inner")
    lowest = betaincinv(table.detections, table.files - table.detections + 1, 0.025)
    return table.assign(
        chance=(1 - table.detections / table.files) ** table.fewest, at_most=(1 - lowest) ** table.fewest
    )
