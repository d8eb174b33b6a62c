"""Detections by site and date."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.errors import InputError, name_some
from gmil_core.metadata.schedule import DAY_S, as_dates, schedule_of
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.summaries.records import Records
from gmil_core.summaries.summary import Summariser, Summary, how_to_settle
from gmil_core.summaries.survey_days import NIGHTS, NOT_YET_KNOWN, day_of, runs_by_night, site_days

NO_DATES = (
    "No file has a date, so there can be no table by date. Add a 'date' column to the label sheet, "
    "or keep the recorders' file names, such as 20260503_053000.WAV."
)


def detections(results: Records, *, by_night: bool = False) -> tuple[pd.DataFrame, list[str]]:
    """1 if a file is a detection, 0 if none is, missing if none was usable or that is not yet known; and notes."""
    results.sites_and_times.check_times()
    files = schedule_of(results.sites_and_times).files
    if (dated := files[files.start.notna() & results.choices.in_season(files.start // DAY_S)]).empty:
        raise InputError(NO_DATES)
    listed = pd.DataFrame({"site": dated.site, "day": day_of(dated, by_night=by_night).astype(int), "y": np.nan})
    table = pd.concat([listed, site_days(results, by_night=by_night)]).groupby(["site", "day"]).y.max().unstack()
    table.columns = as_dates(table.columns.to_numpy())
    used = listed[listed.index.isin(results.used_files.index)]
    left_out = [NIGHTS] * by_night + how_to_settle(results, used.site + used.day.astype(str), "occasion")
    if undated := list(files.index[files.start.isna()]):
        left_out.append(f"Left out of the detections for want of a date: {name_some(undated)}.")
    # spOccupancy refuses a site that is all NA.
    if unrecorded := list(table.index[table.isna().all(axis=1)]):
        left_out.append(f"Left out of the detections for want of a usable file: the site {name_some(unrecorded)}.")
    return table.mask(table == NOT_YET_KNOWN).drop(index=unrecorded).astype("Int8").rename_axis(
        columns=None
    ).reset_index(), left_out


def detections_of_all(every: Sequence[Records]) -> tuple[pd.DataFrame, list[str]]:
    """With one species every column but the first is a date, as scripts expect."""
    by_night = runs_by_night(every)
    if len(every) == 1:
        return detections(every[0], by_night=by_night)
    tables, left_out = zip(*(detections(each, by_night=by_night) for each in every), strict=True)
    table = pd.concat(tables, keys=[results.target for results in every])
    table = table[["site", *sorted(table.columns[1:])]].assign(species=table.index.get_level_values(0))
    return table, list(dict.fromkeys(line for lines in left_out for line in lines))


class ByDate(Summariser):
    needs_model = False

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        sites_and_times.check_times()
        if not any(map(sites_and_times.time, sites_and_times.source.names)):
            raise InputError(NO_DATES)

    def of_species(self, gathered: pd.DataFrame, results: Records) -> Summary:
        return self.of_all([gathered], [results])

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Records]) -> Summary:
        return Summary(*detections_of_all(every))
