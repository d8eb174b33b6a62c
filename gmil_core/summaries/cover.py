"""The mean cover in each site's photos."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gmil_core.errors import name_some
from gmil_core.evaluation.accuracy import Accuracy, plain_points
from gmil_core.labels.checks.class_points import OTHER
from gmil_core.media.photo.medium import PHOTO
from gmil_core.metadata.schedule import NO_SITE, schedule_of
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.measurement import FEWEST_AT_A_SITE
from gmil_core.summaries.presence import all_sites, without_sites
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summariser, Summary, how_to_unlock

POINTS = ["points", "plain_points"]


def points_behind(found: Accuracy) -> list[float]:
    return [found.checks, plain_points(found.amount)]


def with_other(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Exclusive classes and the rest of the ground, which sum to 100%. Classes that come to more are scaled down."""
    totals = table.groupby(keys, dropna=False).cover.transform(lambda covers: covers.sum(skipna=False))
    table = table.assign(cover=(table.cover * (100 / totals.clip(lower=100)).fillna(1)).round(2))
    table["cover_low"] = np.minimum(table.cover_low, table.cover)
    rest = table.assign(
        species=OTHER, cover=100 - table.groupby(keys, dropna=False).cover.transform("sum") + 0 * totals
    )
    rest = rest.drop_duplicates(keys).drop(columns=["cover_low", "cover_high", "plain_points", "learned"])
    return pd.concat([table, rest.assign(cover=rest.cover.clip(lower=0).round(2))], ignore_index=True)


class Cover(Summariser):
    """Where a site has enough measuring checks, its cover comes from them, and otherwise from the marks.

    The interval has two parts: the checks' own, and the chance of which photos were taken.
    """

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        sites = schedule_of(results.sites_and_times).files.site.loc[part.segments.names].array
        table = pd.DataFrame({"site": sites, "cover": PHOTO.percent_cover(part.segments, part.comparable_marks())})
        return table[~results.tally_of_latest(part)["copy"].to_numpy()]

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        sites = gathered.groupby("site").cover
        photos = sites.size()
        by_chance = (sites.sem() * stdtrit(photos - 1, 0.975)).fillna(0)
        table = pd.DataFrame({"photos": photos, "cover": sites.mean(), "cover_low": np.nan, "cover_high": np.nan})
        table[POINTS] = np.nan
        for name, found in results.measurement.with_files_alike().by_site.items():
            site = name or NO_SITE
            cover = found.amount.estimate
            below, above = np.hypot([cover - found.amount.low, found.amount.high - cover], by_chance[site])
            table.loc[site, ["cover", "cover_low", "cover_high"]] = np.clip(
                [cover, cover - below, cover + above], 0, 100
            )
            table.loc[site, POINTS] = points_behind(found)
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

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Results]) -> Summary:
        summary = super().of_all(gathered, every)
        return replace(summary, table=with_other(summary.table, ["site"])) if every[0].choices.exclusive else summary
