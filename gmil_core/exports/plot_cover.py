"""The cover of each plot of a mosaic: from its random points if there are enough, and else from the marks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from gmil_core.errors import InputError, name_some
from gmil_core.exports.result_tables import ResultTable
from gmil_core.media.photo.georeference import NO_COORDINATES
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.plots import M2_PER_HECTARE
from gmil_core.media.photo.regions import RegionMap
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.measuring.measurement import FEWEST_AT_A_SITE
from gmil_core.pipeline.measuring.plot_ground import grounds_in, plots_of
from gmil_core.summaries.cover import POINTS, points_behind, with_other
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summary, how_to_unlock

COLUMNS = ["plot", "file", "ground_ha", "cover_ha"]


class PlotCoverTable(ResultTable):
    label = "cover by plot (CSV)"
    file_name = "plot_cover.csv"
    about = "The hectares of ground in each plot of a mosaic, or in all of it, and its cover, corrected by points."
    medium = PHOTO

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        plots_of(sites_and_times.source)

    def details(self, every: Sequence[Results]) -> str:
        if not every[0].saved.extractor.settings.ground_cm:
            raise InputError(NO_COORDINATES)
        plots = plots_of(every[0].sites_and_times.source)
        return f"The plots are from {plots.title}." if plots else "For plots, put a file plots.gpkg beside the mosaics."

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        plots = plots_of(results.sites_and_times.source)
        marks = part.comparable_marks()
        rows: list[tuple[object, ...]] = []
        for file, name in enumerate(part.segments.names):
            marked = marks[part.segments.rows(file)]
            for ground in grounds_in(one := part.segments.of_file(file), plots):
                georeference = RegionMap.of(one).georeference
                hectares = ground.pixels * (georeference.pixel_m2 if georeference else 0) / M2_PER_HECTARE
                rows.append((ground.name, name, hectares.sum(), hectares @ marked[ground.segments]))
        return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[2:], float))

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        notes = [] if results.saved.extractor.settings.ground_cm else [NO_COORDINATES]
        table = gathered
        if plots := plots_of(results.sites_and_times.source):
            table = pd.DataFrame({"plot": plots.names}).merge(gathered, how="left").fillna({"ground_ha": 0})
            if len(missed := table["plot"][table.file.isna()]):
                notes.append(
                    f"No mosaic has ground in {name_some(missed)} of {plots.title}. "
                    "Check that the file names the coordinate system that its numbers are in."
                )
        blanks = dict.fromkeys(["cover_low", "cover_high", *POINTS], np.nan)
        table = table.assign(cover=100 * table.cover_ha / table.ground_ha, **blanks)
        measured = results.measurement.by_plot
        for row, key in zip(table.index, zip(table["plot"], table.file, strict=True), strict=True):
            if found := measured.get(key):
                table.loc[row, ["cover", *blanks]] = [*astuple(found.amount), *points_behind(found)]
        if (unmeasured := table.points.isna() & (table.ground_ha > 0)).any() and not results.marks_hold:
            table.loc[unmeasured, "cover"] = np.nan
            notes.append(how_to_unlock(results, "cover"))
        elif unmeasured.any():
            notes.append(
                f"In a plot with fewer than {FEWEST_AT_A_SITE} random points, cover is the model's own estimate."
            )
        return Summary(table, notes)

    def of_all(self, gathered: Sequence[pd.DataFrame], every: Sequence[Results]) -> Summary:
        summary = super().of_all(gathered, every)
        table = with_other(summary.table, ["plot", "file"]) if every[0].choices.exclusive else summary.table
        table = table.assign(cover_ha=table.cover * table.ground_ha / 100)
        return replace(summary, table=table.round(dict.fromkeys(table, 2) | {"ground_ha": 8, "cover_ha": 8}))
