"""Detection histories with effort and covariates, in the wide layout that `unmarked` reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gmil_core.errors import InputError, name_some
from gmil_core.exports.covariates import covariate_table
from gmil_core.exports.export import Results
from gmil_core.exports.presence import all_sites
from gmil_core.exports.result_table import ResultTable, Summary
from gmil_core.exports.schedule import DAY_S, GIVE_SITES, GIVE_TIMES, NO_SITE, as_dates, left_out, schedule_of
from gmil_core.labels.visits import Visits

OWN_NAMES = ("site", "species", "year", "effort", "day")
LONGEST_SEASON_DAYS = 300


@dataclass(frozen=True)
class Histories(Summary):
    """``dates`` has the first day of each occasion."""

    dates: Sequence[str] = ()


def _placed(files: pd.DataFrame) -> pd.DataFrame:
    return files[files.start.notna() & (files.site != NO_SITE)]


def _numbered(matrix: pd.DataFrame, name: str) -> pd.DataFrame:
    return matrix.set_axis([f"{name}.{number}" for number in range(1, matrix.shape[1] + 1)], axis=1)


def _notes(results: Results, sites: Sequence[str], days: Sequence[int]) -> list[str]:
    files = results.used_files
    notes = left_out(files.index[files.start.isna()], "the histories", "a date")
    notes += left_out(files.index[files.site == NO_SITE], "the histories", "a site")
    # spOccupancy refuses a site that is all NA.
    if unrecorded := sorted(set(all_sites(results.visits)) - {NO_SITE, *sites}):
        notes.append(f"Left out of the histories for want of a usable file: the site {name_some(unrecorded)}.")
    if len(days) == 1:
        notes.append("The histories have one occasion, and an occupancy model needs two or more. Shorten the occasion.")
    if len(days) and days[-1] - days[0] > LONGEST_SEASON_DAYS:
        notes.append(
            f"The occasions run from {' to '.join(as_dates(np.take(days, [0, -1])))}. A single-season model assumes "
            "that no site gains or loses the species meanwhile, so choose one season's columns."
        )
    return notes


class HistoryTable(ResultTable):
    label = "histories (CSV)"
    file_name = "histories.csv"
    about = "Detection histories with effort and the sites' covariates, for unmarked and spOccupancy."
    heeds = ("rule", "occasion_days")

    def check_visits(self, visits: Visits) -> None:
        visits.check_times()
        schedule = schedule_of(visits)
        if _placed(schedule.files).empty:
            has_dates = schedule.files.start.notna().any()
            mends = [GIVE_SITES] * (has_dates or not schedule.has_sites) + [GIVE_TIMES] * (not has_dates)
            raise InputError(f"Detection histories need files with both a site and a date. {' '.join(mends)}")

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        """A row for each file, which belongs to the day on which it starts."""
        files = _placed(results.used_files)
        columns = {
            "site": files.site,
            "day": (files.start // DAY_S).astype(int),
            "y": results.choices.rule.detects(files).astype(int),
            "effort": files.hours if results.medium.in_sequence else 1,
        }
        return Summary(pd.DataFrame(columns))

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Results]) -> Histories:
        """All species have the same occasions. One in which no site was recorded has no column."""
        files = super().of_all(gathered, every).table
        files["day"] -= (files.day - files.day.min()) % every[0].choices.occasion_days
        cells = files.groupby(["species", "site", "day"]).agg({"y": "max", "effort": "sum"})
        found = cells.y.unstack().astype("Int8")
        targets = [results.saved.target for results in every]
        found = found.iloc[np.argsort(pd.Index(targets).get_indexer(found.index.get_level_values(0)), kind="stable")]
        effort = cells.effort.unstack().reindex(found.index).round(6)
        days = found.columns.to_numpy(int)
        dates = as_dates(days)
        year = dates[0][:4] if len(dates) else "1970"
        day_numbers = days - np.datetime64(year, "D").astype(int) + 1
        day_of_year = pd.DataFrame(np.tile(day_numbers, (len(found), 1)), found.index)
        sites = found.index.get_level_values("site")
        covariates, notes = covariate_table(every[0].visits.metadata, list(sites.unique()), OWN_NAMES)
        blocks = [_numbered(found, "y"), _numbered(effort, "effort"), _numbered(day_of_year, "day")]
        table = pd.concat([*blocks, covariates.loc[sites].set_axis(found.index)], axis=1).reset_index()
        table = table.assign(year=int(year)).reindex(columns=[*table.columns[1:], "year", "species"])
        return Histories(table, _notes(every[0], list(sites), list(days)) + notes, list(dates))
