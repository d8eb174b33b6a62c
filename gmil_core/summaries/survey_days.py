"""The day that each file belongs to, and what was found at a site on each day that it was watched."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.metadata.schedule import DAY_S, HOUR_S
from gmil_core.summaries.records import Records

# In this order, the highest of an occasion's files is the occasion's.
NOT_FOUND = 0.0
NOT_YET_KNOWN = 0.5
FOUND = 1.0
LONGEST_TRIGGERED_S = 20  # a detector that a call sets off writes files as short as this
NIGHTS = "An occasion runs from noon to noon, so that no night is split, and has the date of its evening."


def runs_by_night(every: Sequence[Records]) -> bool:
    """Whether midnight would split a site's night, and most files are of the night.

    With recording round the clock, most detections must be.
    """
    files = every[0].used_files.query("has_clock")
    if (files.start % DAY_S // (3 * HOUR_S)).nunique() == 8:
        files = pd.concat([each.used_files[each.detected | each.unsettled] for each in every]).query("has_clock")
    at_night = ~(files.start % DAY_S / HOUR_S).between(6, 18, "left")
    dates = (
        day_of(files, by_night=False)
        .groupby([files.site.to_numpy(), day_of(files, by_night=True).to_numpy()])
        .nunique()
    )
    return bool(at_night.mean() > 0.5 and (dates > 1).any())


def day_of(files: pd.DataFrame, *, by_night: bool) -> pd.Series:
    return (files.start - DAY_S / 2 * by_night * files.has_clock) // DAY_S


def is_triggered(results: Records) -> bool:
    """Then a day with no file was watched too. A recorder on a schedule that leaves none has failed."""
    return bool(results.used_files.seconds.median() <= LONGEST_TRIGGERED_S)


def site_days(results: Records, *, by_night: bool) -> pd.DataFrame:
    """A row for each dated file, and for each day on which a camera or detector was set up: site, day, y, effort.

    Where such days are known, they are the effort, since the number of files follows the animals.
    """
    files = results.used_files
    rows = pd.DataFrame(
        {
            "site": files.site,
            "day": day_of(files, by_night=by_night),
            "y": np.select([results.detected, results.unsettled], [FOUND, NOT_YET_KNOWN], NOT_FOUND),
            "effort": files.hours if results.medium.in_sequence else 1.0 * ~files["copy"],
        }
    ).dropna(subset="day")
    deployments = results.sites_and_times.metadata.deployments
    if deployments and is_triggered(results):
        spelled = {site.casefold(): site for site in files.site.unique()}
        days = {
            (spelled.get(site.casefold(), site), day)
            for site, periods in deployments.items()
            for first, last in periods
            for day in range(first, last + (not by_night))  # nobody watches the night after the retrieval
        }
        watched = pd.DataFrame([*days, *zip(rows.site, rows.day, strict=True)], columns=["site", "day"])
        watched = watched[results.choices.in_season(watched.day)]
        rows = pd.concat([rows.assign(effort=0.0), watched.drop_duplicates().assign(y=NOT_FOUND, effort=1.0)])
    return rows.astype({"day": int})
