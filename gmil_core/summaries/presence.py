"""Which species were found at which sites, and how surely."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gmil_core.errors import sentences
from gmil_core.metadata.positions import positions_of
from gmil_core.metadata.schedule import DAY_S, GIVE_SITES, as_dates, schedule_of, season_starts
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.summaries.records import NO_MODEL, Records
from gmil_core.summaries.summary import Summariser, Summary, how_to_settle

NOT_SEARCHED = "not searched"
STATUSES = ("confirmed", "detected", "marked but unchecked", "none found", "not recorded", NOT_SEARCHED)


def all_sites(sites_and_times: SitesAndTimes) -> list[str]:
    """With those that have no usable file, and those that only the metadata lists."""
    sites = set(schedule_of(sites_and_times).files.site.unique())
    known = {site.casefold() for site in sites}
    return sorted(sites | {site for site in sites_and_times.metadata.covariates if site.casefold() not in known})


def without_sites(sites_and_times: SitesAndTimes) -> Sequence[str]:
    return (
        []
        if schedule_of(sites_and_times).has_sites
        else [sentences("No file has a site, so all are taken together.", GIVE_SITES)]
    )


def seasons_of(results: Records) -> pd.Series:
    """For each file in the chosen period, the first day of its season; blank if there is only one season."""
    days = schedule_of(results.sites_and_times).files.start // DAY_S
    days = days[results.choices.in_season(days)]
    seasons = pd.Series("", days.index, dtype=object)
    if len(np.unique(starts := season_starts(days.dropna().to_numpy()))) > 1:
        seasons[days.notna()] = as_dates(starts)
    return seasons


class Presence(Summariser):
    needs_model = False

    def of_species(self, gathered: pd.DataFrame, results: Records) -> Summary:
        files = results.used_files
        all_seasons = seasons_of(results)
        seasons = all_seasons.loc[files.index]
        by_marks = results.detected & ~files.confirmed
        counts = files[["hours"]].assign(
            files=~files["copy"],
            detections=results.detected & ~files["copy"],
            confirmed=files.confirmed,
            unchecked=by_marks | results.unsettled,
            measured=by_marks & (not results.choices.rule.trusts_marks),
            checks_to_settle=files.to_check * results.unsettled,
        )
        rows = pd.MultiIndex.from_product(
            [sorted(set(all_seasons) - {""} | set(seasons)) or [""], all_sites(results.sites_and_times)]
        )
        table = counts.groupby([seasons, files.site]).sum().reindex(rows, fill_value=0).rename_axis(["season", "site"])
        kinds = [table.confirmed > 0, table.pop("measured") > 0, table.unchecked > 0, table.files > 0]
        table.insert(0, "status", np.select(kinds, STATUSES[:4], STATUSES[4]))
        searched = table.files > 0
        if results.learned == NO_MODEL:  # which may have been looked for in only some of the files
            recorded = pd.MultiIndex.from_arrays(
                [all_seasons, schedule_of(results.sites_and_times).files.site.loc[all_seasons.index]]
            )
            table.loc[~searched & table.index.isin(recorded), "status"] = NOT_SEARCHED
        hours = table.pop("hours").round(6) if results.medium.in_sequence else np.nan
        to_settle = table.pop("checks_to_settle") * ~(kinds[0] | kinds[1])
        table = table.assign(hours=hours).reset_index("site").reset_index(names="first_day")
        table = table.assign(season=table.pop("first_day"), checks_to_settle=to_settle.array)
        notes = [*without_sites(results.sites_and_times), *how_to_settle(results, seasons + files.site, "site")]
        return Summary(table, notes)

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Records]) -> Summary:
        summary = super().of_all(gathered, every)
        return replace(summary, table=summary.table.join(positions_of(every[0].sites_and_times), on="site"))
