"""Which species were found at which sites, and how surely."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.errors import sentences
from gmil_core.metadata.schedule import DAY_S, GIVE_SITES, schedule_of, season_starts
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summariser, Summary

STATUSES = ("confirmed", "marked but unchecked", "none found", "not recorded")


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


class Presence(Summariser):
    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        files = results.used_files
        rule = results.choices.rule
        counts = files[["hours"]].assign(
            files=1, detections=rule.detects(files), confirmed=files.confirmed, unchecked=rule.unchecked(files)
        )
        table = counts.groupby(files.site).sum().reindex(all_sites(results.sites_and_times), fill_value=0)
        status = np.select([table.confirmed > 0, table.unchecked > 0, table.files > 0], STATUSES[:-1], STATUSES[-1])
        hours = table.pop("hours").round(6) if results.medium.in_sequence else np.nan
        table.insert(0, "status", status)
        notes = list(without_sites(results.sites_and_times))
        if len(np.unique(season_starts(files.start.dropna().to_numpy() // DAY_S))) > 1:
            notes.append("Species by site takes all seasons together. The histories keep them apart.")
        return Summary(table.assign(hours=hours).reset_index(), notes)
