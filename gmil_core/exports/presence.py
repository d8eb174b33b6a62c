"""Which species were found at which sites, and how surely."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.exports.export import Results
from gmil_core.exports.result_table import ResultTable, Summary
from gmil_core.exports.schedule import DAY_S, GIVE_SITES, schedule_of, season_starts
from gmil_core.labels.visits import Visits

STATUSES = ("confirmed", "marked but unchecked", "none found", "not recorded")


def all_sites(visits: Visits) -> list[str]:
    """With those that have no usable file, and those that only the metadata lists."""
    sites = set(schedule_of(visits).files.site.unique())
    known = {site.casefold() for site in sites}
    return sorted(sites | {site for site in visits.metadata.covariates if site.casefold() not in known})


def without_sites(visits: Visits) -> Sequence[str]:
    return [] if schedule_of(visits).has_sites else [f"No file has a site, so all are taken together. {GIVE_SITES}"]


class PresenceTable(ResultTable):
    label = "species by site (CSV)"
    file_name = "presence.csv"
    about = "Each species at each site: confirmed, marked but unchecked, none found, or not recorded."

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        files = results.used_files
        rule = results.choices.rule
        counts = files[["hours"]].assign(
            files=1, detections=rule.detects(files), confirmed=files.confirmed, unchecked=rule.unchecked(files)
        )
        table = counts.groupby(files.site).sum().reindex(all_sites(results.visits), fill_value=0)
        status = np.select([table.confirmed > 0, table.unchecked > 0, table.files > 0], STATUSES[:-1], STATUSES[-1])
        hours = table.pop("hours").round(6) if results.medium.in_sequence else np.nan
        table.insert(0, "status", status)
        notes = list(without_sites(results.visits))
        if len(np.unique(season_starts(files.start.dropna().to_numpy() // DAY_S))) > 1:
            notes.append("Species by site takes all seasons together. The histories keep them apart.")
        return Summary(table.assign(hours=hours).reset_index(), notes)
