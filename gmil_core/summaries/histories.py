"""Detection histories with effort and covariates, in the wide layout that `unmarked` reads."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.errors import InputError, name_some, sentences
from gmil_core.metadata.schedule import (
    GIVE_SITES,
    GIVE_TIMES,
    LONGEST_PAUSE_DAYS,
    NO_SITE,
    as_dates,
    left_out,
    schedule_of,
    season_starts,
)
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.summaries.covariates import covariate_table
from gmil_core.summaries.presence import all_sites
from gmil_core.summaries.records import Records
from gmil_core.summaries.summary import Summariser, Summary, how_to_settle, judgements
from gmil_core.summaries.survey_days import NIGHTS, NOT_YET_KNOWN, runs_by_night, site_days

OWN_NAMES = ("site", "species", "season", "effort", "day", "learned")
ROW = ["species", "season", "site"]
BLOCKS = {"y": "Int8", "effort": "float64", "day": "Int32"}  # each has a column for every occasion
LONGEST_SEASON_DAYS = 300


def _placed(files: pd.DataFrame) -> pd.DataFrame:
    return files[files.start.notna() & (files.site != NO_SITE)]


def _numbered(matrix: pd.DataFrame, name: str) -> pd.DataFrame:
    return matrix.set_axis([f"{name}.{number}" for number in range(1, matrix.shape[1] + 1)], axis=1)


def _new_year(days: Array) -> Array:
    """The first of January before each, in days from 1970 like them."""
    return np.asarray(days).astype("datetime64[D]").astype("datetime64[Y]").astype("datetime64[D]").astype(int)


def _notes(results: Records, cells: pd.DataFrame) -> list[str]:
    files = results.used_files
    notes = left_out(files.index[files.start.isna()], "the histories", "a date")
    notes += left_out(files.index[files.site == NO_SITE], "the histories", "a site")
    # spOccupancy refuses a site that is all NA.
    if unrecorded := sorted(set(all_sites(results.sites_and_times)) - {NO_SITE, *cells.site.unique()}):
        notes.append(f"Left out of the histories for want of a usable file: the site {name_some(unrecorded)}.")
    if cells.occasion.max() == 1:
        notes.append(
            "The histories have one occasion, and an occupancy model needs two or more. "
            "Shorten the occasion, or add files from other days."
        )
    if len(seasons := np.unique(cells.season)) > 1:
        notes.append(
            f"Recording paused for months, so the histories have {len(seasons)} seasons, from "
            f"{' and '.join(as_dates(seasons))}. A site has a row for each in which it was recorded."
        )
    if (longest := (cells.day - cells.season).max()) > LONGEST_SEASON_DAYS:
        notes.append(
            f"A season of the histories lasts {longest:,} days. A single-season model assumes that no site gains or "
            "loses the species meanwhile, so choose some of the columns."
        )
    return notes


def occasions_of(table: pd.DataFrame) -> pd.DataFrame:
    """Histories with a row for each recorded occasion: `site`, the `date` of its first day, `y` and `effort`."""
    found, effort, day = (table.filter(regex=rf"^{name}\.\d+$").to_numpy(float, na_value=np.nan) for name in BLOCKS)
    rows, columns = np.nonzero(~np.isnan(effort))
    days = _new_year(table.season.to_numpy(object))[rows] + day[rows, columns] - 1
    values = {"date": as_dates(days), "y": found[rows, columns], "effort": effort[rows, columns]}
    return table[["site", "season"]].iloc[rows].assign(**values)


class Histories(Summariser):
    needs_model = False

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        sites_and_times.check_times()
        schedule = schedule_of(sites_and_times)
        if _placed(schedule.files).empty:
            has_dates = bool(schedule.files.start.notna().any())
            mends = [GIVE_SITES] * (has_dates or not schedule.has_sites) + [GIVE_TIMES] * (not has_dates)
            raise InputError(sentences("Detection histories need files with both a site and a date.", *mends))

    def of_species(self, gathered: pd.DataFrame, results: Records) -> Summary:
        return self.of_all([gathered], [results])

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Records]) -> Summary:
        """All species have the same occasions. One in which no site was recorded has no column."""
        by_night = runs_by_night(every)
        files = pd.concat([site_days(each, by_night=by_night).assign(species=each.target) for each in every])
        files = files[files.site != NO_SITE]
        length = every[0].choices.occasion_days
        files["species"] = pd.Categorical(files.species, [results.target for results in every])
        files["season"] = season_starts(files.day.to_numpy(), max(LONGEST_PAUSE_DAYS, 2 * length))
        files["day"] -= (files.day - files.season) % length
        cells = files.groupby([*ROW, "day"], as_index=False, observed=True).agg({"y": "max", "effort": "sum"})
        cells["y"] = cells.y.mask(cells.y == NOT_YET_KNOWN)
        cells["occasion"] = cells.groupby("season").day.rank(method="dense").astype(int)
        wide = cells.assign(day=cells.day - _new_year(cells.season) + 1).set_index([*ROW, "occasion"]).round(6)
        blocks = [_numbered(wide[name].unstack(), name).astype(kind) for name, kind in BLOCKS.items()]
        table = pd.concat(blocks, axis=1)
        rows = table.index.to_frame()
        covariates, notes = covariate_table(every[0].sites_and_times.metadata, list(rows.site.unique()), OWN_NAMES)
        last = pd.DataFrame({"season": as_dates(rows.season), "species": rows.species.astype(object)})
        last["learned"] = last.species.map(judgements(every))
        table = pd.concat([rows.site, table, covariates.loc[rows.site].set_axis(rows.index), last], axis=1)
        for results in every:
            own = files[(files.species == results.target) & files.index.isin(results.used_files.index)]
            notes += how_to_settle(results, own.site + own.day.astype(str), "occasion")
        return Summary(table.reset_index(drop=True), _notes(every[0], cells) + [NIGHTS] * by_night + notes)
