"""The mean cover in each site's photos."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gmil_core.errors import name_some
from gmil_core.media.photo.medium import PHOTO
from gmil_core.metadata.schedule import NO_SITE, schedule_of
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.measurement import FEWEST_AT_A_SITE
from gmil_core.summaries.presence import all_sites, without_sites
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summariser, Summary, how_to_unlock
from gmil_core.summaries.tally import comparable_marks


class Cover(Summariser):
    """Where a site has enough measuring checks, its cover comes from them, and otherwise from the marks.

    The interval has two parts: the checks' own, and the chance of which photos were taken.
    """

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        sites = schedule_of(results.sites_and_times).files.site.loc[part.segments.names].array
        table = pd.DataFrame({"site": sites, "cover": PHOTO.percent_cover(part.segments, comparable_marks(part))})
        return table[~results.tally_of_latest(part)["copy"].to_numpy()]

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        sites = gathered.groupby("site").cover
        photos = sites.size()
        by_chance = (sites.sem() * stdtrit(photos - 1, 0.975)).fillna(0)
        table = pd.DataFrame({"photos": photos, "cover": sites.mean(), "cover_low": np.nan, "cover_high": np.nan})
        for name, found in results.measurement.with_files_alike().by_site.items():
            site = name or NO_SITE
            cover = found.amount.estimate
            below, above = np.hypot([cover - found.amount.low, found.amount.high - cover], by_chance[site])
            table.loc[site, ["cover", "cover_low", "cover_high"]] = np.clip(
                [cover, cover - below, cover + above], 0, 100
            )
        notes = list(without_sites(results.sites_and_times))
        measured = table.cover_low.notna()
        if not (measured.all() or results.marks_hold):
            table.loc[~measured, "cover"] = np.nan
            notes.append(how_to_unlock(results, "cover"))
        elif not measured.all():
            notes.append(
                f"At a site with fewer than {FEWEST_AT_A_SITE} measuring checks, cover is the model's own estimate "
                "and has no interval."
            )
        if len(single := photos.index[measured & (photos == 1)]):
            notes.append(f"With one photo, the interval at {name_some(single)} is of that photo and not of the site.")
        table = table.reindex(all_sites(results.sites_and_times)).fillna({"photos": 0}).astype({"photos": int})
        return Summary(table.round(1).reset_index(), notes)
