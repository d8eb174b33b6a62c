"""The mean cover in each site's photos."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gmil_core.exports.export import Results
from gmil_core.exports.presence import all_sites, without_sites
from gmil_core.exports.result_table import ResultTable, Summary
from gmil_core.exports.schedule import schedule_of
from gmil_core.media.photo.medium import PHOTO
from gmil_core.pipeline.annotation import Annotation

ENDS = {"low": -1, "high": 1}


class CoverTable(ResultTable):
    """The error that a photo's segments share is taken to be shared by the site's photos too, so it never averages out."""

    label = "cover by site (CSV)"
    file_name = "cover.csv"
    about = "The mean percent cover in each site's photos, with an interval."
    medium = PHOTO
    heeds = ()

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        segments = part.segments
        cover = PHOTO.percent_cover(segments, part.posterior)
        table = pd.DataFrame({"photos": 1, "cover": cover, "square": cover**2})
        for end, sign in ENDS.items():
            shifted = replace(part, logits=part.logits + sign * part.saved.model.constants.interval_shared_error)
            chances = shifted.posterior
            table[end] = PHOTO.percent_cover(segments, chances)
            table[f"{end}_variance"] = PHOTO.percent_cover(segments, chances * (1 - chances)) * 100 / segments.sizes
        sites = schedule_of(results.visits).files.site.loc[segments.names]
        return table.assign(site=sites.array).groupby("site", as_index=False).sum()

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        sums = gathered.groupby("site").sum().reindex(all_sites(results.visits))
        photos = sums.photos
        table = pd.DataFrame({"photos": photos.fillna(0).astype(int), "cover": sums.cover / photos})
        for end, level in zip(ENDS, results.saved.model.constants.interval_levels, strict=True):
            table[f"cover_{end}"] = ((sums[end] + ndtri(level) * np.sqrt(sums[f"{end}_variance"])) / photos).clip(0, 100)
        table["cover_sd"] = np.sqrt((sums.square - photos * table.cover**2).clip(0) / (photos - 1).where(photos > 1))
        return Summary(table.round(1).reset_index(), without_sites(results.visits))
