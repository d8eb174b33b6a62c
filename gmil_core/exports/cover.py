"""The mean cover in each site's photos."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gmil_core.errors import name_some
from gmil_core.exports.export import Results
from gmil_core.exports.presence import all_sites, without_sites
from gmil_core.exports.result_table import ResultTable, Summary
from gmil_core.exports.schedule import schedule_of
from gmil_core.media.photo.medium import PHOTO
from gmil_core.pipeline.annotation import Annotation

ENDS = {"cover_low": -1, "cover_high": 1}


class CoverTable(ResultTable):
    """The interval has two parts: the model's error, and the chance of which photos were taken.

    The error that a photo's segments share is taken to be shared by the site's photos too, so it never averages out.
    """

    label = "cover by site (CSV)"
    file_name = "cover.csv"
    about = "The mean percent cover in each site's photos, with a 95% interval."
    medium = PHOTO
    heeds = ()

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        segments = part.segments
        error = part.saved.model.constants.interval_shared_error
        table = pd.DataFrame({"site": schedule_of(results.visits).files.site.loc[segments.names].array})
        for column, sign in {"cover": 0, **ENDS}.items():
            table[column] = PHOTO.percent_cover(segments, replace(part, logits=part.logits + sign * error).posterior)
        return table

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        sites = gathered.groupby("site")
        means = sites.mean()
        photos = sites.size()
        by_chance = (sites.cover.sem() * stdtrit(photos - 1, 0.975)).fillna(0)
        table = pd.DataFrame({"photos": photos, "cover": means.cover})
        for end, sign in ENDS.items():
            table[end] = (means.cover + sign * np.hypot(means[end] - means.cover, by_chance)).clip(0, 100)
        notes = list(without_sites(results.visits))
        if len(single := photos.index[photos == 1]):
            notes.append(f"With one photo, the interval at {name_some(single)} is of that photo and not of the site.")
        table = table.reindex(all_sites(results.visits)).fillna({"photos": 0}).astype({"photos": int})
        return Summary(table.round(1).reset_index(), notes)
